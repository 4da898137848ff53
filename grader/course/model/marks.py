"""What people decide: marks, overrides and replies, and the history of it all."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Generic, NamedTuple, TypeVar

from grader.course.model.hand_ins import Answer
from grader.course.model.people import Person
from grader.errors import UserError
from grader.results import OTHER_DATA

Value = TypeVar("Value")
Shown = TypeVar("Shown")


class Points(NamedTuple):
    """A person's mark as the student sees it."""

    score: float
    comment: str = ""


class RubricItem(NamedTuple):
    """A rubric's item with the points in force: staff's if they changed them, else the question file's."""

    key: str
    points: float
    description: str
    version: int


class Mark(NamedTuple):
    """A marker's judgement of a written answer. It serves every answer with the same digest."""

    items: tuple[str, ...] = ()
    adjustment: float = 0
    comment: str = ""

    def points(self, rubric: Mapping[str, RubricItem], most: float) -> Points | None:
        """None if an item has left the rubric, so that the answer must be marked again."""
        applied = [item for item in rubric.values() if item.key in self.items]
        if len(applied) < len(self.items):
            return None
        lines = [f"{item.points:+g}: {item.description}" for item in applied]
        if applied and self.adjustment:
            lines.append(f"{self.adjustment:+g}: Adjusted by the marker.")
        earned = sum(item.points for item in applied) + self.adjustment
        return Points(round(min(max(earned, 0), most), 6), "\n".join([*lines, self.comment]).strip())


class Override(NamedTuple):
    """A score for one author's answer, with the answer that was seen."""

    score: float
    reason: str
    work: str
    digest: str
    max_score: float
    settles: str = ""
    """The cause, if it was given to all who were held for one. It ends when a regrade clears that."""

    @property
    def points(self) -> Points:
        return Points(self.score, self.reason)

    def holds(self, work: str, answer: Answer) -> bool:
        if self.settles.partition(":")[0] in OTHER_DATA and self.digest != answer.digest:
            return False  # What it earns on that data may have changed, so it is held anew.
        same = self.work == work or (self.digest != "" and self.digest == answer.digest)
        return same and (not self.settles or bool(answer.held))


@dataclass(frozen=True, slots=True)
class Decision(Generic[Value, Shown]):
    """Staff's present decision on one thing, and what students have been shown of it."""

    value: Value | None = None
    """None if there is none, or it was withdrawn."""
    published: Shown | None = None
    version: int = 0
    """Pass it as `seen` with the next change."""
    who: str = ""
    at: datetime | None = None


MarkDecision = Decision[Mark, Points]
OverrideDecision = Decision[Override, Override]


class StaffPoints(NamedTuple):
    """What people have given one answer."""

    mark: Points | None = None
    override: Points | None = None

    @property
    def points(self) -> Points | None:
        return self.override or self.mark


class Unpublished(NamedTuple):
    """An answer whose mark staff have changed since they last published."""

    answer: Answer
    shown: StaffPoints
    draft: StaffPoints


def describe(value: Points | Override | float | None) -> str:
    """Write a mark for the history."""
    if isinstance(value, Points | Override):
        words = "; ".join(value[1].splitlines())
        return f"{value.score:g} ({words})" if words else f"{value.score:g}"
    return "" if value is None or value is True else f"{value:g}"


class ConflictError(UserError):
    """Someone else changed the same thing first. Nothing was stored."""


class ConfirmationNeededError(UserError):
    """A change could cost someone marks. Nothing was stored."""

    def __init__(self, concerns: dict[str, str]) -> None:
        super().__init__(" ".join(concerns.values()))
        self.concerns = concerns
        """A sentence for each, by a key to pass as `confirmed`. The key changes with the cost."""


@dataclass(frozen=True)
class Event:
    """One line of the history."""

    id: int
    at: datetime
    who: str
    action: str
    assignment: str
    people: tuple[Person, ...]
    answer: str
    """Such as "l.C"."""
    before: str
    after: str


@dataclass(frozen=True)
class RegradeRequest:
    id: int
    assignment: str
    hand_in: int
    student: Person
    question: str
    answer: str
    message: str
    asked_at: datetime
    reply: str = ""
    """Empty while the request is open."""
    replied_by: str = ""
    replied_at: datetime | None = None
