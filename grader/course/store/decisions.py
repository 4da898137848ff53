"""Queries on people's decisions, and the append-only history."""

import functools
import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Generic

from pydantic import TypeAdapter

from grader.course.model import Decision, Event, Mark, Override, Points
from grader.course.model.marks import Shown, Value
from grader.course.store import people
from grader.course.store.record import Record
from grader.errors import UserError

Key = tuple[int, str, str]
"""The author (0 if it is for everyone), the question, and what in it was decided."""

_COLUMNS = "author, question, subject, value, published, version, who, at"


def _reader(kind: Any) -> Callable[[str], Any]:
    return functools.lru_cache(50_000)(TypeAdapter(kind).validate_json)


@dataclass(frozen=True)
class Table(Generic[Value, Shown]):
    """The decisions of one kind."""

    kind: str
    value: Callable[[str], Value]
    shown: Callable[[str], Shown]

    def get(self, record: Record, assignment: str, key: Key) -> Decision[Value, Shown]:
        found = self._select(record, "AND (author, question, subject) = (?, ?, ?)", assignment, *key)
        return found.get(key, Decision())

    def of_author(self, record: Record, assignment: str, author: int) -> dict[Key, Decision[Value, Shown]]:
        return self._select(record, "AND author = ?", assignment, author)

    def every(self, record: Record, assignment: str, question: str | None = None) -> dict[Key, Decision[Value, Shown]]:
        return self._select(record, "AND coalesce(?, question) = question", assignment, question)

    def any(self, record: Record, assignment: str) -> bool:
        return bool(
            record.query("SELECT 1 FROM decisions WHERE kind = ? AND assignment = ? LIMIT 1", self.kind, assignment)
        )

    def put(self, record: Record, assignment: str, key: Key, decision: Decision[Value, Shown]) -> None:
        texts = [None if one is None else json.dumps(one) for one in (decision.value, decision.published)]
        values = *key, *texts, decision.version, decision.who, (decision.at or datetime.now(UTC)).isoformat()
        record.query("REPLACE INTO decisions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", assignment, self.kind, *values)

    def _select(self, record: Record, condition: str, *values: object) -> dict[Key, Decision[Value, Shown]]:
        sql = f"SELECT {_COLUMNS} FROM decisions WHERE kind = ? AND assignment = ? {condition}"
        return {
            (author, question, subject): Decision(
                None if value is None else self.value(value),
                None if shown is None else self.shown(shown),
                version,
                who,
                datetime.fromisoformat(at),
            )
            for author, question, subject, value, shown, version, who, at in record.query(sql, self.kind, *values)
        }


MARKS: Table[Mark, Points] = Table("mark", _reader(Mark), _reader(Points))
"""By (0, question, the answer's digest)."""
OVERRIDES: Table[Override, Override] = Table("override", _reader(Override), _reader(Override))
"""By (author, question, the answer's name)."""
POINTS: Table[float, float] = Table("points", float, float)
"""By (0, question, the rubric's item)."""
DISMISSALS: Table[bool, bool] = Table("dismissal", bool, bool)
"""By (author, "", the flag's key)."""


def log(
    record: Record,
    who: str,
    action: str,
    assignment: str = "",
    about: Iterable[int] = (),
    answer: str = "",
    before: object = "",
    after: object = "",
    at: datetime | None = None,
) -> int:
    """Add a line to the history. Its id serves as the version of what was changed."""
    if not who.strip():
        raise UserError("A change needs the name of the person who makes it.")
    values = (at or datetime.now(UTC)).isoformat(), who, action, assignment, json.dumps(list(about)), answer
    record.query("INSERT INTO history VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", *values, str(before), str(after))
    return int(record.value("SELECT last_insert_rowid()"))


def events(record: Record, assignment: str | None, person: int | None, before: int | None, most: int) -> list[Event]:
    rows = record.query(
        """SELECT * FROM history WHERE coalesce(?1, assignment) = assignment AND id < coalesce(?3, 1e18)
        AND (?2 IS NULL OR instr(people, ?2) AND ?2 IN (SELECT value FROM json_each(people)))
        ORDER BY id DESC LIMIT ?4""",
        assignment,
        person,
        before,
        most,
    )
    known = people.everyone(record)
    return [
        Event(
            number, datetime.fromisoformat(at), who, action, name, tuple(map(known.__getitem__, json.loads(ids))), *rest
        )
        for number, at, who, action, name, ids, *rest in rows
    ]
