"""Let in those whom the LMS vouches for, and follow its roster as people join, change role and leave."""

import time
from collections.abc import Sequence
from dataclasses import replace

from pydantic import BaseModel

from grader.course.model import Person, Role
from grader.course.model.lti import Member, Platform, User
from grader.course.model.matching import vet_account
from grader.course.services import identity, platforms, roster
from grader.course.services.platforms import RefusedError
from grader.course.store import Record, lti, people
from grader.course.store.decisions import log
from grader.errors import UserError

WHO = "The LMS"


class LeftError(RefusedError):
    """The launch of someone whom the last roster no longer had."""


class RosterRead(BaseModel):
    at: float


def admit(record: Record, platform: Platform, user: User) -> Person:
    """The person that a verified launch from the bound course signs in."""
    with record.transaction():
        known = lti.member(record, user.id)
        if user.role and known.listed == "":
            raise LeftError(
                "The LMS's class list no longer has you. If you have just joined again, try once more in a minute."
            )
        _set_role(record, platform, user, known)
        if user.role is None:
            person = None
        elif user.role == "student":
            [person] = _students(record, platform, [user])
        else:
            person = _staff(record, platform, user, user.role)
    if person is None:
        raise RefusedError("The LMS does not list you as a student, TA or instructor of this course.")
    if person.removed:
        raise RefusedError("The instructor has removed you from this course's grader.")
    return person


def would_leave(record: Record, users: Sequence[User]) -> bool:
    """Whether a present member is missing from this roster."""
    listed = {user.id for user in users}
    return any(member.role and user not in listed for user, member in lti.members(record).items())


def follow(record: Record, platform: Platform, users: Sequence[User], began: float) -> None:
    """Take in a whole roster, which was read from the time `began`."""
    if not users:
        raise UserError("The LMS sent an empty roster, so nobody was changed.")
    if len(users) > 2 * roster.MOST_STUDENTS:
        raise UserError(f"The LMS's roster has {len(users):,} people; the limit is {2 * roster.MOST_STUDENTS:,}.")
    with record.transaction():
        # Someone may be listed once for each enrolment, and one that is active decides.
        listed, known = {user.id: user for user in sorted(users, key=lambda one: bool(one.role))}, lti.members(record)
        students = []
        for user in (*listed.values(), *(User(gone, None) for gone in known if gone not in listed)):
            member = known.get(user.id, Member())
            if member.since > began:  # A launch has spoken since.
                continue
            now = (user.role or "") if user.id in listed or member.listed is not None else None
            # Moodle lists a non-editing teacher as a learner, so only a change in the roster outweighs a launch.
            if now != member.listed or user.role is None:
                member = _set_role(record, platform, user, member._replace(listed=now))
            students += [user] if member.role == user.role == "student" else []
        _students(record, platform, students)
        lti.remember(record, RosterRead(at=began))


def last_read(record: Record) -> float | None:
    found = lti.recall(record, RosterRead)
    return found.at if found else None


def students(record: Record) -> dict[str, Person]:
    """Those who are students both here and in the LMS, by its id for them."""
    platform, known = platforms.platform(record), lti.members(record)
    holders = lti.holders(record, platform.id_of("", "student").scheme) if platform else {}
    return {user: one for user, one in holders.items() if known.get(user, Member()).role == "student"}


def left(record: Record) -> dict[Person, str]:
    """Students who came from the LMS and are no longer students there, each with its id for them."""
    platform, known, present = platforms.platform(record), lti.members(record), set(students(record).values())
    holders = lti.holders(record, platform.id_of("", "student").scheme) if platform else {}
    ordered = sorted(holders.items(), key=lambda held: held[1].key)
    return {one: user for user, one in ordered if user in known and not one.removed and one not in present}


def kept_out(record: Record) -> list[Person]:
    """Those whom the LMS has, but whom an instructor removed here."""
    if (platform := platforms.platform(record)) is None:
        return []
    ids = (platform.id_of(user, one.role) for user, one in lti.members(record).items() if one.role)
    return [person for one in ids if (person := lti.holder(record, one)) and person.removed]


def let_back(record: Record, person_id: int, *, who: str) -> Person:
    with record.transaction():
        if (person := next((one for one in kept_out(record) if one.id == person_id), None)) is None:
            raise UserError("That person is not kept out.")
        if people.by_key(record, person.key):
            raise UserError(f"Someone else now has the id {person.key}. Remove them first.")
        people.update(record, replace(person, removed=False))
        log(record, who, "let back into the course", about=[person.id])
    return person


def _set_role(record: Record, platform: Platform, user: User, member: Member) -> Member:
    """Someone who is no longer a student, or no longer staff, loses that access. Their work stays."""
    if user.role != member.role:
        old = lti.holder(record, platform.id_of(user.id, member.role)) if member.role else None
        new = lti.holder(record, platform.id_of(user.id, user.role)) if user.role else None
        if old and old != new and not old.removed:
            people.add_link(record, old, None, WHO)
            log(record, WHO, "ended access", about=[old.id], before=member.role, after=user.role or "left the course")
        if new and user.role and new.role != user.role:
            people.update(record, replace(new, role=user.role))
            log(record, WHO, "changed a role", about=[new.id], before=new.role, after=user.role)
        member = member._replace(role=user.role, since=time.time())
    lti.set_member(record, user.id, member)
    return member


def _staff(record: Record, platform: Platform, user: User, role: Role) -> Person:
    """Staff are never joined to an entry by name or address, since that would give them its rights."""
    if known := lti.holder(record, platform.id_of(user.id, role)):
        return known
    name = (user.name or user.email or f"Staff {user.id[:8]}")[: roster.NAME_CHARS]
    added = people.add(record, name, name, user.email, role)
    people.add_ids(record, added, [platform.id_of(user.id, role)])
    log(record, WHO, "added to the staff", about=[added.id], after=role)
    return added


def _students(record: Record, platform: Platform, users: Sequence[User]) -> list[Person]:
    """The LMS's own id decides. Other ids count only the first time, since some people can edit theirs."""
    found = {user.id: lti.holder(record, platform.id_of(user.id, "student")) for user in users}
    for user in users:
        if (known := found[user.id]) and not known.removed:
            found[user.id] = known = replace(known, name=user.name or known.name, email=user.email or known.email)
            people.update(record, known)
    if new := {user.id: user.identity(platform) for user in users if not found[user.id]}:
        directory, in_use = people.directory(record), lti.in_use(record)
        for user_id, entry in list(new.items()):
            match = directory.match(entry)
            if match.person and not (vetted := vet_account(directory, entry, match, match.person.id in in_use)).person:
                found[user_id] = added = identity.settle(record, new.pop(user_id), vetted)
                log(record, WHO, "added to the course", about=[added.id])
        found.update(zip(new, roster.enrol(record, list(new.values()), who=WHO)[0], strict=True))
    return [person for person in found.values() if person]
