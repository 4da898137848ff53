"""One release for each student or group of a class, where the assignment has variants."""

from pathlib import Path

from pathvalidate import sanitize_filename

from grader.course.model.directory import Directory
from grader.course.model.people import OutsideId, Person
from grader.course.services import roster
from grader.errors import UserError
from grader.lms import read_groups
from grader.text import folded, id_key


def recipients(roster_file: Path | None, groups_file: Path | None) -> dict[str, str]:
    """The id of each group, and of each student who is in none, by the name of its folder."""
    entries = roster.read(roster_file.read_bytes())[0] if roster_file else []
    members = read_groups(groups_file.read_bytes()) if groups_file else {}
    students = [Person(number, entry.key, entry.name, entry.email) for number, entry in enumerate(entries)]
    directory = Directory(
        (student, [*entry.stored_ids, OutsideId("key", id_key(entry.key))])
        for student, entry in zip(students, entries, strict=True)
    )
    grouped = set()
    for title, texts in members.items() if entries else ():
        for text in texts:
            if len(meant := directory.meant_by(text)) != 1:
                raise UserError(f"{text!r}, in {title}, fits {len(meant) or 'no'} students of the roster. Use its ids.")
            grouped.add(meant[0])
    found: dict[str, str] = {}
    taken: dict[str, str] = {}
    for student in [*members, *(each.key for each in students if each not in grouped)]:
        folder = str(sanitize_filename(student, replacement_text="_", platform="universal")).strip(". ") or "_"
        if folded(folder) in taken:
            raise UserError(f"{taken[folded(folder)]} and {student} would get the same folder. Change one of the ids.")
        taken[folded(folder)], found[folder] = student, student
    return found
