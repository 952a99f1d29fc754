"""Made-up answers as functions, for trying the checks without a notebook."""

import linecache
import textwrap
from collections.abc import Callable
from functools import cache
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from scipy import optimize, special, stats

import helpers
from helpers.checks import Concept, Derivation, Question
from workshop.grading.test_cells import load_questions

NOTEBOOKS = Path(__file__).parent.parent / "notebooks"


@cache
def _everything() -> list:
    """Return all that each assignment's questions.py defines."""
    modules = [load_questions(path.parent) for path in sorted(NOTEBOOKS.glob("*/questions.py"))]
    return [value for module in modules for value in vars(module).values()]


def all_questions() -> dict[str, Question]:
    return {each.name: each for each in _everything() if isinstance(each, Question)}


def all_concepts() -> dict[str, Concept]:
    return {each.name: each for each in _everything() if isinstance(each, Concept)}


def derivation_named(name: str) -> Derivation:
    return next(q for q in _everything() if isinstance(q, Derivation) and q.name == name)


def question_named(name: str) -> Question:
    return all_questions()[name]


def function(name: str, body: str) -> Callable:
    """Define an answer among the names that a student's notebook has."""
    train, _ = helpers.train_test_split(helpers.load_durations())
    notebook: dict = {
        "np": np,
        "plt": plt,
        "helpers": helpers,
        "train": train,
        "samples": train[:10],
    }
    notebook |= {"optimize": optimize, "special": special, "stats": stats, "N": 10}
    arguments = ", ".join(question_named(name).cases()[0])
    source = f"def {name}({arguments}):\n{textwrap.indent(body, '    ')}\n"
    cell = f"<cell {hash(source)}>"
    linecache.cache[cell] = (0, None, source.splitlines(keepends=True), cell)  # as IPython does
    exec(compile(source, cell, "exec"), notebook)
    return notebook[name]
