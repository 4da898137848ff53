"""The roster, links, roles, and questions about who is who."""

import base64
import re

from click.testing import CliRunner

from grader.cli import main
from grader.course.services import access, identity
from tests.lms import downloads
from tests.web.sites import ONE, Visitor, text, upload, work

PEOPLE = "/staff/people"


def tokens(response):
    return re.findall(r"sign-in#([\w-]+)", response.text)


def send(instructor, path, **fields):
    """The page that a form of the People page leads to."""
    reply = instructor.post(f"{PEOPLE}/{path}", **fields)
    return instructor.get(reply.location) if reply.location else reply


def enrol(instructor, rows, **fields):
    return send(instructor, "roster", roster=upload(rows), **fields)


def holders(served, links):
    return [holder and holder.key for holder in (access.holder(served.record, token) for token in links)]


def add_download(served, staff, tmp_path, lms, students):
    archive = downloads.write_zip(tmp_path / "class.zip", downloads.DOWNLOADS[lms](students))
    reply = staff.post(f"{ONE}/add", files=upload(archive.read_bytes(), "class.zip"))
    served.wait()
    return reply


def test_importing_again_keeps_links_and_revocations(served):
    instructor = served.instructor()
    first = tokens(enrol(instructor, b"id\n007\n008\n"))
    instructor.post(f"{PEOPLE}/{served.person('008').id}/revoke")
    assert holders(served, first + tokens(enrol(instructor, b"id\n7\n8\n9\n"))) == ["007", None, "9"]


def test_sending_any_form_for_links_twice_shows_the_same_working_links(served):
    instructor = served.instructor()
    sends = [
        lambda request: enrol(instructor, b"id\ns01\ns02\n", request=request),
        lambda request: send(instructor, "unopened", request=request),
        lambda request: send(instructor, f"{served.person('s01').id}/link", request=request),
        lambda request: send(instructor, "staff", name="TA Two", request=request),
        lambda request: send(instructor, f"{identity.staff(served.record)[0].id}/link", request=request),
    ]
    for make in sends:
        request = instructor.form(PEOPLE)[1]["request"]
        first, second = tokens(make(request)), tokens(make(request))
        assert first == second != []
        assert all(holders(served, first))


def test_new_links_are_shown_to_nobody_but_their_maker(served):
    page = enrol(served.instructor(), b"id\ns01")
    assert served.staff("Another", "instructor").get(page.request.path).status_code == 410


def test_a_lost_sheet_replaces_only_unopened_links(served):
    instructor = served.instructor()
    opened, unopened = tokens(enrol(instructor, b"id\ns01\ns02\n"))
    Visitor(served.app, opened)
    assert holders(served, [opened, unopened, *tokens(send(instructor, "unopened"))]) == ["s01", None, "s02"]


def test_the_sheet_holds_no_formula(served):
    page = enrol(served.instructor(), b"id,name\ns01,=1+1").text
    assert b"s01,'=1+1,,http://localhost/sign-in#" in base64.b64decode(re.search(r'base64,([^"]+)', page)[1])


def test_a_roster_loses_no_name_silently_and_takes_namesakes(served):
    instructor = served.instructor()
    assert "Teilnehmer" in text(enrol(instructor, b"id,Teilnehmer\ns01,Student One"))
    namesakes = enrol(instructor, "id;name\ns02;Student Øne\ns03;Student Øne".encode("cp1252"))
    assert holders(served, tokens(namesakes)) == ["s02", "s03"]
    assert instructor.read(PEOPLE).count("Student Øne") == 2


def test_a_removed_student_loses_access_and_the_next_with_their_id_gets_no_work(served):
    served.hand_in("s01", text="Earlier words")
    instructor, earlier = served.instructor(), served.student()
    assert "s01 is removed" in instructor.read(instructor.post(f"{PEOPLE}/{served.person('s01').id}/remove").location)
    assert (earlier.get("/me").status_code, "s01" in instructor.read("/staff/gradebook")) == (403, False)
    newcomer = Visitor(served.app, *tokens(enrol(instructor, b"id,name\ns01,Someone Else")))
    assert (newcomer.get("/me").status_code, newcomer.get("/me/one/hand-ins/1").status_code) == (200, 404)


def test_staff_are_added_given_roles_and_removed(served):
    first = served.instructor()
    second = Visitor(served.app, *tokens(send(first, "staff", name="TA Two", role="ta")))
    assert "already among the staff" in text(first.post(f"{PEOPLE}/staff", name="ta two", role="instructor"))
    assert ("People" in second.read("/staff"), second.get(PEOPLE).status_code) == (False, 403)
    one, two = (access.holder(served.record, visitor.token).id for visitor in (first, second))
    first.post(f"{PEOPLE}/{two}/role", role="instructor")
    for step in ("revoke", "remove", "role"):
        assert "cannot end your own access" in text(second.post(f"{PEOPLE}/{two}/{step}"))
    second.post(f"{PEOPLE}/{two}/link")
    second.post(f"{PEOPLE}/{one}/remove")
    assert (first.get("/staff").status_code, second.get(PEOPLE).status_code) == (403, 200)


def test_the_command_replaces_and_revokes_a_link_while_serving(served):
    def links(*options):
        return CliRunner().invoke(main, ["links", str(served.record.folder), *options]).output

    lost = served.staff()
    served.record.remember(served.site.address)
    found = Visitor(served.app, links("--staff", "ta one").strip().partition("#")[2])
    assert (lost.get("/staff").status_code, found.get("/staff").status_code) == (403, 200)
    links("--staff", "TA One", "--revoke")
    assert found.get("/staff").status_code == 403


def test_an_accented_name_in_a_canvas_download_joins_its_roster_row(served, tmp_path):
    instructor, student = served.instructor(), downloads.Student(1, "Müller-Øé", {"work.ipynb": work()})
    [token] = tokens(enrol(instructor, downloads.canvas_sheet([student], 10)))
    assert "Found 1 hand-in" in text(add_download(served, served.staff(), tmp_path, "canvas", [student]))
    assert len(identity.students(served.record)) == 1
    assert "6 / 10" in Visitor(served.app, token).read("/me")


def test_a_hand_in_that_fits_only_by_name_waits_for_an_answer(served, tmp_path):
    staff, student = served.instructor(), downloads.Student(1, "One", {"work.ipynb": work()})
    listed = Visitor(served.app, *tokens(enrol(staff, b"id,name\nabc,Student One")))
    assert "Answer 1 question" in text(add_download(served, staff, tmp_path, "moodle", [student]))
    assert "6 / 10" not in listed.read("/me")
    assert "Ask an instructor to answer 1 question" in served.staff().read("/staff")
    staff.submit("/staff/identities", same="yes")
    assert "6 / 10" in listed.read("/me")
    assert "no question to answer" in staff.read("/staff/identities")


def test_a_class_that_fits_only_by_name_is_joined_at_once_but_for_namesakes(served, tmp_path):
    enrol(served.instructor(), b"id,name\na,Student One\nb,Student Two\nc,Student Three\nd,Student Three")
    names, staff = ["One", "Two", "Three"], served.instructor()
    students = [downloads.Student(n, name, {"work.ipynb": work()}) for n, name in enumerate(names, 1)]
    add_download(served, staff, tmp_path, "moodle", students)
    page = staff.get("/staff/identities").text
    assert "Join all 2 pairs" in page
    staff.post("/staff/identities", questions=re.search(r'name="questions" value="([^"]+)"', page)[1], same="yes")
    assert [len(served.hand_ins(key)) for key in "abcd"] == [1, 1, 0, 0]
    rest = " ".join(str(one.id) for one in identity.questions(served.record))
    assert "more than one question" in text(staff.post("/staff/identities", questions=rest, same="yes"))


def test_a_download_that_cannot_be_read_is_refused_by_its_own_name(served):
    reply = served.staff().post(f"{ONE}/add", files=upload(b"PK\x03\x04 cut off", "class.zip"))
    assert (reply.status_code, "class.zip" in text(reply), ".upload-" in reply.text) == (400, True, False)
    assert list(served.record.folder.glob(".upload-*")) == []


def test_the_page_asks_which_folders_are_sections(served):
    staff, names = served.staff(), ["A/s1.ipynb", "A/s2.ipynb", "B/s3.ipynb", "s4/pca.ipynb", "s4/svd.ipynb"]
    archive = downloads.zipped(dict.fromkeys(names, work()))
    asked = staff.post(f"{ONE}/add", files=upload(archive, "class.zip"))
    assert re.findall(r'name="section" value="(\w+)"', asked.text) == ["A", "s4", "B"]
    assert (asked.status_code, identity.students(served.record)) == (400, [])
    staff.post(f"{ONE}/add", files=upload(archive, "class.zip"), section=["A", "B"], no_other_sections="on")
    assert [one.key for one in identity.students(served.record)] == ["s1", "s2", "s3", "s4"]


def test_only_an_instructors_replacement_joins_two_files_of_one_name(served):
    def replace(visitor, content):
        visitor.post(f"{ONE}/add", files=upload(work(content), "hw.ipynb"), replace="on")
        return [one.key for one in identity.students(served.record)]

    replace(staff := served.staff(), "x = 1")
    assert replace(staff, "x = 2") == ["hw", "hw-2"]
    assert replace(served.instructor(), "x = 2") == ["hw"]
