"""Read a class list, and add, change and remove people."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from grader.course.model import Identity, OutsideId, Person, Role, matching
from grader.course.model.names import words
from grader.course.services import assignments, groups, identity, variants
from grader.course.store import Record, people
from grader.course.store.decisions import log
from grader.errors import UserError
from grader.lms.names import squashed
from grader.lms.table import from_header, read_table
from grader.text import folded, id_key, listed, sentences

MOST_STUDENTS = 10_000
NAME_CHARS = 80
_CELL_CHARS = 200
_EMAILS = ("email", "emailaddress", "mail")
_IDS = (
    "id", "studentid", "studentnumber", "studentno", "orgdefinedid", "idnumber", "sisuserid", "userid", "username",
    "login", "loginid", "sisloginid", *_EMAILS, "student",
)  # fmt: skip
"""Headers that can tell students apart, best first."""
_NAMES = ("name", "fullname", "studentname", "student")
_NAME_PARTS = (("firstname", "givenname"), ("lastname", "surname", "familyname"))
_HEADERS = {*_IDS, *_NAMES, *_NAME_PARTS[0], *_NAME_PARTS[1]}


def read(data: bytes) -> tuple[list[Identity], list[str]]:
    """The students in a CSV with ids, and perhaps names and addresses, and notices. An LMS's grade sheet will do."""
    table = read_table(data)
    header, *rows = from_header(
        [[" ".join(cell.split()) for cell in row] for row in table.rows],
        lambda names: len(_HEADERS.intersection(names)) if set(names) & set(_IDS) else 0,
        "The roster needs a header row such as `id,name,email`. "
        "The id's column may also be headed `student id`, `student number`, `username` or `email`.",
    )
    if len(rows) > MOST_STUDENTS:
        raise UserError(f"The roster has {len(rows):,} rows; the limit is {MOST_STUDENTS:,}.")
    titles = list(map(squashed, header))

    def columns(names: Iterable[str]) -> list[int]:
        found = (index for name in names for index, title in enumerate(titles) if title == name)
        return [index for index in found if any(row[index] for row in rows)]

    ids, emails = columns(_IDS), columns(_EMAILS)[:1]
    names = columns(_NAMES)[:1] or [index for part in _NAME_PARTS for index in columns(part)[:1]]
    further = [index for index in ids[1:] if index not in (*emails, *names)]
    scheme = "canvas" if {"id", "section"} <= set(titles) and {"student", "sisloginid"} & set(titles) else "id"
    entries: dict[str, Identity] = {}
    for row in rows if ids else ():
        key, name, email = (" ".join(row[index] for index in part).strip() for part in (ids[:1], names, emails))
        if squashed(name) == "pointspossible" or row == header or not words(key + name + email):
            continue
        known_as = OutsideId(scheme, key), *(OutsideId("id", row[index]) for index in further)
        entry = _checked(Identity(key.lstrip("#'"), name, known_as, email), header[ids[0]])
        if entries.setdefault(id_key(key), entry) != entry:
            raise UserError(f"Two different rows of the roster have the id {entry.key}. Keep one.")
    if not entries:
        raise UserError("The roster lists no students under its header row.")
    unread = [cell for index, cell in enumerate(header) if cell and index not in (*ids, *names, *emails)]
    notices = []
    if unread and len(names) < 2 and not columns(_NAMES):
        notices.append(
            f"{'Only a part of each name was' if names else 'No names were'} read, and these columns were not: "
            f"{listed(unread)}. Head the names `name`, or `first name` and `last name`, and upload it again."
        )
    if not table.encoding.startswith("utf"):
        notices.append(f"The roster was read as {table.encoding}. If names look wrong, save it as CSV UTF-8.")
    return list(entries.values()), notices


def _checked(entry: Identity, id_header: str) -> Identity:
    if not entry.key:
        raise UserError(f"The roster's row for {entry.name or entry.email} has nothing under {id_header}.")
    if re.fullmatch(r"\d[.,]\d+e\+\d+", entry.key, re.IGNORECASE):
        raise UserError(f"A spreadsheet has rounded an id to {entry.key}. Format that column as text and save again.")
    if max(map(len, (entry.key, entry.name, entry.email))) > _CELL_CHARS:
        raise UserError(f"The roster's row for {entry.key[:40]} has a cell of over {_CELL_CHARS} characters.")
    return entry


def enrol(record: Record, entries: Sequence[Identity], *, who: str) -> tuple[list[Person], list[str]]:
    """Add a roster's students, or bring their names up to date. Returns them, and notices."""
    with record.transaction():
        entries, directory = matching.without_shared_ids(entries), people.directory(record)
        matching.refuse_renumbering(directory, entries)
        matches, linked = matching.match_list(directory, entries), people.links(record)
        enrolled, renamed = list[Person](), []
        for entry, match in zip(entries, matches, strict=True):
            before = identity.settle(record, entry, match)
            student = replace(before, name=entry.name or before.name, email=entry.email or before.email)
            if student.name != before.name and before.id in linked:
                renamed.append(f"{student.key} from {before.name} to {student.name}")
            people.update(record, student)
            enrolled.append(student)
        if added := [one.id for one, match in zip(enrolled, matches, strict=True) if not match.person]:
            log(record, who, "added to the course", about=added)
        assignments.match_extensions(record, who=who)
        variants.reconsider(record)
    absent = set(identity.students(record)) - set(enrolled)
    lists = {
        "Renamed": renamed,
        "No longer in the roster, but not removed": sorted(one.key for one in absent if one.id in linked),
        "Handed in by other means, and not recognised in the roster": sorted(
            p.key for p in absent if p.id not in linked
        ),
        "Perhaps the same person, which staff must say": [
            f"{question.newcomer} and {question.known}" for question in identity.questions(record)
        ],
    }
    return enrolled, sentences(lists)


def add_staff(record: Record, name: str, role: Role = "ta", *, who: str) -> Person:
    """The member of staff of this name, added with this role if new."""
    name = " ".join(name.split())
    if not 0 < len(name) <= NAME_CHARS or not name.isprintable():
        raise UserError(f"Give the staff member a name of 1 to {NAME_CHARS} characters.")
    with record.transaction():
        if known := find_staff(record, name):
            return known
        added = people.add(record, name, name, role=_staff_role(role))
        log(record, who, "added to the staff", about=[added.id], after=role)
    return added


def find_staff(record: Record, name: str) -> Person | None:
    return next((one for one in identity.staff(record) if folded(one.name) == folded(" ".join(name.split()))), None)


def set_role(record: Record, person: Person, role: Role, *, who: str) -> None:
    with record.transaction():
        person = _present(record, person)
        if person.role != _staff_role(role):
            _keep_an_instructor(record, person)
            people.update(record, replace(person, role=role))
            log(record, who, "changed a role", about=[person.id], before=person.role, after=role)


def remove(record: Record, person: Person, *, who: str) -> None:
    """End someone's link and take them off every list. Their work is kept, and their ids are free for others."""
    with record.transaction():
        person = _present(record, person)
        _keep_an_instructor(record, person)
        for assignment in assignments.every(record):
            if group := people.group_of(record, assignment.name, person):
                groups.keep_extension(record, assignment.name, group, set(group.members) - {person}, who=who)
        people.add_link(record, person, None, who)
        people.update(record, replace(person, removed=True))
        log(record, who, "removed from the course", about=[person.id])


def _present(record: Record, person: Person) -> Person:
    if (now := people.get(record, person.id)) is None or now.removed:
        raise UserError(f"{person} has already been removed.")
    return now


def _staff_role(role: Role) -> Role:
    if role not in ("ta", "instructor"):
        raise UserError("A member of staff is a TA or an instructor.")
    return role


def _keep_an_instructor(record: Record, leaving: Person) -> None:
    if people.with_roles(record, "instructor") == [leaving]:
        raise UserError(f"{leaving.name} is the only instructor. Make someone else one first.")
