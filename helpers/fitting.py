"""Maximum likelihood fits, by name."""

from typing import Any

import numpy as np
import scipy  # its parts load when first used
from numpy.typing import ArrayLike

from helpers.generalized_gamma import maximize_likelihood

FEWEST_POINTS = {"normal": 2, "rayleigh": 2, "gamma": 2, "lognormal": 2, "generalized_gamma": 3}


def fit(model: str, x: ArrayLike) -> Any:
    """Fit a model to `x` by maximum likelihood, and return a frozen SciPy distribution.

    `model` is "normal", "rayleigh", "gamma", "lognormal" or "generalized_gamma".
    All but the normal start at 0.
    """
    x, stats = _checked(model, x), scipy.stats
    if model == "generalized_gamma":
        a, c, scale = maximize_likelihood(x)
        return stats.gengamma(a, c, scale=scale)
    if model == "normal":
        loc, scale = stats.norm.fit(x)
        return stats.norm(loc=loc, scale=scale)
    family = {"rayleigh": stats.rayleigh, "gamma": stats.gamma, "lognormal": stats.lognorm}[model]
    *shapes, _, scale = family.fit(x, floc=0)
    return family(*shapes, scale=scale)


def climb(x: np.ndarray, start: tuple[float, float, float] = (1, 1, 1)) -> np.ndarray:
    """Watch SciPy fit a generalized gamma to `x`, and return its (a, c, scale) at every step.

    Left to itself, SciPy begins at the default `start`.
    """
    path = []

    def recording(score: Any, first: Any, args: tuple, disp: int) -> np.ndarray:
        best, steps = scipy.optimize.fmin(score, first, args, disp=disp, retall=True)
        path.extend(steps)
        return best

    family, (a, c, scale) = scipy.stats.gengamma, start
    family.fit(x, a, c, scale=scale, floc=0, optimizer=recording)
    return np.array(path)


def _checked(model: str, values: ArrayLike) -> np.ndarray:
    if model not in FEWEST_POINTS:
        raise ValueError(f"Unknown model {model!r}. Choose from: {', '.join(FEWEST_POINTS)}.")
    x = np.asarray(values, dtype=float)
    if x.ndim != 1:
        raise ValueError(f"x must be one-dimensional, but its shape is {x.shape}.")
    if len(x) < FEWEST_POINTS[model]:
        raise ValueError(f"Too few points: {model} needs {FEWEST_POINTS[model]}, x has {len(x)}.")
    low, high = x.min(), x.max()
    if np.isnan(low):
        raise ValueError(f"x holds NaN, first at index {np.isnan(x).argmax()}.")
    if np.isinf([low, high]).any():
        raise ValueError(f"x holds infinity, first at index {np.isinf(x).argmax()}.")
    if model != "normal" and low <= 0:
        found = "zeros" if low == 0 else "negative values"
        raise ValueError(f"The {model} model is for positive values, but x holds {found}.")
    size = max(abs(low), abs(high))
    # The gamma shapes grow as the square of size / spread, and rounding then swamps them.
    if high - low <= (1e-6 * size if "gamma" in model else 0):
        raise ValueError(f"x is constant, or nearly so (every value is {low:.6g}): nothing to fit.")
    if size > 1e100 or size < 1e-100 or (model != "normal" and low < 1e-100):
        raise ValueError("x holds values beyond 1e-100 to 1e100 in size. Change its units.")
    return x
