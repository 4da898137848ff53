"""The one calculation of a grade. Every page, file and export prints what `calculate` returns."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from grader.course.model.hand_ins import Answer, HandIn, Scores
from grader.course.model.lateness import Lateness
from grader.course.model.marks import Points, Unpublished
from grader.course.model.people import Group, Person

Status = Literal["not handed in", "waiting", "unreadable", "held", "graded"]
_ON_TIME = Lateness()


class Step(NamedTuple):
    """A line of the sum. The steps' points add up to the total."""

    label: str
    points: float


@dataclass(frozen=True)
class Grade:
    answers: tuple[Answer, ...]
    """With the automatic marks. `score_of` gives the mark that counts."""
    marks: Mapping[tuple[str, str], Points]
    """People's marks, by question and answer."""
    lateness: Lateness
    problem: str
    max_score: float
    score: float
    """Of the required questions."""
    bonus: float
    deduction: float
    """For mending."""
    late_penalty: float
    over_maximum: float
    total: float
    """The grade: `score` and `bonus`, less the three above."""
    pending: int
    """Written answers with no mark yet."""
    held: int
    """Answers that wait for a person or a regrade."""

    @property
    def final(self) -> bool:
        return not self.pending and not self.held

    @property
    def steps(self) -> list[Step]:
        further = [
            Step("Bonus from optional questions", self.bonus),
            Step("Deduction for mending", -self.deduction),
            Step(f"Handed in late, less {100 * self.lateness.share:g}%", -self.late_penalty),
            Step(f"Above the maximum of {self.max_score:g}", -self.over_maximum),
        ]
        return [Step("Required questions", self.score), *(step for step in further if step.points)]

    def score_of(self, answer: Answer) -> float:
        mark = self.marks.get((answer.question, answer.name))
        return min(mark.score, answer.max_score) if mark else answer.score

    def is_open(self, answer: Answer) -> bool:
        """Whether it is pending or held."""
        return (answer.verdict == "pending" or bool(answer.held)) and (answer.question, answer.name) not in self.marks


def calculate(
    scores: Scores, marks: Mapping[tuple[str, str], Points], lateness: Lateness, deduction: float = 0
) -> Grade:
    most = score = bonus = 0.0
    pending = held = 0
    for answer in scores.answers:
        earned = answer.score
        if mark := marks.get((answer.question, answer.name)):
            earned = min(mark.score, answer.max_score)
        elif answer.held:
            held += 1
        elif answer.verdict == "pending":
            pending += 1
        if answer.optional:
            bonus += earned
        else:
            score, most = score + earned, most + answer.max_score
    deduction = min(deduction, score + bonus)
    penalty = (score + bonus - deduction) * lateness.share
    uncapped = score + bonus - deduction - penalty
    figures = most, score, bonus, deduction, penalty, max(uncapped - most, 0), min(uncapped, most)
    most, score, bonus, deduction, penalty, over, total = (round(figure, 6) for figure in figures)
    given = scores.answers, marks, lateness, scores.problem
    return Grade(*given, most, score, bonus, deduction, penalty, over, total, pending, held)


class Flag(NamedTuple):
    """A reason for a person's look. Staff only."""

    key: str
    """What `marking.dismiss` takes."""
    message: str
    question: str = ""
    answer: str = ""

    def __str__(self) -> str:
        return f"{self.question}.{self.answer}: {self.message}" if self.question else self.message


@dataclass(frozen=True)
class Standing:
    """Where one student stands in one assignment."""

    student: Person
    group: Group | None = None
    hand_in: HandIn | None = None
    grade: Grade | None = None
    """None if nothing was handed in, or while the hand-in is waiting."""
    lateness: Lateness = _ON_TIME
    flags: tuple[Flag, ...] = ()
    unpublished: tuple[Unpublished, ...] = ()

    @property
    def status(self) -> Status:
        if self.grade is None:
            return "waiting" if self.hand_in else "not handed in"
        if self.grade.held:
            return "held"
        return "unreadable" if self.grade.problem else "graded"

    @property
    def total(self) -> float | None:
        """The grade, unless there is none or an answer is held."""
        return self.grade.total if self.grade and not self.grade.held else None

    @property
    def remarks(self) -> list[str]:
        """What the student is told about the hand-in itself."""
        remarks = list(self.hand_in.receipt.notes) if self.hand_in else []
        if self.group and self.hand_in and self.hand_in.author == self.group.author.id:
            remarks.append(f"Handed in for {self.group.author.name}.")
        if self.hand_in and self.hand_in.mending:
            remarks.append(f"Staff mended a copy of your notebook, and that was graded: {self.hand_in.mending.reason}")
        return [*remarks, "Handed in late."] if self.lateness.late else remarks


class Cell(NamedTuple):
    """A standing's figures, for the gradebook."""

    status: Status
    total: float | None
    """None with no grade, or while an answer is held."""
    pending: int
    unpublished: int
    late: bool
    flagged: bool

    @property
    def final(self) -> bool:
        """Whether nothing is left for the grader or a marker to do."""
        return self.status not in ("waiting", "held") and not self.pending and not self.unpublished
