"""A record with results put straight into it, for tests of what comes after grading."""

from dataclasses import replace

from grader.course.model import ConfirmationNeededError, Identity, Mark, OutsideId, Receipt, Version, matching
from grader.course.services import assignments, groups, identity, marking, publishing, queue
from grader.course.services.grades import Grades
from grader.course.store import Record, hand_ins, people
from grader.outline import AnswerOutline, Outline, QuestionOutline
from grader.results import AnswerResult, CodeCell, Hold, QuestionResult, Result
from grader.rubric import Rubric, RubricItem
from grader.submission import Submission

ANSWERS = AnswerOutline("x", "value", 6), AnswerOutline("text", "text", 4)
OUTLINE = Outline(
    "sample",
    "Theme 2",
    (
        QuestionOutline("a", "Required", "Find x.", "x = ...", ANSWERS),
        QuestionOutline("b", "Extra", "Find y.", "y = ...", (AnswerOutline("y", "value", 2),), optional=True),
    ),
)
RUBRIC = Rubric("Because.", (RubricItem("idea", 3, "Has the idea"), RubricItem("proof", 1, "Proves it")))
WEB = Receipt(source="web")
TA = {"who": "ta1"}
NEW = {"who": "ta1", "seen": 0}


def register(record, name="sample", version="1", grader="1", items=RUBRIC.items, title=OUTLINE.title):
    outline, rubrics = replace(OUTLINE, name=name, title=title), {"a": replace(RUBRIC, items=items)}
    return assignments.register(record, outline, rubrics, Version(version, grader))


def new_record(folder):
    record = Record(folder, create=True)
    register(record)
    return record


def result(x="right", text="", bonus=False, review="", held="", salt=""):
    """`held` names a missing package. A text's digest is the text in capitals, and `salt` changes every digest."""
    verdict, score = ("correct", 6) if x == "right" and not held else ("incorrect", 0)
    value = AnswerResult(name="x", kind="value", verdict=verdict, score=score, max_score=6, review=review)
    value.fingerprint, value.digest = x, x + salt
    if held:
        value.held, value.review = Hold(cause="package", subject=held, error=f"No module named {held}"), "Held."
    verdict = "pending" if text else "missing"
    written = AnswerResult(name="text", kind="text", verdict=verdict, max_score=4, text=text)
    written.fingerprint, written.digest = text, text.upper() + salt
    extra = AnswerResult(
        name="y", kind="value", verdict="correct" if bonus else "missing", score=2 * bonus, max_score=2
    )
    questions = [
        QuestionResult(id="a", title="Required", answers=[value, written], code=[CodeCell(cell=1, source="x = 1")]),
        QuestionResult(id="b", title="Extra", optional=True, answers=[extra]),
    ]
    return Result(assignment="sample", title="Theme 2", questions=questions)


def resolve(record, entries):
    """The student that each entry is, as a download would find them."""
    matches = matching.match_list(people.directory(record), entries)
    return [identity.settle(record, entry, match) for entry, match in zip(entries, matches, strict=True)]


def student(record, key, name=""):
    """The student or group of this id. A new one is added as a roster would."""
    return identity.by_key(record, key) or resolve(record, [Identity(key, name, (OutsideId("id", key),))])[0]


def hand_in(record, key, receipt=WEB, name="sample", **answers):
    """Store a graded hand-in, whose notebook is the student's own."""
    added = hand_ins.add(record, name, student(record, key), Submission(repr((key, answers)).encode()), receipt)
    return graded(record, added, **answers)


def graded(record, added, **answers):
    queue.store(record, added.job, assignments.get(record, added.job.assignment).version, result(**answers))
    return hand_ins.get(record, added.id)


def standing(record, key, draft=False, name="sample"):
    return Grades(record, name, draft).of(identity.by_key(record, key))


def totals(record, name="sample"):
    return [one.total for one in Grades(record, name).everyone()]


def answer(record, key, name, draft=False):
    whole = Grades(record, "sample", draft).result(standing(record, key, draft))
    return next(found for _, found in whole.answers() if found.name == name)


def mark(record, digest, *items, adjustment=0, comment="", who="ta1", seen=0):
    return marking.mark(record, "sample", "a", digest, Mark(items, adjustment, comment), who=who, seen=seen)


def regroup(record, members, name="sample"):
    """Set the groups, and say yes to any question."""
    try:
        return groups.set_groups(record, name, members, **TA)
    except ConfirmationNeededError as question:
        return groups.set_groups(record, name, members, confirmed=question.concerns, **TA)


def publish(record, name="sample"):
    return publishing.publish(record, name, publishing.preview(record, name).token, **TA)
