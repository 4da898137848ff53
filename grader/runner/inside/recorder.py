"""Noting answers, displayed values and figures as they appear."""

import contextlib
from collections import deque
from collections.abc import Callable, Iterable
from typing import Any
from weakref import WeakKeyDictionary

from grader import limits
from grader.runner.inside import figures
from grader.runner.inside.failures import Failure, failure
from grader.runner.inside.steps import Steps
from grader.runner.plan import Plan, PlannedCell
from grader.values import wire
from grader.values.opaque import Opaque

_MOST_SHOWN = 30
_MOST_KEPT_BYTES = 16 * limits.MB
_TOO_MUCH = wire.encode(Opaque("past the limit on how much data one question may hand over", doubtful=True))


class Recorder:
    """Builds each cell's report, in the form of `evidence.CellReport`."""

    def __init__(self, plan: Plan, steps: Steps, namespace: dict[str, Any], keep: Callable[[Any], int]) -> None:
        self._plan, self._steps, self._namespace = plan, steps, namespace
        self._keep = keep
        self._picture_bytes = 0
        self._kept: list[tuple[Any, list[str]]] = []
        """Each figure that was not drawn, and what it showed."""
        self.begin_section()
        self.begin_cell(PlannedCell(0, 1, False, []))

    def begin_section(self) -> None:
        self._latest: dict[str, str] = {}
        self._bound: set[str] = set()
        self._shown: deque[tuple[int, int, Any]] = deque(maxlen=_MOST_SHOWN)
        self._bytes = self._figures = 0
        self._taken: WeakKeyDictionary[Any, list[str]] = WeakKeyDictionary()
        """What each figure showed when it was last recorded."""

    def begin_cell(self, cell: PlannedCell) -> None:
        self.cell, self.line = cell, cell.first_line
        self.report: dict[str, Any] = {
            part: [] for part in ("bindings", "shown", "figures", "failures", "caught", "notes")
        }
        self._side_steps = 0

    def note(self, text: str) -> None:
        if text not in self.report["notes"]:
            self.report["notes"].append(text)

    def bound(self, name: str) -> None:
        value = self._namespace[name]
        if name not in self._bound and name not in self.cell.sought:
            self._figures = 0  # Where headings are missing, this is the sign that another question has begun.
        self._bound.add(name)
        if name in self._plan.functions and callable(value):
            self._binding(name, function=self._keep(value))
        else:
            self._capture(name, only_if_changed=False)

    def lost(self, names: Iterable[str], cause: Failure) -> None:
        for name in sorted(names):
            self._latest.pop(name, None)
            if name in self._plan.values or name in self._plan.functions:
                self._binding(name, failure=cause)

    def replaced(self, names: Iterable[str]) -> None:
        """These names now hold something that is no answer, so the last value that was recorded stands."""
        for name in names:
            self._latest.pop(name, None)

    def shown(self, value: Any) -> None:
        # `a, b` shows two values, and `(1, 2, 3)` may be one.
        parts = value[:_MOST_SHOWN] if isinstance(value, tuple) else ()
        self._shown.extend((self.cell.number, self.line, part) for part in (value, *parts))

    def take(self, figure: Any) -> None:
        """Records the figure as it is now, unless it is as it was."""
        if self._figures >= limits.FIGURES_PER_QUESTION:
            self.note(f"Only the first {limits.FIGURES_PER_QUESTION} figures of a question are looked at.")
            return
        axes = self._guarded("read a figure", figures.axes_data, figure) or []
        if self._taken.get(figure) != axes:
            self._taken[figure] = axes
            self._add_figure(figure, list(map(self._within_budget, axes)))
        elif figure.stale and self._has_room():  # A label or a guide line changes the picture, but not the data.
            self._add_figure(figure, axes, has_new_data=False)
        figure.stale = False

    def take_changes(self, open_figures: list[Any]) -> None:
        """Records the figures that are new or were drawn on. In a window, that can be cells after they were shown."""
        for figure in dict.fromkeys([*open_figures, *self._taken]):
            is_worth_a_look = figure in open_figures or not figures.is_blank(figure)
            if figure not in self._taken or (figure.stale and is_worth_a_look):
                self.take(figure)

    def take_image(self, content: bytes) -> None:
        """Records a displayed image file, as a figure without data."""
        if self._has_room():
            with contextlib.suppress(Exception):  # Jupyter would show a broken image, and no error.
                png = figures.picture_of_image(content)
                self._figures, self._picture_bytes = self._figures + 1, self._picture_bytes + len(png)
                self.report["figures"].append({"axes": [], "png": png})

    def _has_room(self) -> bool:
        """Whether one more picture will be shown."""
        if self._figures >= limits.PICTURES_PER_QUESTION or self._picture_bytes > limits.PICTURE_BYTES_PER_NOTEBOOK:
            self.note("There are too many figures to show them all in this report.")
            return False
        return self._plan.pictures

    def _add_figure(self, figure: Any, axes: list[str], *, has_new_data: bool = True) -> None:
        png = kept = None
        if self._has_room() and not figures.is_blank(figure):
            if self._can_wait(axes) and self._guarded("draw a figure", figures.settle, figure):
                kept = len(self._kept)
                self._kept.append((figure, axes))
            else:
                png = self._guarded("draw a figure", figures.picture, figure)
                self._picture_bytes += len(png or "")
        self._figures += 1
        data = axes if has_new_data else []
        self.report["figures"].append({"axes": data, "png": png or "", "axes_count": len(figure.axes), "kept": kept})

    def _can_wait(self, axes: list[str]) -> bool:
        """A kept figure holds memory that counts against the notebook."""
        held = sum(len(each) for _, shown in self._kept for each in shown) + sum(map(len, axes))
        return self.cell.number in self._plan.undrawn and held <= _MOST_KEPT_BYTES

    def draw_kept(self, number: int) -> str:
        """Empty if the figure has changed since it was kept, or cannot be drawn."""
        with contextlib.suppress(Exception):
            figure, axes = self._kept[number]
            if not figures.is_blank(figure) and figures.axes_data(figure) == axes:
                return figures.picture(figure)
        return ""

    def end_cell(self) -> None:
        for name in list(self._latest):
            if name in self._namespace:
                self._capture(name, only_if_changed=True)
        if self.cell.ends_section and any(name not in self._latest for name in self.cell.sought):
            for cell, line, value in reversed(self._shown):
                if encoded := self._guarded("read a displayed value", wire.encode, value):
                    self.report["shown"].insert(0, {"cell": cell, "line": line, "value": self._within_budget(encoded)})

    def _capture(self, name: str, *, only_if_changed: bool) -> None:
        encoded = self._guarded(f"read {name}", wire.encode, self._namespace[name])
        encoded = encoded or wire.encode(Opaque("a value that could not be read", doubtful=True))
        if not only_if_changed or self._latest[name] != encoded:
            self._latest[name] = encoded
            value = self._namespace[name]
            number = self._keep(value) if self._guarded(f"look at {name}", wire.holds_object, value) else None
            self._binding(name, value=self._within_budget(encoded), function=number)

    def _binding(self, name: str, **fields: Any) -> None:
        self.report["bindings"].append({"name": name, "line": self.line, **fields})

    def _within_budget(self, encoded: str) -> str:
        """Small values always pass, so that large scratch work does not cost the answers after it."""
        self._bytes += len(encoded)
        return encoded if len(encoded) < 10_000 or self._bytes <= limits.EVIDENCE_BYTES_PER_QUESTION else _TOO_MUCH

    def _guarded(self, what: str, action: Callable[[Any], Any], subject: Any) -> Any:
        """Reading a student's object runs their code, so it is a step of its own."""
        self._side_steps += 1
        step = f"{self.cell.number}:{self.line} {what} {self._side_steps}"
        skipped = self._steps.begin(step, self._plan, aside=True)
        try:
            if not skipped:
                return action(subject)
        except Exception as error:
            skipped = {"exception": type(error).__name__, "message": f"{type(error).__name__}: {error}"}
        finally:
            self._steps.resume()
        message = f"Could not {what}. {skipped['message']}"
        self.report["failures"].append(skipped | failure("unreadable", message, self.cell.number, self.line))
        return None
