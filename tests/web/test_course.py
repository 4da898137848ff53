"""Settings, groups, regrades, mending, held answers, upgrades and the gradebook."""

import re
import threading
from contextlib import ExitStack
from datetime import UTC, datetime

from grader.course.services import assignments, files, intake, marking, regrades
from grader.results import Hold, Place
from tests.report.parsed import Page
from tests.web.sites import ONE, fields, text, upload, work

RULES = f"{ONE}/settings"


def test_rules_hold_at_once_and_in_the_courses_zone(served):
    instructor, student, extended = served.instructor(), served.student(), served.student("s02")
    assert "Narnia" in text(instructor.submit("/staff/settings", time_zone="Narnia"))
    instructor.submit("/staff/settings", time_zone="Europe/Copenhagen", title="Linear algebra")
    instructor.submit(RULES, deadline="2020-03-30T23:59", attempts="3")
    deadline = assignments.get(served.record, "one").policy.deadline
    assert deadline.replace(microsecond=0) == datetime(2020, 3, 30, 21, 59, 59, tzinfo=UTC)
    assert "Linear algebra" in student.read("/me")
    assert "2020-03-30 23:59 Europe/Copenhagen Attempts 3 of 3 left" in student.read("/me/one")
    instructor.post(f"{RULES}/extension", student="s02", until="2120-01-01T12:00")
    assert (student.hand_in(work()).status_code, extended.hand_in(work()).status_code) == (400, 303)
    instructor.submit(RULES, penalty="10%")
    assert "loses 10%" in student.read("/me/one")
    instructor.post(f"{RULES}/extension", student="s02", end="")
    served.wait()
    assert "5.4 / 10" in extended.read("/me")


def test_a_closed_assignment_takes_nothing_and_gives_no_starter(served):
    instructor, student = served.instructor(), served.student()
    instructor.post(f"{RULES}/open", open="0")
    assert (student.hand_in(work()).status_code, student.get("/me/one/starter.zip").status_code) == (400, 404)
    instructor.submit(RULES, open="1")
    assert (student.hand_in(work()).status_code, student.get("/me/one/starter.zip").data) == (303, b"starter")


def test_a_closed_assignment_shows_only_to_those_with_work_in_it_until_it_is_due(served):
    served.hand_in("s02")
    served.set_policy(open=False)
    student = served.student()
    replies = student.get("/me", follow_redirects=True), student.get("/me/one"), student.hand_in(work())
    assert not any("Theme 2" in reply.text for reply in replies)
    assert "Theme 2" in served.student("s02").read("/me/one")
    served.instructor().submit(RULES, deadline="2020-01-01T12:00")
    assert "Theme 2" in student.read("/me/one")


def test_a_gradebook_that_is_far_behind_says_so_and_catches_up_off_the_request(served, monkeypatch):
    monkeypatch.setattr("grader.course.services.gradebook._CELLS_AT_ONCE", 1)
    background, staff = served.app.extensions["grader"].background, served.staff()
    with ExitStack() as paused:
        paused.callback((resume := threading.Event()).set)
        background._writer.submit(resume.wait)
        served.hand_in("s01")
        assignments.set_course(served.record, time_zone="Asia/Tokyo", who="test")
        assert all("being worked out again" in staff.read(path) for path in ("/staff", "/staff/gradebook"))
        assert ",6," in staff.get("/staff/gradebook.csv").text
    assert "being worked out again" not in staff.read("/staff/gradebook")


def test_saving_rules_keeps_typing_that_was_refused_and_undoes_no_colleagues_change(served):
    instructor = served.instructor()
    path, stale = instructor.form(RULES)
    served.set_policy(attempts=4, open=False)
    refused = instructor.post(path, **stale | {"penalty": "lots", "deadline": "2120-01-01T12:00"})
    assert (refused.status_code, fields(refused)["penalty"]) == (400, "lots")
    instructor.post(path, **fields(refused) | {"penalty": "5% a day"})
    policy = assignments.get(served.record, "one").policy
    assert (policy.attempts, policy.open, str(policy.penalty), policy.deadline.year) == (4, False, "5% a day", 2120)


def test_a_group_has_one_hand_in_and_every_member_its_report_and_grade(served):
    one, two, outsider = (served.student(key) for key in ("s01", "s02", "s03"))
    served.instructor().post(f"{RULES}/groups", groups=upload(b"group,member\nTeam 1,s01\nTeam 1,s02"))
    one.hand_in(work())
    served.wait()
    assert "You hand in as Team 1" in two.read("/me/one")
    assert "Uploaded words" in two.read("/me/one/hand-ins/1")
    assert outsider.get("/me/one/hand-ins/1").status_code == 404
    assert "s01 6* – 6* s02 6* – 6* s03 – – 0" in served.staff().read("/staff/gradebook")


def test_a_regrade_request_is_queued_answered_once_and_the_reply_shown(served):
    served.hand_in("s01", x="wrong")
    student, one, two = served.student(), served.staff(), served.staff("TA Two")
    student.post("/me/one/hand-ins/1/regrade", answer="a.x", message="Mine is the transpose.")
    assert "Waiting for a reply" in student.read("/me/one")
    assert "1 regrade request" in one.read("/staff")
    [path] = [link["href"] for link in Page(one.get("/staff/regrades").text).all("a") if "regrades/" in link["href"]]
    _, stale = two.form(path)
    one.submit(path, reply="Half is right.", score="3")
    late = two.post(path, **stale | {"reply": "My typing"})
    assert all(words in text(late) for words in ("Half is right.", "My typing"))
    page = student.read("/me/one")
    assert ("Reply from TA One Half is right." in page, "Your grade 3 / 10" in page) == (True, True)
    assert "No request is waiting" in one.read("/staff/regrades")


def test_a_mended_copy_is_graded_less_its_deduction_and_the_student_sees_the_change(served):
    original, staff, student = served.hand_in("s01", x="wrong"), served.staff(), served.student()
    before, path = intake.work(served.record, original), f"{ONE}/hand-ins/{original.id}"
    assert "Nothing was changed" in text(staff.submit(f"{path}/mend", reason="A typo"))
    staff.submit(f"{path}/mend", reason="A typo", deduction="0,5", **{"cell-2": "x = 'mended'"})
    served.wait()
    assert "Your grade 5.5 / 10" in student.read("/me/one")
    report = student.get("/me/one/hand-ins/2").text
    assert all(words in report for words in ("A typo", "<ins>+x = &#39;mended&#39;", "<del>-x = "))
    assert student.get("/me/one/hand-ins/1/notebook.ipynb").data == before.notebook
    staff.post(f"{path}/choose")
    assert "Your grade 0 / 10" in student.read("/me/one")


def test_held_answers_are_grouped_by_cause_and_one_decision_settles_those_shown(served):
    error, place = "No module named 'plotly'", Place(cell=2, line=1, source="import plotly")
    plotly = Hold(cause="package", subject="plotly", error=error, place=place, saved_output="Figure(3 traces)")
    for student in ("s01", "s02"):
        served.hand_in(student, held=plotly)
    served.hand_in("s03", held=Hold(cause="limit", subject="time", error="It ran out of time."))
    staff = served.staff()
    page = staff.read(f"{ONE}/held")
    assert all(words in page for words in ("2 notebooks import plotly", "requires", error, "Figure(3 traces)"))
    assert "answers are held" in text(staff.post("/staff/export", name="one", lms="canvas", automatic_only=""))
    path, stale = staff.form(f"{ONE}/held?cause={plotly.key}")
    served.hand_in("s04", held=plotly)
    decision = {"marks": "full", "reason": "Right on your own computer."}
    assert staff.post(path, **stale | decision).status_code == 409
    staff.submit(f"{path}?cause={plotly.key}", **decision)
    assert [served.score(f"s0{n}", "x") for n in (1, 2, 3, 4)] == [6, 6, None, 6]
    assert "plotly" not in staff.read(path)


def test_an_upgrade_moves_no_grade_until_staff_agree_to_the_list(served):
    hand_in, staff, student = served.hand_in("s01"), served.staff(), served.student()
    with served.record.transaction():
        served.revise("12")
        served.store(hand_in, x="wrong")
    assert "would change grades in Theme 2" in staff.read("/staff")
    assert "6 0 a.x from 6 to 0" in staff.read(f"{ONE}/upgrade")
    assert "6 / 10" in student.read("/me")
    staff.submit(f"{ONE}/upgrade")
    assert "0 / 10" in student.read("/me")


def test_the_gradebook_has_students_by_assignments_on_the_page_and_as_csv(served):
    served.person("s01", "=Student")
    served.hand_in("s01", "one")
    served.hand_in("s01", "two", text="Words")
    staff = served.staff()
    assert "=Student s01 6 6* 12*" in staff.read("/staff/gradebook")
    rows = staff.get("/staff/gradebook.csv").data.decode("utf_8_sig").splitlines()
    assert rows == ["student,name,total,max_score,not_final,one,two", "s01,'=Student,12,20,1,6,6"]


def test_class_is_index_html_and_counts_no_zero_for_what_is_unmarked(served):
    hand_in, staff = served.hand_in("s01", text="Words"), served.staff()
    served.site.background.write_files_within(None)
    page = staff.get(f"{ONE}/class/index.html")
    index = served.record.folder / assignments.get(served.record, "one").folder / "index.html"
    assert Page(index.read_text().partition("<body>")[2]).text in Page(page.text).text
    assert "mean 100%" in text(page)
    assert re.search(r"a Required 0 – – – 1 ", text(page))  # Nobody has it all right while the text is unmarked.
    assert 'href="./s01/report.html"' in page.text
    assert staff.get(f"{ONE}/class/s01/report.html").location == f"{ONE}/hand-ins/{hand_in.id}?named=1"


def test_class_says_so_while_it_is_out_of_date(served, monkeypatch):
    staff, free = served.staff(), threading.Event()
    served.site.background.write_files_within(None)
    monkeypatch.setattr(files, "write", lambda record, pause: free.wait())
    try:
        assert "being brought up to date" in staff.read(f"{ONE}/class/index.html")
    finally:
        free.set()


def test_the_instructor_is_asked_for_a_time_zone_until_there_is_one(served):
    instructor = served.instructor()
    assert "Choose the course’s time zone" in instructor.read("/staff")
    instructor.submit("/staff/settings", time_zone="Europe/Copenhagen")
    assert "time zone" not in instructor.read("/staff")


def test_a_regrade_request_shows_the_mark_that_the_student_sees(served):
    hand_in, staff = served.hand_in("s01", x="wrong"), served.staff()
    asked = regrades.ask(served.record, served.person("s01"), hand_in, "a", "x", "Look again.")
    marking.override(served.record, hand_in, "a", "x", 6, "Right after all.", who="TA Two", seen=0)
    page = staff.read(f"{ONE}/regrades/{asked.id}")
    assert ("0 / 6" in page, "changed it to 6, but that is not yet published" in page) == (True, True)


def test_a_request_from_a_group_that_has_ended_takes_no_mark(served):
    instructor, student = served.instructor(), served.person("s01")
    instructor.post(f"{RULES}/groups", groups=upload(b"group,member\nTeam 1,s01"))
    asked = regrades.ask(served.record, student, served.hand_in("s01", x="wrong"), "a", "x", "Look again.")
    instructor.post(f"{RULES}/groups", end="")
    refused = instructor.submit(f"{ONE}/regrades/{asked.id}", reply="Yes.", score="6")
    assert (refused.status_code, "no longer counts for the student" in text(refused)) == (409, True)


def test_changing_a_group_that_has_handed_in_keeps_the_list_and_asks(served):
    instructor, _ = served.instructor(), (served.person("s01"), served.person("s02"))
    instructor.post(f"{RULES}/groups", groups=upload(b"group,member\nTeam 1,s01"))
    served.hand_in("s01")
    asked = instructor.post(f"{RULES}/groups", groups=upload(b"group,member\nTeam 1,s02"))
    assert (asked.status_code, "s02 would get its work" in text(asked), served.grade("s02")) == (409, True, None)
    [yes] = [one["value"] for one in Page(asked.text).all("input") if one.get("name") == "confirmed"]
    instructor.post(f"{RULES}/groups", **fields(asked) | {"confirmed": yes})
    assert served.grade("s02").total == 6


def test_an_assignment_that_is_left_out_is_in_no_total_and_keeps_its_work(served):
    served.hand_in("s01", "one")
    served.hand_in("s01", "two")
    instructor, student = served.instructor(), served.student()
    instructor.submit(RULES, left_out="1")
    assert instructor.get("/staff/gradebook.csv").text.split()[1] == "s01,,6,10,0,6"
    assert ("Theme 2" in student.read("/me"), student.hand_in(work()).status_code) == (False, 400)
    instructor.submit(RULES, left_out="")
    assert instructor.get("/staff/gradebook.csv").text.split()[1] == "s01,,12,20,0,6,6"


def test_the_files_are_written_even_while_a_request_never_ends(served, monkeypatch):
    monkeypatch.setattr("grader.web.background._GIVE_WAY_SECONDS", 0.01)
    served.hand_in("s01")
    (request := threading.Thread(target=served.site.background.begin_request)).start()
    request.join()
    assert served.site.background.write_files_within(None)
    assert (served.record.folder / "s01/report.html").exists()
