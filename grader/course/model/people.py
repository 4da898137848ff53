"""People, groups, and how the outside world names them."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple

from grader.text import folded, id_key, token_of

Role = Literal["student", "ta", "instructor", "group"]

TYPED = ("id", "email", "moodle")
"""Kinds of id that can be mistyped or given out again. Moodle numbers groups and people alike."""
INTERCHANGEABLE = ("id", "canvas", "login", "file name")
"""One source's may be another's."""
SHARED = ("login", "file name")
"""Several people may have the same."""


@dataclass(frozen=True)
class Person:
    """Someone in the course. A group is kept as one too, since it hands in and is graded as a student is."""

    id: int
    """Never given to anyone else."""
    key: str
    """The id that people see and type, which also names the report's folder."""
    name: str = ""
    email: str = ""
    role: Role = "student"
    removed: bool = False
    lms_id: str = ""
    """The id by which a roster or an LMS first named them, as it was written."""

    @property
    def has_name(self) -> bool:
        """A file's name, or an id that stands in for a name, is none."""
        return self.name not in ("", self.key)

    @property
    def is_staff(self) -> bool:
        """Whether they may mark, publish and export."""
        return self.role in ("ta", "instructor")

    @property
    def manages(self) -> bool:
        """Whether they may change people and settings."""
        return self.role == "instructor"

    def __str__(self) -> str:
        return f"{self.name} ({self.key})" if self.has_name else self.key


@dataclass(frozen=True)
class Group:
    """Students who hand in one assignment together."""

    author: Person
    members: tuple[Person, ...]

    @property
    def ids(self) -> list[int]:
        """Its own, and its members'."""
        return [one.id for one in (self.author, *self.members)]


class OutsideId(NamedTuple):
    """What another system calls a person."""

    scheme: str
    """Who gave the id: "id" for the institution (a student number or login), "email", "canvas", "brightspace",
    "moodle:ASSIGNMENT", "file" for a path, "group", or any other issuer."""
    value: str

    @property
    def is_account(self) -> bool:
        """Whether it is a user of an LMS that is connected by LTI."""
        return self.scheme.startswith(("lti:", "lti staff:"))


def lms_ids(lms: str, number: str, student_id: str, assignment: str) -> tuple[OutsideId, ...]:
    """From an LMS's own number for someone, and the id that it shows, which may be that number again."""
    if lms in ("canvas", "moodle"):  # Moodle's numbers hold within one assignment.
        return (OutsideId(f"moodle:{assignment}" if lms == "moodle" else lms, number),)
    own = [OutsideId(lms, number)] if lms == "brightspace" else []
    return (*own, *([] if re.fullmatch(r"\d+-\d+|", student_id) else [OutsideId("id", student_id)]))


@dataclass(frozen=True)
class Identity:
    """All that a roster's row, a download or a sign-in says of who someone is."""

    key: str
    """What to call them if they are new."""
    name: str = ""
    ids: tuple[OutsideId, ...] = ()
    email: str = ""

    @property
    def has_name(self) -> bool:
        return self.name not in ("", self.key)

    @property
    def place(self) -> str:
        """Where it lies, if it is a plain file or folder."""
        return next((value for scheme, value in self.ids if scheme == "file"), "")

    @property
    def stored_ids(self) -> set[OutsideId]:
        """Its ids in the form in which they are stored and compared."""
        given = [*self.ids, OutsideId("email", self.email)]
        given += [OutsideId("email", value) for scheme, value in given if scheme == "id" and "@" in value]
        given += [OutsideId("login", value.partition("@")[0]) for scheme, value in given if scheme == "email"]
        forgiving = (*TYPED, *INTERCHANGEABLE)
        return {OutsideId(scheme, id_key(value) if scheme in forgiving else value) for scheme, value in given if value}

    @property
    def shown_id(self) -> str:
        """The id that staff would know it by, as it was written."""
        shown = (value for scheme, value in self.ids if scheme.partition(":")[0] in ("id", "canvas", "moodle"))
        return next(shown, "").lstrip("#'")

    @property
    def entry_id(self) -> OutsideId:
        """Stands for exactly this entry, so that it finds the same person again although its ids are in doubt."""
        return OutsideId("entry", token_of(sorted(self.stored_ids), folded(self.name)))


@dataclass(frozen=True)
class IdentityQuestion:
    """Two entries that may be one person. They are kept apart until staff say."""

    id: int
    newcomer: Person
    known: Person
    reason: str


@dataclass(frozen=True)
class Link:
    """The state of a person's sign-in link."""

    active: bool
    opened: bool
    who: str
    at: datetime
