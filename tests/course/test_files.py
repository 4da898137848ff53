"""One grade in every file, and files that are written only when they are out of date."""

import csv
import errno
import json
import random
import re
import shutil
from pathlib import Path

import pytest

from grader.course.model import Extension, Lateness, Penalty, Points, Receipt, Scores
from grader.course.model.grade import calculate
from grader.course.services import assignments, export, files, gradebook, groups, marking, roster
from grader.course.store import hand_ins, results
from grader.errors import GraderError
from grader.submission import Submission
from tests.course.samples import NEW, TA, WEB, graded, hand_in, mark, publish, register, result, student, totals
from tests.lms.downloads import SHEETS, Student, grades_in
from tests.report.parsed import Page


def rows(record, name="grades.csv"):
    return list(csv.DictReader((record.folder / name).read_text("utf-8-sig").splitlines()))


def views(record):
    paths = (path for path in record.folder.rglob("*.*") if "sqlite" not in path.name)
    return {path: (path.stat().st_ino, path.stat().st_mtime_ns, path.read_bytes()) for path in paths}


@pytest.mark.parametrize(("percent", "total"), [(0, 10), (10, 10), (27.5, 8.7)])
def test_every_file_and_export_has_the_same_grade(record, percent, total):
    assignments.set_policy(record, "sample", penalty=Penalty(percent=percent), **TA)
    hand_in(record, "s01", Receipt(source="web", late=True), text="my words", bonus=True)
    mark(record, "MY WORDS", "idea", "proof")
    publish(record)
    sheet = SHEETS["brightspace"]([Student(1, "One")], 10)
    exported = grades_in(export.export(record, [], "brightspace", sheet, **TA).grades[0].read_bytes())
    stored = (record.folder / "s01/result.json").read_text()
    report = " ".join(re.sub("<[^>]*>", " ", (record.folder / "s01/report.html").read_text()).split())
    assert exported == [rows(record)[0]["total"]] == [str(total)]
    assert json.loads(stored)["total"] == gradebook.gradebook(record).rows[0].total == total
    assert re.search(rf"\b{total} (/|of|out of) 10\b", report)
    assert f">{total}<" in (record.folder / "index.html").read_text()
    assert {"score": 10, "bonus": 2, "format": 1, "student": "s01"}.items() <= json.loads(stored).items()
    assert [text in stored for text in ("x = 1", "my words", "MY WORDS")] == [False] * 3


def test_the_steps_add_up_to_a_total_within_the_maximum():
    chance = random.Random(0)
    for _ in range(200):
        scores = Scores.of(result(chance.choice(["right", "wrong"]), "k", chance.random() < 0.5), "")
        marks = {("a", "text"): Points(chance.uniform(0, 5))}
        grade = calculate(
            scores, marks, Lateness(True, chance.choice([0, 1, chance.random()])), chance.choice([0, 1, 99])
        )
        assert sum(step.points for step in grade.steps) == pytest.approx(grade.total, abs=1e-5)
        assert 0 <= grade.total <= 10


def test_only_missing_or_outdated_files_are_written(record):
    hand_in(record, "s01")
    hand_in(record, "s02", text="k")
    files.write(record)
    before = views(record)
    mark(record, "K", "idea")
    files.write(record)
    assert views(record) == before

    shutil.rmtree(record.folder / "s02")
    for name in "s01/report.html", "index.html", "grades.csv":
        (record.folder / name).unlink()
    files.write(record, "sample")
    assert {path: view[2] for path, view in views(record).items()} == {path: view[2] for path, view in before.items()}

    publish(record)
    files.write(record)
    assert "Has the idea" in (record.folder / "s02/report.html").read_text()
    assert [row["total"] for row in rows(record)] == ["6", "9"]


def test_a_new_template_rewrites_reports_and_runs_no_notebook(record, monkeypatch):
    hand_in(record, "s01")
    files.write(record)
    monkeypatch.setattr(files, "template_version", lambda: "new")
    monkeypatch.setattr(files.pages, "render_report", lambda *_, **__: "New look")
    files.write(record, "sample")
    assert ((record.folder / "s01/report.html").read_text(), hand_ins.queue(record)) == ("New look", [])


def test_a_waiting_or_removed_student_has_no_mark_anywhere(record):
    hand_in(record, "s01")
    hand_in(record, "s03")
    student(record, "s02")
    files.write(record)
    hand_ins.add(record, "sample", student(record, "s01"), Submission(b"new"), WEB)
    roster.remove(record, student(record, "s03"), **TA)
    files.write(record)
    assert [(row["status"], row["total"]) for row in rows(record)] == [("waiting", ""), ("not handed in", "")]
    assert not list(record.folder.glob("s0*"))
    page = Page((record.folder / "index.html").read_text()).text
    assert ("s01 Waiting" in page, "s02 Not handed in" in page, "0 to look at" in page) == (True, True, True)


def test_a_doubt_reaches_the_table_and_the_overview_as_text(record):
    hand_in(record, "=1+1 #", Receipt(source="lms", doubt="@Two <b>notebooks</b> fit."))
    files.write(record)
    [row], page = rows(record), (record.folder / "index.html").read_text()
    assert (row["student"], row["needs_a_look"]) == ("'=1+1 #", "'@Two <b>notebooks</b> fit.")
    assert "Two &lt;b&gt;notebooks" in page
    assert 'href="./%3D1%2B1%20%23/report.html"' in page


def test_a_write_that_fails_leaves_the_old_file_whole(record, monkeypatch):
    hand_in(record, "s01")
    files.write(record)
    before = views(record)
    student(record, "s02")

    def fill_the_disk(path, data):
        path.write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    with pytest.raises(GraderError, match="No space left on device"):
        files.write(record)
    assert views(record) == before
    assert not list(record.folder.glob("*part"))


def test_a_second_assignment_gets_a_folder_and_the_course_a_total(record):
    register(record, "second")
    hand_in(record, "s01", text="k")
    hand_in(record, "s01", name="second", bonus=True)
    files.write(record)
    assert [rows(record, name)[0]["total"] for name in ("grades.csv", "assignments/second/grades.csv")] == ["6", "8"]
    wanted = {"total": "14", "max_score": "20", "not_final": "1", "second": "8"}
    assert wanted.items() <= rows(record, "course-grades.csv")[0].items()


def test_the_gradebook_follows_every_change_and_reads_no_result_otherwise(record, monkeypatch):
    added = hand_in(record, "s01", Receipt(source="lms", late=True), text="k")
    changes = [
        lambda: student(record, "s02"),
        lambda: (mark(record, "K", "idea"), publish(record)),
        lambda: (marking.override(record, added, "a", "x", 1, "Copied.", **NEW), publish(record)),
        lambda: assignments.set_policy(record, "sample", penalty=Penalty(percent=50), **TA),
        lambda: register(record, version="2"),
        lambda: graded(record, added, text="k", bonus=True),
        lambda: (groups.set_groups(record, "sample", {"Team": ["s01", "s02"]}, **TA), hand_in(record, "Team")),
        lambda: groups.set_groups(record, "sample", {}, **TA),
    ]
    for change in changes:
        before = gradebook.gradebook(record)
        change()
        assert before != (after := gradebook.gradebook(record))
        assert [row.cells[0].total for row in after.rows] == totals(record)
    monkeypatch.delattr(results, "scores")
    assert (gradebook.gradebook(record), gradebook.counts(record, "sample").handed_in) == (after, 1)
    student(record, "s03")
    roster.remove(record, student(record, "s01"), **TA)
    assert [row.student.key for row in gradebook.gradebook(record).rows] == ["s02", "s03"]
    assert gradebook.counts(record, "sample").handed_in == 0


def test_a_groups_work_stays_on_time_when_the_member_with_the_extension_is_removed(record):
    _, extended = student(record, "s01"), student(record, "s02")
    groups.set_groups(record, "sample", {"Team": ["s01", "s02"]}, **TA)
    assignments.set_policy(record, "sample", penalty=Penalty(percent=50), **TA)
    assignments.extend(record, "sample", extended, Extension(deadline=None), **TA)
    hand_in(record, "Team", Receipt(source="lms", late=True))
    assert [row.total for row in gradebook.gradebook(record).rows] == [6, 6]
    roster.remove(record, extended, **TA)
    assert [row.total for row in gradebook.gradebook(record).rows] == totals(record) == [6]


def test_a_report_is_addressed_by_name(record):
    student(record, "s01", "Student Øne")
    hand_in(record, "s01")
    files.write(record)
    assert "Feedback for Student Øne" in Page((record.folder / "s01/report.html").read_text()).text


def test_an_id_is_written_as_the_roster_has_it(record):
    hand_in(record, "007")
    files.write(record)
    assert rows(record)[0]["lms_id"] == "007"
