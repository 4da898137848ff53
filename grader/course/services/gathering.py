"""Gather several records, such as one for each assignment, into one course."""

import tempfile
from dataclasses import replace
from pathlib import Path

from grader.course.model import Identity, Person
from grader.course.model.matching import match_list, vet_account
from grader.course.model.names import name_key
from grader.course.services import identity, platforms, roster
from grader.course.store import FILE_NAME, Record, assignments, lti, people
from grader.course.store.copying import copy_rows
from grader.course.store.decisions import log
from grader.course.store.record import copy_database
from grader.errors import UserError
from grader.text import listed


def gather(record: Record, folder: Path, *, who: str) -> list[str]:
    """Copy all of the record in `folder`, which stays as it is. Returns notices."""
    if not (folder / FILE_NAME).is_file():
        raise UserError(f"{folder} holds no {FILE_NAME}. Name the --out folder of `grader grade`.")
    with tempfile.TemporaryDirectory(dir=record.folder, prefix=f"{FILE_NAME}-") as copy:
        copy_database(folder / FILE_NAME, Path(copy, FILE_NAME))
        with Record(Path(copy)) as source, record.transaction():
            theirs, linked = assignments.every(source), people.links(record)
            if twice := [one.name for one in theirs if assignments.find(record, one.name)]:
                raise UserError(f"{record.folder} already has {listed(twice)}, so {folder} was not gathered.")
            person = _people(source, record, who)
            for one in theirs:
                extensions = {person[number].id: extension for number, extension in one.policy.extensions.items()}
                policy = one.policy.model_copy(update={"extensions": extensions})
                assignments.save(record, one.model_copy(update={"folder": f"assignments/{one.name}", "policy": policy}))
            copy_rows(source, record, {number: one.id for number, one in person.items()})
            notices = _connection(source, record, folder)
            second = [person[number].key for number in people.links(source) if person[number].id in linked]
            for one in theirs:
                log(record, who, "gathered the assignment from another record", one.name)
    notice = f"The links from {folder} no longer work for these, who keep an earlier one: {listed(second)}."
    return [*notices, notice] if second else notices


def _connection(source: Record, record: Record, folder: Path) -> list[str]:
    """Bring the connection to an LMS along. A record has only one."""
    if platforms.platform(source) is None:
        return []
    if platforms.platform(record):
        return [
            f"{record.folder} keeps its own connection to an LMS, so that of {folder} was not copied. "
            "Choose those assignments in the LMS again, or their grades are not sent."
        ]
    lti.copy(source, record)
    return [f"The connection to the LMS was copied. Stop serving {folder}, and serve {record.folder} at its address."]


def _people(source: Record, record: Record, who: str) -> dict[int, Person]:
    everyone, ids, found = people.everyone(source), people.outside_ids(source), {}
    students = identity.students(source)
    entries = [Identity(one.key, one.name, tuple(ids[one.id]), one.email) for one in students]
    directory = people.directory(record)
    for student, entry, fitting in zip(students, entries, match_list(directory, entries), strict=True):
        match = vet_account(directory, entry, fitting, in_use=True)
        found[student.id] = identity.settle(record, entry, match)
        if not match.person:
            people.update(record, replace(found[student.id], lms_id=student.lms_id))
    teams = {name_key(one.name): one for one in people.with_roles(record, "group")}
    for one in everyone.values():
        if one.removed:
            found[one.id] = people.add(record, one.key, one.name, one.email, one.role)
            people.update(record, gone := replace(found[one.id], removed=True))
            people.add_ids(record, gone, ids[one.id])
        elif one.is_staff and (accounts := [each for each in ids[one.id] if each.is_account]):
            # A name would give them a namesake's rights.
            known = lti.holder(record, min(accounts))
            found[one.id] = known or people.add(record, one.key, one.name, one.email, one.role)
            people.add_ids(record, found[one.id], accounts)
        elif one.is_staff:
            found[one.id] = roster.add_staff(record, one.name, one.role, who=who)
        elif one.role == "group":
            found[one.id] = teams.get(name_key(one.name)) or people.add(record, one.key, one.name, role="group")
    return found
