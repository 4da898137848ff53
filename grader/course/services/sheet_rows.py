"""Find each student's row in an LMS's grade sheet. Where that is not certain, they get none."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from grader.course.model import Identity, OutsideId, Person
from grader.course.model.directory import Directory
from grader.course.model.matching import GroupNames
from grader.course.model.names import name_key, names_agree
from grader.course.model.people import lms_ids
from grader.lms.sheets import Row
from grader.text import listed


def assign(
    directory: Directory,
    students: Sequence[Person],
    lms: str,
    assignment: str,
    rows: Sequence[Row],
    groups: Mapping[str, Sequence[str]],
) -> tuple[dict[Row, Person], list[str]]:
    """Whose grade goes in each row, and notes. An entry with a group's name gets its members' rows."""
    entries = {row: _identity(row, lms, assignment) for row in rows}
    sure, unsure, by_name = (defaultdict[Person, list[Row]](list) for _ in range(3))
    for row, entry in entries.items():
        for person, certain in directory.fitting(entry).items():
            # While marking is anonymous, a download has an alias in place of the name.
            (sure if certain or (row.alias and names_agree(person.name, row.alias)) else unsure)[person].append(row)
        for person in directory.by_name_alone(entry):
            by_name[person].append(row)
    notes, named, claims = list[str](), list[str](), defaultdict[Row, list[Person]](list)
    sheet = Directory((Person(index, "", row.name), entries[row].stored_ids) for index, row in enumerate(rows))
    members = _members(sheet, rows, groups, notes)
    teams = GroupNames(members)
    for student in students:
        own = sure[student] or [rows[one.id] for one in sheet.by_login_in_name(student.name)]
        if teams.called(student.name):
            # Brightspace writes a group's name before that of the member who handed in.
            sender = own or [rows[one.id] for one in sheet.named(student.name.partition(" - ")[2])]
            own = _team_rows(student, teams, members, sender if len(sender) == 1 else [], notes)
        elif len(own := own or ([] if unsure[student] else by_name[student])) > 1:
            notes.append(f"{student.key} fits several rows, and was left out: {listed(own)}.")
            continue
        elif not own and unsure[student]:
            notes.append(f"{student.key} has the id of {unsure[student][0]}, but not the name, and was left out.")
        elif own and not sure[student]:
            named.append(student.key)
        elif own and own[0].name and student.has_name and not names_agree(student.name, own[0].name):
            notes.append(
                f"{student.key} has the id of {own[0]} but another name. If it is a group, give the list of groups "
                "so that the other members get the grade too."
            )
        for row in own:
            claims[row].append(student)
    for row, claimants in claims.items():
        if len(claimants) > 1:
            keys = listed(one.key for one in claimants)
            notes.append(f"{row} fits several hand-ins, and got no grade: {keys}. Leave out all but one.")
    if named:
        notes.append(f"Matched by their full name, as there is no id to compare: {listed(named, 20)}.")
    return {row: claimants[0] for row, claimants in claims.items() if len(claimants) == 1}, notes


def _identity(row: Row, lms: str, assignment: str) -> Identity:
    own = lms_ids(lms, row.lms_id, "", assignment) if row.lms_id else ()
    return Identity("", row.name, (*own, *(OutsideId("id", one) for one in row.ids)))


def _members(
    sheet: Directory, rows: Sequence[Row], groups: Mapping[str, Sequence[str]], notes: list[str]
) -> dict[str, list[Row]]:
    """Each group's rows, by the list of groups and by the sheet's own column."""
    members = defaultdict[str, list[Row]](list, {group: [] for group in groups})
    for group, texts in groups.items():
        for text in texts:
            if len(found := sheet.meant_by(text)) == 1:
                members[group].append(rows[found[0].id])
            else:
                notes.append(f"{text}, a member of {group}, fits {len(found)} rows and got no grade.")
    for row in rows:
        if row.group and row.group not in groups:
            members[row.group].append(row)
    return members


def _team_rows(
    student: Person, teams: GroupNames, members: Mapping[str, list[Row]], sender: list[Row], notes: list[str]
) -> list[Row]:
    """The rows of the group whose hand-in this is, or none, with a note on why."""
    theirs = [team for team, rows in members.items() if sender and sender[0] in rows]
    if not (meant := teams.sent_by(student.name, theirs)):
        notes.append(f"{student.key} was handed in by {sender[0]}, who is in {listed(theirs)}, so was left out.")
    elif len(set(map(name_key, meant))) > 1:
        notes.append(f"{student.key} fits several groups, and was left out: {listed(meant)}.")
    else:
        return list(dict.fromkeys([*sender, *(row for team in meant for row in members[team])]))
    return []
