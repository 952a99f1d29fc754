"""Figures that follow sliders."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from helpers.display import figure_bundle, png, publish
from helpers.plots import histogram


class Slider(NamedTuple):
    low: float
    high: float
    start: float
    step: float = 0.1


def explore(draw: Callable[..., object], alt: str, **sliders: Slider) -> None:
    """Call `draw(ax, **values)` whenever a slider moves.

    The output also holds the first picture, which stands in where widgets don't show.
    """
    import ipywidgets  # slow to import

    controls = {
        name: ipywidgets.FloatSlider(
            start, min=low, max=high, step=step, description=name, continuous_update=False
        )
        for name, (low, high, start, step) in sliders.items()
    }

    def drawn() -> Figure:
        figure = Figure()
        draw(figure.subplots(), **{name: control.value for name, control in controls.items()})
        return figure

    def redraw(_change: object) -> None:
        picture.value = png(drawn())

    first = drawn()
    picture = ipywidgets.Image(value=png(first), layout={"max_width": "720px"})
    for control in controls.values():
        control.observe(redraw, "value")
    panel = ipywidgets.VBox([*controls.values(), picture])
    view = {"version_major": 2, "version_minor": 0, "model_id": panel.model_id}
    publish(figure_bundle(first, alt) | {"application/vnd.jupyter.widget-view+json": view}, alt)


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
