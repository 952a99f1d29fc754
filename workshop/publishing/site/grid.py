"""Choosing the positions of a figure's sliders that the website offers."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import compress, product
from math import inf, prod

import numpy as np
from scipy import optimize

Position = tuple[float, ...]
Steps = Sequence[Sequence[float]]  # for each slider, its values in order
STRIDES = [1, 2, 3, 4] + [each * 10**n for n in range(7) for each in (5, 10, 15, 20, 25, 30, 40)]


def steps_of(low: float, high: float, start: float, step: float) -> list[float]:
    """Return the values that a slider has in the notebook. Those of a count are integers."""
    values = {round(low + n * step, 10) for n in range(int((high - low) / step + 1e-9) + 1)}
    return sorted(values | {start})


def thinned(steps: Steps, needed: Sequence[Position], count: float) -> list[list[float]]:
    """Keep about `count` positions at most, at round values, and always the ends and `needed`."""
    choices = []
    for slider, values in enumerate(steps):
        kept = {values[0], values[-1], *(position[slider] for position in needed)}
        step = float(np.median(np.diff(values))) if len(values) > 1 else 1
        multiples = np.round(np.divide(values, step))
        ever_fewer = [
            sorted(kept | {*compress(values, multiples % stride == 0)})
            for stride in STRIDES
            if stride < len(values)
        ]
        choices.append([*ever_fewer, sorted(kept)])
    while prod(len(each[0]) for each in choices) > count:
        if not (can_thin := [each for each in choices if len(each) > 1]):
            break
        max(can_thin, key=lambda each: len(each[0])).pop(0)
    return [each[0] for each in choices]


def best_positions(
    score: Callable[[Position], float | None], steps: Steps, start: Position
) -> list[Position]:
    """Return the best position of all, and the best that moving the first slider alone gives."""

    @cache
    def height(position: Position) -> float:
        found = score(position)
        return -inf if found is None else found

    def nearest(point: Sequence[float]) -> Position:
        pairs = zip(steps, point, strict=True)
        return tuple(each[int(np.abs(np.subtract(each, at)).argmin())] for each, at in pairs)

    def depth(point: Sequence[float]) -> float:
        """Only counts keep to their steps: on steps, a search gets stuck in a narrow ridge."""
        pairs = zip(nearest(point), point, strict=True)
        return -height(tuple(step if isinstance(step, int) else free for step, free in pairs))

    def climbed(position: Position, moving: int) -> Position:
        """Go to the highest neighbour, by the first `moving` sliders, for as long as it rises."""
        while True:
            near = []
            for slider, values in enumerate(steps):
                at, reach = values.index(position[slider]), 1 if slider < moving else 0
                near.append(values[max(0, at - reach) : at + reach + 1])
            best = max(product(*near), key=height)
            if height(best) <= height(position):
                return position
            position = best

    first = [(value, *start[1:]) for value in thinned(steps[:1], [], 30)[0]]
    by_first = climbed(max(first, key=height), 1)
    if len(steps) == 1:
        return [by_first]
    seed = max([by_first, *product(*thinned(steps, [], 64))], key=height)
    bounds = [(each[0], each[-1]) for each in steps]
    # The first simplex reaches from the seed towards the middle of each slider.
    reach = [(hi - lo) / (5 if 2 * at < lo + hi else -5) for at, (lo, hi) in zip(seed, bounds)]  # noqa: B905
    options = {"maxfev": 80 * len(steps), "initial_simplex": [seed, *(seed + np.diag(reach))]}
    found = optimize.minimize(depth, seed, method="Nelder-Mead", bounds=bounds, options=options)
    return [climbed(max(seed, nearest(found.x), key=height), len(steps)), by_first]
