"""Whether a hand-in is late, and what that costs."""

import math
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from grader.course.model.assignments import Course, Extension, Policy
from grader.course.model.hand_ins import HandIn, Receipt

_EXTENDED_THERE = "It counts as late here, but not in the LMS. If it has an extension there, give it here too."


class Lateness(NamedTuple):
    late: bool = False
    share: float = 0
    """The part of the earned marks that is taken off, from 0 to 1."""
    doubt: str = ""
    """Why it cannot be told whether, or how much, it is late."""


def longest(extensions: Iterable[Extension]) -> Extension | None:
    return max(extensions, key=lambda one: one.deadline.timestamp() if one.deadline else math.inf, default=None)


def extension_of(policy: Policy, people: Iterable[int]) -> Extension | None:
    """The longest that any of these has, so that a group's members share one grade. It never shortens the time."""
    own = longest(policy.extensions[person] for person in people if person in policy.extensions)
    return None if own and policy.is_shortened_by(own) else own


def instant(time: datetime, course: Course, policy: Policy) -> datetime:
    """Read an LMS's clock in the course's zone or, while it has none, in that of the deadline."""
    zone = policy.deadline.tzinfo if policy.deadline and not course.time_zone else course.zone
    return (time if time.tzinfo else time.replace(tzinfo=zone)).astimezone(UTC)


def lateness(course: Course, policy: Policy, extension: Extension | None, receipt: Receipt) -> Lateness:
    deadline, time, penalty = (extension or policy).deadline, receipt.submitted_at, policy.penalty

    def late(days: int) -> Lateness:
        return Lateness(True, min(1, penalty.percent / 100 * (days if penalty.per_day else 1)))

    def unknown(reason: str, late: bool = False) -> Lateness:
        return Lateness(late, doubt=f"{reason} No late penalty was taken." if penalty.percent else reason)

    if extension and deadline is None:
        return Lateness()
    if time and deadline:
        days = math.ceil((instant(time, course, policy) - deadline) / timedelta(days=1))
        if days > 0 and receipt.late is False and not extension:
            return late(days)._replace(doubt=_EXTENDED_THERE)
        return late(days) if days > 0 else Lateness()
    if receipt.late and extension:
        return unknown("The LMS flags it late but gives no time to compare with the extension.")
    if receipt.late and penalty.per_day and not receipt.days_late:
        return unknown("The LMS flags it late but does not say by how many days.", late=True)
    if receipt.late:
        return late(receipt.days_late or 1)
    if receipt.late is None and time and penalty.percent:
        return unknown("A late penalty is set, but no deadline.")
    if receipt.late is None and (deadline or penalty.percent):
        later = " Moodle's worksheet does, and the export reads it." if receipt.lms == "moodle" else ""
        return unknown(f"The download does not say when it was handed in.{later}")
    return Lateness()


def is_later(new: Receipt, old: Receipt, course: Course, policy: Policy) -> bool | None:
    """Whether one hand-in came after another, or None if nothing shows. A tie is one hand-in, corrected by staff."""
    if new.submitted_at and old.submitted_at:
        return instant(new.submitted_at, course, policy) >= instant(old.submitted_at, course, policy)
    if new.place:
        return new.place == old.place or None
    return new.serial >= old.serial if new.serial and old.serial else None


def is_of_earlier_work(time: datetime, hand_in: HandIn, own: Iterable[HandIn]) -> bool:
    """Whether a grade sheet's time is before the one that a hand-in has, or is that of work which it replaced."""
    times = {one: one.receipt.submitted_at for one in own if one.receipt.lms == hand_in.receipt.lms}
    replaced = (at for one, at in times.items() if one.id < hand_in.original and one.job.work != hand_in.job.work)
    return any(at and time <= at for at in replaced) or time < (times[hand_in] or time)
