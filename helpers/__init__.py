"""The chores of the workshop: data, figures, sliders and checks.

What is being taught is written in the notebooks, not here.
"""

from helpers.checks import solved, summary
from helpers.data import data_origin, load_durations, train_test_split
from helpers.display import axes_of, numbers_of, show, show_figure, show_table
from helpers.fitting import fit
from helpers.plots import histogram, use_style
from helpers.sliders import Slider, explore, fit_by_hand

__all__ = [
    "Slider",
    "axes_of",
    "data_origin",
    "explore",
    "fit",
    "fit_by_hand",
    "histogram",
    "load_durations",
    "numbers_of",
    "show",
    "show_figure",
    "show_table",
    "solved",
    "summary",
    "train_test_split",
    "use_style",
]
