"""Take a student's hand-in on the server, and staff's mended copies."""

import difflib
import threading
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from grader import notebooks
from grader.course.model import (
    Assignment,
    ConfirmationNeededError,
    ConflictError,
    HandIn,
    Lateness,
    Mending,
    Person,
    Receipt,
)
from grader.course.model.lateness import extension_of, lateness
from grader.course.services import assignments
from grader.course.services.variants import Owners
from grader.course.store import Record, people
from grader.course.store import hand_ins as stored
from grader.course.store.decisions import log
from grader.course.store.hand_ins import get as get
from grader.errors import UserError
from grader.submission import Submission

MOST_WAITING = 3
_WAIT = timedelta(minutes=10)
"""After this, a hand-in that is still waiting no longer holds up its author's next."""
_parsing = threading.Lock()
"""A parsed notebook can take many times its size in memory."""


@dataclass(frozen=True)
class Allowance:
    """Whether, and on what terms, a student may hand in now."""

    deadline: datetime | None
    extended: bool
    used: int
    left: int | None
    """Attempts; None if there is no limit."""
    lateness: Lateness
    refusal: str


class Received(NamedTuple):
    hand_in: HandIn
    new: bool
    """False if the same cells and files already count, so that nothing was stored."""


def hand_ins(record: Record, name: str, student: Person) -> list[HandIn]:
    """A student's own and their group's, oldest first. Once the group has one, none of their own counts."""
    group = people.group_of(record, name, student)
    shared = stored.of_author(record, name, group.author.id) if group else []
    own = [replace(one, counts=one.counts and not shared) for one in stored.of_author(record, name, student.id)]
    return sorted([*own, *shared], key=lambda one: one.id)


def is_shown(record: Record, name: str, student: Person) -> bool:
    """A closed assignment may be a draft or an exam, so it shows only once they have work in it or it was due."""
    policy = assignments.get(record, name).policy
    was_due = policy.deadline is not None and policy.deadline < datetime.now(UTC)
    return not policy.left_out and (policy.open or was_due or bool(hand_ins(record, name, student)))


def work(record: Record, hand_in: HandIn) -> Submission | str:
    """The notebook with its files, or the reason why there is none."""
    return stored.work(record, hand_in.job.work)


def allowance(record: Record, name: str, student: Person, now: datetime | None = None) -> Allowance:
    policy, group = assignments.get(record, name).policy, people.group_of(record, name, student)
    earlier = stored.of_author(record, name, group.author.id if group else student.id)
    used = sum(one.receipt.source == "web" and not one.mending for one in earlier)
    left = None if policy.attempts is None else max(0, policy.attempts - used)
    extension = extension_of(policy, group.ids if group else [student.id])
    receipt = Receipt(source="web", submitted_at=now or datetime.now(UTC))
    late, refusal = lateness(assignments.course(record), policy, extension, receipt), ""
    if not policy.takes_work:
        refusal = "This assignment is closed."
    elif late.late and not 0 < late.share < 1:  # A hand-in that could earn nothing would only replace one that did.
        refusal = "The deadline has passed. If you need more time, ask your teacher for an extension."
    elif left == 0:
        refusal = "You have used all your attempts."
    return Allowance((extension or policy).deadline, bool(extension), used, left, late, refusal)


def hand_in(
    record: Record,
    name: str,
    student: Person,
    submission: Submission,
    file_name: str,
    *,
    confirmed: Collection[str] = (),
    now: datetime | None = None,
) -> Received:
    """Store a hand-in durably as the one that counts, for the student's group if they have one."""
    now, cells = now or datetime.now(UTC), _cells(submission.notebook)
    concerns = _concerns(assignments.get(record, name), submission.notebook)
    with record.transaction():
        group, earlier = people.group_of(record, name, student), hand_ins(record, name, student)
        author = group.author if group else student
        current = next((one for one in earlier if one.counts), None)
        if current and current.author == author.id and _repeats(record, current, submission, cells):
            return Received(current, new=False)
        terms = allowance(record, name, student, now)
        if terms.refusal:
            raise UserError(terms.refusal)
        if sum(one.waiting and one.received_at > now - _WAIT for one in earlier) >= MOST_WAITING:
            raise UserError(f"{MOST_WAITING} of your hand-ins are still being graded. Try again when one is done.")
        if terms.lateness.late:
            cost = f"{100 * terms.lateness.share:g}%"
            replaces = " It replaces your earlier hand-in, even if that earned more." if current else ""
            concerns[f"late {cost}"] = f"The deadline has passed, so this loses {cost} of its marks.{replaces}"
        if concerns.keys() - confirmed:
            raise ConfirmationNeededError(concerns)
        receipt = Receipt(source="web", origin=file_name, submitted_at=now)
        with _parsing:
            variant = Owners(record, name).variant(author, submission)
        added = stored.add(
            record, name, author, submission, receipt, variant=variant, sender=student.id, received_at=now
        )
        return Received(added, True)


def mend(record: Record, hand_in_id: int, notebook: bytes, reason: str, deduction: float = 0, *, who: str) -> HandIn:
    """Let a corrected copy count in place of a hand-in. It keeps the original's time, and uses no attempt."""
    _cells(notebook)
    if not reason.strip():
        raise UserError("Say what you changed. The student will see it.")
    with record.transaction():
        seen = get(record, hand_in_id)
        if seen is None or not seen.counts or (author := people.get(record, seen.author)) is None:
            raise ConflictError("Another hand-in counts now. Look at that one, and mend it if need be.")
        name, old = seen.job.assignment, work(record, seen)
        most = assignments.get(record, name).max_score
        if not 0 <= deduction <= most:
            raise UserError(f"The deduction must be from 0 to {most:g} points, not {deduction:g}.")
        mending = Mending(original=seen.original, reason=reason.strip(), deduction=deduction, who=who)
        copy = Submission(notebook, {} if isinstance(old, str) else old.files)
        log(record, who, "mended a copy", name, [author.id], after=f"{mending.reason} (less {deduction:g})")
        variant = seen.job.variant and Owners(record, name).variant(author, copy)
        return stored.add(
            record, name, author, copy, seen.receipt, variant=variant, sender=seen.sender, mending=mending
        )


def changes(record: Record, mended: HandIn) -> str:
    """What staff changed in a mended copy, as a unified diff."""
    before, after = (_listing(work(record, one)) for one in (get(record, mended.original) or mended, mended))
    return "\n".join(difflib.unified_diff(before, after, "handed in", "mended", n=1, lineterm=""))


def choose(record: Record, hand_in_id: int, *, who: str) -> None:
    """Make another of an author's hand-ins count, such as the original of a mended copy."""
    with record.transaction():
        if (chosen := get(record, hand_in_id)) is None:
            raise UserError("There is no such hand-in.")
        if not chosen.counts:
            own = stored.of_author(record, chosen.job.assignment, chosen.author)
            was = next((f"number {number}" for number, one in enumerate(own, 1) if one.counts), "")
            now = f"number {own.index(chosen) + 1}"
            log(record, who, "chose the hand-in that counts", chosen.job.assignment, [chosen.author], "", was, now)
            stored.count(record, chosen)


def _cells(notebook: bytes) -> list[notebooks.Cell]:
    try:
        with _parsing:
            return notebooks.read_cells(notebook)
    except notebooks.UnreadableError as error:
        raise UserError(str(error)) from error


def _listing(work: Submission | str) -> list[str]:
    try:
        cells = [] if isinstance(work, str) else _cells(work.notebook)
    except UserError:
        return []
    return [line for cell in cells for line in (f"[{cell.kind} cell]", *cell.source.splitlines())]


def _repeats(record: Record, current: HandIn, new: Submission, cells: list[notebooks.Cell]) -> bool:
    """Whether it was at most run or saved again. Sending a mended copy's original again does not undo the mending."""

    def typed(cells: list[notebooks.Cell]) -> list[object]:
        return [(cell.kind, cell.source.rstrip(), cell.attachments) for cell in cells if cell.source.strip()]

    for old in (work(record, one) for one in {current, get(record, current.original) or current}):
        with suppress(UserError):
            if isinstance(old, Submission) and old.files == new.files and typed(_cells(old.notebook)) == typed(cells):
                return True
    return False


def _concerns(assignment: Assignment, notebook: bytes) -> dict[str, str]:
    with _parsing:
        seems = notebooks.looks_like(notebook, assignment.outline)
    if seems == "blank":
        return {"blank": "This looks like the starter, with no work of your own. Did you save it?"}
    return (
        {"other assignment": f"This does not look like a notebook for {assignment.title}."} if seems == "other" else {}
    )
