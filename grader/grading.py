"""Grading one notebook: read it, run it in the sandbox, and mark its answers."""

import functools
import secrets
from collections.abc import Callable, Collection
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Self

from grader import notebooks
from grader.limits import Limits
from grader.marking.blanks import unreadable
from grader.notebooks.given_values import with_given_values
from grader.results import Result
from grader.runner.launchers import launcher
from grader.runner.room import room_for_a_notebook
from grader.spec import folders
from grader.spec.settings import read_settings
from grader.submission import Submission

if TYPE_CHECKING:
    from grader.marking.runs import Marked
    from grader.runner.session import Session
    from grader.spec.answer import Answer

__all__ = ["Grader", "Options", "unreadable"]


@dataclass(frozen=True)
class Options:
    limits: Limits | None = None
    """In place of the assignment's own."""
    sandbox: bool = True
    hidden: tuple[Path, ...] = ()
    """Folders that no notebook may read even if they lie among Python's own, such as the input and output."""
    seed: int = 0
    """Of the notebook's own random numbers, and of the public inputs that reports take their examples from."""
    secret: int = field(default_factory=lambda: secrets.randbits(128), repr=False)
    """The seed of the inputs that decide marks. The record keeps it; no kernel or student is ever given it."""
    pictures: bool = True
    """Whether figures are drawn for the report. Their data is marked either way."""


class Grader:
    """Grades notebooks one at a time, on a process's main thread, from a warm kernel parent and collected checks."""

    def __init__(self, folder: Path, options: Options | None = None) -> None:
        self._folder, self._options = folder.resolve(), options or Options()

    def __enter__(self) -> Self:
        course = [folders.course_of(self._folder) / part for part in ("exercises", "reference", "solutions")]
        hidden = [self._folder, *course, *self._options.hidden]
        with ExitStack() as stack:
            self._launcher = launcher(read_settings(self._folder).preload, hidden, confined=self._options.sandbox)
            stack.callback(self._launcher.close)
            # Imported only now, so that this and the kernel parent's warming up take their seconds side by side.
            from grader.marking.checks import Checks
            from grader.marking.variants import VariantMarker
            from grader.spec.assignment import load

            self.assignment = load(self._folder)
            self.checks = Checks(self.assignment)
            variants = self.assignment.variants
            self._variant_marker = VariantMarker(self.assignment, variants, self.checks) if variants else None
            self.assignment.data_files()  # Read now, so that they belong to the same version as the questions.
            stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._launcher.close()
        if self.assignment.variants:
            self.assignment.variants.close()

    def grade(
        self,
        submission: Submission,
        progress: Callable[[int, int], None] | None = None,
        *,
        seed: int | None = None,
        limits: Limits | None = None,
    ) -> Result:
        """`progress` is told how many cells have run, and of how many. `seed` and `limits` replace the options'."""
        from grader.marking.assembly import assemble

        outline = self.assignment.outline
        mark = functools.partial(self._mark, self._options.seed if seed is None else seed, limits, progress)
        try:
            cells = notebooks.read_cells(submission.notebook)
            if self._variant_marker:
                return self._variant_marker.grade(submission, cells, mark)
            cells = notebooks.split(cells, outline)
        except notebooks.UnreadableError as error:
            return unreadable(outline, str(error), submission.notebook)
        return assemble(outline, cells, mark(cells, submission.files, None), submission.files)

    def _mark(
        self,
        seed: int,
        limits: Limits | None,
        progress: Callable[[int, int], None] | None,
        cells: list[notebooks.Cell],
        files: dict[str, bytes],
        only: "Collection[Answer] | None",
    ) -> "Marked":
        """A run for `only` some answers is a second one, which nobody sees."""
        from grader.marking.judge import Judge
        from grader.marking.marker import Marker
        from grader.marking.pictures import NotDrawnError, cells_with_saved_pictures
        from grader.marking.runs import Marked

        assignment, is_seen = self.assignment, only is None

        def marked(undrawn: Collection[int]) -> Marked:
            with self.session(cells, files, seed, limits, is_seen, undrawn) as session:
                reports = session.run(progress if is_seen else None)
                marker = Marker(assignment, Judge(assignment, self.checks, seed), cells, session, reports)
                marks = marker.mark_all(Judge(assignment, self.checks, self._options.secret), files, only)
            return Marked(list(zip(session.cells, reports, strict=True)), marks, marker.steps, marker.pictures)

        with room_for_a_notebook(assignment.limits):
            try:
                return marked(cells_with_saved_pictures(cells, assignment.outline) if self._options.pictures else ())
            except NotDrawnError:
                return marked(())

    def session(
        self,
        cells: list[notebooks.Cell],
        own_files: dict[str, bytes],
        seed: int,
        limits: Limits | None = None,
        pictures: bool = True,
        undrawn: Collection[int] = (),
    ) -> "Session":
        """Not yet run. `limits` replaces those of the options."""
        from grader.runner.session import Session

        if variants := self.assignment.variants:
            cells = with_given_values(cells, variants.starter_values())
        return Session(
            self._launcher,
            self.assignment.outline,
            cells,
            data=self.assignment.data_files(),
            own_files=own_files,
            limits=limits or self._options.limits or self.assignment.limits,
            seed=seed,
            pictures=pictures and self._options.pictures,
            undrawn=undrawn,
            shares_copies=not self.checks.use_notebook(),
        )
