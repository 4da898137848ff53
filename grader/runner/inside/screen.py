"""Show Matplotlib's figures to the recorder, and close them when the notebook's own backend would."""

import functools
from collections.abc import Callable
from typing import Any

import matplotlib
import matplotlib.pyplot as plt
from matplotlib._pylab_helpers import Gcf
from matplotlib.figure import Figure

from grader.runner.inside.recorder import Recorder
from grader.runner.plan import PlannedCell

_WINDOW = "Figures were drawn in the report instead of in a window."


class Screen:
    """Inline, a figure closes when it is shown or its cell ends. In a window it stays open until its question ends."""

    def __init__(self, shell: Any, recorder: Recorder) -> None:
        self._recorder = recorder
        self._inline = self._show_closes = True
        shell.enable_matplotlib = self._enable
        matplotlib.use = plt.switch_backend = self._use  # type: ignore[assignment]
        plt.show = plt.pause = self._show
        plt.waitforbuttonpress = lambda *_, **__: None
        Figure.show = lambda figure, *_, **__: None  # type: ignore[method-assign]
        Figure.savefig = _noticing(Figure.savefig, recorder.take)  # type: ignore[method-assign]

    def end_cell(self, cell: PlannedCell) -> None:
        self._recorder.take_changes(_open_figures())
        if self._inline or cell.ends_section:
            Gcf.destroy_all()

    def _show(self, *_: Any, **__: Any) -> None:
        for figure in _open_figures():
            self._recorder.take(figure)
        if self._show_closes:
            Gcf.destroy_all()

    def _use(self, backend: str = "", *_: Any, **__: Any) -> None:
        """With a backend chosen in this way, `show` waits until the window has been closed."""
        self._inline, self._show_closes = "inline" in backend.lower(), True
        if not self._inline and backend.lower() != "agg":
            self._recorder.note(_WINDOW)

    def _enable(self, gui: str | None = None) -> tuple[None, str]:
        """What `%matplotlib` and `%pylab` call. After those, `show` leaves a window open."""
        self._use(gui or "")
        self._show_closes = self._inline or gui == "agg"
        return None, "agg"


def _open_figures() -> list[Any]:
    return [manager.canvas.figure for manager in Gcf.get_all_fig_managers()]


def _noticing(savefig: Callable[..., None], take: Callable[[Figure], None]) -> Callable[..., None]:
    """A figure that is saved may be closed or cleared without ever being shown."""

    @functools.wraps(savefig)
    def save(figure: Figure, *arguments: Any, **options: Any) -> None:
        take(figure)
        savefig(figure, *arguments, **options)
        figure.stale = False  # Saving it is no change.

    return save
