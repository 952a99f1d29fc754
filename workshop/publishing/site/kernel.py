"""Making a notebook's kernel show its figures and questions in the forms that the website needs."""

from collections.abc import Callable
from typing import Any

import matplotlib.pyplot as plt
from IPython import get_ipython
from IPython.display import display
from matplotlib.figure import Figure

from workshop.publishing.site import CONCEPT, FIGURE
from workshop.publishing.site.recording import Budget, record
from workshop.publishing.site.stills import stills


class Website:
    """From now on, each matplotlib figure is shown as its stills."""

    def __init__(self) -> None:
        self.keep_titles = True
        formatter = get_ipython().display_formatter.mimebundle_formatter
        formatter.for_type(Figure, self._bundle)

    def take_over_helpers(self, budget: Budget) -> None:
        """Replace the three things that `helpers` shows. Students' copies know nothing of this."""
        import helpers.checks
        import helpers.sliders

        def show_figure(ax: Any, alt: str) -> None:
            figure: Any = helpers.axes_of(ax).figure
            plt.close(figure)
            display(self._bundle(figure, alt), raw=True)

        def explore(draw: Callable[..., object], alt: str, **sliders: Any) -> None:
            figure = Figure()
            draw(figure.subplots(), **{name: slider.start for name, slider in sliders.items()})
            bundle = self._bundle(figure, alt)
            bundle[FIGURE]["recording"] = record(draw, sliders, budget, self.keep_titles)
            display(bundle, raw=True)

        def ask(concept: Any) -> None:
            question = {"prompt": concept.prompt, "options": concept.options}
            display({CONCEPT: question | {"right": concept.right}}, raw=True)

        helpers.show_figure = helpers.display.show_figure = show_figure
        helpers.explore = helpers.sliders.explore = explore
        helpers.checks.Concept.ask = ask  # type: ignore

    def _bundle(self, figure: Figure, alt: str = "") -> dict[str, Any]:
        return {FIGURE: {"alt": alt, **stills(figure, self.keep_titles)}}
