"""Queries on people, their outside ids, groups and links."""

import itertools
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

from pathvalidate import sanitize_filename

from grader.course.model import Group, IdentityQuestion, Link, OutsideId, Person, Role
from grader.course.model.directory import Directory
from grader.course.model.people import SHARED
from grader.course.store.record import Record
from grader.text import id_key

_OUR_FILES = re.compile(r"index\.html|grades\.csv|assignments|gradebook\.sqlite.*|[\w-]+-(grades\.csv|feedback\.zip)")
_PEOPLE = "SELECT id, key, name, email, role, folded_key IS NULL, lms_id FROM people"
_LATEST_LINKS = "links WHERE id = (SELECT max(id) FROM links later WHERE later.person = links.person)"


def _person(row: Any) -> Person:
    return Person(row[0], row[1], row[2], row[3], row[4], bool(row[5]), row[6])


def everyone(record: Record) -> dict[int, Person]:
    """By id, in the order of their keys. Groups and those who were removed are included."""
    return {row[0]: _person(row) for row in record.query(f"{_PEOPLE} ORDER BY folded_key")}


def with_roles(record: Record, *roles: Role) -> list[Person]:
    return [person for person in everyone(record).values() if person.role in roles and not person.removed]


def removed(record: Record) -> set[int]:
    return {person for (person,) in record.query("SELECT id FROM people WHERE folded_key IS NULL")}


def get(record: Record, person_id: int) -> Person | None:
    return next(map(_person, record.query(f"{_PEOPLE} WHERE id = ?", person_id)), None)


def by_key(record: Record, key: str) -> Person | None:
    return next(map(_person, record.query(f"{_PEOPLE} WHERE folded_key = ?", _folded(key))), None)


def add(record: Record, key: str, name: str = "", email: str = "", role: Role = "student") -> Person:
    """The key is made safe as a folder's name, and gets a number after it if someone else has it."""
    stem = str(sanitize_filename(key, replacement_text="_", max_len=240, platform="auto"))
    stem = stem if stem.strip(".") else "student"
    stem = f"_{stem}" if _folded(stem).startswith("gradebook.sqlite") else stem
    keys = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    free = next(one for one in keys if not _OUR_FILES.fullmatch(_folded(one)) and not by_key(record, one))
    name = free if name == key and role == "student" else name
    added = record.insert("people", key=free, name=name, email=email, role=role, folded_key=_folded(free))
    return Person(added, free, name, email, role)


def update(record: Record, person: Person) -> None:
    values = person.name, person.email, person.role, person.lms_id, None if person.removed else _folded(person.key)
    if get(record, person.id) != person:
        record.query(
            "UPDATE people SET (name, email, role, lms_id, folded_key) = (?, ?, ?, ?, ?) WHERE id = ?",
            *values,
            person.id,
        )


def _folded(key: str) -> str:
    """The same for names that macOS or Windows would take for one folder."""
    return unicodedata.normalize("NFC", key).casefold()


def outside_ids(record: Record) -> defaultdict[int, list[OutsideId]]:
    ids = defaultdict(list)
    for person, scheme, value in record.query("SELECT * FROM outside_ids"):
        ids[person].append(OutsideId(scheme, value))
    return ids


def directory(record: Record, roles: Iterable[Role] = ("student",)) -> Directory:
    ids, people = outside_ids(record), (one for one in everyone(record).values() if one.role in roles)
    return Directory((person, [*ids[person.id], OutsideId("key", id_key(person.key))]) for person in people)


def add_ids(record: Record, person: Person, ids: Iterable[OutsideId]) -> None:
    """An id that someone else in the course holds stays theirs."""
    held = "SELECT 1 FROM outside_ids JOIN people ON id = person WHERE (scheme, value) = (?, ?) AND folded_key NOT NULL"
    for one in ids:
        if one.scheme in SHARED or person.removed or not record.query(held, *one):
            record.query("INSERT OR IGNORE INTO outside_ids VALUES (?, ?, ?)", person.id, *one)


def drop_ids(record: Record, person: Person, ids: Iterable[OutsideId]) -> None:
    for one in ids:
        record.query("DELETE FROM outside_ids WHERE (person, scheme, value) = (?, ?, ?)", person.id, *one)


def ask(record: Record, newcomer: Person, known: Person, reason: str) -> None:
    """Two people are asked about once."""
    pair = newcomer.id, known.id
    if not record.query("SELECT 1 FROM identity_questions WHERE newcomer IN (?1, ?2) AND known IN (?1, ?2)", *pair):
        record.insert("identity_questions", newcomer=newcomer.id, known=known.id, reason=reason)


def questions(record: Record) -> list[IdentityQuestion]:
    rows = record.query("SELECT id, newcomer, known, reason FROM identity_questions WHERE same IS NULL ORDER BY id")
    people = everyone(record) if rows else {}
    found = (IdentityQuestion(number, people[new], people[known], reason) for number, new, known, reason in rows)
    return [question for question in found if not question.newcomer.removed]


def doubted(record: Record, assignment: str) -> list[int]:
    """The open questions about anyone who has work in this assignment, or a group in it."""
    sql = """SELECT id FROM identity_questions WHERE same IS NULL AND newcomer IN (
        SELECT author FROM hand_ins WHERE assignment = ?1 UNION SELECT person FROM members WHERE assignment = ?1)"""
    return [question for (question,) in record.query(sql, assignment)]


def close_question(record: Record, question: IdentityQuestion, same: bool) -> None:
    record.query("UPDATE identity_questions SET same = ? WHERE id = ?", same, question.id)


def transfer(record: Record, person: Person, to: Person) -> None:
    """Give all that one entry has to another. Where both have the same thing, `to` keeps theirs."""
    columns = "outside_ids.person", "members.person", "hand_ins.author", "hand_ins.sender", "decisions.author"
    for table, column in (one.split(".") for one in (*columns, "regrade_requests.student")):
        record.query(f"UPDATE OR IGNORE {table} SET {column} = ? WHERE {column} = ?", to.id, person.id)
    if not record.query("SELECT 1 FROM links WHERE person = ?", to.id):
        record.query("UPDATE links SET person = ? WHERE person = ?", to.id, person.id)
    record.query("DELETE FROM outside_ids WHERE person = ?", person.id)
    unanswered = "identity_questions WHERE same IS NULL"
    record.query(f"DELETE FROM {unanswered} AND newcomer IN (?1, ?2) AND known IN (?1, ?2)", person.id, to.id)
    record.query("UPDATE OR IGNORE identity_questions SET known = ? WHERE known = ? AND same IS NULL", to.id, person.id)
    record.query(f"DELETE FROM {unanswered} AND known = ?", person.id)


def groups(record: Record, assignment: str, person: Person | None = None) -> list[Group]:
    """All, or the one that this person is in."""
    own = "AND author = (SELECT author FROM members WHERE assignment = ?1 AND person = ?2)" if person else "AND ?2"
    members: defaultdict[int, list[Person]] = defaultdict(list)
    for row in record.query(
        f"""SELECT p.*, author FROM members JOIN ({_PEOPLE} WHERE folded_key IS NOT NULL) p ON p.id = person
        WHERE assignment = ?1 {own} ORDER BY author, key""",
        assignment,
        person.id if person else 1,
    ):
        members[row[-1]].append(_person(row))
    return [Group(author, tuple(own)) for number, own in members.items() if (author := get(record, number))]


def group_of(record: Record, assignment: str, person: Person) -> Group | None:
    return next(iter(groups(record, assignment, person)), None)


def set_groups(record: Record, assignment: str, new: Iterable[Group]) -> None:
    record.query("DELETE FROM members WHERE assignment = ?", assignment)
    for group in new:
        for member in group.members:
            record.insert("members", assignment=assignment, person=member.id, author=group.author.id)


def links(record: Record) -> dict[int, Link]:
    rows = record.query(f"SELECT person, digest, opened, who, at FROM {_LATEST_LINKS}")
    return {row[0]: Link(row[1] is not None, bool(row[2]), row[3], datetime.fromisoformat(row[4])) for row in rows}


def students_sign_in(record: Record) -> bool:
    signing_in = "SELECT person FROM links UNION SELECT person FROM sessions"
    return bool(record.query(f"SELECT 1 FROM people WHERE role = 'student' AND id IN ({signing_in}) LIMIT 1"))


def add_link(record: Record, person: Person, digest: str | None, who: str) -> None:
    record.insert("links", person=person.id, digest=digest, who=who, at=datetime.now(UTC).isoformat())


def add_session(record: Record, person: Person, digest: str, ends: datetime) -> None:
    record.query("DELETE FROM sessions WHERE ends < ?", datetime.now(UTC).timestamp())
    last = record.value("SELECT coalesce(max(id), 0) FROM links")
    record.insert("sessions", digest=digest, person=person.id, last_link=last, ends=ends.timestamp())


def holder(record: Record, digest: str) -> Person | None:
    """Whose link or session in force this is."""
    sql = f"""SELECT person FROM {_LATEST_LINKS} AND digest = ?1 UNION SELECT person FROM sessions s WHERE digest = ?1
        AND ends > ?2 AND NOT EXISTS (SELECT 1 FROM links WHERE person = s.person AND id > last_link)"""
    return get(record, record.value(sql, digest, datetime.now(UTC).timestamp()))


def link_was_made(record: Record, digest: str) -> bool:
    return bool(record.query("SELECT 1 FROM links WHERE digest = ?", digest))


def open_link(record: Record, digest: str) -> None:
    if record.query("SELECT 1 FROM links WHERE digest = ? AND NOT opened", digest):
        record.query("UPDATE links SET opened = 1 WHERE digest = ?", digest)
