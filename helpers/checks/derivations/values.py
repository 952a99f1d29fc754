"""Working out a formula at many points at once.

A point is one data set and one value of each parameter. Each value is an array with a row for each
point, and a column for each sample or just one. Neighbouring rows share a data set.
"""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from scipy import special

from helpers.checks.derivations.formulas import Formula, Unreadable, made

Array = np.ndarray
POINTS_PER_DATA_SET = 4
TOLERANCE = 1e-6
STEP = 2e-3  # of a finite difference, relative to the parameter's range
SOME_CONSTANT = 0.37  # stands for C
MOST_STEPS = 200_000  # for one derivation
ELEMENTWISE: dict[str, Callable[..., Array]] = {
    "log": np.log,
    "exp": np.exp,
    "sqrt": np.sqrt,
    "abs": np.abs,
    "sign": np.sign,
    "sin": np.sin,
    "cos": np.cos,
    "tan": np.tan,
    "sigmoid": special.expit,
    "factorial": lambda n: special.gamma(n + 1),
    "gamma": special.gamma,
    "gammaln": special.gammaln,
    "digamma": special.digamma,
    "gamma'": lambda a: special.gamma(a) * special.digamma(a),
    "normal": lambda x, mean=0, sd=1: (
        np.exp(-(((x - mean) / sd) ** 2) / 2) / sd / np.sqrt(2 * np.pi)
    ),
}
OVER_SAMPLES: dict[str, Callable[..., Array]] = {"total": np.nansum, "product": np.nanprod}
OVER_SAMPLES |= {"mean": np.nanmean, "max": np.nanmax, "min": np.nanmin, "median": np.nanmedian}


class TooMuchWork(Exception):
    pass


@dataclass
class Setting:
    """What all points of one marking share."""

    ranges: Mapping[str, tuple[float, float]]  # of the parameters
    functions: Mapping[str, Callable[..., Array]]  # the quantities that Python works out
    expectation: tuple[Formula, str, float, float] | None  # a density, its variable and its range
    steps: int = 0


@dataclass
class Points:
    setting: Setting
    symbols: Mapping[str, Array]  # an estimate's name ends in ^
    is_sample: Array | None  # rows are padded to one length. None inside an expectation
    believed: Mapping[str, Formula] = field(default_factory=dict)  # in place of these keys

    def __post_init__(self) -> None:
        self._values: dict[str, Array] = {}
        self._shifted: dict[str, Points] = {}

    def moved(self, **symbols: Array) -> "Points":
        return replace(self, symbols={**self.symbols, **symbols})

    def value(self, formula: Formula) -> Array:
        if formula.key not in self._values:
            self.setting.steps += 1 + len(self.symbols["N"]) // 500
            if self.setting.steps > MOST_STEPS:
                raise TooMuchWork
            self._values[formula.key] = self.symbols["N"] * np.nan  # if it needs itself
            try:
                self._values[formula.key] = self._work_out(self.believed.get(formula.key, formula))
            except Unreadable:
                del self._values[formula.key]
                raise
        return self._values[formula.key]

    def root(self, formula: Formula, name: str) -> Array:
        """Return the value of a parameter at which a formula is 0, or NaN where there is none."""
        low, high = self.setting.ranges[name]
        wide = np.sinh(np.linspace(-6, 6, 60)) * (high - low) + low
        if low > 0:  # a slip may lead to a negative root, but never across the pole at 0
            positive = np.union1d(np.geomspace(low / 200, high * 200, 70), [low, high])
            wide = np.concatenate([-positive[::-3], [np.nan], positive])
        grid, near = np.tile(wide, (len(self.symbols["N"]), 1)), self.symbols[name]
        rows = np.arange(len(grid))[:, None]
        for _ in range(5):  # each time, look closer at the nearest change of sign
            many = self._repeated(grid.shape[1]).moved(
                **dict.fromkeys([name, f"{name}^"], grid.reshape(-1, 1))
            )
            heights = many.value(formula)[:, 0].reshape(grid.shape)
            crosses = heights[:, :-1] * heights[:, 1:] <= 0
            far = np.abs(grid[:, :-1] - near) + 1e9 * (low > 0) * (grid[:, :-1] < 0)
            far += 1e6 * ((grid[:, :-1] < low) | (grid[:, 1:] > high))  # a pole may lie out there
            at = np.where(crosses, far, np.inf).argmin(axis=1)[:, None]
            left, right = grid[rows, at], grid[rows, at + 1]
            share = heights[rows, at] / (heights[rows, at] - heights[rows, at + 1])
            found = np.where(crosses[rows, at], left + share * (right - left), np.nan)
            grid = left + (right - left) * np.linspace(0, 1, 12)
        return found

    def _work_out(self, formula: Formula) -> Array:
        kind, name, parts = formula.kind, formula.value, formula.parts
        match kind:
            case "number" | "constant":
                return np.full_like(self.symbols["N"], float(name or SOME_CONSTANT))
            case "symbol" | "data":
                return self.symbols[name]
            case "estimate":
                if f"{name}^" not in self.symbols:
                    raise Unreadable(
                        "There is no estimate here to check it against. Leave out the hats."
                    )
                return self.symbols[f"{name}^"]
            case "named":
                return self._work_out(parts[0])
            case "quantity":
                function = self.setting.functions[name]
                value = function(*(self.symbols[each] for each in symbols_of(function)))
                if np.ndim(value) != 2:
                    raise ValueError(
                        f"The quantity {name} must work element by element, as np.exp does. "
                        'To add it up, name a formula such as "sum(r)" as another quantity.'
                    )
                return value
            case "derivative":
                (variable,) = parts[1].symbols & self.setting.ranges.keys()
                return self._slope(parts[0], variable) / self._slope(parts[1], variable)
            case "expectation":
                return self._expectation(parts[0])
            case "optimum":
                return self._optimum(parts[0], name == "argmax")
        values = [self.value(part) for part in parts]
        match kind:
            case "add":
                return sum(values[1:], values[0])
            case "negative":
                return -values[0]
            case "times":
                return np.prod(np.broadcast_arrays(*values), axis=0)
            case "over":
                return values[0] / values[1]
            case "power":
                return values[0] ** values[1]
        if name in ELEMENTWISE:
            return ELEMENTWISE[name](*values)
        return self._over_samples(name or kind, values[0])

    def _over_samples(self, how: str, values: Array) -> Array:
        if self.is_sample is None:  # inside an expectation, one sample stands for all
            count = self.symbols["N"]
            if how == "product":
                return values**count
            return values * {"total": count, "mean": 1}.get(how, np.nan)
        broken = np.isnan(values).any(axis=1, keepdims=True)
        real = np.where(self.is_sample, np.where(broken, 0, values), np.nan)
        return np.where(broken, np.nan, OVER_SAMPLES[how](real, axis=1, keepdims=True))

    def _slope(self, formula: Formula, name: str) -> Array:
        low, high = self.setting.ranges[name]
        step = STEP * (
            self.symbols[name] if low > 0 else np.full_like(self.symbols[name], high - low)
        )
        if name not in self._shifted:
            many = self._repeated(4)
            offsets = (step * np.array([-2, -1, 1, 2])).reshape(-1, 1)
            self._shifted[name] = many.moved(**{name: many.symbols[name] + offsets})
        heights = self._shifted[name].value(formula).reshape(len(step), 4, -1)
        return np.tensordot([1, -8, 8, -1], heights, axes=(0, 1)) / (12 * step)

    def _expectation(self, formula: Formula) -> Array:
        if self.setting.expectation is None:
            raise Unreadable("An expectation can't be checked in this problem. Put a # before it.")
        density, name, low, high = self.setting.expectation
        nodes, weights = special.roots_legendre(80)
        x = np.tile(low + (high - low) * (nodes + 1) / 2, (len(self.symbols["N"]), 1))
        spread = replace(self.moved(**{name: x}), is_sample=None)
        chances = replace(spread, believed={}).value(density) * weights * (high - low) / 2
        return np.where(chances > 1e-30, chances * spread.value(formula), 0).sum(
            axis=1, keepdims=True
        )

    def _optimum(self, formula: Formula, is_highest: bool) -> Array:
        names = [name for name in self.setting.ranges if name in formula.symbols]
        names = names or list(self.setting.ranges)
        if len(names) != 1:
            raise Unreadable("An argmax can only be checked for one parameter. Put a # before it.")
        (name,) = names

        def height(at: Array) -> Array:
            return (1 if is_highest else -1) * self.moved(**{name: at}).value(formula)

        root = self.root(made("derivative", formula, Formula("symbol", name)), name)
        best = np.where(height(root) > height(root + 0.01), root, np.nan)
        if f"{name}^" not in self.symbols:
            return best
        # An optimum may also lie at an edge or on a corner, where no derivative finds it.
        estimate = self.symbols[f"{name}^"]
        rival = np.fmax(height(root), height(self.symbols[name]))
        return np.where(height(estimate) >= rival - 1e-12 * np.abs(rival), estimate, best)

    def _repeated(self, count: int) -> "Points":
        if len(self.symbols["N"]) * count > 100_000:
            raise Unreadable("It has too many derivatives inside each other.")
        symbols = {name: np.repeat(value, count, axis=0) for name, value in self.symbols.items()}
        is_sample = None if self.is_sample is None else np.repeat(self.is_sample, count, axis=0)
        return replace(self, symbols=symbols, is_sample=is_sample)


def symbols_of(function: Callable) -> list[str]:
    """Return the symbols that a quantity's arguments stand for, such as λ for `lambda_`."""
    return [argument.rstrip("_") for argument in inspect.signature(function).parameters]


def equal(a: Array, b: Array, size: Array | float = 0) -> bool:
    """`size` is that of the terms, where they cancel."""
    allowed = TOLERANCE * (np.minimum(np.abs(a), np.abs(b)) + size)
    return bool(np.all((np.abs(a - b) <= allowed) & np.isfinite(allowed)))


def changes(values: Array) -> Array:
    """Return how each value differs from the first of its data set."""
    by_data_set = values.reshape(-1, POINTS_PER_DATA_SET, values.shape[-1])
    return by_data_set[:, 1:] - by_data_set[:, :1]


def differ_by_a_constant(a: Array, b: Array) -> bool:
    a, b = changes(a), changes(b)
    return equal(a, b, np.abs(a).max(axis=1, keepdims=True))


def differ_by_a_factor(a: Array, b: Array) -> bool:
    ratio = a / b
    return bool(np.all(ratio > 0)) and bool(
        np.all(np.abs(changes(np.log(ratio))) <= 10 * TOLERANCE)
    )


def differ_by_both(a: Array, b: Array) -> bool:
    """Tell whether `a` is a constant plus a positive multiple of `b`."""
    ratio = changes(a) / changes(b)
    return bool(np.all(ratio > 0)) and equal(ratio / 100, ratio[:, :1] / 100, ratio[:, :1])
