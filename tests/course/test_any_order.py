"""Whatever staff and students do, and in whatever order, there is one grade and it moves only for a reason."""

import tempfile
from contextlib import suppress
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from grader.course.model import Extension, Identity, OutsideId, Penalty, Receipt
from grader.course.services import assignments, gradebook, identity, marking, roster
from grader.course.services.grades import Grades
from grader.course.store import hand_ins, people
from grader.errors import UserError
from grader.submission import Submission
from tests.course.samples import TA, graded, new_record, publish, regroup, resolve, student

KEYS = ("s1", "s2", "s3")
STEPS = ("hand in", "hand in late", "override", "publish", "extend", "group", "remove", "same person")


def take(record, step, person, number):
    """`number` makes each step's work, score or partner its own."""
    group, counting = people.group_of(record, "sample", person), Grades(record, "sample").of(person).hand_in
    work, receipt = Submission(b"%d" % number), Receipt(source="lms", late="late" in step)
    if step.startswith("hand in"):
        added = hand_ins.add(record, "sample", group.author if group else person, work, receipt, sender=person.id)
        graded(record, added, x="right" if number % 3 else "wrong")
    elif step == "override" and counting:
        seen = marking.override_of(record, counting, "a", "x").version
        marking.override(record, counting, "a", "x", number % 6, "Why", seen=seen, **TA)
    elif step == "publish":
        publish(record)
    elif step == "extend":
        assignments.extend(record, "sample", person, Extension(deadline=None), **TA)
    elif step == "group":
        regroup(record, {"Team": [person.key, KEYS[number % 3]]})
    elif step == "remove":
        roster.remove(record, person, **TA)
    elif step == "same person":
        [double] = resolve(record, [Identity("double", person.name, (OutsideId(f"issuer {number}", "1"),))])
        graded(record, hand_ins.add(record, "sample", double, work, receipt))
        identity.answer_all(record, [one.id for one in identity.questions(record)], True, **TA)


@settings(max_examples=25)
@given(st.lists(st.tuples(st.sampled_from(STEPS), st.sampled_from(KEYS)), min_size=8, max_size=16))
def test_the_gradebook_is_never_stale_and_no_draft_or_removal_moves_a_grade(steps):
    with tempfile.TemporaryDirectory() as folder, new_record(Path(folder)) as record:
        assignments.set_policy(record, "sample", penalty=Penalty(percent=50), **TA)
        before = {student(record, key, f"Student {key}").key: None for key in KEYS}
        for number, (step, key) in enumerate(steps):
            with suppress(UserError):
                if person := identity.by_key(record, key):
                    take(record, step, person, number)
            standings = Grades(record, "sample").everyone()
            after = {one.student.key: one.total for one in standings}
            assert {row.student.key: row.cells[0].total for row in gradebook.gradebook(record).rows} == after
            assert {one.student.key: Grades(record, "sample").of(one.student).total for one in standings} == after
            if step in ("override", "remove"):
                assert after.items() <= before.items()
            if step == "publish" and person:
                assert after == {one.student.key: one.total for one in Grades(record, "sample", draft=True).everyone()}
            before = after
