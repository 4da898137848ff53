"""Register assignments, and change the course's settings and each assignment's policy."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from grader.course.model import Assignment, Course, Extension, Person, Policy, Version
from grader.course.model.lateness import longest
from grader.course.services import deadlines
from grader.course.store import Record, people
from grader.course.store import assignments as stored
from grader.course.store.assignments import every as every
from grader.course.store.assignments import find as find
from grader.course.store.assignments import revision as revision
from grader.course.store.decisions import log
from grader.errors import UserError
from grader.outline import Outline
from grader.rubric import Rubric

_LABELS = {
    "open": "whether it is open",
    "left_out": "whether it is left out",
    "penalty": "the late penalty",
    "cell_seconds": "the cell time-out",
}


def course(record: Record) -> Course:
    return record.recall(Course) or Course()


def set_course(record: Record, *, title: str | None = None, time_zone: str | None = None, who: str) -> None:
    """Deadlines are instants, so a new zone moves none of them."""
    given = {"title": title and title.strip(), "time_zone": time_zone and deadlines.read_zone(time_zone)}
    with record.transaction():
        for field, value in given.items():
            if value is not None and value != (before := getattr(course(record), field)):
                record.remember(course(record).model_copy(update={field: value}))
                log(record, who, f"set the course's {field.replace('_', ' ')}", before=before, after=value)


def get(record: Record, name: str) -> Assignment:
    if assignment := find(record, name):
        return assignment
    if names := [assignment.name for assignment in every(record)]:
        raise UserError(f"{record.folder} has no assignment {name!r}. It has: {', '.join(names)}.")
    raise _nothing_graded(record)


def in_course(record: Record) -> list[Assignment]:
    """Those that are not left out."""
    return [one for one in every(record) if not one.policy.left_out]


def chosen(record: Record, names: Sequence[str]) -> list[Assignment]:
    """Those that are named, or else all that are in the course."""
    if not every(record):
        raise _nothing_graded(record)
    return [get(record, name) for name in dict.fromkeys(names)] or in_course(record)


def _nothing_graded(record: Record) -> UserError:
    return UserError(f"Nothing has been graded in {record.folder} yet. Run `grader grade` first.")


def register(
    record: Record, outline: Outline, rubrics: dict[str, Rubric], version: Version, *, alone: bool = True
) -> Assignment:
    """Grade by this version from now on. A record's first assignment, if it comes `alone`, is written at the top.

    One that joins a course whose students can already sign in starts closed, since it may be a draft or an exam.
    """
    definition = {"outline": outline, "rubrics": rubrics, "version": version}
    with record.transaction():
        if known := find(record, outline.name):
            stored.save(record, known.model_copy(update=definition))
        else:
            folder = "" if alone and not every(record) else f"assignments/{outline.name}"
            new = {"name": outline.name, "folder": folder, "policy": Policy(open=not people.students_sign_in(record))}
            stored.save(record, Assignment.model_validate(definition | new))
    return get(record, outline.name)


def update(record: Record, name: str, **fields: Any) -> None:
    with record.transaction():
        stored.save(record, get(record, name).model_copy(update=fields))


def read_deadline(record: Record, text: str) -> datetime:
    return deadlines.read_deadline(text, course(record).zone)


def set_policy(record: Record, name: str, *, who: str, **fields: Any) -> Policy:
    """Change some of its fields, other than the extensions."""
    if fields.get("attempts") is not None and fields["attempts"] < 1:
        raise UserError("The number of attempts must be at least 1. To take no hand-ins, close the assignment.")
    with record.transaction():
        old = get(record, name).policy
        new = Policy.model_validate(dict(old) | fields)
        for field in fields:
            if (before := getattr(old, field)) != (after := getattr(new, field)):
                action = f"set {_LABELS.get(field, f'the {field}')}"
                log(record, who, action, name, before=_shown(record, before), after=_shown(record, after))
        update(record, name, policy=new)
    return new


def extend(record: Record, name: str, student: Person, extension: Extension | None, *, who: str) -> None:
    """Give a student or group a deadline of their own. None takes it away."""
    with record.transaction():
        policy = get(record, name).policy
        if extension and policy.is_shortened_by(extension):
            raise UserError("An extension cannot end before everyone's deadline.")
        others = {person: one for person, one in policy.extensions.items() if person != student.id}
        _set_extensions(record, name, others | ({student.id: extension} if extension else {}), None, who)


def set_extensions(record: Record, name: str, extensions: Mapping[str, Extension], *, who: str) -> None:
    """Replace students' extensions by a file's, which has their ids or full names. With none, groups' end too."""
    with record.transaction():
        groups, old = {group.author.id for group in people.groups(record, name)}, get(record, name).policy.extensions
        _match(record, name, {one: old[one] for one in groups & old.keys() if extensions}, extensions, who)


def match_extensions(record: Record, *, who: str) -> None:
    """Give the extensions that fitted nobody to students who have come since."""
    with record.transaction():
        for one in every(record):
            if one.policy.unmatched_extensions:
                _match(record, one.name, dict(one.policy.extensions), one.policy.unmatched_extensions, who)


def notices(record: Record, name: str) -> list[str]:
    """Say which extensions are not used, and why."""
    policy, unused = get(record, name).policy, {}
    directory = people.directory(record) if policy.unmatched_extensions else None
    for text in policy.unmatched_extensions:
        count = len(directory.meant_by(text)) if directory else 0
        unused[text] = f"it names {f'{count} students' if count else 'nobody'} here"
    for number, extension in policy.extensions.items():
        if policy.is_shortened_by(extension) and (person := people.get(record, number)):
            unused[person.key] = "it ends before everyone's deadline"
    return [f"The extension for {text} is not used: {reason}." for text, reason in unused.items()]


def _match(record: Record, name: str, matched: dict[int, Extension], texts: Mapping[str, Extension], who: str) -> None:
    directory, unmatched = people.directory(record), {}
    for text, extension in texts.items():
        if len(meant := directory.meant_by(text)) == 1:
            matched[meant[0].id] = longest([matched.get(meant[0].id, extension), extension]) or extension
        else:
            unmatched[text] = extension
    _set_extensions(record, name, matched, unmatched, who)


def _set_extensions(
    record: Record, name: str, extensions: dict[int, Extension], unmatched: dict[str, Extension] | None, who: str
) -> None:
    policy = get(record, name).policy
    for person in sorted(policy.extensions | extensions):
        if (before := policy.extensions.get(person)) != (after := extensions.get(person)):
            log(record, who, "set an extension", name, [person], "", _shown(record, before), _shown(record, after))
    unmatched = policy.unmatched_extensions if unmatched is None else unmatched
    update(record, name, policy=policy.model_copy(update={"extensions": extensions, "unmatched_extensions": unmatched}))


def _shown(record: Record, value: object) -> str:
    match value:
        case Extension():
            return course(record).show(value.deadline) if value.deadline else "no deadline"
        case datetime():
            return course(record).show(value)
        case bool():
            return "yes" if value else "no"
    return "none" if value is None else str(value)
