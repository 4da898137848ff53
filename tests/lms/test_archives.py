"""Archives as each system writes them, and zips that are damaged or too much."""

import io
import stat
import struct
import unicodedata
from contextlib import suppress
from zipfile import ZIP_BZIP2, ZipFile, ZipInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.errors import UserError
from tests.lms.downloads import found_in, notebook, write_zip, zipped

WORK = notebook("x = 1")
ESCAPES = ["../a.ipynb", "/tmp/a.ipynb", "a/../../a.ipynb", "..\\a.ipynb", "C:\\a.ipynb", "__MACOSX/../../a"]


def claiming(size, files):
    """A zip whose directory gives every entry this size."""
    head, *records = zipped(files).split(b"PK\x01\x02")
    return b"PK\x01\x02".join([head, *(record[:20] + struct.pack("<I", size) + record[24:] for record in records)])


def with_entry(entry, content=WORK, **options):
    buffer = io.BytesIO()
    with ZipFile(buffer, "w", **options) as archive:
        archive.writestr(entry, content)
    return buffer.getvalue()


def link():
    entry = ZipInfo("a.ipynb")
    entry.external_attr = stat.S_IFLNK << 16
    return with_entry(entry, b"elsewhere")


def nested(depth):
    return zipped({"a.zip": nested(depth - 1)} if depth > 1 else {"a.ipynb": WORK})


def beside_a_classmate(tmp_path, content):
    files = {"A_1_assignsubmission_file/a.zip": content, "B_2_assignsubmission_file/a.ipynb": WORK}
    hand_in, classmate = found_in(write_zip(tmp_path / "in.zip", files)).values()
    assert classmate.load().notebook == WORK
    return hand_in


@pytest.mark.parametrize(
    ("name", "stored"),
    [
        ("Øne é", "Øne é".encode()),
        ("Øne é", unicodedata.normalize("NFD", "Øne é").encode()),
        ("Åne üé", "Åne üé".encode("cp437")),
        ("Øne ø", "Øne ø".encode("cp850")),
    ],
)
def test_names_without_the_utf8_flag(tmp_path, name, stored):
    placeholder = "?" * len(stored)
    path = tmp_path / "in.zip"
    path.write_bytes(with_entry(f"{placeholder}.ipynb").replace(placeholder.encode(), stored))
    assert list(found_in(path)) == [name]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        *((zipped({"s01.ipynb": WORK, path: WORK}), "leads outside") for path in ESCAPES),
        (claiming(2**32 - 2, {f"{number}.ipynb": WORK for number in range(3)}), "past the limit of 8,192 MB"),
        (zipped({"s01.ipynb": WORK})[:-30], "damaged, or is not a zip"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_download_is_refused(tmp_path, content, message):
    (tmp_path / "in.zip").write_bytes(content)
    with pytest.raises(UserError, match=message):
        found_in(tmp_path / "in.zip")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (zipped({"a.ipynb": WORK, "../b.py": b""}), "leads outside"),
        (b"not a zip", "damaged, or is not a zip"),
        (claiming(2**30, {"a.ipynb": WORK}), "past the limit of 500 MB"),
        (claiming(2**26, {"a.ipynb": WORK}), "larger than the limit of 50 MB"),
        (claiming(10, {"a.ipynb": bytes(10**6)}), "damaged"),
        (with_entry("a.ipynb").replace(b"x = 1", b"x = 2"), "damaged"),
        (with_entry("a.ipynb", compression=ZIP_BZIP2), "unusual method"),
        (zipped({f"{number}.ipynb": WORK for number in range(51)}), "past the limit of 50"),
        (zipped(dict.fromkeys(map(str, range(20_001)), b"")), "past the limit of 20,000"),
        (nested(4), "limit of 3 zips"),
        (link(), "is a link"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_inner_zip_is_one_students_problem(tmp_path, content, message):
    assert message in beside_a_classmate(tmp_path, content).problem


def test_one_students_endless_folders_do_not_stop_a_plain_class(tmp_path):
    deep = "a/" * 500
    files = {"s01.zip": zipped({f"{deep}a.zip": zipped({f"{deep}a.ipynb": WORK})}), "s02.ipynb": WORK}
    assert list(found_in(write_zip(tmp_path / "in.zip", files))) == ["s01", "s02"]


def test_zips_may_lie_three_deep(tmp_path):
    assert beside_a_classmate(tmp_path, nested(3)).load().notebook == WORK


@given(st.dictionaries(st.integers(0, 10_000), st.integers(0, 255), min_size=1, max_size=4))
def test_a_damaged_zip_gives_the_true_notebook_or_a_reason(tmp_path, changes):
    content = bytearray(zipped({"a.ipynb": WORK}))
    for position, byte in changes.items():
        content[position % len(content)] = byte
    hand_in = beside_a_classmate(tmp_path, bytes(content))
    assert hand_in.problem or hand_in.load().notebook == WORK
    (tmp_path / "outer.zip").write_bytes(content)
    with suppress(UserError):
        assert all(
            found.problem or found.load().notebook == WORK for found in found_in(tmp_path / "outer.zip").values()
        )
