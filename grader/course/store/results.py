"""Queries on results. Each is kept in three sizes, so that a list never reads more than it needs."""

import functools
import json
from typing import Any, Literal

from grader.course.model import Answer, Job, Scores, Version
from grader.course.store.record import Record
from grader.results import Result

State = Literal["current", "proposed", "replaced"]
"""In force; made by a newer grader and waiting for staff's agreement; from before a regrade, until that is listed."""

_EMPTIED = {"__all__": True}  # A list that is left out costs more to read than an empty one.
_HEAVY: Any = {
    "other_code": _EMPTIED,
    "questions": {
        "__all__": {
            **dict.fromkeys(("code", "pictures"), _EMPTIED),
            **dict.fromkeys(("prompt", "text_prompt"), True),
            "answers": {"__all__": {"text", "call"}},
        }
    },
}
_ONE = "(assignment, work, variant, state) = (?, ?, ?, ?)"


def save(
    record: Record, job: Job, state: State, version: Version, result: Result, listed: Scores | None = None
) -> None:
    """Lists show `listed` in place of its own scores."""
    result = result.model_copy(update={"student": ""})
    sizes = (
        json.dumps(listed or Scores.of(result, job.work)),
        result.model_dump_json(exclude=_HEAVY),
        result.model_dump_json(),
    )
    record.query("REPLACE INTO results VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", *job, state, *version, *sizes)


def version(record: Record, job: Job, state: State = "current") -> Version | None:
    return next(
        map(Version._make, record.query(f"SELECT version, grader FROM results WHERE {_ONE}", *job, state)), None
    )


def scores(record: Record, job: Job, state: State = "current") -> Scores | None:
    stored = record.value(f"SELECT scores FROM results WHERE {_ONE}", *job, state)
    return None if stored is None else _scores(stored)


@functools.lru_cache(2_000)
def _scores(stored: str) -> Scores:
    """Each marking page reads the whole class's, so a large class's are kept."""
    answers, problem = json.loads(stored)
    return Scores(tuple(map(Answer._make, answers)), problem)


def result(record: Record, job: Job, whole: bool = True, state: State = "current") -> Result | None:
    """Only the `whole` result has code, pictures, prompts, calls and written text."""
    stored = record.value(f"SELECT {'whole' if whole else 'light'} FROM results WHERE {_ONE}", *job, state)
    return None if stored is None else Result.model_validate_json(stored)


def jobs(record: Record, assignment: str, state: State) -> dict[Job, Version]:
    rows = record.query(
        "SELECT assignment, work, variant, version, grader FROM results WHERE (assignment, state) = (?, ?)",
        assignment,
        state,
    )
    return {Job._make(row[:3]): Version._make(row[3:]) for row in rows}


def authors_of(record: Record, assignment: str, digest: str) -> list[int]:
    """Whose counting hand-in has an answer with this digest."""
    rows = record.query(
        """SELECT author FROM hand_ins JOIN results USING (assignment, work, variant)
        WHERE assignment = ? AND counts AND state = 'current' AND instr(scores, ?)""",
        assignment,
        json.dumps(digest),
    )
    return [author for (author,) in rows]


def set_aside(record: Record, job: Job) -> None:
    """Keep the current scores as `replaced`, unless those of an earlier regrade have yet to be listed."""
    record.query(
        f"""INSERT OR IGNORE INTO results SELECT assignment, work, variant, 'replaced', version, grader, scores, '', ''
        FROM results WHERE {_ONE}""",
        *job,
        "current",
    )


def delete(record: Record, job: Job, state: State) -> None:
    record.query(f"DELETE FROM results WHERE {_ONE}", *job, state)
