"""The chores of the workshop: data, figures, sliders and checks.

What is being taught is written in the notebooks, not here. `for_notebooks.py` lists the names that
they use. Those load when the first is asked for, as most of the instructor's commands need none.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from helpers.for_notebooks import *  # noqa: F403


def __getattr__(name: str) -> Any:
    names = import_module("helpers.for_notebooks")
    for each in ["__all__", *names.__all__]:
        globals().setdefault(each, getattr(names, each))
    if name not in globals():
        raise AttributeError(f"module 'helpers' has no attribute {name!r}")
    return globals()[name]


def __dir__() -> list[str]:
    return __getattr__("__all__")
