"""Convert a record of 0.1.0, which held one assignment, to format 2."""

import json
from collections import defaultdict
from dataclasses import replace
from datetime import datetime
from typing import Any

from grader.course.model import (
    Assignment,
    Decision,
    Extension,
    Identity,
    Job,
    Mark,
    OutsideId,
    Override,
    Person,
    Points,
    Policy,
    Receipt,
    RubricItem,
    Version,
)
from grader.course.model.marks import describe
from grader.course.model.people import lms_ids
from grader.course.store import assignments, decisions, hand_ins, people, results
from grader.course.store.record import Record
from grader.results import Result

_GRADER = "0.1.0"
_TABLES = {  # Children before parents. The last three were made only when first needed.
    "changes": "",
    "replaced": "",
    "results": "",
    "links": "id, student, staff, digest, who, at, opened",
    "roster": "key, student, email",
    "wordings": "line",
    "students": "",
    "hand_ins": "",
}


def set_aside(record: Record) -> bool:
    """Rename its tables, if the file has them. `settings`, `works` and `files` stay as they are."""
    present = {name for (name,) in record.query("SELECT name FROM sqlite_master")}
    for table, columns in _TABLES.items() if present else ():
        record.query(f"CREATE TABLE IF NOT EXISTS {table} ({columns or 'unused'})")
        record.query(f"ALTER TABLE {table} RENAME TO old_{table}")
    return bool(present)


def convert(record: Record) -> None:
    settings = dict(record.query("SELECT key, value FROM settings"))
    name = settings.get("assignment", "")
    students = _people(record, name)
    _links(record, students)
    if "Edition" in settings:
        assignment = _assignment(record, name, settings)
        _hand_ins(record, name, students)
        _changes(record, assignment, students)
    record.query("DELETE FROM settings WHERE key IN ('assignment', 'version', 'Edition', 'Policy')")
    record.query("UPDATE old_students SET counting = NULL")
    record.query("DELETE FROM old_hand_ins")
    for table in _TABLES:
        record.query(f"DROP TABLE old_{table}")


def _people(record: Record, assignment: str) -> dict[str, Person]:
    roster = {student: (key, email) for key, student, email in record.query("SELECT * FROM old_roster")}
    places = defaultdict[str, list[OutsideId]](list)
    for student, receipt in record.query("SELECT student, receipt FROM old_hand_ins"):
        places[student] += [OutsideId("file", json.loads(receipt)["place"])]
    students = {}
    for key, identity, name, lms, lms_id in record.query("SELECT id, identity, name, lms, lms_id FROM old_students"):
        listed, email = roster.get(key, ("", ""))
        scheme, _, value = identity.partition(":")
        ids = [OutsideId("id", listed.removeprefix("roster:")), *places[key]]
        if lms:
            number = lms_id or name if lms == "moodle" else value.partition(" (")[0]
            ids += lms_ids(lms, number, lms_id, assignment)
        elif scheme == "file":
            ids.append(OutsideId("file name", name))
        added = people.add(record, key, key if scheme == "file" and not listed else name, email)
        students[key] = replace(added, lms_id=lms_id)
        people.update(record, students[key])
        people.add_ids(record, students[key], Identity(key, name, tuple(ids), email).stored_ids)
    return students


def _links(record: Record, students: dict[str, Person]) -> None:
    """All staff had the same rights, so they become instructors."""
    staff: dict[str, Person] = {}
    for student, name, digest, who, at, opened in record.query(
        "SELECT student, staff, digest, who, at, opened FROM old_links ORDER BY id"
    ):
        if student is None and name not in staff:
            staff[name] = people.add(record, name, name, role="instructor")
        person = staff[name] if student is None else students[student]
        record.insert("links", person=person.id, digest=digest, who=who, at=at, opened=opened)
        action = "made a link" if digest else "revoked a link"
        decisions.log(record, who, action, about=[person.id], at=datetime.fromisoformat(at))


def _assignment(record: Record, name: str, settings: dict[str, str]) -> Assignment:
    edition, old = json.loads(settings["Edition"]), json.loads(settings.get("Policy", "{}"))
    policy, directory = Policy.model_validate(old | {"extensions": {}}), people.directory(record)
    for text, deadline in old.get("extensions", {}).items():
        if len(meant := directory.meant_by(text)) == 1:
            policy.extensions[meant[0].id] = Extension(deadline=deadline)
        else:
            policy.unmatched_extensions[text] = Extension(deadline=deadline)
    version = Version(edition["version"], _GRADER)
    assignment = Assignment.model_validate(edition | {"name": name, "version": version, "policy": policy})
    assignments.save(record, assignment)
    assignments.add_wordings(record, name, {line for (line,) in record.query("SELECT line FROM old_wordings")})
    return assignment


def _hand_ins(record: Record, name: str, students: dict[str, Person]) -> None:
    for number, student, work, at, stored, counts, lms in record.query(
        "SELECT h.*, s.counting IS h.id, lms FROM old_hand_ins h JOIN old_students s ON s.id = student ORDER BY h.id"
    ):
        old = json.loads(stored)
        receipt = Receipt.model_validate(old | {"lms": lms if old["source"] == "lms" and not old["place"] else ""})
        caution, author = old["caution"] if counts or old["passed_over"] else "", students[student].id
        values = number, name, work, author, author, at, receipt.model_dump_json(), counts, caution
        record.query("INSERT INTO hand_ins VALUES (?, ?, ?, '', ?, ?, ?, ?, ?, ?, NULL)", *values)
    for work, version in record.query("SELECT work, version FROM old_results"):
        result = Result.model_validate_json(record.value("SELECT whole FROM old_results WHERE work = ?", work))
        results.save(record, Job(name, work), "current", Version(version, _GRADER), result)
    for work, light in record.query("SELECT work, light FROM old_replaced"):
        results.save(record, Job(name, work), "replaced", Version("", _GRADER), Result.model_validate_json(light))


def _changes(record: Record, assignment: Assignment, students: dict[str, Person]) -> None:
    """Play the log again, so that the history gains the students, scores and earlier values."""
    name, writers = assignment.name, defaultdict(set)
    for hand_in in hand_ins.of_assignment(record, name):
        for answer in scores.answers if (scores := results.scores(record, hand_in.job)) else ():
            writers[answer.question, answer.digest].add(hand_in.author)
    rubrics = {
        question: {item.key: RubricItem(item.key, item.points, item.description, 0) for item in rubric.items}
        for question, rubric in assignment.rubrics.items()
    }
    for kind, key, stored, who, at in record.query("SELECT kind, key, value, who, at FROM old_changes ORDER BY id"):
        parts, value, time = json.loads(key), json.loads(stored), datetime.fromisoformat(at)
        publishing, kind = kind.startswith("published "), kind.removeprefix("published ")
        personal = kind in ("override", "dismissal")
        if personal and parts[0] not in students:  # Merged into another student, who was given a copy.
            decisions.log(record, who, f"changed the marks of {parts[0]}", name, after=stored, at=time)
            continue
        author = students[parts.pop(0)].id if personal else 0
        question, subject = ["", *parts][-2:]
        table, action, new = _decision(kind, publishing, value)
        old = table.get(record, name, (author, question, subject))
        values = [old.published if publishing else old.value, new]
        if isinstance(new, Mark):
            most = assignment.written_points.get(question, 0)
            values = [mark and mark.points(rubrics.get(question, {}), most) for mark in values]
        if kind == "points" and new is not None and subject in rubrics.get(question, {}):
            rubrics[question][subject] = rubrics[question][subject]._replace(points=new)
        about = [author] if personal else sorted(writers[question, subject])
        label = {"written": f"{question}.text", "dismissal": ""}.get(kind, f"{question}.{subject}")
        version = decisions.log(record, who, action, name, about, label, describe(values[0]), describe(values[1]), time)
        now = replace(old, published=new) if publishing else Decision(new, old.published, version, who, time)
        table.put(record, name, (author, question, subject), now)


def _decision(kind: str, publishing: bool, value: Any) -> tuple[decisions.Table[Any, Any], str, Any]:
    if kind == "written" and publishing:
        return decisions.MARKS, "published", value and Points(**value)
    if kind == "written":
        return decisions.MARKS, "marked", Mark(tuple(value["items"]), value["adjustment"], value["comment"])
    if kind == "override":
        fields = "score", "comment", "work", "fingerprint", "max_score"
        action = "published" if publishing else "overrode" if value else "withdrew an override"
        return decisions.OVERRIDES, action, value and Override(*(value[field] for field in fields))
    if kind == "points":
        return decisions.POINTS, "changed an item's points", value
    return decisions.DISMISSALS, "dismissed a flag", True
