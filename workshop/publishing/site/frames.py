"""What one Axes shows, as plain data that `sliders.js` draws at any width.

Matplotlib does the geometry: each artist draws itself on a renderer that only takes notes.
Points are whole numbers in a box of WIDTH by HEIGHT, and words are HTML.
"""

import re
from functools import lru_cache
from html import escape
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backend_bases import RendererBase
from matplotlib.collections import PathCollection
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.path import Path
from matplotlib.text import Annotation, Text
from matplotlib.transforms import Affine2D

from workshop.markup.formulas import typeset
from workshop.publishing.site.stills import titles_of

WIDTH, HEIGHT = 1000, 600
DPI = 144  # two units to a point
FAR = 20 * WIDTH


def new_axes() -> Axes:
    figure = Figure((WIDTH / DPI, HEIGHT / DPI), DPI)
    figure.set_layout_engine("none")
    return figure.add_subplot(position=(0, 0, 1, 1))


def is_plain(ax: Axes) -> bool:
    """Tell whether `frame` can describe all of this figure."""
    figure = ax.figure
    extras = [ax.images, ax.child_axes, ax.tables, figure.legends, figure.texts]
    has_mesh = any(type(each).__name__ == "QuadMesh" for each in ax.collections)
    return figure.axes == [ax] and ax.get_aspect() == "auto" and not (any(extras) or has_mesh)


def frame(ax: Axes) -> dict[str, Any]:
    axes = {"x": _axis(ax, ax.xaxis), "y": _axis(ax, ax.yaxis)}  # this settles the limits
    drawn = {*ax.collections, *ax.patches, *ax.lines, *ax.artists}
    artists = [each for each in ax.get_children() if each in drawn]
    texts = [text for text in ax.texts if text.get_visible()]
    for text in texts:
        if isinstance(text, Annotation):
            text.update_positions(_Notes())
            artists += filter(None, [text.arrow_patch])
    titles = [_words(title.get_text()) for title in titles_of(ax)]
    legend = ax.get_legend()
    return axes | {
        "title": " ".join(filter(None, titles)),
        "shapes": _shapes(sorted(artists, key=lambda artist: artist.get_zorder())),
        "texts": [_text(text) for text in texts if text.get_text()],
        "legend": _legend(legend) if legend else [],
    }


def _axis(ax: Axes, axis: Axis) -> dict[str, Any]:
    values = list(axis.get_majorticklocs())
    formatter = axis.get_major_formatter()
    labels = formatter.format_ticks(values)
    points = ax.transData.transform(np.column_stack([values, values]))
    places, size = (points[:, 0], WIDTH) if axis is ax.xaxis else (points[:, 1], HEIGHT)
    ticks = [
        [round(place), _words(label)]
        for place, label in zip(places, labels, strict=True)
        if -0.5 < place < size + 0.5 and ax.axison and axis.get_visible()
    ]
    offset = re.sub(r"^1e", "× 1e", formatter.get_offset())
    return {"label": _words(f"{axis.get_label_text()} {offset}".strip()), "ticks": ticks}


def _text(text: Text) -> dict[str, Any]:
    place = text.get_transform().transform(text.get_unitless_position())
    return {
        "html": _words(text.get_text()),
        "at": np.nan_to_num(place, nan=FAR).clip(-FAR, FAR).round().astype(int).tolist(),
        "align": [text.get_horizontalalignment(), text.get_verticalalignment()],
        "angle": round(text.get_rotation()),
        "colour": to_hex(text.get_color()),
    }


@lru_cache(maxsize=64)
def _legend(legend: Any) -> list[dict[str, Any]]:
    return [
        {"html": _words(text.get_text()), "shapes": _shapes([handle], clip=False)}
        for handle, text in zip(legend.legend_handles, legend.get_texts(), strict=False)
        if handle is not None
    ]


def _words(text: str) -> str:
    parts = re.split(r"(?<!\\)\$(.+?)(?<!\\)\$", text)
    parts[::2] = [escape(part.replace(r"\$", "$")).replace("\n", "<br>") for part in parts[::2]]
    parts[1::2] = [typeset(part.replace(r"\mathdefault", ""), False) for part in parts[1::2]]
    return "".join(parts)


def _shapes(artists: list[Any], clip: bool = True) -> list[dict[str, Any]]:
    notes = _Notes(clip)
    for artist in artists:
        notes.has_markers = isinstance(artist, Line2D | PathCollection)
        artist.draw(notes)
    return notes.shapes


class _Notes(RendererBase):
    """A shape has a `style` and `lines`. With `at`, it is a marker to repeat at those points."""

    def __init__(self, clip: bool = True) -> None:
        super().__init__()
        self.shapes: list[dict[str, Any]] = []
        self.has_markers = False
        self._box = (-20, -20, WIDTH + 20, HEIGHT + 20) if clip else None

    def points_to_pixels(self, points: Any) -> Any:
        return points * DPI / 72

    def draw_path(self, gc: Any, path: Any, transform: Any, rgbFace: Any = None) -> None:
        box = self._box if rgbFace is None else None  # clipping would open a filled outline
        self.shapes.append({"style": _style(gc, rgbFace), "lines": _lines(path, transform, box)})

    def draw_markers(  # type: ignore[override]
        self, gc: Any, marker: Any, scale: Any, path: Any, transform: Any, rgbFace: Any = None
    ) -> None:
        if not self.has_markers:  # matplotlib sends any small, lone polygon this way too
            super().draw_markers(gc, marker, scale, path, transform, rgbFace)
            return
        points = transform.transform(path.vertices)
        points = points[(np.abs(points) < FAR).all(axis=1)]
        outline = _lines(marker, scale + Affine2D().scale(4), None)  # in quarters, to stay round
        self.shapes.append({"style": _style(gc, rgbFace), "lines": outline, "at": _steps(points)})


def _style(gc: Any, face: Any) -> dict[str, Any]:
    if face is not None and (gc.get_forced_alpha() or len(face) == 3):
        face = (*face[:3], gc.get_alpha())
    dashes = gc.get_dashes()[1]
    return {
        "fill": "" if face is None else _colour(tuple(face)),
        "stroke": _colour(tuple(gc.get_rgb())) if gc.get_linewidth() else "",
        "width": round(float(gc.get_linewidth()), 2),
        "dashes": [] if dashes is None else [round(float(dash), 1) for dash in dashes],
    }


@lru_cache(maxsize=1024)
def _colour(rgba: Any) -> str:
    return to_hex(rgba, keep_alpha=True)


def _lines(path: Path, transform: Any, box: Any) -> list[list[int]]:
    """Return the path's unbroken lines, without the points that no eye would miss."""
    path = Path(transform.transform(path.vertices).clip(-1e9, 1e9), path.codes)
    path.simplify_threshold = 0.6
    path = path.cleaned(remove_nans=True, clip=box, simplify=True)
    points, codes = np.array(path.vertices[:-1]), np.array(path.codes[:-1])  # type: ignore
    lines = []
    starts = np.flatnonzero(codes == Path.MOVETO)
    for start, end in zip(starts, [*starts[1:], len(points)], strict=False):
        if codes[end - 1] == Path.CLOSEPOLY:
            points[end - 1] = points[start]
        lines.append(_steps(points[start:end]))
    return lines


def _steps(points: np.ndarray) -> list[int]:
    """Return x, y, x, y..., each as the step from the point before: those compress well."""
    whole = points.clip(-FAR, FAR).round().astype(int)
    whole[1:] -= whole[:-1].copy()
    return whole.ravel().tolist()
