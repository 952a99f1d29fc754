"""The look of the figures, and the histogram that most of them start from."""

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

# Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"]


def use_style() -> None:
    """Make every later figure readable, in light and dark themes."""
    plt.rcParams.update(
        {
            "axes.prop_cycle": plt.cycler(color=COLOURS),
            "axes.spines.right": False,
            "axes.spines.top": False,
            "figure.dpi": 100,
            "figure.facecolor": "white",
            "figure.figsize": (7.2, 4),
            "figure.subplot.bottom": 0.14,
            "figure.subplot.left": 0.12,
            "figure.subplot.right": 0.97,
            "figure.subplot.top": 0.9,
            "legend.frameon": False,
            "lines.linewidth": 2,
        }
    )


def histogram(durations: np.ndarray, ax: Axes | None = None) -> Axes:
    """Draw ride durations as a density, with a bar for each minute."""
    if ax is None:
        _, ax = plt.subplots()
    heights, edges = np.histogram(durations, np.arange(0, durations.max() + 1), density=True)
    ax.stairs(heights, edges, fill=True, color="lightgray", label="rides")
    ax.set(xlabel="Duration (minutes)", ylabel="Density (per minute)")
    return ax
