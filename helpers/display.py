"""Showing typeset text, tables and figures in any notebook front end."""

import base64
import io
import sys
from collections.abc import Iterable, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from helpers.plain import checksum, plain

WIDGET = "application/vnd.jupyter.widget-view+json"
WITHOUT_WIDGETS = "Run this cell to get its controls."
# When a notebook is reopened with a new kernel, JupyterLab ignores a widget's plain text, and shows
# an error that has no child elements. This style, saved beside the widget, shows the text instead.
WHEN_REOPENED = f"""<style class="live-output">
.jp-OutputArea-child:has(.live-output) {{ display: none }}
.jp-OutputArea:has(.live-output) .jp-OutputArea-output.jupyter-widgets:not(:has(*)) {{
  visibility: hidden; white-space: nowrap; overflow: hidden;
  &::before {{ content: "{WITHOUT_WIDGETS}"; visibility: visible }}
}}
</style>"""


def publish(bundle: dict[str, Any], alt: str = "") -> None:
    """Display one output. The front end picks the richest form that it knows."""
    from IPython.display import display  # slow to import outside a notebook

    display(bundle, raw=True, metadata={"image/png": {"alt": alt}} if alt else None)


class LiveOutput:
    """Widgets, and below them an output that they change.

    It is an ordinary output, so it is saved with the notebook, and shows where widgets don't.
    In Colab, where each output has a frame of its own, it stands among the widgets.
    """

    def __init__(self, controls: Any, bundle: dict[str, Any], alt: str = "") -> None:
        import ipywidgets  # slow to import
        from IPython.display import display

        self._metadata = {"image/png": {"alt": alt}} if alt else {}
        self._area = ipywidgets.Output() if "google.colab" in sys.modules else None
        if self._area:
            publish(bundle | _view(ipywidgets.VBox([controls, self._area])), alt)
            self.update(bundle)
        else:
            publish({"text/html": WHEN_REOPENED})
            publish(_view(controls) | {"text/plain": WITHOUT_WIDGETS})
            self._handle = display(bundle, raw=True, metadata=self._metadata, display_id=True)

    def update(self, bundle: dict[str, Any]) -> None:
        if self._area:
            with self._area:
                self._area.clear_output(wait=True)
                publish(bundle)
        elif self._handle:  # there is none outside a notebook
            self._handle.update(bundle, raw=True, metadata=self._metadata)


def _view(widget: Any) -> dict[str, Any]:
    return {WIDGET: {"version_major": 2, "version_minor": 0, "model_id": widget.model_id}}


def show(markdown: str) -> None:
    """Display Markdown with $mathematics$. Unlike HTML, Colab typesets it too."""
    publish({"text/markdown": markdown, "text/plain": markdown})


def show_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Display a table whose cells may hold Markdown."""
    alignment = [":--"] + ["--:"] * (len(header) - 1)
    show("\n".join(f"| {' | '.join(map(str, row))} |" for row in [header, alignment, *rows]))


def axes_of(result: Any) -> Axes:
    """Return the Axes in what a plot's check accepts: it, its figure, or the pair of them."""
    while not isinstance(result, Axes):
        result = result.axes if isinstance(result, Figure) else list(result)[-1]
    return result


def numbers_of(result: Any) -> Any:
    """Return what a check accepts as numbers, such as [[2.0]], as one number or a flat array."""
    return np.squeeze(np.array(plain(result), float))[()]


def show_figure(ax: Any, alt: str) -> None:
    """Display the figure of `ax`, with a description for readers who can't see it."""
    ax = axes_of(ax)
    publish(figure_bundle(ax.figure, alt), alt)
    plt.close(ax.figure)  # type: ignore[arg-type]


def figure_bundle(figure: Any, alt: str) -> dict[str, Any]:
    # nbval compares text only, so the text carries a checksum of what is drawn.
    text = f"{alt} [figure data {checksum(figure.axes)}]"
    return {"image/png": base64.b64encode(png(figure)).decode(), "text/plain": text}


def png(figure: Any) -> bytes:
    """Draw a figure once; bbox_inches="tight" would draw it twice."""
    file = io.BytesIO()
    figure.savefig(file, format="png", pil_kwargs={"compress_level": 2})
    return file.getvalue()
