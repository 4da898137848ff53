import json
import shutil
from concurrent.futures import Future
from datetime import datetime
from zipfile import ZipFile

import pytest

from grader.course.model import Mark
from grader.course.services import marking
from grader.course.store import Record
from grader.course.store.assignments import secret
from grader.errors import GraderError
from grader.executor import LocalExecutor
from tests.course.runs import column, grade, run, work
from tests.course.samples import NEW, publish, standing, totals
from tests.helpers import MINI, MINI_RIGHT, Text, notebook
from tests.lms.downloads import DOWNLOADS, SHEETS, Student, grades_in, write_folder, write_zip


def mark_and_publish(out):
    with Record(out) as record:
        for answer in marking.written(record, "mini", "b"):
            marking.mark(record, "mini", "b", answer.digest, Mark(("sums",)), **NEW)
        publish(record, "mini")


def forbid_work(monkeypatch):
    for task in "warm", "describe", "prove", "grade":
        monkeypatch.setattr(LocalExecutor, task, lambda *_: pytest.fail("a grader was started"))


def test_one_notebook_gets_a_summary_and_is_not_run_twice(tmp_path, monkeypatch):
    path, out = write_folder(tmp_path, {"s01.ipynb": work(3)}) / "s01.ipynb", tmp_path / "out"
    first = grade(path, out)
    assert (first.exit_code, "Score: 3 / 7" in first.output, "how many numbers" in first.output) == (0, True, True)
    result = json.loads((out / "s01/result.json").read_text())
    assert (result["student"], result["score"], result["questions"][0]["answers"][0]["mistake"]) == (
        "s01",
        3,
        "counted",
    )

    forbid_work(monkeypatch)
    shutil.rmtree(out / "s01")
    assert grade(path, out).output == first.output
    assert json.loads((out / "s01/result.json").read_text()) == result


@pytest.mark.parametrize(
    ("lms", "totals", "report"),
    [
        ("canvas", ["6", "3", "0"], "onestudent_1001_50001_report.html"),
        ("moodle", ["6", "3", "0"], "Student One_1001_assignsubmission_file/report.html"),
        ("brightspace", ["6", "3", "0"], "1001-777 - s01, Student One - 09 February, 2026 441 PM/report.html"),
    ],
)
def test_from_download_to_upload(tmp_path, lms, totals, report):
    late = {"time": datetime(2026, 2, 10, 9), "late": True}
    students = [
        Student(1, "One", {"hw.ipynb": work()}),
        Student(2, "Twø", {"hw.ipynb": work()}, **late),
        Student(3, "Three", {"hw.pdf": b"%PDF"}),
    ]
    download, out = write_zip(tmp_path / "all.zip", DOWNLOADS[lms](students)), tmp_path / "out"
    graded = grade(download, out, "--deadline", "2026-02-09", "--late-penalty", "50%")
    assert (graded.exit_code, "Lateness is not known" in graded.output) == (0, lms == "moodle")

    (sheet := tmp_path / "sheet.csv").write_bytes(SHEETS[lms]([*students, Student(4, "Four")], maximum=7))
    download.unlink()
    assert run("export", out, "--to", lms, "--sheet", sheet).exit_code == 2
    mark_and_publish(out)
    assert "Four" in run("export", out, "--to", lms, "--sheet", sheet, "--penalty-by", "grader").output
    assert grades_in((out / f"{lms}-grades.csv").read_bytes()) == totals
    with ZipFile(out / f"{lms}-feedback.zip") as feedback:
        assert b"respects sums" in feedback.read(report)


def test_settings_are_remembered_and_change_totals_without_a_run(tmp_path, monkeypatch):
    students = [Student(n, f"No{n}", {"hw.ipynb": work()}, datetime(2026, 2, 11, 9)) for n in (1, 2)]
    download, out = write_zip(tmp_path / "all.zip", DOWNLOADS["blackboard"](students)), tmp_path / "out"
    grade(
        download, out, "--deadline", "2026-02-09 Europe/Copenhagen", "--late-penalty", "10%/day", "--cell-timeout", "20"
    )
    assert column(out, "total") == ["4", "4"]

    forbid_work(monkeypatch)
    (extensions := tmp_path / "extensions.csv").write_text("student,deadline\ns02,2026-02-10\ns99,none\n")
    output = grade(download, out, "--extensions", extensions).output
    assert ("s99 is not used" in output, "23:59 Europe/Copenhagen, late penalty 10% a day" in output) == (True, True)
    assert column(out, "total") == ["4", "4.5"]
    grade(download, out, "--late-penalty", "none")
    assert (column(out, "total"), column(out, "late")) == (["5", "5"], ["yes", "yes"])


def test_a_regrade_lists_whose_marks_moved_and_keeps_peoples_marks(tmp_path):
    folder, out = shutil.copytree(MINI, tmp_path / "course/exercises/mini"), tmp_path / "out"
    inbox = write_folder(tmp_path / "in", {"s01.ipynb": work(6), "s02.ipynb": work(10), "s03.ipynb": work(0)})
    grade(inbox, out, assignment=folder)
    mark_and_publish(out)
    (folder / "data/numbers.csv").write_text("1\n2\n3\n4\n")
    moved = grade(inbox, out, assignment=folder).output.partition("The regrade moved these marks:\n")[2]
    assert moved == "  s01: 6 -> 4 (a.total 2 -> 0)\n  s02: 4 -> 6 (a.total 0 -> 2)\n"
    assert (column(out, "total"), column(out, "pending")) == (["4", "6", "4"], ["0"] * 3)
    assert "The regrade" not in grade(inbox, out, assignment=folder).output

    (folder / "a_total.py").write_text("def (")
    assert grade(inbox, out, assignment=folder).exit_code == 2
    with Record(out) as record:
        assert totals(record, "mini") == [4, 6, 4]


def test_a_failure_of_the_grader_is_no_zero(tmp_path, monkeypatch):
    def fail(*_):
        (future := Future()).set_exception(GraderError("The kernel did not start."))
        return future

    monkeypatch.setattr(LocalExecutor, "grade", fail)
    inbox, out = write_folder(tmp_path / "in", {"s01.ipynb": work()}), tmp_path / "out"
    failed = grade(inbox, out)
    assert (failed.exit_code, "Not graded: s01. The kernel did not start." in failed.output) == (1, True)
    assert (column(out, "status"), column(out, "total")) == (["waiting"], [""])


@pytest.mark.parametrize(
    "options",
    [
        ["--jobs", "0"],
        ["--cell-timeout", "nan"],
        ["--cell-timeout", "soon"],
        ["--deadline", "01/02/2026"],
        ["--late-penalty", "10"],
        ["--time-zone", "Copenhagen"],
        ["--extensions", "missing.csv"],
        ["missing.ipynb"],
    ],
)
def test_a_wrong_call_exits_2_and_writes_nothing(tmp_path, options):
    refused = grade(write_folder(tmp_path / "in", {"s01.ipynb": work()}), tmp_path / "out", *options)
    assert (refused.exit_code, (tmp_path / "out").exists()) == (2, False)
    assert options[-1] in refused.output


def test_it_says_when_an_export_is_out_of_date_and_when_the_deadline_is_not_used(tmp_path):
    download, out = write_zip(tmp_path / "in.zip", {"one_LATE_1001_500_a.ipynb": work()}), tmp_path / "out"
    (sheet := tmp_path / "sheet.csv").write_bytes(SHEETS["canvas"]([Student(1, "One")]))
    export = "export", out, "--to", "canvas", "--sheet", sheet, "--automatic-only"
    grade(download, out)
    run(*export)
    assert "Export again" not in grade(download, out).output
    output = grade(download, out, "--late-penalty", "10%", "--deadline", "2026-02-09").output
    assert ["Export again" in output, "late flag decides" in output] == [True, True]
    assert "late penalty was taken from: one_1001" in run(*export, "--penalty-by", "grader").output
    assert "Export again" not in grade(download, out).output


def test_marks_and_overrides_follow_the_answer_and_not_the_file(tmp_path):
    def hand_in(**notebooks):
        grade(write_folder(tmp_path / "in", {f"{key}.ipynb": one for key, one in notebooks.items()}), out, "--jobs", 1)

    def broken(code):
        return notebook(MINI_RIGHT[0], code, *MINI_RIGHT[2:])

    def plotting(points):
        return notebook(
            *MINI_RIGHT[:4], f"import matplotlib.pyplot as plt\nplt.plot({points});", Text("See the plot above.")
        )

    out = tmp_path / "out"
    hand_in(s01=work(), s02=broken("total = 1 / 0"), s03=plotting([1, 2]), s04=plotting([2, 1]))
    with Record(out) as record:
        assert sorted(len(one.students) for one in marking.written(record, "mini", "b")) == [1, 1, 2]
        for key in "s01", "s02":
            marking.override(record, standing(record, key, name="mini").hand_in, "a", "total", 1, "Why.", **NEW)
        publish(record, "mini")
    hand_in(s01=work() + b"\n", s02=broken("total = sum([2, 2]) / 0"))
    assert column(out, "total")[:2] == ["4", "3"]
    assert ["no longer holds" in look for look in column(out, "needs_a_look")[:2]] == [False, True]


def test_held_answers_are_grouped_by_their_cause(tmp_path):
    files = {f"s0{n}.ipynb": notebook(MINI_RIGHT[0], f"import plotlee\ntotal = plotlee.six({n})") for n in (1, 2)}
    output = grade(write_folder(tmp_path / "in", files), tmp_path / "out", "--jobs", 1).output
    assert output.count("2 notebooks import plotlee: add it to `requires`") == 1
    assert (column(tmp_path / "out", "status"), column(tmp_path / "out", "total")) == (["held"] * 2, [""] * 2)


def test_nobody_is_graded_until_the_solution_earns_every_mark_and_it_runs_once(tmp_path, monkeypatch):
    folder, out = shutil.copytree(MINI, tmp_path / "course/exercises/mini"), tmp_path / "out"
    write_folder(tmp_path, {"course/solutions/mini/solution.ipynb": work(3), "in/s01.ipynb": work()})
    refused = grade(tmp_path / "in", out, assignment=folder)
    assert (refused.exit_code, "solution" in refused.output, column(out, "status")) == (1, True, ["waiting"])
    write_folder(tmp_path, {"course/solutions/mini/solution.ipynb": work()})
    assert grade(tmp_path / "in", out, assignment=folder).exit_code == 0

    def graded_with(executor, target, *rest):
        secrets.append(target.options.secret)
        return real(executor, target, *rest)

    secrets, real = [], LocalExecutor.grade
    monkeypatch.setattr(LocalExecutor, "prove", lambda *_: pytest.fail("the solution ran again"))
    monkeypatch.setattr(LocalExecutor, "grade", graded_with)
    grade(write_folder(tmp_path / "in", {"s02.ipynb": work(3)}), out, assignment=folder)
    with Record(out) as record:
        assert (column(out, "total"), secrets) == (["5", "3"], [secret(record)])


def test_it_asks_about_a_folder_that_may_be_a_section(tmp_path):
    folder = write_folder(tmp_path / "in", dict.fromkeys(["A/s1.ipynb", "A/s2.ipynb", "B/s3.ipynb"], work()))
    asked = grade(folder, tmp_path / "out")
    assert (asked.exit_code, "A (s1.ipynb, s2.ipynb). Beside them: B. Name each section" in asked.output) == (2, True)
    grade(folder, tmp_path / "out", "--section", f"{folder}/A/", "--section", "B")
    assert column(tmp_path / "out", "student") == ["s1", "s2", "s3"]
