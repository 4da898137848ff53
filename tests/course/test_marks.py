"""Marks, overrides, publishing, held answers and regrade requests."""

import pytest

from grader.course.model import ConflictError, Points, Receipt
from grader.course.services import files, held, history, intake, marking, publishing, regrades
from grader.course.services.grades import Grades
from grader.errors import UserError
from grader.rubric import RubricItem
from tests.course.runs import column, run
from tests.course.samples import (
    NEW,
    RUBRIC,
    TA,
    answer,
    graded,
    hand_in,
    mark,
    publish,
    register,
    standing,
    student,
    totals,
)
from tests.helpers import notebook


def regrade(record, added, version="2", items=RUBRIC.items, **answers):
    register(record, version=version, items=items)
    graded(record, added, **answers)


def flags(record, key="s01", draft=False):
    return list(map(str, standing(record, key, draft).flags))


def test_identical_answers_are_marked_once_and_show_when_published(record):
    for key, text in {"s01": "same", "s02": "same", "s03": "other", "s04": ""}.items():
        hand_in(record, key, text=text)
    written = marking.written(record, "sample", "a")
    assert [[one.key for one in each.students] for each in written] == [["s03"], ["s01", "s02"]]

    mark(record, "SAME", "idea", adjustment=-0.5, comment="Nearly.")
    assert [(one.total, len(one.unpublished)) for one in Grades(record, "sample").everyone()] == [
        (6, 1),
        (6, 1),
        (6, 0),
        (6, 0),
    ]
    assert (standing(record, "s01", draft=True).total, marking.progress(record, "sample")) == (8.5, {"a": (1, 2)})
    assert (publish(record), publish(record), totals(record)) == (1, 0, [8.5, 8.5, 6, 6])
    marked = answer(record, "s02", "text")
    assert (marked.verdict, marked.comment) == ("marked", "+3: Has the idea\n-0.5: Adjusted by the marker.\nNearly.")


def test_the_same_words_over_different_plots_are_marked_apart(record):
    hand_in(record, "s01", text="see the plot", salt="1")
    hand_in(record, "s02", text="see the plot", salt="2")
    mark(record, marking.written(record, "sample", "a")[0].digest, "idea")
    assert (publish(record), totals(record)) == (1, [9, 6])


@pytest.mark.parametrize(("items", "adjustment", "score"), [([], 0, 0), ([], -2, 0), (["idea", "proof"], 2, 4)])
def test_a_written_mark_stays_within_its_points(record, items, adjustment, score):
    hand_in(record, "s01", text="k")
    mark(record, "K", *items, adjustment=adjustment)
    assert answer(record, "s01", "text", draft=True).score == score


def test_a_mark_can_be_taken_back(record):
    hand_in(record, "s01", text="k")
    version = mark(record, "K", "idea")
    publish(record)
    marking.mark(record, "sample", "a", "K", None, who="ta1", seen=version)
    assert (totals(record), standing(record, "s01", draft=True).grade.pending) == ([9], 1)
    assert (publish(record), totals(record), standing(record, "s01").grade.pending) == (1, [6], 1)


def test_changed_points_reach_everyone_on_publishing_and_outlast_the_file(record):
    added = hand_in(record, "s01", text="k")
    mark(record, "K", "idea", "proof")
    publish(record)
    marking.set_points(record, "sample", "a", "idea", 1, **NEW)
    assert (standing(record, "s01").total, len(standing(record, "s01").unpublished)) == (10, 1)
    regrade(record, added, items=(RubricItem("idea", 2.5, "Reworded"), RubricItem("proof", 0.5, "Proves")), text="k")
    publish(record)
    assert (answer(record, "s01", "text").comment, totals(record)) == ("+1: Reworded\n+0.5: Proves", [7.5])


def test_a_mark_whose_item_is_gone_must_be_given_again(record):
    added = hand_in(record, "s01", text="k")
    mark(record, "K", "idea")
    regrade(record, added, items=RUBRIC.items[1:], text="k")
    assert standing(record, "s01", draft=True).grade.pending == 1
    assert flags(record) == ["a.text: Its mark used an item that has left the rubric."]


def test_new_text_is_pending_again_with_the_old_mark_beside_it(record):
    hand_in(record, "s01", text="first")
    mark(record, "FIRST", "idea")
    publish(record)
    hand_in(record, "s01", x="wrong", text="first")
    assert (totals(record), flags(record)) == ([3], [])
    hand_in(record, "s01", text="second")
    assert (totals(record), flags(record)) == ([6], ["a.text: The answer has changed since ta1 marked it."])
    [written] = marking.written(record, "sample", "a")
    assert (written.points, written.earlier.value.items) == (None, ("idea",))


def test_two_tas_never_overwrite_each_other_and_the_history_says_what_changed(record):
    hand_in(record, "s01", text="k")
    version = mark(record, "K", "idea")
    assert mark(record, "K", "idea") == version
    with pytest.raises(ConflictError, match="ta1 changed this"):
        mark(record, "K", who="ta2")
    mark(record, "K", "proof", who="ta2", seen=version)
    assert [(one.who, one.people[0].key, one.answer, one.before, one.after) for one in history.events(record)] == [
        ("ta2", "s01", "a.text", "3 (+3: Has the idea)", "1 (+1: Proves it)"),
        ("ta1", "s01", "a.text", "", "3 (+3: Has the idea)"),
    ]
    assert [one.who for one in history.events(record, before=history.events(record, most=1)[0].id)] == ["ta1"]


def test_an_override_that_someone_else_changed_is_not_withdrawn(record):
    which = hand_in(record, "s01"), "a", "x"
    first = marking.override(record, *which, 2, "Close.", **NEW)
    marking.override(record, *which, 3, "Closer.", who="ta2", seen=first)
    with pytest.raises(ConflictError, match="ta2 changed"):
        marking.withdraw(record, *which, who="ta1", seen=first)
    assert [(one.before, one.after) for one in history.events(record)] == [
        ("2 (Close.)", "3 (Closer.)"),
        ("6", "2 (Close.)"),
    ]


@pytest.mark.parametrize(("score", "verdict"), [(6, "correct"), (2, "partial"), (0, "incorrect")])
def test_an_override_gives_the_verdict_that_fits_its_score(record, score, verdict):
    added, _ = hand_in(record, "s1", x="odd", review="Unsure."), hand_in(record, "s10", x="odd")
    marking.override(record, added, "a", "x", score, "Valid form.", **NEW)
    assert answer(record, "s1", "x").comment == ""
    publish(record)
    given = answer(record, "s1", "x")
    assert (given.score, given.verdict, given.comment) == (score, verdict, "Valid form.")
    assert (flags(record, "s1"), answer(record, "s10", "x").comment) == ([], "")


def test_an_override_outlasts_a_regrade_but_not_a_new_answer(record):
    added = hand_in(record, "s01", x="odd")
    version = marking.override(record, added, "a", "x", 2, "Close.", **NEW)
    publish(record)
    regrade(record, added, x="odd", salt="new digests")
    assert (totals(record), flags(record)) == ([2], [])
    added = hand_in(record, "s01", x="odd", text="more", salt="new digests")
    assert (totals(record), flags(record)) == ([2], [])
    regrade(record, added, "3", x="odd", text="more", salt="newer digests")
    assert (totals(record), flags(record)) == ([2], [])
    regrade(record, added, "4", x="read anew", text="more")
    assert (totals(record), "still holds" in flags(record)[0]) == ([2], True)
    added = hand_in(record, "s01")
    assert (totals(record), "no longer holds" in flags(record)[0]) == ([6], True)
    marking.withdraw(record, added, "a", "x", who="ta1", seen=version)
    assert flags(record) == []


def test_a_hand_in_that_no_longer_counts_cannot_be_overridden(record):
    stale, _ = hand_in(record, "s01", x="odd"), hand_in(record, "s01")
    with pytest.raises(ConflictError, match="later hand-in now counts"):
        marking.override(record, stale, "a", "x", 2, "Close.", **NEW)


def test_bad_marks_are_refused(record):
    added = hand_in(record, "s01")
    refusals = {
        "from 0 to 6": lambda: marking.override(record, added, "a", "x", 7, "Why", **NEW),
        "not nan": lambda: marking.override(record, added, "a", "x", float("nan"), "Why", **NEW),
        "Give a reason": lambda: marking.override(record, added, "a", "x", 1, " ", **NEW),
        "no graded answer": lambda: marking.override(record, added, "a", "z", 1, "Why", **NEW),
        "no item 'luck'": lambda: mark(record, "K", "luck"),
        "no written part": lambda: marking.mark(record, "sample", "b", "K", None, **NEW),
        "not inf": lambda: marking.set_points(record, "sample", "a", "idea", float("inf"), **NEW),
        "from -4 to 4 points, not 5": lambda: mark(record, "K", adjustment=5),
        "name of the person": lambda: mark(record, "K", who=""),
    }
    for message, change in refusals.items():
        with pytest.raises(UserError, match=message):
            change()
    assert history.events(record) == []


def test_a_dismissed_flag_returns_only_with_new_work(record):
    receipt = Receipt(source="lms", doubt="Two notebooks fit.")
    added = hand_in(record, "s01", receipt, review="No answer found.")
    assert flags(record) == ["Two notebooks fit.", "a.x: No answer found."]
    for flag in standing(record, "s01").flags:
        marking.dismiss(record, added, flag.key, **TA)
    assert (flags(record), answer(record, "s01", "x").review) == ([], "")
    hand_in(record, "s01", receipt, x="other", review="No answer found.")
    assert len(flags(record)) == 2


def test_publishing_sends_exactly_what_was_listed(record):
    hand_in(record, "s01", text="old")
    mark(record, "OLD", "idea")
    hand_in(record, "s01", text="k")
    marking.override(record, hand_in(record, "s02", text="k"), "a", "text", 1, "Copied.", **NEW)
    mark(record, "K", "idea")
    shown = publishing.preview(record, "sample")
    assert [([one.key for one in change.students], change.before, change.after) for change in shown.changes] == [
        (["s01"], None, Points(3, "+3: Has the idea")),
        (["s02"], None, Points(1, "Copied.")),
    ]
    version = marking.set_points(record, "sample", "a", "idea", 2, **NEW)
    with pytest.raises(ConflictError, match="Nothing was published"):
        publishing.publish(record, "sample", shown.token, **TA)
    assert totals(record) == [6, 6]
    marking.set_points(record, "sample", "a", "idea", None, who="ta1", seen=version)
    assert (publishing.publish(record, "sample", shown.token, **TA), totals(record)) == (2, [9, 7])
    assert Grades(record, "sample").mark("a", "OLD").published is None
    assert not any(one.unpublished for one in Grades(record, "sample").everyone())


def test_a_held_grade_is_neither_published_nor_written_as_if_final(record):
    hand_in(record, "s01", held="plotly", text="k")
    mark(record, "K", "idea")
    shown = publishing.preview(record, "sample")
    assert (shown.changes, [one.key for one in shown.withheld], publish(record)) == ([], ["s01"], 0)
    files.write(record)
    row = [column(record.folder, name)[0] for name in ("status", "total", "score", "question a", "needs_a_look")]
    assert row == ["held", "", "", "", "Held: package, plotly"]
    held.settle(record, "sample", "package:plotly", True, "It ran for you.", **TA)
    assert (totals(record), publish(record), totals(record)) == ([None], 2, [9])


def test_one_decision_settles_the_cause_that_was_seen_until_a_regrade_clears_it(record):
    added = [hand_in(record, f"s0{number}", held=name) for number, name in enumerate(["plotly", "plotly", "torch"])]
    plotly, _ = held.causes(record, "sample")
    assert plotly.remedy.startswith("2 notebooks import plotly: add it to `requires`")
    assert f"--no-marks {plotly.token[:8]}" in run("review", record.folder).output
    assert "no marks to 2 answers" in run("review", record.folder, "--no-marks", plotly.token[:8]).output
    assert column(record.folder, "total") == ["0", "0", ""]
    hand_in(record, "s03", held="plotly")
    assert (run("review", record.folder, "--full-marks", plotly.token[:8]).exit_code, totals(record)[3]) == (2, None)
    regrade(record, added[0])
    assert totals(record)[0] == 6


def test_a_reply_after_mending_marks_the_mended_copy(record):
    added = hand_in(record, "s01", x="odd")
    request = regrades.ask(record, student(record, "s01"), added, "a", "x", "It is a typo.")
    graded(record, intake.mend(record, added.id, notebook("x = 1"), "A typo.", **TA), x="nearly")
    regrades.reply(record, request.id, "Half is right.", score=3, **TA)
    assert totals(record) == [3]


def test_a_regrade_request_is_answered_once_and_its_score_alone_is_published(record):
    added, other = hand_in(record, "s01", x="odd", text="k"), hand_in(record, "s02")
    one = student(record, "s01")
    mark(record, "K", "idea")
    request = regrades.ask(record, one, added, "a", "x", "It is the same vector.")
    assert regrades.ask(record, one, added, "a", "x", "It is the same vector.") == request
    for hand, name, message, cause in [
        (added, "x", "Again", "already waiting"),
        (other, "x", "Theirs", "only about your"),
        (added, "text", "Hurry", "no mark yet"),
        (added, "x", "x" * 3001, "the limit is 3,000"),
    ]:
        with pytest.raises(UserError, match=cause):
            regrades.ask(record, one, hand, "a", name, message)
    assert regrades.requests(record, open_only=True) == [request]
    regrades.reply(record, request.id, "So it is.", score=6, **TA)
    with pytest.raises(ConflictError, match="ta1 has already replied"):
        regrades.reply(record, request.id, "No.", who="ta2")
    assert (totals(record)[0], regrades.requests(record, student=one)[0].reply) == (6, "So it is.")
    assert regrades.requests(record, open_only=True) == []
