"""Calling a figure's `draw` on a grid of its sliders' positions, for the browser to play back."""

import base64
import gzip
import json
import time
import warnings
from collections.abc import Callable, Mapping
from functools import partial
from itertools import product
from math import isfinite, prod
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from workshop.publishing.site import frames, stills
from workshop.publishing.site.grid import Position, best_positions, steps_of, thinned

MOST_POSITIONS = 2500
TRIALS = 8
LOOKS = ["get_color", "get_facecolor", "get_linestyle", "get_marker"]


class Budget(NamedTuple):
    seconds: float  # of CPU time
    size: int  # in bytes, compressed


def record(
    draw: Callable[..., object], sliders: Mapping[str, Any], budget: Budget, keep_titles: bool
) -> str | None:
    """Return the recording as compressed JSON, or None if not even the coarsest grid fits."""
    steps = [steps_of(*slider) for slider in sliders.values()]
    start = tuple(slider.start for slider in sliders.values())
    camera = _Camera(draw, list(sliders), keep_titles)
    # Each slider moves through its range, at a pace of its own.
    trials = [start] + [
        tuple(
            each[len(each) * (t * (2 * n + 1) % TRIALS) // TRIALS] for n, each in enumerate(steps)
        )
        for t in range(1, TRIALS)
    ]
    with warnings.catch_warnings(action="ignore"):
        camera.choose_method(trials)
        needed = [start, tuple(_one_more(*slider) for slider in sliders.values())]
        if camera.score(start) is not None:
            needed += best_positions(camera.score, steps, start)
        began = time.process_time()
        size = len(_packed(list(map(camera.frame, trials))))
        seconds = max(time.process_time() - began, 1e-3)
        count = min(MOST_POSITIONS, TRIALS * budget.seconds / seconds)
        # Frames share much, so many of them take less room each than the trials did.
        count = min(count, 3 * TRIALS * budget.size / size)
        taken: dict[Position, Any] = {}
        while True:
            grid = thinned(steps, needed, count)
            if prod(map(len, grid)) > MOST_POSITIONS:
                return None
            taken = {each: taken.get(each) or camera.frame(each) for each in product(*grid)}
            controls = [
                {"name": name, "values": values, "start": values.index(first)}
                for name, values, first in zip(sliders, grid, start, strict=True)
            ]
            packed = _packed({"sliders": controls, "frames": list(taken.values())})
            if len(packed) <= budget.size:
                return base64.b64encode(packed).decode()
            if grid == thinned(steps, needed, 0):
                return None
            count = 0.9 * len(taken) * budget.size / len(packed)


def _one_more(low: float, high: float, start: float, step: float) -> float:
    """A lesson may well ask what one more of a count does."""
    return start + 1 if step == 1 and start + 1 <= high else start


def _packed(data: object) -> bytes:
    return gzip.compress(json.dumps(data, separators=(",", ":")).encode(), 6, mtime=0)


class _Camera:
    """Takes the frame of a position, in the quickest way that gives the right one."""

    def __init__(self, draw: Callable[..., object], names: list[str], keep_titles: bool) -> None:
        self._draw, self._names, self._keep_titles = draw, names, keep_titles
        self._blank_axes: Callable[[], Axes] = frames.new_axes
        self._describe: Callable[[Axes], dict[str, Any]] = self._describe_if_plain
        self._is_plain = True

    def choose_method(self, trials: list[Position]) -> None:
        on_new_axes = list(map(self.frame, trials))
        if not self._is_plain:
            self._blank_axes, self._describe = lambda: Figure().subplots(), _as_picture
            return
        self._blank_axes = partial(_wiped, _axes_that_keep_legends())
        if list(map(self.frame, trials)) != on_new_axes:
            self._blank_axes = frames.new_axes

    def score(self, position: Position) -> float | None:
        try:
            return self._drawn(position)[1]
        except Exception:  # the author's code, at a position that they may never have tried
            return None

    def frame(self, position: Position) -> dict[str, Any]:
        try:
            ax, score = self._drawn(position)
        except Exception as error:
            return {"error": type(error).__name__}
        stills.drop_titles(ax.figure, self._keep_titles)
        return self._describe(ax) | {"score": score}

    def _drawn(self, position: Position) -> tuple[Any, float | None]:
        ax = self._blank_axes()
        result = self._draw(ax, **dict(zip(self._names, position, strict=True)))
        is_score = isinstance(result, Real) and not isinstance(result, bool) and isfinite(result)
        return ax, float(f"{result:.9g}") if is_score else None

    def _describe_if_plain(self, ax: Axes) -> dict[str, Any]:
        if frames.is_plain(ax):
            return frames.frame(ax)
        self._is_plain = False
        return _as_picture(ax)


def _as_picture(ax: Any) -> dict[str, Any]:
    stills.lay_out_for_phone(ax.figure)
    return {"picture": stills.picture(ax.figure, dpi=130)}


def _wiped(ax: Any) -> Axes:
    """Take off what was drawn. `ax.clear()`, like a new Axes, costs more than most drawings."""
    for artist in [*ax.lines, *ax.patches, *ax.collections, *ax.texts, *ax.artists]:
        artist.remove()
    ax.containers.clear()
    ax.legend_ = None
    ax.set_prop_cycle(None)
    ax.relim()
    for axis, set_scale in [(ax.xaxis, ax.set_xscale), (ax.yaxis, ax.set_yscale)]:
        axis.label.set_text("")
        if axis.get_scale() != "linear" or not (axis.isDefault_majloc and axis.isDefault_majfmt):
            set_scale("linear")  # and with it the usual ticks
    ax.set_autoscale_on(True)
    ax.viewLim.set_points(np.array([[0.0, 0.0], [1.0, 1.0]]))
    stills.drop_titles(ax.figure, keep_titles=False)
    return ax


def _axes_that_keep_legends() -> Axes:
    """A legend is slow to make, and seldom changes."""
    ax: Any = frames.new_axes()
    make, made = ax.legend, {}

    def legend(*arguments: Any, **options: Any) -> Any:
        handles, labels = ax.get_legend_handles_labels()
        looks = [getattr(each, name)() for each in handles for name in LOOKS if hasattr(each, name)]
        key = repr((labels, looks, arguments, options))
        if key not in made:
            made[key] = make(*arguments, **options)
        ax.legend_ = made[key]
        return ax.legend_

    ax.legend = legend
    return ax
