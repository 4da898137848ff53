"""Queries on hand-ins, their files, and requests to regrade them."""

import hashlib
from datetime import UTC, datetime
from typing import Any

from grader.course.model import HandIn, Job, Mending, Person, Receipt, RegradeRequest
from grader.course.store import people
from grader.course.store.record import Record
from grader.submission import Submission

Work = Submission | str
"""A notebook with its files, or the reason why there is none."""

_WITH_RESULTS = """hand_ins h JOIN assignments a ON a.name = h.assignment LEFT JOIN results r INDEXED BY result_versions
    ON (r.assignment, r.state, r.work, r.variant) = (h.assignment, 'current', h.work, h.variant)"""
# A result of an earlier grader stands until staff agree to a new one.
_HAND_INS = f"""SELECT h.*, r.work IS NULL OR (h.counts AND r.version != a.version AND r.grader = a.grader)
    FROM {_WITH_RESULTS}"""
# A new grader also runs the work that was replaced last, so that people's marks on it reach the same answers now.
# That waits while the work that counts has an old result, which those marks must go on fitting.
_REPLACED_LAST = """r.grader != a.grader AND EXISTS (SELECT 1 FROM decisions WHERE assignment = h.assignment)
    AND h.id = (SELECT max(id) FROM hand_ins WHERE (assignment, author, counts) = (h.assignment, h.author, 0))
    AND NOT EXISTS (SELECT 1 FROM hand_ins c JOIN results s USING (assignment, work, variant)
        WHERE (c.assignment, c.author, c.counts, s.state) = (h.assignment, h.author, 1, 'current')
        AND s.grader != a.grader)"""
_QUEUE = f"""SELECT h.assignment, h.work, h.variant FROM {_WITH_RESULTS}
    WHERE (r.work IS NULL OR (r.version, r.grader) != (a.version, a.grader) AND (h.counts OR {_REPLACED_LAST})
    AND NOT EXISTS (
        SELECT 1 FROM results p WHERE (p.assignment, p.state, p.work, p.variant, p.version, p.grader)
            = (h.assignment, 'proposed', h.work, h.variant, a.version, a.grader)))
    AND coalesce(?, h.assignment) = h.assignment
    AND (SELECT folded_key FROM people WHERE id = h.author) IS NOT NULL ORDER BY r.work IS NOT NULL, h.id"""
# An override is not shed by handing in anew: for a group, for one that was renamed, or alone after leaving one.
_INHERIT_OVERRIDES = """WITH members_here AS (SELECT person, author FROM members WHERE assignment = ?1),
    senders AS (SELECT ?2 UNION SELECT person FROM members_here WHERE author = ?2)
    INSERT OR IGNORE INTO decisions SELECT assignment, kind, ?2, question, subject, value, published, version, who, at
    FROM decisions WHERE (assignment, kind) = (?1, 'override') AND author != ?2 AND (author IN senders OR author IN (
        SELECT author FROM hand_ins WHERE assignment = ?1 AND sender IN senders
        AND (sender = ?2 OR author NOT IN (SELECT author FROM members_here)))) ORDER BY version DESC"""


def digest_of(work: Work) -> str:
    parts = [b"problem", work.encode()] if isinstance(work, str) else [b"notebook", work.notebook]
    if isinstance(work, Submission):
        parts += [part for path, content in sorted(work.files.items()) for part in (path.encode(), content)]
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).hexdigest()


def add(
    record: Record,
    assignment: str,
    author: Person,
    work: Work,
    receipt: Receipt,
    *,
    variant: str = "",
    sender: int | None = None,
    counts: bool = True,
    caution: str = "",
    mending: Mending | None = None,
    received_at: datetime | None = None,
) -> HandIn:
    """Store a hand-in durably."""
    digest = digest_of(work)
    problem, submission = (work, Submission(b"")) if isinstance(work, str) else ("", work)
    with record.transaction():
        record.query("INSERT OR IGNORE INTO works VALUES (?, ?, ?)", digest, problem, submission.notebook)
        for path, content in submission.files.items():
            record.query("INSERT OR IGNORE INTO files VALUES (?, ?, ?)", digest, path, content)
        if counts:
            count_none(record, assignment, author.id)
        record.query(_INHERIT_OVERRIDES, assignment, author.id)
        added = record.insert(
            "hand_ins",
            assignment=assignment,
            work=digest,
            variant=variant,
            author=author.id,
            sender=sender or author.id,
            received_at=(received_at or datetime.now(UTC)).isoformat(),
            receipt=receipt.model_dump_json(exclude_defaults=True),
            counts=counts,
            caution=caution,
            mending=mending and mending.model_dump_json(),
        )
        return _select(record, "h.id = ?", added)[0]


def count_none(record: Record, assignment: str, author: int) -> None:
    record.query("UPDATE hand_ins SET counts = 0 WHERE assignment = ? AND author = ? AND counts", assignment, author)


def count(record: Record, hand_in: HandIn, caution: str = "") -> None:
    """Make this the author's hand-in that counts."""
    count_none(record, hand_in.job.assignment, hand_in.author)
    record.query("UPDATE hand_ins SET counts = 1, caution = ? WHERE id = ?", caution or hand_in.caution, hand_in.id)


def give(record: Record, assignment: str, author: Person, to: Person) -> None:
    """Move one assignment's hand-ins to another author. Where both have an override, that of counting work stays."""
    clash = "REPLACE" if any(one.counts for one in of_author(record, assignment, author.id)) else "IGNORE"
    for table in "hand_ins", f"OR {clash} decisions":
        record.query(f"UPDATE {table} SET author = ? WHERE assignment = ? AND author = ?", to.id, assignment, author.id)


def set_receipt(record: Record, hand_in: HandIn, receipt: Receipt) -> None:
    """An original and its mended copies share one."""
    stored = receipt.model_dump_json(exclude_defaults=True)
    for one in of_author(record, hand_in.job.assignment, hand_in.author):
        if one.original == hand_in.original:
            record.query("UPDATE hand_ins SET receipt = ? WHERE id = ?", stored, one.id)


def set_variant(record: Record, hand_in: HandIn, variant: str) -> None:
    record.query("UPDATE hand_ins SET variant = ? WHERE id = ?", variant, hand_in.id)


def of_unsettled_variant(record: Record, assignment: str) -> list[HandIn]:
    """Those that have no variant, no result yet, or answers that are held as done on another's data."""
    held = """SELECT 1 FROM results s WHERE (s.assignment, s.state, s.work, s.variant)
        = (h.assignment, 'current', h.work, h.variant) AND instr(s.scores, '"other_variant:')"""
    return _select(record, f"h.assignment = ? AND (h.variant = '' OR r.work IS NULL OR EXISTS ({held}))", assignment)


def get(record: Record, hand_in_id: int) -> HandIn | None:
    return next(iter(_select(record, "h.id = ?", hand_in_id)), None)


def of_author(record: Record, assignment: str, author: int) -> list[HandIn]:
    """In the order in which they were stored."""
    return _select(record, "h.assignment = ? AND h.author = ?", assignment, author)


def of_assignment(record: Record, assignment: str) -> list[HandIn]:
    return _select(record, "h.assignment = ?", assignment)


def of_job(record: Record, job: Job) -> list[HandIn]:
    return _select(record, "+h.assignment = ? AND h.work = ? AND h.variant = ?", *job)


def queue(record: Record, assignment: str | None = None) -> list[Job]:
    """What has to be run: new work first, then regrades, each oldest first."""
    return list(dict.fromkeys(map(Job._make, record.query(_QUEUE, assignment))))


def work(record: Record, digest: str) -> Work:
    [(problem, notebook)] = record.query("SELECT problem, notebook FROM works WHERE digest = ?", digest)
    return problem or Submission(notebook, dict(record.query("SELECT path, content FROM files WHERE work = ?", digest)))


def problem(record: Record, digest: str) -> str:
    """Why this work has no notebook, or nothing if it has one."""
    return str(record.value("SELECT problem FROM works WHERE digest = ?", digest))


def _select(record: Record, condition: str, *values: object) -> list[HandIn]:
    return list(map(_hand_in, record.query(f"{_HAND_INS} WHERE {condition} ORDER BY h.id", *values)))


def _hand_in(row: Any) -> HandIn:
    number, assignment, digest, variant, author, sender, at, receipt, counts, caution, mending, waiting = row
    return HandIn(
        number,
        Job(assignment, digest, variant),
        author,
        sender,
        datetime.fromisoformat(at),
        Receipt.model_validate_json(receipt),
        bool(counts),
        bool(waiting),
        caution,
        Mending.model_validate_json(mending) if mending else None,
    )


def requests(record: Record, **equal: object) -> list[RegradeRequest]:
    """Oldest first. Give `id`, `assignment`, `student` or `reply` to choose some; None is any."""
    wanted = {column: value for column, value in equal.items() if value is not None}
    rows = record.query(
        "SELECT * FROM (SELECT assignment, q.* FROM regrade_requests q JOIN hand_ins h ON h.id = hand_in) "
        f"WHERE {' AND '.join(['1', *(f'{column} = ?' for column in wanted)])} ORDER BY id",
        *wanted.values(),
    )
    found = []
    for assignment, number, hand_in, student, question, answer, message, at, reply, who, replied in rows:
        if (person := people.get(record, student)) and not person.removed:
            asked = number, assignment, hand_in, person, question, answer, message, datetime.fromisoformat(at)
            found.append(RegradeRequest(*asked, reply, who, datetime.fromisoformat(replied) if replied else None))
    return found


def add_request(
    record: Record, hand_in: int, student: int, question: str, answer: str, message: str, at: datetime
) -> int:
    asked = {"question": question, "answer": answer, "message": message, "asked_at": at.isoformat()}
    return record.insert("regrade_requests", replace=False, hand_in=hand_in, student=student, **asked)


def add_reply(record: Record, request_id: int, reply: str, who: str, at: datetime) -> None:
    values = reply, who, at.isoformat(), request_id
    record.query("UPDATE regrade_requests SET (reply, replied_by, replied_at) = (?, ?, ?) WHERE id = ?", *values)
