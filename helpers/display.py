"""Showing typeset text, tables and figures in any notebook front end."""

import base64
import io
from collections.abc import Iterable, Sequence
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.axes import Axes

from helpers.plain import checksum


def publish(bundle: dict[str, Any], alt: str = "") -> None:
    """Display one output. The front end picks the richest form that it knows."""
    from IPython.display import display  # slow to import outside a notebook

    display(bundle, raw=True, metadata={"image/png": {"alt": alt}} if alt else None)


def show(markdown: str) -> None:
    """Display Markdown with $mathematics$. Unlike HTML, Colab typesets it too."""
    publish({"text/markdown": markdown, "text/plain": markdown})


def show_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Display a table whose cells may hold Markdown."""
    alignment = [":--"] + ["--:"] * (len(header) - 1)
    show("\n".join(f"| {' | '.join(map(str, row))} |" for row in [header, alignment, *rows]))


def show_figure(ax: Axes, alt: str) -> None:
    """Display the figure of `ax`, with a description for readers who can't see it."""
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
