"""Using each library once before the forks. All of them leave much to their first call."""

import io

import matplotlib.pyplot as plt
import numpy as np

from helpers.checks.calls import call


def use_matplotlib() -> object:
    _, ax = plt.subplots()
    ax.hist([1, 2], label="x")
    ax.plot([1, 2], "o--")
    ax.scatter([1], [2])
    ax.set(xscale="log", xlabel=r"$\sigma$")
    ax.legend()
    return ax


def use_helpers() -> object:
    import helpers

    return helpers.histogram(np.array([1.0, 2.0]))


def use_scipy() -> None:
    from scipy import stats

    stats.norm(1).pdf([1, 2])


def use_pandas() -> object:
    import pandas as pd

    table = pd.read_csv(io.StringIO("a,b,c\n1,2.5,x\n2,,y")).query("a > 0")
    print(table.describe(), table.to_html(), table.c.value_counts())
    return table.groupby("a").b.mean().plot.bar()


def use_sklearn() -> None:
    import pandas as pd
    from sklearn import cluster, ensemble, linear_model, model_selection, pipeline  # noqa: F401

    table = pd.DataFrame({"x": range(8), "y": [0, 1] * 4})
    model = linear_model.LogisticRegression()
    model_selection.cross_val_score(model, table[["x"]], table.y, cv=2)


def use_seaborn() -> object:
    import seaborn

    return seaborn.histplot([1, 2])


USES = {
    "matplotlib": use_matplotlib,
    "helpers": use_helpers,
    "scipy": use_scipy,
    "pandas": use_pandas,
    "sklearn": use_sklearn,
    "seaborn": use_seaborn,
}


def warm_up(package: str) -> None:
    if package in USES:
        call(USES.pop(package), [], picture=True)
