"""Show students the marks that staff have given. What is sent is exactly what the preview listed."""

from dataclasses import dataclass, field, replace

from grader.course.model import ConflictError, HandIn, Person, Points
from grader.course.model.marks import StaffPoints, describe
from grader.course.services.grades import Grades
from grader.course.store import Record
from grader.course.store.decisions import MARKS, OVERRIDES, Key, log
from grader.text import token_of


@dataclass(frozen=True)
class Change:
    """A person's mark that students will see anew. None is no such mark: the automatic one, or pending."""

    question: str
    answer: str
    before: Points | None
    after: Points | None
    students: list[Person] = field(default_factory=list)


@dataclass(frozen=True)
class Preview:
    changes: list[Change]
    token: str
    """Pass it to `publish`."""
    withheld: list[Person]
    """Those whose marks wait, because an answer of theirs is held."""


def preview(record: Record, name: str) -> Preview:
    return _plan(Grades(record, name, draft=True))[0]


def publish(record: Record, name: str, token: str, *, who: str) -> int:
    """Publish what the preview with this token listed, and count the changes."""
    with record.transaction():
        grades = Grades(record, name, draft=True)
        shown, marks, overrides = _plan(grades)
        if shown.token != token and shown.changes:
            raise ConflictError("Marks have changed since this list was made. Nothing was published; read it again.")
        for key in marks:
            mark = MARKS.get(record, name, key)
            MARKS.put(record, name, key, replace(mark, published=grades.points(key[1], mark.value)))
        for key in overrides:
            override = OVERRIDES.get(record, name, key)
            OVERRIDES.put(record, name, key, replace(override, published=override.value))
        for change in shown.changes:
            about, label = [one.id for one in change.students], f"{change.question}.{change.answer}"
            log(record, who, "published", name, about, label, describe(change.before), describe(change.after))
    return len(shown.changes)


def publish_override(record: Record, hand_in: HandIn, question: str, answer: str, *, who: str) -> None:
    """Publish one override and nothing else."""
    name, key = hand_in.job.assignment, (hand_in.author, question, answer)
    override = OVERRIDES.get(record, name, key)
    OVERRIDES.put(record, name, key, replace(override, published=override.value))
    values = describe(override.published), describe(override.value)
    log(record, who, "published", name, [hand_in.author], f"{question}.{answer}", *values)


def _plan(grades: Grades) -> tuple[Preview, set[Key], set[Key]]:
    """The preview, and the marks and overrides that publishing it takes."""
    standings = [one for one in grades.everyone() if one.unpublished]
    withheld = [one for one in standings if one.status == "held"]
    marks, overrides, changes = set[Key](), set[Key](), dict[object, Change]()
    # Those who are held come last: they see only the marks that they share with someone else.
    for standing in [*(one for one in standings if one.status != "held"), *withheld]:
        assert standing.hand_in
        for answer, shown, draft in standing.unpublished:
            key, author = (0, answer.question, answer.digest), standing.hand_in.author
            if standing.status != "held":
                marks.update([key] if shown.mark != draft.mark and not draft.override else [])
                overrides.update([(author, answer.question, answer.name)] if shown.override != draft.override else [])
                after = draft
            elif key in marks and not shown.override:
                after = StaffPoints(draft.mark)
            else:
                continue
            change = Change(answer.question, answer.name, shown.points, after.points)
            same = key, answer.name, change.before, change.after, author if shown.override or after.override else 0
            changes.setdefault(same, change).students.append(standing.student)
    order = {question.id: index for index, question in enumerate(grades.assignment.outline.questions)}
    listed = sorted(changes.values(), key=lambda change: order.get(change.question, 0))
    facts = [(one.question, one.answer, one.before, one.after, [p.id for p in one.students]) for one in listed]
    return Preview(listed, token_of(facts), [one.student for one in withheld]), marks, overrides
