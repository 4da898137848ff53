"""CSV as people save it."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from bs4.dammit import UnicodeDammit

from grader.errors import UserError
from grader.limits import MB
from grader.lms.names import squashed

TABLE_BYTES = 20 * MB
FOR_EXCEL = "utf_8_sig"
"""The byte order mark makes Excel read UTF-8."""

_TITLE_ROWS = 20
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@dataclass(frozen=True)
class Table:
    rows: list[list[str]]
    """Every row that is not blank, the header and any title included, padded to one width. Cells are as typed."""
    delimiter: str
    encoding: str
    """A Python codec; `utf-8-sig` is UTF-8 with a byte order mark."""


def read_table(data: bytes) -> Table:
    """Read CSV with commas, semicolons or tabs, in the encodings that spreadsheets write. Raises `UserError`."""
    if len(data) > TABLE_BYTES:
        raise UserError(f"The table is larger than the limit of {TABLE_BYTES // MB} MB.")
    if not data:
        raise UserError("The table is empty.")
    if data.startswith(_WORKBOOKS):
        raise UserError("This is a workbook or a zip, not a CSV file. Save the sheet as CSV UTF-8.")
    decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
    if "\0" in (text := decoded.unicode_markup or ""):
        raise UserError("The table is not text in a known encoding. Save it as CSV UTF-8.")
    text = re.sub(r'\A"?sep=.\W*?[\r\n]+', "", text)  # Excel's hint is no row.
    delimiter = max(",;\t", key=lambda candidate: _regularity(text, candidate))
    try:
        rows = _rows(text, delimiter, strict=True)
    except csv.Error as error:
        raise UserError(f"The table is not valid CSV ({error}). Look for a stray quotation mark.") from error
    if not rows:
        raise UserError("The table is empty.")
    width = max(map(len, rows))
    if width * len(rows) > TABLE_BYTES:
        raise UserError(f"The table has more than the limit of {TABLE_BYTES:,} cells.")
    encoding = "utf-8-sig" if data.startswith(codecs.BOM_UTF8) else decoded.original_encoding or "utf-8"
    return Table([row + [""] * (width - len(row)) for row in rows], delimiter, encoding)


def from_header(rows: list[list[str]], fit: Callable[[list[str]], int], refusal: str) -> list[list[str]]:
    """The rows from the header down, without any title above it. `fit` scores a row's squashed cells."""
    fits = [fit([squashed(cell) for cell in row]) for row in rows[:_TITLE_ROWS]]
    if not any(fits):
        raise UserError(refusal)
    return rows[fits.index(max(fits)) :]


def write_table(rows: Iterable[Sequence[object]]) -> str:
    """A CSV in which a spreadsheet takes texts as texts, and numbers as numbers."""
    text = io.StringIO()
    cells = ([as_text(cell) if isinstance(cell, str) else f"{cell:.10g}" for cell in row] for row in rows)
    csv.writer(text).writerows(cells)
    return text.getvalue()


def as_text(cell: str) -> str:
    """Keep a spreadsheet from taking a cell for a formula."""
    return f"'{cell}" if re.match(r"[\t\r\n]|\s*[-=+@＝＋－＠]", cell) else cell


def _rows(text: str, delimiter: str, *, strict: bool) -> list[list[str]]:
    csv.field_size_limit(TABLE_BYTES)  # Moodle puts a student's whole online text in one cell.
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=strict)
    return [row for row in reader if any(cell.strip() for cell in row)]


def _regularity(text: str, delimiter: str) -> tuple[int, int]:
    """How many rows agree on a number of columns above one, and that number."""
    widths = Counter(len(row) for row in _rows(text[:100_000], delimiter, strict=False) if len(row) > 1)
    return max(((count, width) for width, count in widths.items()), default=(0, 0))
