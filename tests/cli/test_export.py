from zipfile import ZipFile

import pytest
from click.testing import CliRunner

from grader.cli import main
from grader.course.model import Identity, Penalty, Receipt
from grader.course.model.people import lms_ids
from grader.course.services import assignments, queue
from grader.course.store import hand_ins
from grader.grading import unreadable
from grader.lms import read_table
from grader.submission import Submission
from tests.course.samples import (
    OUTLINE,
    TA,
    WEB,
    hand_in,
    mark,
    new_record,
    publish,
    register,
    regroup,
    resolve,
    student,
    totals,
)
from tests.lms.downloads import Student, as_csv, canvas_sheet, grades_in, moodle_sheet

CLASS = [Student(1, "One"), Student(2, "Two")]


@pytest.fixture
def record(tmp_path):
    with new_record(tmp_path / "out") as opened:
        yield opened


def export(record, *options, maximum=10):
    (sheet := record.folder.parent / "sheet.csv").write_bytes(canvas_sheet(CLASS, maximum))
    return CliRunner().invoke(main, ["export", str(record.folder), "--to", "canvas", "--sheet", str(sheet), *options])


def exported(record):
    """The grade of each of the class, or "" where the file has no row."""
    rows = {row[1]: row[-1] for row in read_table((record.folder / "canvas-grades.csv").read_bytes()).rows}
    return [rows.get(one.id, "") for one in CLASS]


def test_a_total_is_exported_only_once_it_is_final(record):
    hand_in(record, "s01", text="k", bonus=True)
    refused = export(record)
    assert (refused.exit_code, "pending for s01" in refused.output) == (2, True)
    mark(record, "K", "idea")
    assert "not yet published for s01" in export(record).output
    assert not list(record.folder.glob("canvas*"))

    publish(record)
    assert "Capped at the maximum" in export(record).output
    assert exported(record) == ["10", ""]
    with ZipFile(record.folder / "canvas-feedback.zip") as feedback:
        assert b"Has the idea" in feedback.read("s01/report.html")


@pytest.mark.parametrize(("maximum", "grades"), [(10, ["6", "2"]), (6, ["6", "2"]), (100, ["60", "20"])])
def test_the_automatic_part_is_never_stretched_to_pass_for_the_whole(record, maximum, grades):
    hand_in(record, "s01", text="k")
    hand_in(record, "s02", x="wrong", text="pending", bonus=True)
    mark(record, "K", "idea")
    publish(record)
    assert "automatic marks alone, worth 6 of the 10" in export(record, "--automatic-only", maximum=maximum).output
    assert exported(record) == grades


def test_a_waiting_hand_in_stops_any_export(record):
    hand_ins.add(record, "sample", student(record, "s01"), Submission(b"{}"), WEB)
    assert "still to be graded for s01" in export(record, "--automatic-only").output


def test_the_unmatched_on_both_sides_and_the_doubtful_are_listed(record):
    assignments.set_policy(record, "sample", penalty=Penalty(percent=50), **TA)
    hand_in(record, "s01", Receipt(source="lms", late=True, doubt="Two notebooks fit."))
    hand_in(record, "[red]s77", Receipt(source="lms", late=False))
    output = export(record).output
    assert "given no grade:\n  Two, Student (1002)" in output
    assert "not found in the sheet:\n  [red]s77" in output
    assert "yet to look at: s01." in output
    assert exported(record) == ["3", ""]


def test_a_zero_for_an_unreadable_hand_in_is_announced(record):
    attempt = hand_ins.add(record, "sample", student(record, "s01"), "Only a PDF.", WEB)
    hand_in(record, "s02", x="wrong")
    queue.store(record, attempt.job, assignments.get(record, "sample").version, unreadable(OUTLINE, "Only a PDF."))
    assert "nothing could be read for: s01." in export(record).output
    assert exported(record) == ["0", "0"]


def test_groups_get_the_grade_member_by_member(record, tmp_path):
    student(record, "team", "Team 1")
    hand_in(record, "team")
    (groups := tmp_path / "groups.csv").write_text("group,member\nTeam 1,s01\nTeam 1,s02\n")
    export(record, "--groups", str(groups))
    assert exported(record) == ["6", "6"]


def test_the_teachers_sheet_is_never_overwritten(record):
    hand_in(record, "s01")
    (sheet := record.folder / "canvas-grades.csv").write_bytes(canvas_sheet(CLASS))
    assert "would overwrite" in export(record, "--sheet", str(sheet)).output
    assert sheet.read_bytes() == canvas_sheet(CLASS)


def test_blackboard_gets_feedback_alone(record):
    hand_in(record, "s01")
    assert "cannot be filled in" in export(record, "--to", "blackboard").output
    done = CliRunner().invoke(main, ["export", str(record.folder), "--to", "blackboard"])
    assert (done.exit_code, "grades.csv" in done.output) == (0, True)
    assert (record.folder / "blackboard-feedback.zip").exists()


def test_the_ta_chooses_between_two_hand_ins_for_one_row(record):
    hand_in(record, "s01", x="wrong", text="pending")
    hand_in(record, "20260001")
    assert "Leave out all but one" in export(record, "--automatic-only").output
    assert exported(record) == ["", ""]
    assert "Cannot leave out s1." in export(record, "--leave-out", "s1").output
    assert "in the column 'Theme 2 (" in export(record, "--leave-out", "s01").output
    assert exported(record) == ["6", ""]


@pytest.mark.parametrize("options", [[], ["--automatic-only"]])
def test_a_held_grade_is_never_exported(record, options):
    hand_in(record, "s01", held="plotly")
    hand_in(record, "s02")
    refused = export(record, *options)
    assert (refused.exit_code, "held for s01. See `grader review`" in refused.output) == (2, True)
    assert not list(record.folder.glob("canvas*"))
    export(record, *options, "--leave-out", "s01")
    assert exported(record) == ["", "6"]


def test_an_export_that_matched_nobody_says_so(record):
    hand_in(record, "s77")
    assert "do not upload it" in export(record).output


def test_several_assignments_go_in_their_own_columns(record, tmp_path):
    register(record, "second", title="Theme 3")
    register(record, "not begun", title="Theme 4")
    hand_in(record, "s01")
    hand_in(record, "s02", name="second", bonus=True)
    header = ["Student", "ID", "SIS Login ID", "Section", "Theme 3 (13)", "Theme 2 (12)"]
    rows = [["Points Possible", "", "", "", "100", "10"], *([s.name, s.id, s.login, "A", "", ""] for s in CLASS)]
    (sheet := tmp_path / "both.csv").write_bytes(as_csv([header, *rows]))
    assert "in only some columns" in export(record, "--sheet", str(sheet)).output
    filled = [read_table((record.folder / f"{name}-grades.csv").read_bytes()).rows for name in ("canvas", "canvas-2")]
    assert [[row[-1] for row in rows] for rows in filled] == [
        ["Theme 2 (12)", "10", "6"],
        ["Theme 3 (13)", "100", "80"],
    ]
    assert (record.folder / "assignments/second/canvas-feedback.zip").exists()
    twice = export(record, "--sheet", str(sheet), "--column", "Theme 2", "--column", "Theme 2")
    assert "Two assignments would go in" in twice.output


def late_work(record, lms):
    """Two hand-ins from that LMS, each worth 6 of 10, under a penalty of a quarter. Canvas flags the second late."""
    assignments.set_policy(record, "sample", penalty=Penalty(percent=25), **TA)
    for one in CLASS:
        late = one is CLASS[1] if lms == "canvas" else None
        student(record, one.login, one.name)
        hand_in(record, one.login, Receipt(source="lms", lms=lms, late=late))


def test_canvas_and_the_grader_never_both_take_a_late_penalty(record):
    late_work(record, "canvas")
    refused = export(record)
    assert (refused.exit_code, "--penalty-by" in refused.output) == (2, True)
    assert "penalty is the grader's" in export(record, "--penalty-by", "grader").output
    assert exported(record) == ["6", "4.5"]
    assert "any penalty is Canvas's: s02" in export(record, "--penalty-by", "canvas").output
    assert exported(record) == ["6", "6"]
    with ZipFile(record.folder / "canvas-feedback.zip") as feedback:
        assert [b"less 25%" in feedback.read(name) for name in feedback.namelist()] == [False, False]


def test_lateness_comes_from_moodles_worksheet_and_reaches_the_record(record, tmp_path):
    late_work(record, "moodle")
    rows = read_table(moodle_sheet(CLASS, 10)).rows
    rows[2][3] += " - 3 hours 2 mins late"
    (sheet := tmp_path / "moodle.csv").write_bytes(as_csv(rows))
    assert "penalty was taken from: s02" in export(record, "--to", "moodle", "--sheet", str(sheet)).output
    assert grades_in((record.folder / "moodle-grades.csv").read_bytes()) == ["6", "4.5"]
    assert totals(record) == [6, 4.5]


def test_a_moodle_groups_report_is_not_packed_under_an_outsiders_number(record, tmp_path):
    for name, number in (("Group 1", "1002"), ("Group 2", "7")):
        resolve(record, [Identity(f"{name}_{number}", name, lms_ids("moodle", number, "", "sample"))])
        origin = f"{name}_{number}_assignsubmission_file"
        hand_in(record, f"{name}_{number}", Receipt(source="lms", lms="moodle", origin=origin))
    (sheet := tmp_path / "moodle.csv").write_bytes(moodle_sheet(CLASS, 10, {"s01": "Group 1", "s02": "Group 2"}))
    assert "in the zip: Group 1_1002." in export(record, "--to", "moodle", "--sheet", str(sheet)).output
    assert grades_in((record.folder / "moodle-grades.csv").read_bytes()) == ["6", "6"]
    with ZipFile(record.folder / "moodle-feedback.zip") as feedback:
        assert feedback.namelist() == ["Group 1_1002/report.html", "Group 2_7_assignsubmission_file/report.html"]


def test_a_groups_report_is_not_packed_for_moodle_without_the_worksheet(record):
    student(record, "s01")
    regroup(record, {"Group 1": ["s01"]})
    hand_in(record, "Group 1", Receipt(source="lms", lms="moodle", origin="Group 1_7_assignsubmission_file"))
    assert "in the zip: s01." in CliRunner().invoke(main, ["export", str(record.folder), "--to", "moodle"]).output
    with ZipFile(record.folder / "moodle-feedback.zip") as feedback:
        assert feedback.namelist() == ["s01/report.html"]


def test_a_hand_in_that_is_left_out_does_not_hide_the_lateness_of_another(record, tmp_path):
    late_work(record, "moodle")
    hand_in(record, "Student Two")
    (sheet := tmp_path / "moodle.csv").write_bytes(moodle_sheet(CLASS, 10))
    sheet.write_bytes(sheet.read_bytes().replace(b"for grading", b"for grading - 3 hours late"))
    export(record, "--to", "moodle", "--sheet", str(sheet), "--leave-out", "Student Two")
    assert grades_in((record.folder / "moodle-grades.csv").read_bytes()) == ["4.5", "4.5"]
