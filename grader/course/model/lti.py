"""An LMS that is connected by LTI: its addresses, its course, its roles, and what it is told of a grade."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from pydantic import BaseModel

from grader.course.model.grade import Standing
from grader.course.model.people import Identity, OutsideId, Role

_ORIGIN = re.compile(r"(https?)://([a-z\d.-]+|\[[a-f\d:]+\])(?::(\d{1,5}))?(?:[/?][!-~]*)?", re.I | re.ASCII)
_LOOPBACK = re.compile(r"http://(localhost|127(\.\d+){3}|\[::1\])(:\d+)?")
_COURSE_ROLE = re.compile(
    r"(?:http://purl\.imsglobal\.org/vocab/lis/v2/membership[#/]|urn:lti:role:ims/lis/)?(\w+)(?:[#/](\w+))?"
)
_ASSISTANTS = ("TeachingAssistant", "Grader", "GuestInstructor")


def origin(url: str) -> str:
    """An address's scheme, host and port, or "" if it is no plain web address."""
    if not (match := _ORIGIN.fullmatch(url)):
        return ""
    scheme, host, port = match[1].lower(), match[2].lower(), match[3]
    return f"{scheme}://{host}" + ("" if port in (None, {"http": "80", "https": "443"}[scheme]) else f":{port}")


def is_local(url: str) -> bool:
    """Whether it is plain HTTP to this machine, as in a trial."""
    return bool(_LOOPBACK.fullmatch(origin(url)))


def is_safe(url: str, trial: bool) -> bool:
    """Whether tokens and grades may travel to it."""
    return origin(url).startswith("https:") or (trial and is_local(url))


class Platform(BaseModel, frozen=True):
    """An LMS, as the instructor registered it."""

    issuer: str
    client_id: str
    login_url: str
    token_url: str
    keys_url: str
    deployment_id: str = ""
    """If empty, binding a course settles it."""
    audience: str = ""
    """Of requests for a token, where that is not `token_url`."""

    @property
    def origins(self) -> set[str]:
        urls = self.issuer, self.login_url, self.token_url, self.keys_url
        return {origin(url) for url in urls if self.accepts(url)}

    def accepts(self, url: str) -> bool:
        return is_safe(url, trial=is_local(self.token_url))

    def id_of(self, user: str, role: Role) -> OutsideId:
        """Staff and students have ids of different kinds, so a student's launch can never find a member of staff."""
        return OutsideId(f"lti:{self.issuer}" if role == "student" else f"lti staff:{self.issuer}", user)


class LmsCourse(BaseModel, frozen=True):
    """A course in the LMS, as a launch described it."""

    deployment_id: str
    context_id: str
    title: str = ""
    roster_url: str = ""
    columns_url: str = ""
    scopes: tuple[str, ...] = ()
    """What the tool may do with grades."""
    origins: tuple[str, ...] = ()
    """Where its services are. Only binding adds to them."""


class Candidate(BaseModel, frozen=True):
    """A course that one of its instructors has opened the tool from, and that is not bound."""

    code: str
    """Shown at the launch too, since titles can be alike."""
    course: LmsCourse
    asked_by: str


def role_of(roles: Iterable[str]) -> Role | None:
    """The least of someone's roles in the course. Roles in the institution or the system give nothing."""
    parts = [match.groups("") for role in roles if (match := _COURSE_ROLE.fullmatch(role))]
    if any(main == "Learner" for main, _ in parts):
        return "student"
    # Canvas calls a TA an Instructor as well.
    if any((sub if main == "Instructor" else main).startswith(_ASSISTANTS) for main, sub in parts):
        return "ta"
    return "instructor" if any(main == "Instructor" for main, _ in parts) else None


@dataclass(frozen=True)
class User:
    """What a launch or the LMS's roster says of someone."""

    id: str
    role: Role | None
    """None if they take no part in the course."""
    name: str = ""
    email: str = ""
    student_id: str = ""

    def identity(self, platform: Platform) -> Identity:
        ids = platform.id_of(self.id, "student"), *([OutsideId("id", self.student_id)] if self.student_id else [])
        return Identity(self.student_id or self.email or f"lms-{self.id[:8]}", self.name, ids, self.email)


class Member(NamedTuple):
    """What is remembered of a user."""

    role: Role | None = None
    """The one in force. None once they have left."""
    listed: str | None = None
    """Their role in the last roster, "" if they have left it, or None if they were never in one."""
    since: float = 0
    """When `role` was set."""


Progress = Literal["FullyGraded", "Pending", "PendingManual", "NotReady"]


class Score(NamedTuple):
    """What the LMS is told of one student in one assignment. Only a final grade has points."""

    progress: Progress
    points: float | None
    maximum: float

    @property
    def share(self) -> float | None:
        return None if self.points is None else self.points / (self.maximum or 1)


def same_share(one: float | None, other: float | None) -> bool:
    """An LMS scales a score to its column, and rounds it."""
    return one is other if one is None or other is None else math.isclose(one, other, abs_tol=1e-5)


def score_of(standing: Standing, maximum: float) -> Score:
    grade = standing.grade
    if grade is None:
        return Score("Pending" if standing.hand_in else "NotReady", None, maximum)
    # The zero of a file that could not be read waits until a person has looked.
    if not grade.final or (standing.status == "unreadable" and standing.flags):
        return Score("PendingManual", None, maximum)
    return Score("FullyGraded", grade.total, grade.max_score or maximum)


State = Literal["waiting", "delivered", "refused", "overtaken", "paused"]
"""A refused score is tried again now and then. One that is overtaken by a grade entered in the LMS is not, and one is
paused while its student is not in the course."""


class Delivery(NamedTuple):
    """The latest score for one cell of the LMS's gradebook. It replaces any earlier one, sent or not."""

    column: str
    user: str
    score: Score
    stamp: float
    """The score's time, by which the LMS orders them. It only rises."""
    state: State = "waiting"
    due: float = 0
    tries: int = 0
    tried_at: float = 0
    problem: str = ""
    earlier: tuple[float, ...] = ()
    """The shares of the maximum that earlier scores may have left in the cell. A lost answer makes several."""
    forced: bool = False
    """Staff said that it may replace whatever the cell has."""

    @property
    def defers(self) -> bool:
        """Whether a grade typed in the LMS outweighs it: it has no number, which empties a cell, or no new one."""
        return not self.forced and (self.score.share is None or self.score.share in self.earlier)

    def is_foreign(self, held: float | None) -> bool:
        """Whether the cell has a grade that did not come from here."""
        return held is not None and not any(same_share(held, one) for one in self.earlier)
