"""Turning an answer's result into plain values: numbers, text, lists and dictionaries.

A judge sees nothing else, so an object that claims to equal everything gains nothing.
"""

import zlib
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Set, ValuesView
from contextlib import suppress
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.lines import AxLine, Line2D
from matplotlib.patches import Polygon, Rectangle

MOST_VALUES = 1_000_000
DEEPEST = 10


def plain(value: Any, depth: int = 0) -> Any:
    """Return `value` as JSON would hold it. Any other object becomes its type's name."""
    if depth > DEEPEST:
        raise ValueError(f"the result is nested more than {DEEPEST} deep")
    if value is None or type(value) in (bool, int, float, str):
        return value
    if isinstance(value, Figure):
        return plain(value.axes, depth + 1)
    if isinstance(value, Axes):
        return describe(value)
    if isinstance(value, Mapping):
        return {str(key): plain(item, depth + 1) for key, item in value.items()}
    if hasattr(value, "__array__"):
        array = np.asarray(value)
        if array.size > MOST_VALUES:
            raise ValueError(f"the result has more than {MOST_VALUES:,} values")
        value = array.astype(float) if array.dtype.kind == "f" else array
        return value.tolist() if array.dtype.kind in "biuf" else plain(value.tolist(), depth + 1)
    if isinstance(value, set | frozenset):
        with suppress(TypeError):  # a set's own order changes from run to run
            value = sorted(value)
    if isinstance(value, list | tuple | range | deque | Set | ValuesView | Iterator):
        return [plain(item, depth + 1) for item in value]
    if hasattr(value, "__float__"):
        return float(value)
    return f"<{type(value).__name__}>"


def describe(ax: Axes) -> dict[str, Any]:
    """Return the data in a plot, whichever matplotlib calls drew it."""
    lines = [line for line in ax.lines if line.get_visible()]
    curves: list[tuple[Any, Any]] = [(line, _points(line)) for line in lines]
    fills: list[tuple[Any, Any]] = [(p, p.get_xy()) for p in ax.patches if isinstance(p, Polygon)]
    outlines: list[Any] = [x.get_path().vertices for x in lines if x.get_drawstyle() != "default"]
    outlines += [p.get_path().vertices for p in ax.patches if not isinstance(p, Rectangle)]
    for collection in ax.collections:
        if isinstance(collection, PathCollection):
            curves.append((collection, _by_x(collection.get_offsets())))
        elif isinstance(collection, LineCollection):
            curves += [(collection, segment) for segment in collection.get_segments()]
        else:
            outlines += [path.vertices for path in collection.get_paths()]
            fills += [(collection, path.vertices) for path in collection.get_paths()]
    groups: Any = ax.containers or [ax.patches]
    bars = [[_top(bar) for bar in group if isinstance(bar, Rectangle)] for group in groups]
    legends = [legend for legend in [ax.get_legend(), *ax.figure.legends] if legend]
    return {
        "xlabel": ax.get_xlabel() or ax.figure.get_supxlabel(),
        "ylabel": ax.get_ylabel() or ax.figure.get_supylabel(),
        "xscale": ax.get_xscale(),
        "yscale": ax.get_yscale(),
        "legend": [text.get_text() for legend in legends for text in legend.get_texts()],
        "curves": [np.asarray(curve, float).tolist() for _, curve in curves if len(curve)],
        "fills": [_top_edge(outline).tolist() for _, outline in fills if len(outline)],
        # For each curve and then each fill, the entries of the legend that look like it,
        # and its style.
        "entries": [_entries(artist, legends) for artist, xy in curves + fills if len(xy)],
        "styles": [_style(artist) for artist, xy in curves + fills if len(xy)],
        # Each histogram is a list of [left, right, height].
        "histograms": [tops for tops in [*bars, *map(_flat_parts, outlines)] if tops],
    }


def checksum(axes: Iterable[Axes]) -> str:
    """Sum up what is drawn, to four digits, so that rounding noise doesn't change it."""
    sums = []
    for plot in map(describe, axes):
        for series in plot["curves"] + plot["histograms"]:
            weights = 2 + np.cos(np.arange(len(series)))  # uneven, so that order matters
            sums += [f"{total:.3e}" for total in weights @ np.nan_to_num(np.abs(series))]
    return f"{zlib.crc32(' '.join(sums).encode()):08x}"


def _points(line: Line2D) -> Any:
    if not isinstance(line, AxLine):
        return _by_x(line.get_xydata()) if line.get_linestyle() == "None" else line.get_xydata()
    start = np.array(line.get_xy1())  # an endless line holds no data of its own
    step = np.subtract(line.get_xy2() or start + [1, line.get_slope()], start)
    return [start - 1e4 * step, start + 1e4 * step]


def _by_x(points: Any) -> np.ndarray:
    """Sort points that no line joins: their order doesn't show."""
    points = np.asarray(points, float)
    return points[np.argsort(points[:, 0], kind="stable")]


def _top_edge(outline: Any) -> np.ndarray:
    x, y = np.asarray(outline, float).T
    order = np.lexsort((-y, x))
    return np.column_stack([x, y])[order][np.unique(x[order], return_index=True)[1]]


def _entries(artist: Any, legends: list[Any]) -> list[str]:
    """A reader goes by colour and style, as `legend` may have been given its own texts."""
    alike = [
        text.get_text()
        for legend in legends
        for handle, text in zip(legend.legend_handles, legend.get_texts(), strict=False)
        if handle is not None and _kind_and_colour(handle) == _kind_and_colour(artist)
        if not isinstance(artist, Line2D) or handle.get_linestyle() == artist.get_linestyle()
    ]
    return [text for text in alike if text == artist.get_label()] or alike


def _kind_and_colour(artist: Any) -> tuple:
    if isinstance(artist, Line2D | LineCollection):
        return "line", to_rgba_array(artist.get_color())[:1, :3].tolist()
    colour = artist.get_facecolor() if hasattr(artist, "get_facecolor") else []
    return "area", to_rgba_array(colour)[:1, :3].tolist()


def _style(artist: Any) -> str:
    """Return a text that is the same for lines that look the same. It is "" for all else."""
    if isinstance(artist, Line2D) and artist.get_marker() == "None":
        colours = to_rgba_array(artist.get_color(), artist.get_alpha())
        # The public `get_linestyle` says "--" for any pattern of one's own.
        patterns: Any = [getattr(artist, "_dash_pattern", None)]
    elif isinstance(artist, LineCollection):
        colours, patterns = to_rgba_array(artist.get_color()), artist.get_linestyle()
    else:
        return ""
    widths = np.ravel(artist.get_linewidth())
    if not len(colours) == len(widths) == len(patterns) == 1 or patterns[0] is None:
        return ""
    _, dashes = patterns[0]
    return str([*colours[0].tolist(), *map(float, [*widths, *(dashes or [])])])


def _top(bar: Rectangle) -> list[float]:
    return [float(bar.get_x()), float(bar.get_x() + bar.get_width()), float(bar.get_height())]


def _flat_parts(vertices: np.ndarray) -> list[list[float]]:
    x, y = np.asarray(vertices, float).T
    flat = (y[:-1] == y[1:]) & (x[:-1] != x[1:]) & (y[1:] > 0)
    tops = [np.minimum(x[:-1], x[1:]), np.maximum(x[:-1], x[1:]), y[1:]]
    return np.column_stack(tops)[flat].tolist()
