"""Filling in grade sheets."""

from datetime import datetime

import pytest

from grader.errors import UserError
from grader.lms import GradeSheet, Points, read_groups, read_table
from tests.lms.downloads import (
    SHEETS,
    Student,
    as_csv,
    grades_in,
    moodle_sheet,
)

CLASS = [Student(1, "Øne"), Student(2, "Two"), Student(3, "Three")]
TWO_COLUMNS = as_csv(
    [
        ["Student", "ID", "Section", "Theme 1 (11)", "Theme 2 (12)", "Final Score"],
        ["", "", "", "Manual Posting", "", ""],
        ["    Points Possible", "", "", "10.00", "50.00", "(read only)"],
        ["Øne, Student", "1001", "A", "7.00", "EX", "70"],
        ["Two, Student", "1002", "A", "", "3.00", ""],
    ]
)


def fill(lms, data, *points, column="", title=""):
    """Gives the sheet's first rows these points of 50, and returns the file and the notes."""
    sheet = GradeSheet(lms, data)
    grades = {row: Points(earned, 50) for row, earned in zip(sheet.rows, points, strict=False)}
    notes = sheet.fill(sheet.column(column, title), grades)
    [written], advice = sheet.written()
    return written, notes + advice


@pytest.mark.parametrize("lms", SHEETS)
def test_grades_are_capped_and_scaled_to_the_sheets_maximum(lms):
    data, notes = fill(lms, SHEETS[lms](CLASS, maximum=10), 31.5, 54, -1)
    assert grades_in(data) == ["6.3", "10", "0"]
    assert "Grades were scaled from a maximum of 50 to the sheet's 10." in notes
    assert ("worksheet first" in notes[-1]) == (lms == "moodle")


@pytest.mark.parametrize("choice", [{"title": "Theme 2: PCA"}, {"column": "theme 2"}, {"column": "Theme 2 (12)"}])
def test_only_identity_and_our_column_go_back_and_excused_stays(choice):
    data, notes = fill("canvas", TWO_COLUMNS, 31.5, 31.5, **choice)
    assert read_table(data).rows == [
        ["Student", "ID", "Section", "Theme 2 (12)"],
        ["    Points Possible", "", "", "50.00"],
        ["Two, Student", "1002", "A", "31.5"],
    ]
    assert notes[1:] == [
        "Left as excused: Øne, Student (1001).",
        "Earlier grades were replaced: Two, Student (1002) had 3.00.",
    ]


@pytest.mark.parametrize("choice", [{}, {"title": "Theme"}, {"column": "Final Score"}])
def test_an_unclear_column_lists_the_choices(choice):
    with pytest.raises(UserError, match=r"column, as one of: 'Theme 1 \(11\)', 'Theme 2 \(12\)'"):
        fill("canvas", TWO_COLUMNS, **choice)


@pytest.mark.parametrize(("lms", "other"), [(lms, other) for lms in SHEETS for other in SHEETS if lms != other])
def test_another_systems_sheet_is_refused(lms, other):
    with pytest.raises(UserError, match="This is not"):
        fill(lms, SHEETS[other](CLASS))


@pytest.mark.parametrize("lms", SHEETS)
@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8"])
def test_a_sheet_saved_by_excel_keeps_its_delimiter_and_decimal_comma(lms, encoding):
    rows = [[cell.replace("50.00", "50,00") for cell in row] for row in read_table(SHEETS[lms](CLASS)).rows]
    saved = as_csv([["Grades for week 2"], [], *rows], ";", encoding)
    data = fill(lms, saved, 31.5)[0]
    assert data == fill(lms, as_csv(rows, ";"), 31.5)[0]
    assert ";31,5" in data.decode() and "Øne" in data.decode()


@pytest.mark.parametrize("earlier", ["", "100,00"])
def test_a_localised_moodle_worksheet(earlier):
    header = ["ID", "Vollständiger Name", "Matrikelnummer", "Status", "Bewertung", "Bestwertung", "Änderbar", "Abgabe"]
    time = "Montag, 9. März 2026, 16:41"
    row = ["Teilnehmer/in1001", "Student Øne", "20260001", "Abgegeben", earlier, "100,00", "Ja", time]
    assert read_table(fill("moodle", as_csv([header, row]), 31.5)[0]).rows == [header, [*row[:4], "63", *row[5:]]]
    assert GradeSheet("moodle", as_csv([header, row])).rows[0].submitted_at == datetime(2026, 3, 9, 16, 41)


@pytest.mark.parametrize(
    ("late", "days"), [("", 0), (" - 5 mins 2 secs late", 1), (" - 2 days 1 hour late - Graded", 3)]
)
def test_moodles_status_says_how_late(late, days):
    data = moodle_sheet(CLASS).replace(b"for grading", f"for grading{late}".encode())
    assert GradeSheet("moodle", data).rows[0].days_late == days


@pytest.mark.parametrize("lms", SHEETS)
def test_columns_and_rows_may_be_in_any_order(lms):
    header, *body = (row[::-1] for row in read_table(SHEETS[lms](CLASS, maximum=10)).rows)
    header, *body = (row[::-1] for row in read_table(fill(lms, as_csv([header, *body[::-1]]), 0, 50, 31.5)[0]).rows)
    assert grades_in(as_csv([header, *reversed(body)])) == ["6.3", "10", "0"]


@pytest.mark.parametrize("lms", SHEETS)
def test_a_maximum_that_is_no_number_is_refused(lms):
    sheet = SHEETS[lms](CLASS, maximum=77).replace(b"77.00", b"77").replace(b"77", b"#VALUE!")
    with pytest.raises(UserError, match="'#VALUE!', not a number"):
        fill(lms, sheet, 1)


def test_a_moodle_scale_is_refused():
    rows = [["Identifier", "Status", "Grade", "Scale"], ["Participant 1", "Submitted", "", "Fail\nPass"]]
    with pytest.raises(UserError, match="not a scale"):
        fill("moodle", as_csv(rows))


@pytest.mark.parametrize("lms", ["canvas", "brightspace"])
def test_another_assignments_grades_are_not_overwritten_unasked(lms):
    earlier = fill(lms, SHEETS[lms](CLASS), 7, 8, title="Theme 3")[0]
    with pytest.raises(UserError, match="already holds grades"):
        fill(lms, earlier, 31.5, title="Theme 3")
    assert grades_in(fill(lms, earlier, 31.5, column="Theme 2")[0]) == ["31.5"]
    assert grades_in(fill(lms, earlier, 31.5, title="Theme 2: PCA")[0]) == ["31.5"]


@pytest.mark.parametrize(
    "text",
    [
        "group,member\nA,1001\nA,1002\n",
        "Reviewer,Group,Member 1,Member 2\n1003,A,1001,1002\n",
        "group,members\nA,1001,1002\n",
        "Our groups\n\nGroup;First;Second\nA;1001;1002\n",
        "name,canvas_user_id,login_id,group_name\nØne,1001,s01,A\nTwo,1002,s02,A\nThree,1003,s03,\n",
    ],
)
def test_read_groups(text):
    assert read_groups(text.encode()) == {"A": ["1001", "1002"]}


def test_groups_need_a_header():
    with pytest.raises(UserError, match="group,member"):
        read_groups(b"A,s01\n")


@pytest.mark.parametrize("lms", SHEETS)
def test_a_row_that_gets_no_grade_is_left_out_so_that_an_old_sheet_undoes_nothing(lms):
    assert grades_in(fill(lms, SHEETS[lms](CLASS), 31.5)[0]) == ["31.5"]


@pytest.mark.parametrize("rows", ["", "Group 1,\n", ",s01\n"])
def test_a_list_of_groups_with_nobody_in_it_is_refused(rows):
    with pytest.raises(UserError, match="no row with both a group and a member"):
        read_groups(f"group,member\n{rows}".encode())


def test_spaces_do_not_split_a_group():
    assert read_groups("group,member\nGroup 1,s01\nGroup\xa0 1,s02".encode()) == {"Group 1": ["s01", "s02"]}
