import json
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from grader.course.model import Penalty
from grader.course.services import intake, queue
from grader.errors import GraderError
from grader.notebooks import starter_notebook
from grader.outline import AnswerOutline, Outline, QuestionOutline
from grader.web.forms import UPLOAD_BYTES
from tests.web.sites import OUTLINES, Visitor, text, until, work

HOUR_AGO = datetime.now(UTC) - timedelta(hours=1)
FIRST = "/me/one/hand-ins/1"


def graded(served, student, content, **fields):
    reply = student.hand_in(content, **fields)
    served.wait()
    return reply


def test_a_hand_in_is_stored_first_then_shows_progress_then_its_report(served):
    student = served.student()
    served.grading.free.clear()
    reply = student.hand_in(work(), others={"helper.py": b"y = 2"})
    assert (reply.status_code, reply.location) == (303, FIRST)
    assert intake.work(served.record, *served.hand_ins()).files == {"helper.py": b"y = 2"}
    until(lambda: "Running: 1 of 4 cells done" in student.read(FIRST))
    served.grading.free.set()
    until(lambda: student.get(f"{FIRST}/progress").json["graded"])
    assert "6 / 10" in student.read(FIRST)
    assert "helper.py" in student.read("/me/one")
    assert student.get(f"{FIRST}/notebook.ipynb").data == work()
    until(lambda: list(served.record.folder.rglob("s01/report.html")))


def test_a_student_sees_every_assignment_with_its_deadline_and_grade(served):
    served.hand_in("s01", "two")
    served.instructor().submit("/staff/settings", time_zone="Europe/Copenhagen")
    served.set_policy(deadline=datetime(2126, 3, 30, 12, tzinfo=UTC))
    page = served.student().read("/me")
    assert "Theme 2 Due 2126-03-30 13:00 Europe/Copenhagen Not handed in" in page
    assert "Theme 3 No deadline 6 / 10" in page
    assert "Total so far Of 1 graded assignment 6 / 10" in page


def test_attempts_run_out_and_earlier_ones_stay_in_view(served):
    served.set_policy(attempts=2)
    student = served.student()
    replies = [graded(served, student, work(f"x = {n}")) for n in range(3)]
    assert [reply.status_code for reply in replies] == [303, 303, 400]
    assert "used all your attempts" in text(replies[2])
    assert "does not count" in student.read(FIRST)
    assert "Hand-in 2 Counts" in student.read("/me/one")


def test_simultaneous_uploads_cannot_pass_the_limit(served):
    served.set_policy(attempts=2)
    token = served.student().token
    tabs = [Visitor(served.app, token) for _ in range(8)]
    with ThreadPoolExecutor(8) as pool:
        codes = list(pool.map(lambda n: tabs[n].hand_in(work(f"x = {n}")).status_code, range(8)))
    assert (codes.count(303), len(served.hand_ins())) == (2, 2)


def test_a_copy_that_was_only_run_again_uses_no_attempt(served):
    student, again = served.student(), json.loads(work())
    graded(served, student, work())
    served.set_policy(attempts=1, deadline=HOUR_AGO)
    again["cells"][1] |= {"execution_count": 7, "outputs": [{"output_type": "stream", "name": "stdout", "text": "1"}]}
    reply = student.hand_in(json.dumps(again).encode(), listed=1)
    assert "no attempt was used" in student.read(reply.location)
    assert len(served.hand_ins()) == 1


def test_a_double_click_is_one_hand_in_with_no_remark(served):
    student = served.student()
    assert [student.hand_in(work(), listed=0).location for _ in range(2)] == [FIRST, FIRST]


def test_a_page_opened_before_the_deadline_asks_before_it_takes_late_work(served):
    student = served.student()
    graded(served, student, work())
    _, form = student.form("/me/one")
    first = served.hand_ins()[0].receipt.submitted_at
    served.set_policy(deadline=first, penalty=Penalty(percent=25))
    asked = student.hand_in(work("x = 2"), **form)
    assert (asked.status_code, "25%" in text(asked), served.grade().total) == (409, True, 6)
    assert student.hand_in(work("x = 2"), confirmed="late 10%").status_code == 409
    graded(served, student, work("x = 2"), confirmed="late 25%")
    page = student.read("/me/one")
    assert "Your grade 4.5 / 10" in page
    assert "Required questions 6 Handed in late, less 25% −1.5 Total 4.5" in page
    assert "4.5 / 10" in student.read("/me")


def test_the_blank_starter_or_another_assignments_notebook_needs_a_yes(served):
    question = QuestionOutline("a", "Roots", "Find the roots.", "roots = ...", (AnswerOutline("roots", "value", 1),))
    other = starter_notebook(Outline("elsewhere", "Polynomials", (question,)))
    other.cells[-1].source = "roots = [1, 2]"
    student = served.student()
    graded(served, student, work())
    for content in (starter_notebook(OUTLINES["one"]), other):
        asked = student.hand_in(json.dumps(content).encode())
        assert (asked.status_code, "Hand it in anyway" in text(asked)) == (409, True)
    assert len(served.hand_ins()) == 1
    assert student.hand_in(json.dumps(other).encode(), confirmed="other assignment").status_code == 303


@pytest.mark.parametrize(
    ("files", "status", "cause"),
    [
        ({"content": b"%PDF-1.7"}, 400, "This is a PDF"),
        ({"content": b""}, 400, "The file is empty"),
        ({"content": b"", "name": ""}, 400, "Choose your notebook"),
        ({"content": work()[:-9]}, 400, "cut off"),
        ({"content": work(), "others": {"other.ipynb": work("x = 2")}}, 400, "exactly one"),
        ({"content": work(), "others": {f"{n}.py": b"" for n in range(20)}}, 400, "the limit is 20"),
        ({"content": bytes(UPLOAD_BYTES + 200_000)}, 413, "limit of 20 MB"),
    ],
    ids=range(7),
)
def test_a_bad_upload_is_explained_and_costs_nothing(served, files, status, cause):
    reply = served.student().hand_in(**files)
    assert (reply.status_code, cause in text(reply)) == (status, True)
    assert served.hand_ins() == []


def test_file_names_stay_text_and_inside_the_notebooks_folder(served):
    student = served.student()
    student.hand_in(work(), "<script>injected\u202e.ipynb", {"../../helper.py": b""})
    assert list(intake.work(served.record, *served.hand_ins()).files) == [".._.._helper.py"]
    assert "<script>injected" not in student.get("/me/one").text


def test_a_data_file_may_have_the_name_of_one_of_ours(served):
    served.student().hand_in(work(), others={"grades.csv": b"1", "index.html": b"2"})
    assert list(intake.work(served.record, *served.hand_ins()).files) == ["grades.csv", "index.html"]


def test_uploads_are_rate_limited_for_each_student(served):
    student = served.student()
    replies = [student.hand_in(b"no notebook") for _ in range(11)]
    assert [reply.status_code for reply in replies] == [400] * 10 + [429]
    assert "10 uploads a minute" in text(replies[-1])
    assert 0 < int(replies[-1].headers["Retry-After"]) <= 61
    assert served.student("s02").hand_in(work()).status_code == 303


def test_one_student_cannot_fill_the_queue(served):
    served.grading.free.clear()
    student = served.student()
    assert [student.hand_in(work(f"x = {n}")).status_code for n in range(4)] == [303, 303, 303, 400]


def test_a_failure_of_the_grader_is_no_mark_and_can_be_retried(served):
    student, staff = served.student(), served.staff()
    served.grading.failure = "The kernel would not start."
    student.hand_in(work())
    until(lambda: "The grader has a problem" in student.read(FIRST))
    assert "Being graded" in student.read("/me")
    assert "The kernel would not start." in staff.read("/staff")
    assert "still being graded" in text(staff.post("/staff/export", name="one", lms="canvas", automatic_only="on"))
    served.grading.failure = ""
    served.student("s02").hand_in(work("x = 2"))
    until(lambda: len(queue.waiting(served.record)) == 1)
    assert len(served.grading.seen) == 2
    staff.post("/staff/retry")
    until(lambda: "6 / 10" in student.read("/me"))


def test_what_could_not_be_stored_is_not_acknowledged(served, monkeypatch):
    def full(*_, **__):
        raise GraderError("database or disk is full")

    monkeypatch.setattr(intake, "hand_in", full)
    assert served.student().hand_in(work()).status_code == 503
