"""The vocabulary in which questions judge plots: by the data in the axes, never by pixels."""

from collections.abc import Callable
from typing import Any

import numpy as np

from helpers.judging import Mistake

Density = Callable[[np.ndarray], np.ndarray]


class Plot:
    """What a plot answer returned, as `helpers.plain.describe` saw it."""

    def __init__(self, result: Any) -> None:
        while isinstance(result, list) and result:  # a figure, or the pair (figure, axes)
            result = result[-1]
        if not (isinstance(result, dict) and "curves" in result):
            advice = "It should return the Axes that it drew on: the `ax` of `plt.subplots()`."
            raise Mistake("returned the wrong kind of result", advice)
        self.drawn = result
        curves = [np.array(curve, float) for curve in result["curves"]]
        curves = [curve[np.isfinite(curve).all(axis=1)] for curve in curves]
        self.curves = [(curve[:, 0], curve[:, 1]) for curve in curves if len(curve)]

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
        return bool(self._tracing(density))

    def expect_curve(self, density: Density, data: np.ndarray, what: str) -> None:
        """Expect a smooth curve of `density` across the bulk of `data`."""
        grids = self._tracing(density)
        if not grids:
            raise Mistake("", f"No curve in the plot is {what} with the given parameters.")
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
        """Tell whether a straight line stands at this `position` of the "x" or "y" axis."""
        along = [x if axis == "x" else y for x, y in self.curves]
        return any(len(v) > 1 and np.abs(v - position).max() <= tolerance for v in along)

    def expect_labels(self, legend_entries: int = 0) -> None:
        for axis in "xy":
            if not self.drawn[f"{axis}label"].strip():
                advice = f"The {axis} axis has no label. Tell the reader what it measures."
                raise Mistake("left an axis without a label", advice)
        if len(self.drawn["legend"]) < legend_entries:
            advice = "Give each line a `label` and add a legend, so that one can tell them apart."
            raise Mistake("left out the legend", advice)

    def _tracing(self, density: Density) -> list[np.ndarray]:
        grids = []
        for x, y in self.curves:
            expected = density(x)
            finite = np.isfinite(expected)
            if finite.sum() > 2 and np.allclose(y[finite], expected[finite], 1e-3, 1e-6):
                grids.append(x)
        return grids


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
