"""Figures that follow sliders."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import StepPatch

from helpers.display import LiveOutput, figure_bundle
from helpers.plots import histogram

NOTEBOOK_ONLY = "notebook-only"  # the website leaves out a title with this gid


class Slider(NamedTuple):
    low: float
    high: float
    start: float
    step: float = 0.1


def explore(draw: Callable[..., object], alt: str, **sliders: Slider) -> None:
    """Call `draw(ax, **values)` whenever a slider moves.

    The picture is an ordinary output, so it still shows when a saved notebook is opened again.
    If `draw` returns a score to be raised, the website's coarser sliders include its best position.
    """
    import ipywidgets  # slow to import

    controls = {}
    for name, (low, high, start, step) in sliders.items():
        is_count = all(isinstance(value, int) for value in (low, high, start, step))
        kind = ipywidgets.IntSlider if is_count else ipywidgets.FloatSlider
        controls[name] = kind(start, min=low, max=high, step=step, description=name)
        controls[name].continuous_update, controls[name].layout.width = False, "26em"
        controls[name].style.description_width = f"{max(map(len, sliders)) + 1}ch"

    def drawn() -> dict[str, Any]:
        figure = Figure()
        draw(figure.subplots(), **{name: control.value for name, control in controls.items()})
        return figure_bundle(figure, alt)

    picture = LiveOutput(ipywidgets.VBox(list(controls.values())), drawn(), alt)
    for control in controls.values():
        control.observe(lambda change: picture.update(drawn()), "value")


def fit_by_hand(x: np.ndarray, model: Callable[..., Any], alt: str, **sliders: Slider) -> None:
    """Draw `model(**values)`, a SciPy distribution, over the rides, and keep the best score."""
    values, counts = np.unique(x, return_counts=True)
    grid = np.linspace(-10, x.max(), 400)
    bars: Any = histogram(x, Figure().subplots())
    heights, edges, _ = bars.patches[0].get_data()
    scores = []

    def draw(ax: Axes, **parameters: float) -> float:
        distribution = model(**parameters)
        scores.append(np.average(distribution.logpdf(values), weights=counts))
        # Many times quicker than drawing the histogram anew.
        ax.add_artist(StepPatch(heights, edges, facecolor="lightgray", lw=0, label="rides"))
        ax.plot(grid, distribution.pdf(grid), label="your model")
        ax.set(xlabel=bars.get_xlabel(), ylabel=bars.get_ylabel(), ylim=(0, 1.35 * heights.max()))
        ax.set_title(f"Log-likelihood per ride: {scores[-1]:.4f}", loc="left")
        ax.set_title(f"Your best: {max(scores):.4f}", loc="right", gid=NOTEBOOK_ONLY)
        ax.legend(loc="upper right")
        return scores[-1]

    explore(draw, alt, **sliders)
