"""Fill in the grade sheet that the teacher downloaded."""

import csv
import io
import re
from collections.abc import Mapping
from typing import NamedTuple

from grader.errors import UserError
from grader.lms.names import squashed
from grader.lms.sheets import SHEETS, Column, Row, number
from grader.lms.table import read_table
from grader.text import sentences


class ColumnError(UserError):
    """Staff must name the column to fill."""


class Points(NamedTuple):
    earned: float
    out_of: float


class GradeSheet:
    """Choose a `column`, `fill` it, and take the files that `written` gives."""

    def __init__(self, lms: str, data: bytes) -> None:
        self._lms, self._table = lms, read_table(data)
        self._sheet = SHEETS[lms](self._table.rows)
        self._filled: dict[Column, set[Row]] = {}
        self.rows = self._sheet.rows

    def column(self, wanted: str, title: str) -> Column:
        """The column that is `wanted`, or else the only one, or else the one with the assignment's `title`."""
        columns, titles = self._sheet.columns, [title, title.partition(":")[0]]
        if not columns:
            raise UserError("The sheet has no column for points. Create the assignment in the LMS, and download again.")
        choices = [[column for column in columns if column.header == wanted]]
        for name in filter(None, [wanted] if wanted else titles):
            choices.append([each for each in columns if squashed(name) in map(squashed, (each.header, each.title))])
        if found := next((fitting for fitting in choices if len(fitting) == 1), None):
            return found[0]
        if wanted or len(columns) > 1:
            cause = f"No single grade column is called {wanted!r}" if wanted else "The sheet has several grade columns"
            raise ColumnError(
                f"{cause}. Name the column, as one of: {', '.join(repr(each.header) for each in columns)}."
            )
        graded = sum(number(row.cells[columns[0].index]) is not None for row in self.rows)
        if 2 * graded > len(self.rows) and self._lms != "moodle":  # Moodle's worksheet belongs to one assignment.
            raise ColumnError(
                f"The sheet's only grade column, {columns[0].header!r}, has another title and already holds grades. "
                "Create this assignment in the LMS and download the sheet again, or name that column to overwrite it."
            )
        return columns[0]

    def fill(self, column: Column, grades: Mapping[Row, Points]) -> list[str]:
        """Write the grades, capped and scaled to the column's maximum. Returns what the teacher should know."""
        if column in self._filled:
            raise UserError(f"Two assignments would go in the column {column.header!r}. Name a column for each.")
        theirs, decimal_mark = number(column.maximum), self._decimal_mark(column)
        if theirs is None and column.maximum.strip():
            raise UserError(f"The maximum for {column.header} is {column.maximum!r}, not a number. Download it again.")
        self._filled[column] = set()
        excused, replaced = [], []
        for row, (earned, out_of) in grades.items():
            before = row.cells[column.index].strip()
            if before.upper() == "EX":
                excused.append(str(row))
                continue
            self._filled[column].add(row)
            points = max(0, min(earned, out_of)) * (theirs / out_of if theirs and out_of else 1)
            points = min(round(points, 2), theirs or out_of)
            if before and number(before) != points:
                replaced.append(f"{row} had {before}")
            row.cells[column.index] = f"{points:.10g}".replace(".", decimal_mark)
        notes = [f"The grades are in the column {column.header!r}."]
        for ours in sorted({grade.out_of for grade in grades.values()}):
            if not theirs:
                notes.append(f"The sheet gives no maximum for {column.header}. The grades are out of {ours:g}.")
            elif theirs != ours:
                notes.append(f"Grades were scaled from a maximum of {ours:g} to the sheet's {theirs:g}.")
        lists = {"Left as excused": excused, "Earlier grades were replaced": replaced}
        return notes + sentences(lists)

    def _decimal_mark(self, target: Column) -> str:
        """The mark that the sheet already uses, or else the one that goes with its delimiter."""
        columns = [target, *self._sheet.columns]
        cells = [target.maximum, *(row[column.index] for column in columns for row in self._sheet.cells)]
        marks = (match[1] for cell in cells if (match := re.fullmatch(r"[\d.,]*\d([.,])\d+", cell.strip())))
        return next(marks, "," if self._table.delimiter == ";" else ".")

    def written(self) -> tuple[list[bytes], list[str]]:
        """The files to upload, in UTF-8, and how to upload them.

        An import writes every cell that a file holds: an old grade undoes a newer one, and Canvas takes a blank for
        a grade to remove. So a file holds only filled cells, and columns share one only if they grade the same rows.
        """
        lms, table = self._lms, self._table
        delimiter = "," if table.delimiter == "\t" and lms != "moodle" else table.delimiter
        together: dict[frozenset[Row], list[Column]] = {}
        for column, rows in self._filled.items():
            together.setdefault(frozenset(rows), []).append(column)
        if any(together):
            together.pop(frozenset(), None)
        advice = []
        if len(together) > 1:
            advice.append(
                f"Upload all {len(together)} sheets. Some students have a grade from here in only some columns, and "
                "one sheet would overwrite what the LMS has for them in the others."
            )
        if not table.encoding.startswith("utf"):
            advice.append(f"The sheet was read as {table.encoding}. If its names look wrong, save it as CSV UTF-8.")
        if lms == "moodle":
            advice.append(
                "Upload the worksheet first and the feedback second. In the other order Moodle skips the grades, "
                'unless you tick "Allow updating records that have been modified more recently".'
            )
        if delimiter != "," and lms == "moodle":
            separator = "semicolon" if delimiter == ";" else "tab"
            advice.append(f"On Moodle's upload page, set the separator to {separator}.")
        elif delimiter != "," and lms == "brightspace":
            advice.append("The sheet has semicolons. If Brightspace refuses it, use the file as it was downloaded.")
        return [self._file(rows, columns, delimiter) for rows, columns in together.items()], advice

    def _file(self, graded: frozenset[Row], columns: list[Column], delimiter: str) -> bytes:
        kept = sorted({*self._sheet.needed, *(column.index for column in columns)})
        ungraded = {id(row.cells) for row in self.rows if row not in graded}
        rows = ([row[index] for index in kept] for row in self._sheet.cells if id(row) not in ungraded)
        text = io.StringIO()
        csv.writer(text, delimiter=delimiter).writerows(filter(any, rows))
        return text.getvalue().encode("utf-8-sig" if self._table.encoding == "utf-8-sig" else "utf-8")
