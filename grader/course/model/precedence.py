"""Decide whether a downloaded hand-in replaces the one that counts.

1. One that was given before changes nothing, unless its source has since held other work and has no times.
2. A hand-in with no notebook never costs a student one that they did send.
3. The later one counts. Where nothing shows the order, that is the one given last.
"""

from collections.abc import Sequence
from typing import NamedTuple

from grader.course.model.hand_ins import HandIn, Receipt

NEW = "A new hand-in now counts"
OLDER = "The record holds a later hand-in, which still counts"
NO_NOTEBOOK = "The latest hand-in has no notebook, so an earlier one counts"
LATE_FLAG = "The LMS's late flag has changed"
NO_ORDER = "It replaces another hand-in, but no time shows that it is the later one."


class Arrival(NamedTuple):
    work: str
    """Its digest."""
    receipt: Receipt
    problem: str
    """Why it has no notebook, if it has none."""
    sender: int = 0


class Ruling(NamedTuple):
    stored: bool
    counts: bool = False
    notice: str = ""
    """For staff, now."""
    caution: str = ""
    """Kept with the hand-in, as a reason to look at it."""


def rule(new: Arrival, current: Arrival, later: bool | None, earlier: Sequence[HandIn]) -> Ruling:
    """`later` is whether `new` came after `current`, if anything shows, and `earlier` all of the author's hand-ins."""
    same_flag = new.receipt.late in (None, current.receipt.late)
    same_time = new.receipt.submitted_at in (None, current.receipt.submitted_at)
    unchanged = new.work == current.work and same_flag
    given = [one for one in earlier if is_same(new, Arrival(one.job.work, one.receipt, ""))]
    if given and (new.problem or _is_old_download(given[-1], earlier)):
        return Ruling(False, notice="" if unchanged else NO_NOTEBOOK if new.problem else OLDER)
    if new.problem and not current.problem and later is not False:
        return Ruling(True, False, NO_NOTEBOOK, _earlier_counts(new.problem))
    if current.problem and not new.problem and later is False:
        return Ruling(True, True, NO_NOTEBOOK, _earlier_counts(current.problem))
    if later is False:
        return Ruling(True, False, OLDER)
    if new.work == current.work:  # Another copy counts only if it says something new about when it came.
        return Ruling(True, not (same_flag and same_time), "" if same_flag else LATE_FLAG)
    moved = new.receipt.place and current.receipt.place and new.sender == current.sender
    return Ruling(True, True, NEW, NO_ORDER if later is None and not moved else "")


def is_same(new: Arrival, stored: Arrival) -> bool:
    """A time that a grade sheet added later does not make it another hand-in."""
    unsaid = {field: None for field in ("submitted_at", "late", "days_late") if getattr(new.receipt, field) is None}
    return new.work == stored.work and stored.receipt.model_copy(update=unsaid) == new.receipt


def _is_old_download(stored: HandIn, earlier: Sequence[HandIn]) -> bool:
    """Rather than a student's going back to earlier work."""
    if stored.receipt.serial or (stored.receipt.submitted_at and stored.receipt.lms != "moodle"):
        return True
    source = stored.receipt.lms, stored.receipt.place
    return stored == [one for one in earlier if (one.receipt.lms, one.receipt.place) == source][-1]


def _earlier_counts(problem: str) -> str:
    return f"An earlier hand-in was graded, because the latest cannot be: {problem}"
