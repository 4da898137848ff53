"""Taking the data out of each figure when it is shown, and drawing it."""

import base64
import contextlib
import io
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.layout_engine import ConstrainedLayoutEngine, TightLayoutEngine
from matplotlib.ticker import AutoLocator
from PIL import Image

from grader.values import wire
from grader.values.axes import keep_sources, read_axes

_DOTS_PER_INCH = 80
_LONGEST_SIDE = 900
_MOST_INTERVALS = 5
_MOST_AXES = 64

keep_sources()


def axes_data(figure: Any) -> list[str]:
    """What each of the figure's axes shows, in the wire format."""
    return [wire.encode(data) for axes in figure.axes[:_MOST_AXES] if (data := read_axes(axes))]


def is_blank(figure: Any) -> bool:
    """Whether it holds nothing but empty axes."""
    parts = (part for each in (figure, *figure.axes) for part in (*each.artists, *each.texts, *each.images))
    drawn = [*parts, *figure.lines, *figure.patches]
    return not drawn and not any(axes.has_data() or axes.tables or axes.get_title() for axes in figure.axes)


def settle(figure: Any) -> bool:
    """Change the figure as drawing it would, since later code may read it. Returns False if only drawing can."""
    if any(axes.get_axes_locator() for axes in figure.axes) or _lays_itself_out(figure):
        return not any(axes.get_adjustable() == "datalim" and axes.get_aspect() != "auto" for axes in figure.axes)
    with contextlib.suppress(Exception):  # Drawing will meet the same error, and report it.
        for axes in figure.axes:
            axes.apply_aspect()
        return True
    return False


def _lays_itself_out(figure: Any) -> bool:
    return isinstance(figure.get_layout_engine(), ConstrainedLayoutEngine | TightLayoutEngine)


def picture(figure: Any) -> str:
    """A PNG in base 64."""
    with contextlib.ExitStack() as undo:
        for axes in figure.axes:
            for cloud in (each for each in axes.collections if hasattr(each, "_offsets3d")):
                # Newer Numpy's `eig` gives complex arrays, which 3D axes accept but cannot draw.
                cloud._offsets3d = tuple(map(np.real, cloud._offsets3d))
            for axis in (axes.xaxis, axes.yaxis, getattr(axes, "zaxis", axes.xaxis)):
                # Ticks take most of the time to draw, and a small picture needs few. Those that a student set are kept.
                locator: Any = axis.get_major_locator()
                if type(locator) is AutoLocator and axis.isDefault_majloc:
                    undo.callback(locator.set_params, nbins=vars(locator)["_nbins"])
                    locator.set_params(nbins=_MOST_INTERVALS)
        undo.callback(figure.set_canvas, figure.canvas)  # Pyplot would not know the new one.
        undo.callback(figure.set_dpi, figure.dpi)
        figure.set_dpi(min(_DOTS_PER_INCH, _LONGEST_SIDE / max(figure.get_size_inches())))
        canvas: Any = FigureCanvasAgg(figure)
        canvas.draw()
        image = Image.fromarray(np.asarray(canvas.buffer_rgba()))
    return _encoded(image)


def picture_of_image(content: bytes) -> str:
    """An image file as a PNG in base 64, no larger than a figure."""
    image = Image.open(io.BytesIO(content))
    image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    return _encoded(image.convert("RGBA"))


def _encoded(image: Image.Image) -> str:
    file = io.BytesIO()
    image.quantize(128, Image.Quantize.FASTOCTREE).save(file, "png", compress_level=3)
    return base64.b64encode(file.getvalue()).decode()
