"""Hand-ins, and what lists need of their results."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple

from pydantic import BaseModel

from grader.outline import AnswerKind
from grader.results import AnswerResult, Result, Verdict


class Mending(BaseModel, frozen=True):
    """What makes a hand-in a staff member's corrected copy of another."""

    original: int
    reason: str
    deduction: float = 0
    """In points."""
    who: str


class Receipt(BaseModel, frozen=True):
    """How a hand-in arrived. A mended copy has its original's."""

    source: Literal["lms", "web"]
    """ "lms" stands for any download or file that staff gave."""
    lms: str = ""
    origin: str = ""
    """Its file or folder name."""
    place: str = ""
    """Where a plain file or folder lay."""
    submitted_at: datetime | None = None
    """An instant, or with no zone an LMS's clock, which `lateness.instant` reads."""
    late: bool | None = None
    """The LMS's own flag."""
    days_late: int | None = None
    """The days begun after its own deadline, where the LMS says."""
    serial: int = 0
    """Rises with time, where the LMS numbers its uploads."""
    notes: tuple[str, ...] = ()
    """For the student: how the notebook was found."""
    doubt: str = ""
    """Why a person should check that the right file was graded."""


class Job(NamedTuple):
    """One notebook to run. Hand-ins with the same job share a result."""

    assignment: str
    work: str
    """The digest of the notebook and its files."""
    variant: str = ""
    """Whose data it is graded on, if that differs by student."""


@dataclass(frozen=True)
class HandIn:
    id: int
    job: Job
    author: int
    """The student or group whose work it is."""
    sender: int
    received_at: datetime
    receipt: Receipt
    counts: bool
    waiting: bool
    """It has no result yet, or it counts and the assignment has changed since."""
    caution: str = ""
    """Why a person should check it against the author's other hand-ins."""
    mending: Mending | None = None

    @property
    def original(self) -> int:
        """Its own id or, for a mended copy, that of the hand-in which it stands for."""
        return self.mending.original if self.mending else self.id

    @property
    def deduction(self) -> float:
        return self.mending.deduction if self.mending else 0


class Answer(NamedTuple):
    """One answer's automatic mark, without its feedback."""

    question: str
    name: str
    kind: AnswerKind
    optional: bool
    verdict: Verdict
    score: float
    max_score: float
    digest: str
    """Changes exactly when what a marker judges changes."""
    review: str = ""
    held: str = ""
    """The cause for which it is held, if it is."""
    mistake: str = ""


def digest_of(answer: AnswerResult, work: str) -> str:
    """A result of 0.1.0 has fingerprints alone. A text with neither shares its mark with no other notebook."""
    return answer.digest or answer.fingerprint or (work if answer.kind == "text" else "")


class Scores(NamedTuple):
    """A result's automatic marks."""

    answers: tuple[Answer, ...]
    problem: str = ""
    """Why the hand-in could not be read."""

    @classmethod
    def of(cls, result: Result, work: str) -> "Scores":
        answers = []
        for question, one in result.answers():
            mark = (
                one.verdict,
                one.score,
                one.max_score,
                digest_of(one, work),
                one.review,
                one.held.key if one.held else "",
            )
            answers.append(Answer(question.id, one.name, one.kind, question.optional, *mark, one.mistake or ""))
        return cls(tuple(answers), (result.problem or "It could not be read.") if result.status == "unreadable" else "")

    def find(self, question: str, name: str) -> Answer | None:
        return next((answer for answer in self.answers if (answer.question, answer.name) == (question, name)), None)
