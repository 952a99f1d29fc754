"""Figures that follow sliders."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from helpers.display import LiveOutput, figure_bundle
from helpers.plots import histogram


class Slider(NamedTuple):
    low: float
    high: float
    start: float
    step: float = 0.1


def explore(draw: Callable[..., object], alt: str, **sliders: Slider) -> None:
    """Call `draw(ax, **values)` whenever a slider moves.

    The picture is an ordinary output, so it still shows when a saved notebook is opened again.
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
    scores = []

    def draw(ax: Axes, **parameters: float) -> None:
        distribution = model(**parameters)
        scores.append(np.average(distribution.logpdf(values), weights=counts))
        histogram(x, ax)
        ax.plot(grid, distribution.pdf(grid), label="your model")
        ax.set_ylim(0, 1.35 * ax.patches[0].get_path().vertices[:, 1].max())  # type: ignore
        ax.set_title(f"Log-likelihood per ride: {scores[-1]:.4f}    Your best: {max(scores):.4f}")
        ax.legend(loc="upper right")

    explore(draw, alt, **sliders)
