"""An author's problem, with the random points at which its claims are tried."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from helpers.checks.derivations.formulas import Formula, Unreadable, made
from helpers.checks.derivations.grammar import readings
from helpers.checks.derivations.spelling import plain_spelling
from helpers.checks.derivations.statements import tokens_of
from helpers.checks.derivations.values import (
    POINTS_PER_DATA_SET,
    Array,
    Points,
    Setting,
    symbols_of,
)
from helpers.checks.derivations.vocabulary import Vocabulary

SAMPLE_SIZES = (3, 5, 4, 7, 6, 8)
GAP = 0.02  # of a symbol's range. No finite difference reaches across it
Ranges = Mapping[str, tuple[float, float]]  # two whole numbers mean that only those are drawn
Quantity = Callable[..., Array] | str | Sequence[str]


@dataclass(eq=False)
class Problem:
    parameters: Ranges
    quantities: Mapping[str, Quantity]
    data: Ranges = field(default_factory=dict)
    known: Ranges = field(default_factory=dict)
    objective: str = ""  # the estimates are where its derivatives are 0
    solution: Callable[..., Mapping[str, float]] | None = None  # but for those that it returns
    expectation: tuple[str, float, float] | None = None  # a density, and the range of its variable
    # For a parameter, a function of the data: the values at which there is no derivative by it.
    corners: Mapping[str, Callable[..., Array]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._check_symbols()
        self._estimates: dict[int, dict[str, Array]] = {}
        self._formulas: dict[str, Formula] = {}
        self.without_a_root: set[str] = set()  # the parameters that `solution` has given

    def _check_symbols(self) -> None:
        if not self.parameters:
            raise ValueError("A derivation needs at least one symbol in `parameters`.")
        symbols = ["N", *self.data, *self.parameters, *self.known]
        for name in symbols:
            if not re.fullmatch("[A-Za-z]+(_[A-Za-z0-9]+)*", name):
                raise ValueError(f"Spell the symbol {name!r} in ASCII letters, like mu or v_0.")
        for name, quantity in self.quantities.items():
            for argument in symbols_of(quantity) if callable(quantity) else []:
                if argument not in symbols:
                    raise ValueError(
                        f"The quantity {name} takes {argument}, "
                        "which isn't in `data`, `parameters` or `known`."
                    )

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
        if text not in self._formulas:
            self._formulas[text] = _read(text, self.vocabulary)
        return self._formulas[text]

    def points(self, seed: int) -> Points:
        """Return random points, with the true estimates if the problem has any."""
        random, rows = np.random.RandomState(seed), len(SAMPLE_SIZES)
        is_sample = np.arange(max(SAMPLE_SIZES)) < np.array(SAMPLE_SIZES)[:, None]
        symbols = {"N": np.array(SAMPLE_SIZES, float)[:, None]}
        symbols |= {"pi": np.full((rows, 1), np.pi), "e": np.full((rows, 1), np.e)}
        symbols |= {name: _draw(random, ends, (rows, 1)) for name, ends in self.known.items()}
        for name, ends in self.data.items():
            samples = np.array([_data_set(random, ends, size) for size in SAMPLE_SIZES])
            symbols[name] = np.where(is_sample, samples, samples[:, :1])
        symbols = {name: np.repeat(rows, POINTS_PER_DATA_SET, 0) for name, rows in symbols.items()}
        for name in self.parameters:
            symbols[name] = self._values_of(name, random, symbols)

        functions = {name: each for name, each in self.quantities.items() if callable(each)}
        setting = Setting(self.parameters, functions, None)
        if self.expectation:
            density, low, high = self.expectation
            setting.expectation = self.read(density), next(iter(self.data)), low, high
        points = Points(setting, symbols, np.repeat(is_sample, POINTS_PER_DATA_SET, 0))
        if seed not in self._estimates:
            solved = self._solved(points) if self.solution else {}
            self._estimates[seed] = solved | self.estimates(points.moved(**solved), {})
        return points.moved(**self._estimates[seed])

    def estimates(self, points: Points, equations: Mapping[str, Formula]) -> dict[str, Array]:
        """Solve for each parameter in turn. `equations` are a student's, in place of the true."""
        if self.objective:
            objective = self.read(self.objective)
            slopes = {
                name: made("derivative", objective, Formula("symbol", name))
                for name in self.parameters
                if name not in self.without_a_root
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

    def _values_of(
        self, name: str, random: np.random.RandomState, symbols: dict[str, Array]
    ) -> Array:
        """Draw a parameter's values, away from any corner."""
        low, high = self.parameters[name]
        values = random.uniform(low, high, symbols["N"].shape)
        if name in self.corners:
            corners = self.corners[name](*(symbols[each] for each in self.data))
            while (is_near := np.abs(corners - values).min(axis=1) < GAP / 2 * (high - low)).any():
                values[is_near] = random.uniform(low, high, (is_near.sum(), 1))
        return values

    def _solved(self, points: Points) -> dict[str, Array]:
        assert self.solution
        solutions = []
        for number, size in enumerate(SAMPLE_SIZES):
            row = number * POINTS_PER_DATA_SET
            given: dict[str, Any] = {name: points.symbols[name][row, :size] for name in self.data}
            given |= {name: points.symbols[name][row, 0] for name in self.known}
            solutions += [self.solution(**given)] * POINTS_PER_DATA_SET
        self.without_a_root = set(solutions[0])
        return {f"{n}^": np.array([[each[n]] for each in solutions], float) for n in solutions[0]}


def _data_set(random: np.random.RandomState, ends: tuple[float, float], size: int) -> Array:
    """Draw samples that differ, as an estimate from equal ones may lie at an edge. It is padded."""
    while True:
        samples = _draw(random, ends, (max(SAMPLE_SIZES),))
        gaps = np.diff(np.sort(samples[:size])) >= GAP * (ends[1] - ends[0])
        if gaps.any() if _are_whole(ends) else gaps.all():
            return samples


def _are_whole(ends: tuple[float, float]) -> bool:
    return all(isinstance(end, int) for end in ends)


def _draw(random: np.random.RandomState, ends: tuple[float, float], shape: tuple) -> Array:
    if _are_whole(ends):
        return random.randint(int(ends[0]), int(ends[1]) + 1, shape).astype(float)
    return random.uniform(*ends, shape)


def _read(text: str, vocabulary: Vocabulary) -> Formula:
    try:
        return next(readings(tokens_of(plain_spelling(text), vocabulary.is_name), vocabulary))
    except Unreadable as error:  # it must not pass for a student's line that can't be read
        raise ValueError(f"The derivation's own formula {text!r} can't be read. {error}") from None
