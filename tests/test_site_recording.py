"""What the website records of a figure with sliders, and the pictures that it makes for phones."""

import base64
import gzip
import json
from itertools import product
from math import prod

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure
from scipy import stats

from helpers import Slider
from workshop.publishing.site import frames, stills
from workshop.publishing.site.grid import best_positions, steps_of, thinned
from workshop.publishing.site.recording import Budget, record

X = np.linspace(0, 1, 50)


def recorded(draw, size=100_000, keep_titles=True, **sliders):
    packed = base64.b64decode(record(draw, sliders, Budget(5, size), keep_titles))
    assert len(packed) <= size
    return json.loads(gzip.decompress(packed))


def points(steps):
    return np.reshape(steps, (-1, 2)).cumsum(axis=0).tolist()


def test_a_frame_holds_what_was_drawn():
    def draw(ax, top):
        ax.plot([0, 5, np.nan, 5, 10], [1, top, 1, 1, 100], "--", color="red", label="<b>$a^2$")
        ax.plot([2.5], [10], "o")
        ax.set(xlim=(0, 10), ylim=(1, 100), yscale="log", title=f"Top: {top}", xlabel="Minutes")
        ax.legend()

    frame = recorded(draw, top=Slider(9, 10, 9, 1))["frames"][1]
    line, dot = frame["shapes"]
    assert [points(each)[:2] for each in line["lines"]] == [
        [[0, 0], [500, 300]],
        [[500, 0], [1000, 600]],
    ]
    assert (line["style"]["stroke"], points(dot["at"])) == ("#ff0000ff", [[250, 300]])
    assert (frame["title"], frame["x"]["label"]) == ("Top: 10", "Minutes")
    assert [place for place, _ in frame["y"]["ticks"]] == [0, 300, 600]
    assert frame["legend"][0]["html"].startswith("&lt;b&gt;<math")
    assert recorded(draw, keep_titles=False, top=Slider(9, 10, 9, 1))["frames"][1]["title"] == ""


@pytest.mark.parametrize(
    "draw",
    [
        lambda ax: ax.fill_between([2, 4], 3, 6),
        lambda ax: ax.fill([2, 4, 4, 2], [3, 3, 6, 6]),
        lambda ax: ax.bar(3, 3, width=2, bottom=3),
        lambda ax: ax.stairs([6], [2, 4], baseline=3, fill=True),
        lambda ax: ax.vlines([2, 4], 3, 6),
        lambda ax: ax.contourf([2, 4], [3, 6], [[1, 1], [1, 1]], levels=[0, 2]),
    ],
)
def test_a_shape_stands_where_its_data_do(draw):
    draw(ax := frames.new_axes())
    ax.set(xlim=(0, 10), ylim=(0, 10))
    shapes = frames.frame(ax)["shapes"]
    found = np.concatenate([points(line) for shape in shapes for line in shape["lines"]])
    assert [*found.min(axis=0), *found.max(axis=0)] == [200, 180, 400, 360]


@pytest.mark.parametrize(
    "draw",
    [
        lambda ax, n: (ax.plot(X, n * X, label=f"n = {n}"), ax.axhline(3), ax.legend()),
        lambda ax, n: (ax.bar(range(n + 1), range(n + 1)), ax.scatter(X, X, c=X), ax.grid()),
        lambda ax, n: (ax.fill_between(X, X**n), ax.annotate("a", (0, 0), (1, 1), arrowprops={})),
        lambda ax, n: (ax.plot(X, X + 1), n == 13 and ax.set(yscale="log", title="Only here")),
        lambda ax, n: (ax.plot(X, X), n == 13 and ax.set_xlabel("Only here")),
        lambda ax, n: (ax.plot(X, X, color="rg"[n == 13], label="same"), ax.legend()),
        lambda ax, n: (ax.plot(X, n * X), ax.invert_yaxis()),
        lambda ax, n: n != 13 and ax.plot(X, n * X),
    ],
)
def test_no_position_leaves_a_trace_on_the_next(draw):
    found = recorded(draw, n=Slider(0, 15, 0, 1))["frames"]
    for n in (12, 13, 14):
        draw(ax := frames.new_axes(), n)
        assert found[n] == frames.frame(ax) | {"score": None}


def test_other_figures_are_pictures_and_a_failure_is_one_frame():
    found = recorded(lambda ax, n: ax.imshow([[1 / n, 0]]), n=Slider(0, 1, 1, 1))["frames"]
    assert ["error" in found[0], "picture" in found[1]] == [True, True]


def test_a_small_budget_thins_the_grid_and_keeps_the_best():
    def draw(ax, a, b):
        ax.plot(X, np.sin(a * X + b))
        return -((a - 3.7) ** 2) - (b - 8.3) ** 2

    found = recorded(draw, size=8000, a=Slider(0, 10, 1.1), b=Slider(0, 10, 2))
    positions = list(product(*(slider["values"] for slider in found["sliders"])))
    assert 16 < len(positions) == len(found["frames"]) < 1000
    assert positions[np.argmax([frame["score"] for frame in found["frames"]])] == (3.7, 8.3)
    assert record(draw, {"a": Slider(0, 1, 0), "b": Slider(0, 1, 0)}, Budget(1, 10), True) is None


def test_a_count_can_go_up_by_one_on_a_coarse_grid():
    found = recorded(lambda ax, n: ax.plot(X, np.sin(n * X)), size=3000, n=Slider(0, 900, 13, 1))
    assert {13, 14} < set(found["sliders"][0]["values"]) and len(found["frames"]) < 100


def test_the_best_is_found_on_a_narrow_ridge():
    x = stats.gengamma(5, 0.7, scale=1.1).ppf(np.linspace(0.005, 0.995, 100))
    steps = [steps_of(0.5, 8, 1.5, 0.1), steps_of(0.4, 3, 1.5, 0.02), steps_of(0.5, 20, 16, 0.1)]

    def score(position):
        return stats.gengamma.logpdf(x, *position[:2], scale=position[2]).mean()

    assert score(best_positions(score, steps, (1.5, 1.5, 16))[0]) > score((5, 0.7, 1.1)) - 0.002


@given(st.lists(st.tuples(st.integers(-50, 50), st.integers(0, 300)), min_size=1, max_size=4),
       st.sampled_from([1, 0.1, 0.05, 7]), st.integers(81, 2000))  # fmt: skip
def test_a_grid_keeps_its_budget_its_ends_and_its_start(ranges, step, count):
    steps = [steps_of(low, low + n * step, low, step) for low, n in ranges]
    start = tuple(each[len(each) // 3] for each in steps)
    grid = thinned(steps, [start], count)
    assert prod(map(len, grid)) <= count
    for kept, every, first in zip(grid, steps, start, strict=True):
        assert {every[0], first, every[-1]} <= set(kept) <= set(every)
    assert grid == steps or prod(map(len, steps)) > count


@pytest.mark.parametrize("kind", ["panels", "colour bar", "twin"])
def test_a_picture_for_a_phone_keeps_its_letters_legible(kind):
    figure = Figure((9, 3), layout="constrained" if kind == "panels" else None)
    ax, *_ = figure.subplots(1, 3 if kind == "panels" else 1, squeeze=False)[0]
    ax.set_title("A title that is a good deal wider than the whole screen of a phone")
    dots = ax.scatter(X, X, c=X, label="dots")
    ax.legend()
    if kind == "colour bar":
        figure.colorbar(dots)
    if kind == "twin":
        ax.twinx().plot(X)
    found = stills.stills(figure, keep_titles=True)
    assert found["narrow"]["width"] < 450 < found["wide"]["width"]
    assert (found["narrow"]["height"] > 500) == (kind == "panels")
    assert list(figure.get_size_inches()) == [9, 3]
