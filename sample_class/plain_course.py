"""A made-up nbgrader course that has nothing of ours: pandas, scikit-learn, plots and `assert`."""

import json
import random
from pathlib import Path
from typing import NamedTuple

import nbformat
import numpy as np
import pandas as pd
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from sample_class.students import Notebook, answer_cells

NAME = "bikes"
READING = """import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
days = pd.read_csv("days.csv")
days.head()"""
SPLITTING = """from sklearn.model_selection import cross_val_score, train_test_split
days = days.dropna()
train, test = train_test_split(days, random_state=0)
columns = ["temperature", "rain", "weekend"]"""


class Exercise(NamedTuple):
    name: str
    solution: str
    slip: tuple[str, str]  # what a student might write in place of what
    visible: str
    hidden: str


NOTEBOOKS: dict[str, list[str | Exercise]] = {
    "1_tables": [
        READING,
        "days.describe()",
        Exercise(
            "clean",
            "def clean(table):\n    return table.dropna().query('rentals > 0')",
            (".dropna()", ".fillna(0)"),
            "assert not clean(days).isna().any().any()",
            "assert len(clean(days)) == days.temperature.notna().sum()",
        ),
        Exercise(
            "by_month",
            "by_month = clean(days).groupby('month').rentals.mean()\nby_month",
            (".mean()", ".sum()"),
            "assert len(by_month) == 12",
            "assert 200 < by_month.max() < 900",
        ),
        Exercise(
            "chart",
            "chart = by_month.plot.bar()\nchart.set_ylabel('Rentals a day')\nplt.show()",
            ("set_ylabel", "set_title"),
            "assert len(chart.patches) == 12",
            "assert chart.get_ylabel()",
        ),
    ],
    "2_regression": [
        READING,
        "from sklearn.linear_model import LinearRegression\n" + SPLITTING,
        Exercise(
            "model",
            "model = LinearRegression().fit(train[columns], train.rentals)\nmodel.coef_",
            ("()", "(fit_intercept=False)"),
            "assert model.coef_.shape == (3,)",
            "assert abs(model.intercept_ - 300) < 40",
        ),
        Exercise(
            "rmse",
            "def rmse(true, guess):\n    return np.sqrt(np.mean((true - guess) ** 2))",
            ("np.sqrt", "abs"),
            "assert rmse(np.zeros(2), np.full(2, 3.0)) == 3",
            "assert 30 < rmse(test.rentals, model.predict(test[columns])) < 70",
        ),
        Exercise(
            "ax",
            "_, ax = plt.subplots()\nax.scatter(model.predict(test[columns]), test.rentals)\n"
            "ax.set(xlabel='Predicted', ylabel='Counted');",
            ("ax.scatter", "ax.plot"),
            "assert ax.collections",
            "assert len(ax.collections[0].get_offsets()) == len(test)",
        ),
    ],
    "3_classifying": [
        READING,
        "from sklearn.linear_model import LogisticRegression\n"
        "from sklearn.tree import DecisionTreeClassifier\n" + SPLITTING,
        Exercise(
            "busy",
            "busy = train.rentals > train.rentals.median()\nbusy.value_counts()",
            (".median()", ".min()"),
            "assert busy.dtype == bool",
            "assert abs(busy.mean() - 0.5) < 0.02",
        ),
        Exercise(
            "logistic",
            "logistic = LogisticRegression().fit(train[columns], busy)",
            ("[columns]", "[columns[1:]]"),
            "assert len(logistic.classes_) == 2",
            "assert logistic.score(train[columns], busy) > 0.8",
        ),
        Exercise(
            "accuracies",
            "tree = DecisionTreeClassifier(max_depth=3, random_state=0)\n"
            "accuracies = cross_val_score(tree, train[columns], busy, cv=5)\naccuracies",
            ("cv=5", "cv=3"),
            "assert len(accuracies) == 5",
            "assert accuracies.mean() > 0.75",
        ),
    ],
}
EXERCISES = {e.name: e for cells in NOTEBOOKS.values() for e in cells if isinstance(e, Exercise)}


def write(course: Path) -> None:
    folder = course / "source" / NAME
    folder.mkdir(parents=True)
    (course / "nbgrader_config.py").touch()
    _made_up_days().to_csv(folder / "days.csv", index=False)
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    for name, steps in NOTEBOOKS.items():
        cells = [new_markdown_cell(f"# Bike rentals, part {name[0]}")]
        for step in steps:
            cells += [new_code_cell(step)] if isinstance(step, str) else _cells(step)
        written = _labelled(
            new_markdown_cell("Warm, dry days are busy."), f"why_{name[0]}", True, 2
        )
        cells += [new_markdown_cell("What do you conclude?"), written]
        nbformat.write(
            new_notebook(cells=cells, metadata={"kernelspec": kernel}), folder / f"{name}.ipynb"
        )


def typical_work(notebook: Notebook, student: int) -> Notebook:
    """A fifth of the answers are wrong. No two students' code is the same."""
    notebook = json.loads(json.dumps(notebook))
    for name, cell in answer_cells(notebook).items():
        cell["source"] = f"Student {student} would ride on a warm day."
        if exercise := EXERCISES.get(name):
            has_slipped = random.Random(f"{student} {name}").random() < 0.2
            code = exercise.solution.replace(*exercise.slip, int(has_slipped))
            cell["source"] = f"# by student {student}\n{code}"
    return notebook


def _cells(exercise: Exercise) -> list[NotebookNode]:
    test = f"{exercise.visible}\n### BEGIN HIDDEN TESTS\n{exercise.hidden}\n### END HIDDEN TESTS"
    return [
        new_markdown_cell(f"Define `{exercise.name}`."),
        _labelled(new_code_cell(exercise.solution), f"{exercise.name}_answer", True, None),
        _labelled(new_code_cell(test), exercise.name, False, 2),
    ]


def _labelled(cell: NotebookNode, id: str, is_answer: bool, points: int | None) -> NotebookNode:
    label = {"grade_id": id, "solution": is_answer, "locked": not is_answer, "task": False}
    label |= {"grade": points is not None, "schema_version": 3}
    cell.metadata.nbgrader = label | ({} if points is None else {"points": points})
    return cell


def _made_up_days(count: int = 730) -> pd.DataFrame:
    chance, day = np.random.default_rng(0), np.arange(count)
    temperature = (12 - 10 * np.cos(2 * np.pi * day / 365) + chance.normal(0, 3, count)).round(1)
    rain, weekend = chance.exponential(2, count).round(1), (day % 7 > 4).astype(int)
    rentals = 300 + 15 * temperature - 12 * rain + 60 * weekend + chance.normal(0, 50, count)
    temperature[::50] = np.nan
    columns = {"temperature": temperature, "rain": rain, "weekend": weekend}
    return pd.DataFrame({"month": day % 365 * 12 // 365 + 1, **columns, "rentals": rentals.round()})
