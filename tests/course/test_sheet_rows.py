"""Whose grade goes in which row of a grade sheet."""

import pytest

from grader.course.model import Identity, OutsideId, Person
from grader.course.model.directory import Directory
from grader.course.model.people import lms_ids
from grader.course.services.sheet_rows import assign
from grader.lms import read_table, sheets
from tests.lms.downloads import SHEETS, Student, brightspace_sheet, canvas_sheet, moodle_sheet

CLASS = [Student(1, "Øne"), Student(2, "Two"), Student(3, "Three")]


def plain(name, key=""):
    return Identity(key or name, key or name, (OutsideId("file name", name),))


def listed(name, known_as):
    return Identity("x", name, (OutsideId("id", known_as),))


def downloaded(lms, name, number, shown=""):
    return Identity(f"x{number}", name, lms_ids(lms, number, shown, "sample"))


def filled(lms, sheet, *entries, groups=None):
    """Which rows get a grade, and the notes."""
    people = {Person(index, one.key, one.name): one.stored_ids for index, one in enumerate(entries)}
    rows = sheets.SHEETS[lms](read_table(sheet).rows).rows
    found, notes = assign(Directory(people.items()), list(people), lms, "sample", rows, groups or {})
    return [number for number, row in enumerate(rows, 1) if row in found], " ".join(notes)


@pytest.mark.parametrize("lms", SHEETS)
@pytest.mark.parametrize(
    "entry",
    [
        plain("S02"),
        plain("20260002"),
        listed("Student Two", "s02"),
        listed("", "s02"),
        plain("Two, Student"),
        plain("student_two"),
        downloaded("blackboard", "Student Two", "s02", "s02"),
    ],
)
def test_work_from_elsewhere_is_matched_by_id_or_else_by_a_unique_full_name(lms, entry):
    rows, notes = filled(lms, SHEETS[lms](CLASS), entry)
    assert rows == ([] if (lms, entry.key) == ("moodle", "20260002") else [2])
    assert ("by their full name" in notes) == ("two" in entry.key.lower())


@pytest.mark.parametrize("lms", SHEETS)
@pytest.mark.parametrize(
    ("students", "entries"),
    [
        ([*CLASS, Student(4, "Two")], [plain("Student Two")]),
        (CLASS, [plain("Student Two"), plain("Two, Student")]),
        (CLASS, [plain("s02"), plain("Student Two")]),
        (CLASS, [plain("s02"), plain("s02", "s02-2")]),
        (CLASS, [plain("Two")]),
        (CLASS, [plain("Student Tow")]),
        (CLASS, [plain("Studen Ttwo")]),
        (CLASS, [listed("Somebody Else", "1002")]),
        (CLASS, [listed("", "1002")]),
        (CLASS, [listed("Somebody Else", "s02")]),
        (CLASS, [downloaded("brightspace", "Somebody Else", "20260002", "20260002-777")]),
    ],
)
def test_an_uncertain_match_is_never_made(lms, students, entries):
    assert filled(lms, SHEETS[lms](students), *entries)[0] == []


@pytest.mark.parametrize("lms", SHEETS)
def test_an_unknown_id_does_not_fall_back_on_the_name(lms):
    assert filled(lms, SHEETS[lms](CLASS), downloaded(lms, "Student Two", "999", "999"))[0] == []


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ({"1003": "Group 1"}, [1, 2]),
        ({"1001": "Group 1-Student Øne", "1002": "Group 1-Student Two"}, [1, 2]),
        ({"1001": "Group 12"}, []),
    ],
    ids=["a folder a group", "a folder a member", "a group's number is not a participant's"],
)
def test_moodle_groups_come_from_the_worksheet(names, expected):
    sheet = moodle_sheet(CLASS, groups={"s01": "Group 1", "s02": "Group 1", "s03": "Group 2"})
    entries = (downloaded("moodle", name, number) for number, name in names.items())
    assert filled("moodle", sheet, *entries)[0] == expected


@pytest.mark.parametrize(
    ("lms", "group"),
    [
        ("canvas", downloaded("canvas", "group5", "1001")),
        ("brightspace", downloaded("brightspace", "Group 5 - Student Øne", "9", "9-7")),
        ("moodle", plain("group_5")),
    ],
)
def test_a_groups_grade_reaches_each_member(lms, group):
    found = filled(lms, SHEETS[lms](CLASS), group, groups={"Group 5": ["s01", "Student Three", "s99"]})
    assert found == ([1, 3], "s99, a member of Group 5, fits 0 rows and got no grade.")


def test_a_canvas_group_without_its_members_is_pointed_out():
    rows, notes = filled("canvas", canvas_sheet(CLASS), downloaded("canvas", "group5", "1001"))
    assert (rows, "list of groups" in notes) == ([1], True)


@pytest.mark.parametrize(
    ("group", "expected"),
    [
        (plain("Team 1.12"), [1, 2]),
        (plain("team_11_2"), [3]),
        (plain("team112"), []),
        (downloaded("canvas", "team112", "1001"), [1, 2]),
        (downloaded("canvas", "team121", "1001"), []),
        (downloaded("brightspace", "Team 11.2 - Student Two", "9", "9-7"), []),
    ],
    ids=["exact", "other marks", "unclear", "told by its sender", "another set of groups", "the same in Brightspace"],
)
def test_a_grade_never_reaches_a_group_of_a_like_name(group, expected):
    groups = {"Team 1.12": ["s01", "s02"], "Team 11.2": ["s03"], "Team 12.1": ["s04"]}
    rows, notes = filled("canvas", canvas_sheet(CLASS), group, groups=groups)
    assert (rows, "left out" in notes) == (expected, not expected)


@pytest.mark.parametrize(
    ("name", "expected"), [("Group 7", []), ("Student Two", []), ("Student M. Øne", [1]), ("Participant", [1])]
)
def test_a_moodle_number_under_another_name_gets_no_grade_unless_it_is_anonymous(name, expected):
    assert filled("moodle", moodle_sheet(CLASS), downloaded("moodle", name, "1001"))[0] == expected


@pytest.mark.parametrize(("name", "expected"), [("ONE, Student Øne", [1]), ("ONE, Student Two", [])])
def test_a_brightspace_login_without_digits_is_confirmed_by_the_name(name, expected):
    sheet = brightspace_sheet(CLASS).replace(b"s01", b"ONE")
    assert filled("brightspace", sheet, downloaded("brightspace", name, "9", "9-7"))[0] == expected
