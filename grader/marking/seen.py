"""Hash what a marker sees of a question's work, so that their judgement serves only work that looks the same.

A figure takes part by the picture that is shown, so nothing visible is missed and nothing is drawn for the hash.
Whatever has to be left out, such as a clock's reading, is replaced by the code and files behind it.
"""

import functools
import hashlib
import re
from collections.abc import Mapping

from grader.marking.digests import digest, fingerprint
from grader.marking.drawings import read_plot
from grader.marking.pictures import Pictures, Run
from grader.notebooks.cells import Cell
from grader.notebooks.flow import Flow, Step
from grader.runner.evidence import CellReport

_ADDRESS = re.compile(r"(?<= at )0x[0-9a-fA-F]{8,}")
# What libraries print differently each time: a date or time of day, IPython's timings, a progress bar.
# Last, the placeholder for a display that a report cannot show.
_LEFT_OUT = re.compile(
    r"^(?:CPU times:|Wall time:|.* per loop |.*(?:it/s|s/it)\]|Date: ).*"
    r"|\b\d{4}-\d\d-\d\d[ T](?=\d\d:)|\d\d?:\d\d:\d\d(?:[.,]\d+)?"
    r"|<IPython\.[\w.]+ object>",
    re.MULTILINE,
)
_UNREPEATABLE = re.compile(
    r"\b(?:import|from) (?:[\w, ]{1,200}, )?(?:time|timeit|cProfile|tracemalloc|uuid|secrets|tempfile)\b"
    r"|%timeit\b|\b(?:getpid|getcwd|cwd|urandom|id|now|utcnow|today)\("
)


class Seen:
    """The digests of one notebook's work. `files` were handed in with it."""

    def __init__(self, run: Run, pictures: Pictures, files: Mapping[str, bytes]) -> None:
        self._cells, self._pictures, self._files = [cell for cell, _ in run], pictures, files
        self._may_vary = any(_UNREPEATABLE.search(cell.source) for cell in self._cells)

    def written(self, text: str, work: Run) -> str:
        """Hash a written answer with the code, output, errors and figures beside it."""
        code = [line for cell, _ in work for line in _lines(cell.source)]
        figures = [part for each in work for part in self._figures(*each)]
        return digest(text.split(), code, [part for each in work for part in self._output(*each)], figures)

    def plot(self, work: Run) -> str:
        """Hash a plot by its saved pictures, shown or not, so that running another cell again leaves an override be."""
        parts = []
        for cell, report in work:
            if saved := cell.saved and cell.saved.figures:
                parts += [*([] if self._is_unrepeatable(cell) else _data(report)), *(each.png for each in saved)]
            else:
                parts += self._figures(cell, report)
        return digest(parts)

    def _output(self, cell: Cell, report: CellReport) -> list[str]:
        if self._is_unrepeatable(cell):
            return [self._origin(cell)]
        errors = [failure.root.message for failure in report.failures if failure.kind != "stub"]
        text, left_out = _LEFT_OUT.subn("", _ADDRESS.sub("", "\n".join([report.output, *errors])))
        return [*_lines(text), self._origin(cell)] if left_out else _lines(text)

    def _figures(self, cell: Cell, report: CellReport) -> list[str]:
        if not report.figures:
            return []
        pictures = self._pictures.of(cell, report)
        if self._is_unrepeatable(cell):
            return [self._origin(cell), *(picture.png_base64 for picture in pictures if picture.saved)]
        parts = [*_data(report), *(picture.png_base64 + picture.data for picture in pictures)]
        unshown = any(figure.axes and not figure.png and figure.kept is None for figure in report.figures)
        return [*parts, self._origin(cell)] if unshown else parts

    def _is_unrepeatable(self, cell: Cell) -> bool:
        """Whether what it shows depends on a clock or the like."""
        # A step's code has lost its magics.
        return self._may_vary and any(
            _UNREPEATABLE.search(step.code) or "%timeit -" in step.cell.source for step in self._behind(cell)
        )

    def _origin(self, cell: Cell) -> str:
        return digest([step.code for step in self._behind(cell)], self._file_digests)

    def _behind(self, cell: Cell) -> list[Step]:
        return self._flow.behind(step for step in self._flow.in_cell(cell.number) if not step.imports)

    @functools.cached_property
    def _flow(self) -> Flow:
        return Flow(self._cells)

    @functools.cached_property
    def _file_digests(self) -> list[tuple[str, str]]:
        return sorted((name, hashlib.sha256(content.rstrip()).hexdigest()) for name, content in self._files.items())


def _data(report: CellReport) -> list[str]:
    """A saved picture can be out of date, so the plotted data count too."""
    return [fingerprint(read_plot(axes)) for figure in report.figures for axes in figure.axes]


def _lines(text: str) -> list[str]:
    return [line.rstrip() for line in text.split("\n") if line.strip()]
