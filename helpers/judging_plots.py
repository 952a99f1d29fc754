"""The vocabulary in which questions judge plots: by the data in the axes, never by pixels."""

import re
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from helpers.judging import Mistake

Density = Callable[[np.ndarray], np.ndarray]
Curve = tuple[np.ndarray, np.ndarray]
FEWEST_POINTS = 8  # of a smooth curve


class Plot:
    """What a plot answer returned, as `helpers.plain.describe` saw it."""

    def __init__(self, result: Any) -> None:
        while isinstance(result, list) and result:  # a figure, or the pair (figure, axes)
            result = result[-1]
        if not (isinstance(result, dict) and "curves" in result):
            advice = "It should return the Axes that it drew on: the `ax` of `plt.subplots()`."
            raise Mistake("returned the wrong kind of result", advice)
        self.drawn = result
        drawn = [np.array(points, float) for points in result["curves"] + result["fills"]]
        self.has_gaps = any(np.isnan(points).any() for points in drawn)
        self.curves: list[Curve] = []
        self._shapes: list[tuple[Curve, list[str]]] = []  # fills too, each with its legend entries
        for index, (points, entries) in enumerate(zip(drawn, result["entries"], strict=True)):
            x, y = points[np.isfinite(points).all(axis=1)].T
            if len(x):
                self._shapes.append(((x, y), entries))
            if len(x) and index < len(result["curves"]):
                self.curves.append(self._shapes[-1][0])
        self._recognised: list[np.ndarray] = []

    def expect_histogram(self, data: np.ndarray) -> None:
        """Expect a histogram of `data`, with any bins, scaled as a density."""
        areas = [a for bars in self.drawn["histograms"] for a in _areas(np.array(bars), data)]
        if not areas:
            raise Mistake("", "The plot has no histogram of the data that was passed in.")
        if not any(0.8 < area < 1.05 for area in areas):
            raise Mistake(
                "drew counts, not a density",
                f"The area of your histogram is {areas[0]:.4g}, while a density's is 1. "
                "Look for the option of `hist` that rescales it.",
            )

    def has_curve(self, density: Density) -> bool:
        return bool(self.tracing(density))

    def expect_curve(self, density: Density, data: np.ndarray, what: str) -> None:
        """Expect a smooth curve of `density` across the bulk of `data`."""
        grids = [x for x, _ in self.tracing(density)]
        if not grids:
            raise self._what_is_wrong(density, data, what)
        if all(np.ptp(np.sign(np.diff(x))) == 2 for x in grids):
            advice = (
                "Your line zigzags, as it joins the points in the order given. Use a sorted grid."
            )
            raise Mistake("joined unsorted points", advice)
        low, high = np.quantile(data, [0.1, 0.9])
        wide = [x for x in grids if x.min() <= low and x.max() >= high]
        if not any(((x >= low) & (x <= high)).sum() >= 6 for x in wide):
            advice = f"Draw {what} at more points, across the whole range of the data."
            raise Mistake("drew too little of the curve", advice)

    def has_line(self, axis: str, position: float, tolerance: float = 1e-6) -> bool:
        return bool(self.lines_at(axis, position, tolerance))

    def lines_at(self, axis: str, position: float, tolerance: float = 1e-6) -> list[Curve]:
        """Return the straight lines that stand at this `position` of the "x" or "y" axis."""
        along = [(curve, curve["xy".index(axis)]) for curve in self.curves]
        return [c for c, v in along if len(v) > 1 and np.abs(v - position).max() <= tolerance]

    def expect_legend(self, curves: Mapping[str, list[Curve]]) -> None:
        """Expect an entry for each of these. Each key is a pattern for the words that name it."""
        if curves and not self.drawn["legend"]:
            advice = "The plot has no legend. Give each line a `label`, and call `ax.legend()`."
            raise Mistake("left out the legend", advice)
        for pattern, drawn in curves.items():
            entries = [
                e for curve, own in self._shapes for e in own if any(curve is c for c in drawn)
            ]
            if not entries:
                advice = "A line has no entry in the legend. Give each a `label`, and add a legend."
                raise Mistake("left out the legend", advice)
            names_another = [e for e in entries if any(re.search(p, e, re.I) for p in curves)]
            if names_another == entries and not any(re.search(pattern, e, re.I) for e in entries):
                advice = (
                    f"The legend's `{entries[0][:40].replace('`', '')}` stands beside another line."
                )
                raise Mistake(
                    "mixed up the legend", advice + " Does each `label` go with its curve?"
                )

    def expect_labels(self, legend_entries: int = 0) -> None:
        for axis in "xy":
            if not self.drawn[f"{axis}label"].strip():
                advice = f"The {axis} axis has no label. Tell the reader what it measures."
                raise Mistake("left an axis without a label", advice)
        if len(self.drawn["legend"]) < legend_entries:
            advice = "Give each line a `label` and add a legend, so that one can tell them apart."
            raise Mistake("left out the legend", advice)

    def tracing(self, density: Density) -> list[Curve]:
        """Return the curves, filled or not, that follow this density."""
        found = [curve for curve, _ in self._shapes if _follows(*curve, density)]
        self._recognised += [x for x, _ in found]
        return found

    def _what_is_wrong(self, density: Density, data: np.ndarray, what: str) -> Mistake:
        smooth = [
            (x, y)
            for (x, y), _ in self._shapes
            if len(x) >= FEWEST_POINTS and np.mean(np.diff(y) == 0) < 0.9
            if not any(
                _areas(np.array(bars), data) and len(bars) + 1 >= len(x)
                for bars in self.drawn["histograms"]
            )
        ]
        unknown = [(x, y) for x, y in smooth if not any(x is known for known in self._recognised)]
        for x, y in unknown:
            if mistake := _distortion(x[np.argsort(x)], y[np.argsort(x)], density, what):
                return mistake
        if unknown:
            return Mistake(
                "", f"No curve is {what} with the given parameters: one has another shape."
            )
        twins = [(a, b) for i, a in enumerate(smooth) for b in smooth[:i] if len(a[1]) == len(b[1])]
        if any(np.allclose(a, b) for a, b in twins):
            return Mistake(
                "drew another model's curve", f"One curve is drawn twice, and {what} never."
            )
        return Mistake("left out a curve", f"No curve in the plot is {what}.")


def _follows(x: np.ndarray, y: np.ndarray, density: Density, tolerance: float = 1e-3) -> bool:
    expected = density(x)
    finite = np.isfinite(expected)
    return finite.sum() > 2 and np.allclose(y[finite], expected[finite], tolerance, 1e-6)


def _distortion(x: np.ndarray, y: np.ndarray, density: Density, what: str) -> Mistake | None:
    """Tell whether a curve is this density, but scaled, shifted or stretched."""
    if y.max() <= 0:
        return Mistake(
            "drew no density", f"A curve lies below 0, so it isn't {what}. Is it its log?"
        )
    factor = y.max() / density(x)[y.argmax()]
    if np.isfinite(factor) and _follows(x, y, lambda grid: factor * density(grid)):
        advice = f"Your curve has the shape of {what}, but is {factor:.3g} times as high."
        return Mistake("scaled the curve", advice + " Look at the factor in front.")

    area = np.trapezoid(y, x)
    if np.all(np.diff(y) >= 0) and 0.8 < y[-1] <= 1:
        advice = "A curve only rises, towards 1. That is a cdf, and we want the density."
        return Mistake("drew the cdf", advice)
    if np.array_equal(x, np.arange(len(x))):
        advice = "A curve runs over 0, 1, 2 and so on. `plot` needs the x values too."
        return Mistake("drew a curve without its x values", advice)

    grid = np.linspace(2 * x.min() - x.max(), 2 * x.max() - x.min(), 6000)
    heights = np.nan_to_num(density(grid), posinf=0)
    peak, stretch = grid[heights.argmax()], heights.max() / y.max()
    top = int(y.argmax())
    for at in np.linspace(x[max(0, top - 1)], x[min(len(x) - 1, top + 1)], 21):
        moved = np.interp(peak + (x - at) / stretch, grid, heights) / stretch
        if np.abs(moved - y).max() < 0.02 * y.max():
            if abs(stretch - 1) < 0.02:
                side = "right" if at > peak else "left"
                advice = f"Your curve is {what}, shifted {abs(at - peak):.3g} to the {side}."
                return Mistake("shifted the curve", advice + " Look at its location.")
            advice = f"Your curve has the shape of {what}, but is {stretch:.3g} times as wide."
            return Mistake("stretched the curve", advice + " Look at the parameters that you pass.")
    if 0.7 < area < 1.02:
        advice = f"A curve is a density, but not {what}. Look at its family and its parameters."
        return Mistake("drew another model's curve", advice)
    return None


def _areas(bars: np.ndarray, data: np.ndarray) -> list[float]:
    """Return the total area of the bars, for each reading in which they follow `data`."""
    left, right, height = bars[np.argsort(bars[:, 0])].T
    if len(height) < 3:
        return []
    centre = (left + right) / 2
    areas = []
    # Bars may be drawn narrower than their bins, so also read them as touching.
    for width in (right - left, np.full_like(centre, np.median(np.diff(centre)))):
        edges = np.append(centre[0] - width[0] / 2, centre + width / 2)
        counts = np.histogram(data, np.maximum.accumulate(edges))[0]
        mass = height * width
        if counts.sum() >= 0.8 * len(data):
            gap = np.cumsum(mass / mass.sum() - counts / counts.sum())
            if np.abs(gap).max() < 0.04:
                areas.append(float(mass.sum()))
    return areas
