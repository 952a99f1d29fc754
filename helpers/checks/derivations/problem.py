"""An author's problem, with the random points at which its claims are tried."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from helpers.checks.derivations.formulas import Formula, made
from helpers.checks.derivations.grammar import readings
from helpers.checks.derivations.spelling import plain_spelling
from helpers.checks.derivations.statements import tokens_of
from helpers.checks.derivations.values import POINTS_PER_DATA_SET, Array, Points, Setting
from helpers.checks.derivations.vocabulary import Vocabulary

SAMPLE_SIZES = (3, 5, 4, 7, 6, 8)
Ranges = Mapping[str, tuple[float, float]]  # two whole numbers mean that only those are drawn
Quantity = Callable[..., Array] | str | Sequence[str]


@dataclass(eq=False)
class Problem:
    parameters: Ranges
    quantities: Mapping[str, Quantity]
    data: Ranges = field(default_factory=dict)
    known: Ranges = field(default_factory=dict)
    objective: str = ""  # the estimates are where its derivatives are 0
    solution: Callable[..., Mapping[str, float]] | None = None  # or else what this returns
    expectation: tuple[str, float, float] | None = None  # a density, and the range of its variable

    def __post_init__(self) -> None:
        self._estimates: dict[int, dict[str, Array]] = {}

    @cached_property
    def vocabulary(self) -> Vocabulary:
        vocabulary = Vocabulary(list(self.data), list(self.parameters))
        vocabulary.meanings = {name: [Formula("data", name)] for name in self.data}
        for name in [*self.parameters, *self.known, "N"]:
            vocabulary.meanings[name] = [Formula("symbol", name)]
        vocabulary.meanings.setdefault("n", vocabulary.meanings["N"])
        for name, quantity in self.quantities.items():
            if callable(quantity):
                vocabulary.meanings[name] = [Formula("quantity", name)]
            else:
                texts = [quantity] if isinstance(quantity, str) else quantity
                vocabulary.meanings[name] = [_read(text, vocabulary) for text in texts]
        return vocabulary

    def read(self, text: str) -> Formula:
        """Read one of the author's own formulas."""
        return _read(text, self.vocabulary)

    def points(self, seed: int) -> Points:
        """Return random points, with the true estimates if the problem has any."""
        random, rows = np.random.RandomState(seed), len(SAMPLE_SIZES)
        is_sample = np.arange(max(SAMPLE_SIZES)) < np.array(SAMPLE_SIZES)[:, None]
        symbols = {"N": np.array(SAMPLE_SIZES, float)[:, None]}
        symbols |= {"pi": np.full((rows, 1), np.pi), "e": np.full((rows, 1), np.e)}
        symbols |= {name: _draw(random, ends, (rows, 1)) for name, ends in self.known.items()}
        for name, ends in self.data.items():
            samples = _draw(random, ends, is_sample.shape)
            symbols[name] = np.where(is_sample, samples, samples[:, :1])
        symbols = {name: np.repeat(rows, POINTS_PER_DATA_SET, 0) for name, rows in symbols.items()}
        for name, ends in self.parameters.items():
            symbols[name] = random.uniform(*ends, symbols["N"].shape)

        functions = {name: each for name, each in self.quantities.items() if callable(each)}
        setting = Setting(self.parameters, functions, None)
        if self.expectation:
            density, low, high = self.expectation
            setting.expectation = self.read(density), next(iter(self.data)), low, high
        points = Points(setting, symbols, np.repeat(is_sample, POINTS_PER_DATA_SET, 0))
        if seed not in self._estimates:
            self._estimates[seed] = (
                self._solved(points) if self.solution else self.estimates(points, {})
            )
        return points.moved(**self._estimates[seed])

    def estimates(self, points: Points, equations: Mapping[str, Formula]) -> dict[str, Array]:
        """Solve for each parameter in turn. `equations` are a student's, in place of the true."""
        if self.objective and not self.solution:
            objective = self.read(self.objective)
            slopes = {
                n: made("derivative", objective, Formula("symbol", n)) for n in self.parameters
            }
            equations = slopes | dict(equations)
        # One row of each data set will do.
        few = slice(None, None, POINTS_PER_DATA_SET)
        symbols = {name: value[few] for name, value in points.symbols.items()}
        symbols |= {name: symbols[f"{name}^"] for name in self.parameters if f"{name}^" in symbols}
        assert points.is_sample is not None
        here, found = replace(points, symbols=symbols, is_sample=points.is_sample[few]), {}
        for name, equation in equations.items():
            root = here.root(equation, name)
            here = here.moved(**{name: root, f"{name}^": root})
            found[f"{name}^"] = np.repeat(root, POINTS_PER_DATA_SET, 0)
        return found

    def _solved(self, points: Points) -> dict[str, Array]:
        assert self.solution
        solutions = []
        for number, size in enumerate(SAMPLE_SIZES):
            row = number * POINTS_PER_DATA_SET
            given: dict[str, Any] = {name: points.symbols[name][row, :size] for name in self.data}
            given |= {name: points.symbols[name][row, 0] for name in self.known}
            solutions += [self.solution(**given)] * POINTS_PER_DATA_SET
        return {f"{n}^": np.array([[each[n]] for each in solutions]) for n in self.parameters}


def _draw(random: np.random.RandomState, ends: tuple[float, float], shape: tuple) -> Array:
    if all(isinstance(end, int) for end in ends):
        return random.randint(int(ends[0]), int(ends[1]) + 1, shape).astype(float)
    return random.uniform(*ends, shape)


def _read(text: str, vocabulary: Vocabulary) -> Formula:
    return next(readings(tokens_of(plain_spelling(text), vocabulary.is_name), vocabulary))
