from datetime import datetime

import pytest

from grader.course.model import Identity, OutsideId, Penalty, Receipt
from grader.course.services import assignments, downloads, export, identity, intake, marking, roster
from grader.course.services.grades import Grades
from grader.course.store import hand_ins
from grader.submission import Submission
from tests.course.samples import (
    NEW,
    TA,
    graded,
    hand_in,
    publish,
    register,
    regroup,
    resolve,
    standing,
    student,
    totals,
)
from tests.lms.downloads import DOWNLOADS, SHEETS, Student, grades_in, notebook, write_folder, write_zip

OLD, NEWER, OTHER = notebook("x = 1"), notebook("x = 2"), notebook("x = 3")


def give(record, *paths, replace=False, name="sample"):
    return " ".join(downloads.take_in(record, name, paths, replace=replace, trust_names=replace, **TA)[1].values())


def counting(record, name="sample"):
    standings = (one for one in Grades(record, name).everyone() if one.hand_in)
    return {one.student.key: intake.work(record, one.hand_in).notebook for one in standings}


def stored(record):
    return len(hand_ins.of_assignment(record, "sample"))


def download(folder, lms, content, day):
    files = DOWNLOADS[lms]([Student(1, "One", {"hw.ipynb": content}, datetime(2026, 2, day, 12))])
    return write_zip(folder / f"{day}.zip", {name.replace("50001", f"5000{day}"): data for name, data in files.items()})


@pytest.mark.parametrize("lms", ["canvas", "brightspace", "blackboard"])
def test_a_newer_download_counts_and_an_older_one_does_not_displace_it(record, tmp_path, lms):
    older, newer = download(tmp_path, lms, OLD, 1), download(tmp_path, lms, NEWER, 2)
    assert (give(record, older), give(record, older)) == ("", "")
    assert "A new hand-in now counts" in give(record, newer)
    assert "still counts" in give(record, older)
    [(key, content)] = counting(record).items()
    assert (content, stored(record)) == (NEWER, 2)
    give(record, older, replace=True)
    assert counting(record) == {key: OLD}


@pytest.mark.parametrize("lms", ["canvas", "brightspace", "blackboard"])
def test_order_is_known_whichever_download_comes_first(record, tmp_path, lms):
    give(record, download(tmp_path, lms, NEWER, 2))
    give(record, download(tmp_path, lms, OLD, 1))
    assert list(counting(record).values()) == [NEWER]


def test_moodle_shows_no_order_so_a_replacement_is_flagged(record, tmp_path):
    give(record, download(tmp_path, "moodle", NEWER, 2))
    give(record, download(tmp_path, "moodle", OLD, 1))
    assert "no time shows" in standing(record, "Student One_1001").flags[0].message


def test_one_moodle_number_for_two_names_is_two_people(record, tmp_path):
    for surname, content in ("One", OLD), ("Two", NEWER):
        give(record, write_zip(tmp_path / "all.zip", DOWNLOADS["moodle"]([Student(1, surname, {"a.ipynb": content})])))
    assert counting(record) == {"Student One_1001": OLD, "Student Two_1001": NEWER}


def test_a_file_counts_as_it_now_stands_however_it_is_named(record, tmp_path):
    for content, path in (OLD, "in"), (NEWER, "in/s01.ipynb"), (OLD, "in"):
        write_folder(tmp_path / "in", {"s01.ipynb": content})
        give(record, tmp_path / path)
        assert counting(record) == {"s01": content}


def test_one_name_from_two_places_is_two_people_until_the_ta_says_otherwise(record, tmp_path):
    write_folder(tmp_path, {"a/hw.ipynb": OLD, "b/hw.ipynb": NEWER})
    first, second = tmp_path / "a/hw.ipynb", tmp_path / "b/hw.ipynb"
    give(record, first)
    assert "Kept apart" in give(record, second)
    assert "same person as hw" in standing(record, "hw-2").flags[0].message
    for paths in [first], [first, second], [first.parent], [second]:
        give(record, *paths)
        assert counting(record) == {"hw": OLD, "hw-2": NEWER}
    give(record, second, replace=True)
    assert (counting(record), standing(record, "hw").flags) == ({"hw": NEWER}, ())


def test_equal_work_given_together_is_two_people_for_good(record, tmp_path):
    write_folder(tmp_path, {"a/hw.ipynb": OLD, "b/hw.ipynb": OLD})
    for paths in ["a"], ["b"], ["a", "b"]:
        give(record, *(tmp_path / path / "hw.ipynb" for path in paths))
    write_folder(tmp_path, {"b/hw.ipynb": NEWER})
    give(record, tmp_path / "b")
    assert counting(record) == {"hw": OLD, "hw (b)": NEWER}


def test_a_new_copy_of_the_class_is_the_same_people_and_another_class_is_not(record, tmp_path):
    first = write_folder(tmp_path / "first", {"01.ipynb": OLD, "02.ipynb": OTHER})
    give(record, first)
    give(record, write_zip(tmp_path / "second.zip", {"01.ipynb": NEWER, "02.ipynb": OTHER}))
    assert "still counts" in give(record, first)
    assert counting(record) == {"01": NEWER, "02": OTHER}
    give(record, write_folder(tmp_path / "evening", {"01.ipynb": notebook("y"), "02.ipynb": notebook("z")}))
    assert counting(record) == {"01": NEWER, "02": OTHER, "01-2": notebook("y"), "02-2": notebook("z")}


def test_a_download_joins_a_student_of_the_roster_by_its_own_time(record, tmp_path):
    receipt = Receipt(source="web", submitted_at=datetime(2026, 2, 4).astimezone())
    hand_ins.add(record, "sample", student(record, "s01", "Student One"), Submission(NEWER), receipt)
    give(record, download(tmp_path, "brightspace", OLD, 1))
    assert counting(record) == {"s01": NEWER}
    give(record, download(tmp_path, "brightspace", OTHER, 7))
    assert counting(record) == {"s01": OTHER}


@pytest.mark.parametrize("lms", DOWNLOADS)
@pytest.mark.parametrize("step", [1, -1])
def test_a_later_upload_without_a_notebook_does_not_cost_the_earlier_one(record, tmp_path, lms, step):
    first = download(tmp_path, lms, OLD, 1)
    files = DOWNLOADS[lms]([Student(1, "One", {"proof.pdf": b"%PDF"}, datetime(2026, 2, 2, 12))])
    second = write_zip(tmp_path / "2.zip", {name.replace("50001", "50002"): data for name, data in files.items()})
    for path in [first, second][::step] * 2:
        give(record, path)
    [(key, content)] = counting(record).items()
    assert (content, stored(record)) == (OLD, 2)
    assert standing(record, key).flags
    give(record, second, replace=True)
    assert "proof.pdf" in intake.work(record, standing(record, key).hand_in)


def test_an_old_download_does_not_bring_back_a_late_flag_that_the_lms_has_lifted(record, tmp_path):
    late = write_zip(tmp_path / "1.zip", {"one_LATE_1001_500_a.ipynb": OLD})
    give(record, late)
    assert "flag has changed" in give(record, write_zip(tmp_path / "2.zip", {"one_1001_500_a.ipynb": OLD}))
    assert "still counts" in give(record, late)
    assert standing(record, "one_1001").hand_in.receipt.late is False


def test_a_renamed_file_is_pointed_out(record, tmp_path):
    folder = write_folder(tmp_path / "in", {"hw.ipynb": OLD, "s02.ipynb": NEWER})
    give(record, folder)
    (folder / "hw.ipynb").rename(folder / "s01.ipynb")
    assert give(record, folder / "s02.ipynb") == ""
    assert "still in the record: hw." in give(record, folder)


@pytest.mark.parametrize("lms", DOWNLOADS)
def test_a_then_b_then_a_again_is_a(record, tmp_path, lms):
    for day, content in enumerate([OLD, NEWER, OLD], 1):
        give(record, download(tmp_path, lms, content, day))
    assert (list(counting(record).values()), stored(record)) == ([OLD], 3)


def test_a_download_given_again_does_not_displace_a_notebook_that_came_by_mail(record, tmp_path):
    student(record, "s01", "Student One")
    zipped, mailed = download(tmp_path, "brightspace", OLD, 1), write_folder(tmp_path / "mail", {"S01.ipynb": NEWER})
    for path in zipped, mailed, zipped, mailed:
        give(record, path)
    assert (counting(record), stored(record)) == ({"s01": NEWER}, 2)


def test_a_download_given_again_does_not_undo_a_mending(record, tmp_path):
    give(record, path := download(tmp_path, "canvas", OLD, 1))
    intake.mend(record, hand_ins.of_assignment(record, "sample")[0].id, OTHER, "A typo.", **TA)
    assert (give(record, path), list(counting(record).values())) == ("", [OTHER])
    give(record, download(tmp_path, "canvas", NEWER, 2))
    assert list(counting(record).values()) == [NEWER]


def test_a_lifted_late_flag_does_not_undo_a_mending(record, tmp_path):
    give(record, write_zip(tmp_path / "1.zip", {"one_LATE_1001_500_a.ipynb": OLD}))
    intake.mend(record, hand_ins.of_assignment(record, "sample")[0].id, OTHER, "A typo.", **TA)
    give(record, write_zip(tmp_path / "2.zip", {"one_1001_500_a.ipynb": OLD}))
    assert (counting(record), standing(record, "one_1001").lateness.late) == ({"one_1001": OTHER}, False)


def test_a_class_of_plain_files_is_the_same_people_in_the_next_assignment(record, tmp_path):
    register(record, "second")
    give(record, write_folder(tmp_path / "1", {"s01.ipynb": OLD, "s02.ipynb": OLD}))
    give(
        record,
        write_folder(tmp_path / "2", dict.fromkeys(["s01.ipynb", "s02.ipynb", "s03.ipynb"], NEWER)),
        name="second",
    )
    assert ([one.key for one in identity.students(record)], identity.questions(record)) == (["s01", "s02", "s03"], [])


def test_two_files_named_by_one_students_id_are_a_question(record, tmp_path):
    student(record, "s01", "Student One")
    write_folder(tmp_path, {"a/s01.ipynb": OLD, "b/s01.ipynb": NEWER})
    give(record, tmp_path / "a/s01.ipynb", tmp_path / "b/s01.ipynb")
    assert ("s01" in counting(record), len(identity.questions(record))) == (False, 3)


def test_an_override_follows_a_hand_in_that_turns_out_to_be_anothers(record, tmp_path):
    write_folder(tmp_path, {"a/hw.ipynb": OLD, "b/hw.ipynb": NEWER})
    give(record, tmp_path / "a")
    give(record, tmp_path / "b")
    marking.override(record, graded(record, standing(record, "hw-2").hand_in), "a", "x", 1, "Copied", **NEW)
    publish(record)
    give(record, tmp_path / "b", replace=True)
    assert totals(record) == [1]


@pytest.mark.parametrize("source", ["brightspace", "plain"])
def test_a_removed_students_id_does_not_bring_their_work_to_another(record, tmp_path, source):
    first = student(record, "s01", "Student One")
    path = (
        write_folder(tmp_path / "in", {"s01.ipynb": OLD}) if source == "plain" else download(tmp_path, source, OLD, 1)
    )
    give(record, path)
    roster.remove(record, first, **TA)
    [second], _ = roster.enrol(record, roster.read(b"id,name\ns01,Student Two")[0], **TA)
    assert "someone who was removed" in give(record, path)
    assert (second.key, intake.hand_ins(record, "sample", second), counting(record)) == ("s01", [], {})
    assert identity.questions(record) == []


def from_moodle(record, tmp_path, content=OLD):
    """A graded hand-in, under a deadline of 9 February 2020 and a penalty of half."""
    deadline = datetime(2020, 2, 9).astimezone()
    assignments.set_policy(record, "sample", deadline=deadline, penalty=Penalty(percent=50), **TA)
    give(record, download(tmp_path, "moodle", content, 1))
    return graded(record, standing(record, "Student One_1001").hand_in)


def exported(record, day, year=2020):
    """The grade, and the notes, from a worksheet which says that it was handed in on that day of February."""
    done = export.export(record, [], "moodle", SHEETS["moodle"]([Student(1, "One", time=datetime(year, 2, day))]), **TA)
    return float(grades_in(done.grades[0].read_bytes())[0]) / 5, " ".join(done.notes)


def test_moodles_time_is_kept_unless_it_is_of_another_hand_in_than_was_graded(record, tmp_path):
    from_moodle(record, tmp_path)
    assert exported(record, 12)[0] == 3
    assert (give(record, download(tmp_path, "moodle", OLD, 1)), totals(record), stored(record)) == ("", [3], 1)
    grade, notes = exported(record, 1)
    assert (grade, "download it again" in notes) == (3, True)
    assert exported(record, 1, 2099)[0] == 3
    assert "Moodle has a later hand-in" in standing(record, "Student One_1001").flags[0].message


def test_the_time_of_replaced_work_does_not_excuse_the_new(record, tmp_path):
    from_moodle(record, tmp_path)
    exported(record, 1)
    from_moodle(record, tmp_path, NEWER)
    assert "download it again" in exported(record, 1)[1]
    assert exported(record, 12)[0] == 3


def test_a_time_that_an_older_download_got_counts_for_the_newer_one_too(record, tmp_path):
    for content in OLD, NEWER:
        from_moodle(record, tmp_path, content)
        assert exported(record, 12)[0] == 3


def test_an_original_is_as_late_as_its_mended_copy(record, tmp_path):
    original = from_moodle(record, tmp_path)
    graded(record, intake.mend(record, original.id, OTHER, "A typo.", **TA))
    exported(record, 12)
    intake.choose(record, original.id, **TA)
    assert totals(record) == [3]


def test_joining_two_entries_keeps_the_override_on_the_work_that_counts(record, tmp_path):
    write_folder(tmp_path, {"a/hw.ipynb": OLD, "b/hw.ipynb": NEWER})
    for folder, key, score in ("a", "hw", 1), ("b", "hw-2", 2):
        give(record, tmp_path / folder)
        marking.override(record, graded(record, standing(record, key).hand_in, x=key), "a", "x", score, "Why", **NEW)
    publish(record)
    identity.answer(record, identity.questions(record)[0].id, True, **TA)
    assert totals(record) == [2]


@pytest.mark.parametrize("same", [True, False])
def test_two_files_of_one_name_are_asked_about_once(record, tmp_path, same):
    files = {"first/anna.ipynb": OLD, "first/bo.ipynb": OLD, "late/anna.ipynb": NEWER}
    paths = [write_folder(tmp_path, files) / name for name in files]
    give(record, *paths)
    [question] = identity.questions(record)
    identity.answer(record, question.id, same, **TA)
    give(record, *paths)
    assert (len(counting(record)), identity.questions(record)) == (2 if same else 3, [])
    assert ("no time shows" in str(Grades(record, "sample").everyone()[0].flags)) == same


@pytest.mark.parametrize("earlier", [True, False])
def test_work_that_turns_out_to_be_a_members_is_the_groups(record, tmp_path, earlier):
    student(record, "s01", "Student One")
    student(record, "s02", "Student Two")
    regroup(record, {"Team": ["s01", "s02"]})
    if earlier:
        hand_in(record, "Team", x="wrong")
    give(record, download(tmp_path, "moodle", OLD, 1))
    graded(record, standing(record, "Student One_1001").hand_in)
    identity.answer(record, identity.questions(record)[0].id, True, **TA)
    assert totals(record) == [6, 6]


def test_folders_that_were_taken_for_sections_are_named(record, tmp_path):
    folder = write_folder(tmp_path / "in", dict.fromkeys(["a/s1.ipynb", "a/s2.ipynb", "b/s3.ipynb", "b/s4.ipynb"], OLD))
    assert give(record, folder) == "Read as sections, each with several students: a, b."


def test_someone_who_is_new_to_the_course_is_named(record, tmp_path):
    student(record, "s01", "Student One")
    assert give(record, write_folder(tmp_path / "in", {"s01.ipynb": OLD, "week1.ipynb": OLD})).endswith(
        "student: week1."
    )


@pytest.mark.parametrize(("file", "sure"), [("s01", True), ("1001", False), ("anna", False)])
def test_a_file_joins_a_student_only_by_an_id_that_the_roster_gives(record, tmp_path, file, sure):
    ids = OutsideId("id", "s01"), OutsideId("canvas", "1001")
    resolve(record, [Identity("s01", "Student One", ids, "anna@example.org")])
    give(record, write_folder(tmp_path / "in", {f"{file}.ipynb": OLD}))
    assert ("s01" in counting(record), not identity.questions(record)) == (sure, sure)
