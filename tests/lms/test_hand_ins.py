"""Who is found in each kind of download."""

import shutil
import unicodedata
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.errors import UserError
from grader.lms import Sections, SectionsError, find_hand_ins
from tests.lms.downloads import (
    DOWNLOADS,
    Student,
    blackboard_download,
    brightspace_download,
    canvas_download,
    found_in,
    moodle_download,
    notebook,
    write_folder,
    write_zip,
    zipped,
)

ONE, TWO, OLD = notebook("x = 1"), notebook("x = 2"), notebook("x = 0")
CLASS = [
    Student(1, "Øne", {"my work.ipynb": ONE, "my_helper.py": b"one"}),
    Student(2, "Two-Two", {"all.zip": zipped({"a/work.ipynb": TWO, "__MACOSX/a/._work.ipynb": b"?"})}, late=True),
    Student(3, "Three", {"essay.pdf": b"%PDF"}),
]
IDS = {"canvas": "1001", "moodle": "1001", "brightspace": "s01", "blackboard": "s01"}


@pytest.mark.parametrize("lms", DOWNLOADS)
@pytest.mark.parametrize("form", ["zip", "folder", "wrapped", "zip in a folder", "zip in a zip"])
def test_everyone_appears_with_their_own_work(tmp_path, lms, form):
    files = DOWNLOADS[lms](CLASS)
    if form == "wrapped":
        files = {f"Theme 2/{path}": content for path, content in files.items()} | {".DS_Store": b""}
    elif form.startswith("zip in"):
        files = {"download.zip": zipped(files)}
    path = write_folder(tmp_path, files) if "folder" in form else write_zip(tmp_path / "in.zip", files)

    one, two, three = sorted(found_in(path).values(), key=lambda hand_in: hand_in.lms_id)
    assert (one.lms, one.lms_id, one.problem, one.doubt) == (lms, IDS[lms], "", "")
    assert (one.load().notebook, one.load().files) == (ONE, {"my_helper.py": b"one"})
    assert (two.load().notebook, two.load().files) == (TWO, {})
    assert three.problem == "No notebook (.ipynb) was handed in, only essay.pdf."
    assert (one.late, two.late) == ((False, True) if lms == "canvas" else (None, None))
    assert one.submitted_at == (CLASS[0].time if lms in ("brightspace", "blackboard") else None)


@pytest.mark.parametrize("lms", DOWNLOADS)
def test_namesakes_stay_apart_and_keep_their_names_between_downloads(tmp_path, lms):
    first, second = Student(1, "Same", {"a.ipynb": ONE}), Student(2, "Same", {"a.ipynb": TWO})
    [before] = found_in(write_zip(tmp_path / "1.zip", DOWNLOADS[lms]([first]))).values()
    after = found_in(write_zip(tmp_path / "2.zip", DOWNLOADS[lms]([second, replace(first, late=True)])))
    assert sorted(hand_in.load().notebook for hand_in in after.values()) == [ONE, TWO]
    assert after[before.student].identity == before.identity


@pytest.mark.parametrize(
    "download", [brightspace_download, lambda s: brightspace_download(s, with_ids=False), blackboard_download]
)
def test_the_latest_attempt_counts(tmp_path, download):
    times = {OLD: datetime(2026, 1, 31, 12, 5), TWO: datetime(2026, 2, 9, 9, 59), ONE: datetime(2026, 2, 9, 12, 1)}
    attempts = [Student(1, "Øne", {"a.ipynb": work}, time) for work, time in times.items()]
    [hand_in] = found_in(write_zip(tmp_path / "in.zip", download(attempts))).values()
    assert (hand_in.load().notebook, hand_in.submitted_at, hand_in.doubt) == (ONE, times[ONE], "")


def test_a_latest_attempt_without_a_notebook_gives_way_with_a_doubt(tmp_path):
    attempts = [Student(1, "Øne", {"a.ipynb": ONE}), Student(1, "Øne", {"a.pdf": b""}, datetime(2026, 3, 1))]
    [hand_in] = found_in(write_zip(tmp_path / "in.zip", brightspace_download(attempts))).values()
    assert (hand_in.load().notebook, hand_in.submitted_at) == (ONE, attempts[0].time)
    assert "a.pdf" in hand_in.doubt


@pytest.mark.parametrize(
    ("text", "time"),
    [
        ("09 February, 2023 441 PM", datetime(2023, 2, 9, 16, 41)),
        ("Feb 9, 2023 1205 AM", datetime(2023, 2, 9, 0, 5)),
        ("May 19, 2023 12_05\u202fPM", datetime(2023, 5, 19, 12, 5)),
        ("09 oktober, 2023 2023", datetime(2023, 10, 9, 20, 23)),
        ("9 mei 2023 08.15", datetime(2023, 5, 9, 8, 15)),
        ("mardi 3 février 2026, 16:41", datetime(2026, 2, 3, 16, 41)),
        ("02-09-2023 1641", None),
    ],
)
def test_brightspace_times(tmp_path, text, time):
    [hand_in] = found_in(write_folder(tmp_path, {f"11-22 - Student Øne - {text}/a.ipynb": ONE})).values()
    assert (hand_in.name, hand_in.submitted_at) == ("Student Øne", time)


def test_attempts_that_cannot_be_ordered_raise_a_doubt(tmp_path):
    files = {"1-2 - A B - 02-09-2023 1641/a.ipynb": ONE, "1-2 - A B - 03-01-2023 1641/a.ipynb": TWO}
    [hand_in] = found_in(write_folder(tmp_path, files)).values()
    assert "Nothing shows" in hand_in.doubt


def test_a_brightspace_group_is_one_hand_in_whichever_member_sent_it(tmp_path):
    files = {
        "90-7 - Group 5 - Student Two - Feb 9, 2026 441 PM/a.ipynb": OLD,
        "90-7 - Group 5 - Student Øne - Feb 10, 2026 441 PM - a.ipynb": ONE,
    }
    assert {student: h.load().notebook for student, h in found_in(write_folder(tmp_path, files)).items()} == {
        "Group 5_90": ONE
    }


def test_of_two_canvas_downloads_the_newer_upload_counts_in_either_order(tmp_path):
    old = write_zip(tmp_path / "old.zip", {"one_1001_500_a.ipynb": OLD})
    new = write_zip(tmp_path / "new.zip", {"one_LATE_1001_900_a-1.ipynb": ONE})
    for paths in ([old, new], [new, old]):
        [hand_in] = found_in(*paths).values()
        assert (hand_in.load().notebook, hand_in.late, hand_in.doubt) == (ONE, True, "")


def test_two_moodle_downloads_raise_a_doubt_only_where_they_differ(tmp_path):
    def download(name, work):
        students = [Student(1, "A", {"a.ipynb": ONE}), Student(2, "B", {"a.ipynb": work})]
        return write_zip(tmp_path / name, moodle_download(students))

    same, changed = found_in(download("1.zip", OLD), download("2.zip", TWO)).values()
    assert (bool(same.doubt), bool(changed.doubt), changed.load().notebook) == (False, True, TWO)


@pytest.mark.parametrize(
    ("file", "user", "late"),
    [
        ("van_øne_student_1001_50001_theme_2_3_a.ipynb", "1001", False),
        ("one_1001_50001_2026_001_a.ipynb", "1001", False),
        ("group_1_1001_50001_a.ipynb", "1001", False),
        ("LATE_anon_aB3x9_50001_a.ipynb", "anon_aB3x9", True),
        ("one_LATE_1001_link.html", "1001", True),
    ],
)
def test_canvas_names(tmp_path, file, user, late):
    [hand_in] = found_in(write_folder(tmp_path, {file: ONE})).values()
    assert (hand_in.lms, hand_in.lms_id, hand_in.late) == ("canvas", user, late)


@pytest.mark.parametrize("pattern", ["theme_2_100{}_x", "hw_2026_10_s{}", "hw_2026_100{}_x", "s{}_2026_10_final"])
def test_plain_names_that_look_like_canvas_do_not_merge(tmp_path, pattern):
    stems = [pattern.format(number) for number in (1, 2)]
    assert list(found_in(write_folder(tmp_path, {f"{stem}.ipynb": ONE for stem in stems}))) == stems


def test_files_in_a_students_folder_are_not_read_as_a_download(tmp_path):
    files = {f"{s}/{name}.ipynb": ONE for s in ("s01", "s02") for name in ["a_101_200_x"]}
    files |= {"s03/a_101_200_x.ipynb": ONE, "s03/b_102_201_x.ipynb": TWO}
    assert list(found_in(write_folder(tmp_path, files))) == ["s01", "s02", "s03"]


def test_blackboard_user_names_and_titles_may_hold_underscores(tmp_path):
    files = {f"Theme_2_{user}_attempt_2026-02-09-16-41-00_a.ipynb": ONE for user in ("a_one", "b_one")}
    assert list(found_in(write_folder(tmp_path, files))) == ["a_one", "b_one"]


def test_a_hand_in_of_text_alone_appears(tmp_path):
    files = {"A_1_assignsubmission_onlinetext/onlinetext.html": b"", "B_2_assignsubmission_onlinetext/t.html": b""}
    found = found_in(write_folder(tmp_path, files | {"B_2_assignsubmission_file/a.ipynb": ONE}))
    assert {student: bool(hand_in.problem) for student, hand_in in found.items()} == {"A_1": True, "B_2": False}


def test_a_notebook_put_beside_a_download_is_a_student_too(tmp_path):
    files = {"download.zip": zipped(canvas_download(CLASS)), "by-mail.ipynb": ONE, "handout.pdf": b""}
    assert sorted(hand_in.lms for hand_in in found_in(write_folder(tmp_path, files)).values()) == ["", *["canvas"] * 3]


@pytest.mark.parametrize("wrapper", ["", "class/"])
def test_a_plain_folder_of_files(tmp_path, wrapper):
    files = {
        "=SUM(1,1).ipynb": ONE,
        "s02.ipynb.txt": TWO,
        "s02.pdf": b"",
        "s03.pdf": b"",
        "s04.zip": zipped({"a.ipynb": OLD}),
    }
    files |= {".ipynb_checkpoints/s02-checkpoint.ipynb": OLD, "README.pdf": b"", "data/x.csv": b"", "._s02.ipynb": b""}
    found = found_in(write_folder(tmp_path, {wrapper + path: content for path, content in files.items()}))
    works = {student: hand_in.load().notebook for student, hand_in in found.items()}
    assert works == {"=SUM(1,1)": ONE, "s02": TWO, "s03": b"", "s04": OLD}
    assert found["s04"].identity == f"{wrapper}s04.zip"
    assert "s03.pdf" in found["s03"].problem


@pytest.mark.parametrize("work", [{"a.ipynb": ONE}, {"deep/a.ipynb": ONE}, {"a.zip": zipped({"a.ipynb": ONE})}])
def test_a_plain_folder_of_one_folder_a_student(tmp_path, work):
    write_folder(tmp_path / "s01", work)
    write_folder(tmp_path / "s02", {"a.py": b""})
    (tmp_path / "s03").mkdir()
    assert {student: hand_in.problem for student, hand_in in found_in(tmp_path).items()} == {
        "s01": "",
        "s02": "No notebook (.ipynb) was handed in, only a.py.",
        "s03": "No file was handed in.",
    }


def test_files_of_one_name_are_told_apart_in_any_order(tmp_path):
    write_folder(tmp_path, {"a/work.ipynb": ONE, "b/work.ipynb": TWO})
    paths = [tmp_path / "a/work.ipynb", tmp_path / "b/work.ipynb"]
    found = found_in(*paths, paths[0])
    assert {student: h.load().notebook for student, h in found.items()} == {"work (a)": ONE, "work (b)": TWO}
    assert found == found_in(*reversed(paths))


TRICKY = ["s01", "S01", "é", unicodedata.normalize("NFD", "é"), "index.html", "GRADES.csv", "gradebook.sqlite-wal"]
STEMS = st.sampled_from([*TRICKY, "", ".", "a" * 300, "a" * 301, "a\nb"]) | st.text("aA.é \t:*", max_size=4)


@given(st.lists(STEMS, min_size=2, unique=True))
def test_every_student_gets_a_folder_name_of_their_own(tmp_path, stems):
    found = found_in(write_zip(tmp_path / "in.zip", {f"{stem}.ipynb": stem.encode() for stem in stems}))
    assert sorted(hand_in.load().notebook.decode() for hand_in in found.values()) == sorted(stems)
    names = {unicodedata.normalize("NFC", student).casefold() for student in found}
    assert len(names) == len({hand_in.identity for hand_in in found.values()}) == len(stems)
    assert not names & {"", ".", ".."}
    assert all(name.isprintable() and len(name.encode()) < 255 for name in names)


def test_the_output_folder_may_lie_in_the_input(tmp_path):
    write_folder(tmp_path, {"s01.ipynb": ONE, "out/s01/report.html": b"", "out/copy.ipynb": ONE})
    assert list(found_in(tmp_path, exclude=[tmp_path / "out"])) == ["s01"]
    with pytest.raises(UserError, match="also the output folder"):
        found_in(tmp_path, exclude=[tmp_path])


@pytest.mark.parametrize(("path", "message"), [("absent", "does not exist"), (".", "No hand-ins")])
def test_a_path_without_work_is_an_error(tmp_path, path, message):
    write_folder(tmp_path, {"notes.txt": b""})
    with pytest.raises(UserError, match=message), find_hand_ins([tmp_path / path]):
        pass


def test_a_name_that_starts_with_a_full_stop_is_no_hidden_file(tmp_path):
    files = {
        ". One_1_assignsubmission_file/a.ipynb": ONE,
        "B_2_assignsubmission_file/a.ipynb": TWO,
        ".git/a.ipynb": OLD,
    }
    assert [hand_in.lms_id for hand_in in found_in(write_folder(tmp_path, files)).values()] == ["1", "2"]


def test_canvas_downloads_unpacked_together_keep_the_latest_uploads_flag(tmp_path):
    files = {"one_1001_500_a.ipynb": OLD, "one_LATE_1001_900_a-1.ipynb": ONE}
    [hand_in] = found_in(write_folder(tmp_path, files)).values()
    assert (hand_in.load().notebook, hand_in.late, hand_in.serial) == (ONE, True, 900)


def test_a_plain_hand_in_has_one_place_however_it_is_given(tmp_path):
    folder = write_folder(tmp_path / "in", {"s01.ipynb": ONE})
    assert [one.place for one in found_in(folder, folder / "s01.ipynb").values()] == [str(folder / "s01.ipynb")]


@pytest.mark.parametrize(
    ("files", "students"),
    [
        ("A/s1.ipynb A/s2.ipynb B/s3.ipynb B/s4.ipynb", "s1 s2 s3 s4"),
        ("A/s1/hw.ipynb A/s2/hw.ipynb B/s3/hw.ipynb B/s4/hw.ipynb", "s1 s2 s3 s4"),
        ("A/s1.ipynb A/s2/hw.ipynb B/s3.ipynb B/s4.ipynb README.md", "s1 s2 s3 s4"),
        ("A/in/s1.ipynb A/in/s2.ipynb B/s3.ipynb B/s4.ipynb s5.pdf", "s1 s2 s3 s4 s5"),
        ("s1/hw.ipynb s2/hw.ipynb s2/other.ipynb", "s1 s2"),
        ("s1/pca.ipynb s2/pca.ipynb s3/pca.ipynb s3/other.ipynb", "s1 s2 s3"),
        ("s1/Theme_2.ipynb s1/theme2-solved.ipynb s2/s2_theme2_v1.ipynb s2/s2_theme2_v2.ipynb", "s1 s2"),
        ("s1/a.ipynb s1/a_old.ipynb s1/a(1).ipynb s2/b.ipynb s2/b-Copy1.ipynb s2/old/b.ipynb", "s1 s2"),
        ("s1/a.ipynb s1/lecture1.txt.ipynb s2/b.ipynb s2/lecture2.txt.ipynb", "s1 s2"),
        ("s1.ipynb s2/a.ipynb s2/s2.ipynb s3.pdf README.md", "s1 s2 s3"),
        ("s1/hw_2026-02-01.ipynb s1/hw_2026-02-03.ipynb s2/a_2026-02-02.ipynb s2/a_2026-02-04.ipynb", "s1 s2"),
        ("s1.ipynb s2.ipynb README.md", "s1 s2"),
        ("anna/theme2.ipynb anna/scratch.ipynb bo/pca.ipynb", "anna bo"),
        ("anna/draft.ipynb anna/final.ipynb anna/Untitled1.ipynb bo/pca.ipynb", "anna bo"),
    ],
)
def test_sections_are_told_from_students_and_a_glob_reads_as_its_folder(tmp_path, files, students):
    write_folder(tmp_path, {name: notebook("y = 1") if "lecture" in name else ONE for name in files.split()})
    found = found_in(tmp_path, assignment="theme2", hints=["x"])
    assert list(found) == students.split()
    assert found_in(*tmp_path.iterdir(), assignment="theme2", hints=["x"]) == found


def test_staff_say_which_folders_are_sections(tmp_path):
    files = "A/s1.ipynb A/s2.ipynb B/s3.ipynb s4/pca.ipynb s4/svd.ipynb s5/hw.ipynb"
    write_folder(tmp_path, dict.fromkeys(files.split(), ONE))

    def students(*reply):
        return list(found_in(tmp_path, hints=["x"], sections=Sections(*reply)))

    with pytest.raises(
        SectionsError, match=r"A \(s1\.ipynb, s2\.ipynb\), s4 \(pca\.ipynb, svd\.ipynb\)\. Beside them: B, s5"
    ):
        students()
    with pytest.raises(SectionsError, match=r": B \(s3.ipynb\), s4 \(pca"):
        students(["a"])
    assert students(["a", "B"], True) == ["s1", "s2", "s3", "s4", "s5"]
    assert students([], True) == ["A", "B", "s4", "s5"]
    with pytest.raises(UserError, match="No folder with notebooks is called c"):
        students(["A", "C"], True)


@given(st.lists(st.integers(1, 4), min_size=1, max_size=5), st.integers(0, 2), st.booleans())
def test_no_student_of_any_section_is_lost_without_a_question(tmp_path, sizes, loose, folder_each):
    places = [f"section{index}/" for index, size in enumerate(sizes) for _ in range(size)] + [""] * loose
    files = {f"{place}s{n}{'/hw' * folder_each}.ipynb": notebook(f"x = {n}") for n, place in enumerate(places)}
    path = write_zip(tmp_path / "in.zip", files)
    with suppress(SectionsError):
        assert len(found_in(path, hints=["x"])) == len(files)
    told = found_in(path, hints=["x"], sections=Sections([f"section{index}" for index in range(len(sizes))]))
    assert set(told) == {f"s{n}" for n in range(len(files))}


@pytest.mark.parametrize("packed", ["no", "whole", "each section"])
@pytest.mark.parametrize(
    "files",
    [
        "A/s1.ipynb A/s2.ipynb B/s3.ipynb",
        "A/s1/hw.ipynb A/s2/hw.ipynb B/s3/hw.ipynb",
        "A/anna.ipynb A/bo.ipynb B/cy.ipynb C/di.ipynb",
        "A/hw_anna.ipynb A/bo/hw.ipynb B/cy/hw.ipynb",
        "A/s1.ipynb A/s2.ipynb s3.ipynb",
        "A/hw1.ipynb A/hw2.ipynb B/hw3.ipynb",
        "A/s1.ipynb A/s2.ipynb B/s1.ipynb B/s2.ipynb",
        "A/hw_anna.ipynb A/hw_bo.ipynb cy/hw.ipynb di/hw.ipynb ed/hw.ipynb flo/hw.ipynb",
        "A/anna.ipynb A/bo.ipynb anna/anna.ipynb",
        "A/anna.ipynb A/bo.ipynb late/anna.ipynb",
        "A/day1/anna.ipynb A/day1/bo.ipynb cy/hw.ipynb",
        "A/anna.ipynb A/blank.ipynb cy.ipynb",
        "A/pca.ipynb A/pca_solved.ipynb B/svd.ipynb B/svd_corrected.ipynb",
        "A/anna.ipynb A/bo.ipynb B/Cy_7_assignsubmission_file/hw.ipynb",
    ],
)
def test_a_folder_that_may_be_a_section_or_a_student_is_asked_about(tmp_path, files, packed):
    files = {name: notebook("x = ...") if "blank" in name else ONE for name in files.split()}
    if packed == "each section":
        inside = {path[2:]: files.pop(path) for path in list(files) if path.startswith("A/")}
        files["A.zip"] = zipped(inside)
    path = write_zip(tmp_path / "in.zip", files) if packed == "whole" else write_folder(tmp_path, files)
    with pytest.raises(SectionsError, match=r"may be a section.*[:,] A(\.zip)? \("):
        found_in(path, hints=["x"])


def test_zipped_folders_are_sections_too(tmp_path):
    paths = [write_zip(tmp_path / f"{day}.zip", {f"{day}/{day}-s{n}.ipynb": ONE for n in (1, 2)}) for day in "ab"]
    assert list(found_in(*paths, hints=["x"])) == ["a-s1", "a-s2", "b-s1", "b-s2"]


def test_nbgraders_students_are_not_asked_about(tmp_path):
    names = [f"submitted/{who}/{week}/" for who in ("ann", "bo") for week in ("ps1", "ps2")]
    write_folder(tmp_path, {name + file: ONE for name in names for file in ("a.ipynb", "timestamp.txt")})
    assert list(found_in(tmp_path, hints=["x"])) == ["ann", "bo"]


def test_sections_may_number_their_students_alike(tmp_path):
    write_folder(tmp_path, {f"{section}/s0{number}.ipynb": ONE for section in "AB" for number in (1, 2)})
    assert len(found_in(tmp_path, hints=["x"], sections=Sections("AB"))) == 4


def test_a_tar_archive_is_read_as_a_zip_is(tmp_path):
    folder = write_folder(tmp_path / "work", {"hw.ipynb": ONE, "helper.py": b"one"})
    (folder / "link.py").symlink_to(folder / "helper.py")
    packed = Path(shutil.make_archive(str(tmp_path / "work"), "gztar", folder)).read_bytes()
    students = [Student(1, "A", {"a.tar.gz": packed}), Student(2, "B", {"b.tgz": packed[:60]})]
    whole, cut = found_in(write_zip(tmp_path / "in.zip", moodle_download(students))).values()
    assert (whole.load().notebook, whole.load().files) == (ONE, {"helper.py": b"one"})
    assert "b.tgz is damaged" in cut.problem


@pytest.mark.parametrize("lms", DOWNLOADS)
def test_a_download_of_one_latecomer_beside_the_first_is_a_download_too(tmp_path, lms):
    files = {"all.zip": zipped(DOWNLOADS[lms](CLASS[1:])), "all (1).zip": zipped(DOWNLOADS[lms](CLASS[:1]))}
    assert [hand_in.lms for hand_in in found_in(write_folder(tmp_path, files)).values()] == [lms] * 3


@pytest.mark.parametrize("stray", ["handout.pdf", "notes/week2.txt"])
def test_a_stray_file_beside_the_class_does_not_merge_it(tmp_path, stray):
    files = {f"class/s0{number}.ipynb": ONE for number in (1, 2, 3)} | {stray: b""}
    assert list(found_in(write_folder(tmp_path, files))) == ["s01", "s02", "s03"]


def test_a_notebook_is_known_by_its_content_when_its_name_is_wrong(tmp_path):
    files = {"s01.ipynb": ONE, "s01.ipynb - Colab.pdf": b"", "numbers.json": b"[1]"}
    files |= dict.fromkeys(["s02", "s03.json", "s04.ipnyb", "s05.ipynb (1)"], TWO)
    found = {student: hand_in.load().notebook for student, hand_in in found_in(write_folder(tmp_path, files)).items()}
    assert found == {"s01": ONE} | dict.fromkeys(["s02", "s03", "s04", "s05"], TWO)


def test_a_students_own_file_name_does_not_change_the_layout(tmp_path):
    files = {"one_1001_500_B_7_assignsubmission_file_a.ipynb": ONE, "two_1002_501_a.ipynb": TWO}
    assert list(found_in(write_folder(tmp_path, files))) == ["one_1001", "two_1002"]


@pytest.mark.parametrize(
    ("stamp", "time"),
    [
        (b"2023-02-09 16:41:07.000000 UTC", datetime(2023, 2, 9, 16, 41, 7, tzinfo=UTC)),
        (b"\xef\xbb\xbf2023-02-09 16:41:07\r\n", datetime(2023, 2, 9, 16, 41, 7, tzinfo=UTC)),
        (b"2023-02-09 13:41:07.000000 -03", datetime(2023, 2, 9, 16, 41, 7, tzinfo=UTC)),
        (b"2023-02-09 16:41:07.000000 PST", datetime(2023, 2, 9, 16, 41, 7)),
        (b"2023-13-09 16:41:07 UTC", None),
        (b"", None),
    ],
)
def test_nbgraders_timestamp_is_the_time_of_the_hand_in(tmp_path, stamp, time):
    early = b"2020-01-01 00:00:00 UTC"
    files = {
        "ann/ps1/own/work.ipynb": ONE,
        "ann/ps1/own/timestamp.txt": early,
        "ann/ps1/timestamp.txt": stamp,
        "ann/ps0/timestamp.txt": early,
        "bo/ps1/all.zip": zipped({"work.ipynb": TWO, "timestamp.txt": early}),
    }
    found = found_in(write_folder(tmp_path, files))
    assert (found["ann"].submitted_at, found["bo"].submitted_at) == (time, None)
    assert ("ps1/timestamp.txt holds no time" in found["ann"].doubt) is (time is None)


def test_a_timestamp_uploaded_to_an_lms_counts_for_nothing(tmp_path):
    students = [Student(1, "One", {"work.ipynb": ONE, "timestamp.txt": b"2020-01-01 00:00:00 UTC"}), CLASS[1]]
    found = found_in(write_folder(tmp_path, canvas_download(students)))
    assert [each.submitted_at for each in found.values()] == [None, None]


@pytest.mark.parametrize("given", [".", "submitted"])
@pytest.mark.parametrize(
    ("files", "students"),
    [
        ({"ann/ps1/a.ipynb": ONE}, ["ann"]),
        ({"ann/ps1/a.ipynb": ONE, "ann/ps1/b.ipynb": notebook("y = 1"), "ann/ps1/timestamp.txt": b""}, ["ann"]),
        (
            {
                "ann/ps1/a.ipynb": ONE,
                "ann/ps2/b.ipynb": notebook("y = 1"),
                **dict.fromkeys(["ann/ps1/timestamp.txt", "ann/ps2/timestamp.txt"], b""),
            },
            ["ann"],
        ),
        ({"ps1/ann/a.ipynb": ONE, "ps1/bo/a.ipynb": notebook("y = 1")}, ["ann", "bo"]),
        ({"ps1/ann.ipynb": ONE, "ps1/bo.ipynb": TWO}, ["ann", "bo"]),
    ],
)
def test_the_only_student_in_nbgraders_submitted_folder_keeps_their_name(tmp_path, files, students, given):
    write_folder(tmp_path / "submitted", files)
    assert list(found_in(tmp_path / given, hints=["x"])) == students
