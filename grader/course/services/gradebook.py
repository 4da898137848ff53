"""All students' published grades in all assignments, from a cache that any change to a grade makes stale."""

import json
from dataclasses import dataclass
from typing import NamedTuple

from grader.course.model import Assignment, Cell, Person, Standing
from grader.course.services.assignments import course, get, in_course
from grader.course.services.grades import Grades
from grader.course.store import Record, assignments, people
from grader.text import token_of

_NOTHING = Cell("not handed in", None, 0, 0, False, False)
_LAYOUT = 1
"""Raise it when `Cell`, or the calculation of a grade, changes."""
_CELLS_AT_ONCE = 1_500
"""How many a page can work out anew and still answer within a second."""


class Row(NamedTuple):
    student: Person
    cells: list[Cell]
    total: float
    """Of the cells that have one."""


@dataclass(frozen=True)
class Gradebook:
    assignments: list[Assignment]
    rows: list[Row]
    max_score: float


class Counts(NamedTuple):
    """How many students have each."""

    handed_in: int
    waiting: int
    pending: int
    held: int
    flagged: int
    unpublished: int


def is_far_behind(record: Record) -> bool:
    """Whether too much is stale for a page to wait, as after a change of time zone. It then asks `as_cached`."""
    stale = sum(assignments.cached(record, one.name)[0] != _stamp(record, one) for one in assignments.every(record))
    return stale > 1 and stale * len(people.with_roles(record, "student")) > _CELLS_AT_ONCE


def gradebook(record: Record, as_cached: bool = False) -> Gradebook:
    every = in_course(record)
    columns, rows = [_cells(record, one, as_cached) for one in every], []
    for student in people.with_roles(record, "student"):
        cells = [column.get(student.id, _NOTHING) for column in columns]
        rows.append(Row(student, cells, round(sum(cell.total or 0 for cell in cells), 6)))
    return Gradebook(every, rows, round(sum(one.max_score for one in every), 6))


def counts(record: Record, name: str, as_cached: bool = False) -> Counts:
    cells = _cells(record, get(record, name), as_cached).values()
    facts = [(True, c.status == "waiting", c.pending, c.status == "held", c.flagged, c.unpublished) for c in cells]
    return Counts(*(sum(bool(one[index]) for one in facts) for index in range(len(Counts._fields))))


def _stamp(record: Record, assignment: Assignment) -> str:
    # Of all that can change about people, only this reaches a cell. So a new student makes no column stale.
    doubted = people.doubted(record, assignment.name)
    revision = assignments.own_revision(record, assignment.name)
    return token_of(_LAYOUT, revision, str(course(record).zone), doubted)


def _cells(record: Record, assignment: Assignment, as_cached: bool) -> dict[int, Cell]:
    name, removed, stamp = assignment.name, people.removed(record), _stamp(record, assignment)
    cached_at, stored = assignments.cached(record, name)
    if cached_at != stamp and not as_cached:
        stored = json.dumps({one.student.id: _cell(one) for one in Grades(record, name).everyone() if one.hand_in})
        assignments.cache(record, name, stamp, stored)
    return {int(key): Cell._make(cell) for key, cell in json.loads(stored).items() if int(key) not in removed}


def _cell(standing: Standing) -> Cell:
    pending, late = standing.grade.pending if standing.grade else 0, standing.lateness.late
    return Cell(standing.status, standing.total, pending, len(standing.unpublished), late, bool(standing.flags))
