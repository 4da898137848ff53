"""A course, its assignments and their rules."""

from datetime import UTC, datetime, tzinfo
from typing import NamedTuple
from zoneinfo import ZoneInfo

from pydantic import AwareDatetime, BaseModel
from tzlocal import get_localzone

from grader.outline import Outline
from grader.rubric import Rubric


class Course(BaseModel, frozen=True):
    title: str = ""
    time_zone: str = ""
    """Such as Europe/Copenhagen. Until one is chosen, the machine's is used."""

    @property
    def zone(self) -> tzinfo:
        if self.time_zone:
            return ZoneInfo(self.time_zone)
        try:
            return get_localzone()
        except (LookupError, ValueError):  # TZ may hold a rule rather than a name.
            return datetime.now().astimezone().tzinfo or UTC

    def show(self, instant: datetime) -> str:
        """Write an instant as every page and command does."""
        return f"{instant.astimezone(self.zone):%Y-%m-%d %H:%M} {self.zone}"


class Penalty(BaseModel, frozen=True):
    percent: float = 0
    """Of the marks earned."""
    per_day: bool = False
    """For each day begun, rather than once."""

    def __str__(self) -> str:
        return f"{self.percent:g}%{' a day' if self.per_day else ''}"


class Extension(BaseModel, frozen=True):
    deadline: AwareDatetime | None
    """None excuses any lateness."""


class Policy(BaseModel, frozen=True):
    """What the instructor has set for one assignment."""

    open: bool = True
    """Whether the server takes hand-ins."""
    left_out: bool = False
    """Of students' pages, the gradebook and an export of all."""
    deadline: AwareDatetime | None = None
    """The last moment that is on time."""
    penalty: Penalty = Penalty()
    attempts: int | None = None
    """How many hand-ins the server takes from a student or group. None sets no limit."""
    cell_seconds: float | None = None
    extensions: dict[int, Extension] = {}
    """By person."""
    unmatched_extensions: dict[str, Extension] = {}
    """From a file, by ids or names that fit no single student yet."""

    @property
    def takes_work(self) -> bool:
        return self.open and not self.left_out

    def is_shortened_by(self, extension: Extension) -> bool:
        """Whether it ends before everyone's deadline, so that it is not used."""
        return bool(extension.deadline and self.deadline and extension.deadline < self.deadline)


class Version(NamedTuple):
    """What a result depends on, besides the work."""

    assignment: str
    """Of the assignment's files, its environment and the options."""
    grader: str


class Assignment(BaseModel, frozen=True):
    """An assignment as it stood when grading last began."""

    name: str
    outline: Outline
    rubrics: dict[str, Rubric]
    version: Version
    policy: Policy = Policy()
    folder: str = ""
    """Where its reports are written, relative to the record's folder."""
    environment: str = ""
    """The resolved versions of its packages, as JSON, which regrades and other machines reuse."""
    proof: str = ""
    """Names the version, solution and machine on which the solution last earned every automatic mark."""

    @property
    def title(self) -> str:
        return self.outline.title

    @property
    def max_score(self) -> float:
        required = (question for question in self.outline.questions if not question.optional)
        return round(sum(answer.points for question in required for answer in question.answers), 6)

    @property
    def written_points(self) -> dict[str, float]:
        """What each written part is worth, by question."""
        return {q.id: answer.points for q in self.outline.questions for answer in q.answers if answer.kind == "text"}
