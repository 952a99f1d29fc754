"""A fast maximum likelihood fit of the generalized gamma distribution.

For a fixed c, x**c is gamma distributed, so the best a and scale follow from one equation.
That leaves a search over c alone. Everything is done on z, the standardised logarithm of x, and
in terms of the tilt t = c * std(log x), so that neither the units nor the size of c matter.
"""

import math
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import scipy

# As t goes to 0 the model tends to a log-normal, a grows as 1 / t**2 and the scale underflows.
SMALLEST_TILT = 1e-3
LARGEST_EXPONENT = 700  # exp(710) overflows
# As t goes to infinity the model tends to a power law that ends at the extreme sample.
LARGEST_C = 1e13
TILTS = (0.3, 1, 3, 10, 40, 400)  # a peak is sought wherever the slope turns between two of these
HOPELESS = 0.3  # a fall in log-likelihood per sample after which no peak lies further out


class Profile(NamedTuple):
    """The best fit for one tilt."""

    log_likelihood: float  # per sample of z
    slope: float  # of the log-likelihood against the tilt
    a: float
    log_scale: float  # in units of z


def maximize_likelihood(x: np.ndarray) -> tuple[float, float, float]:
    """Return (a, c, scale) for positive, finite samples that aren't all equal."""
    z = np.log(x)
    centre = float(z.mean())
    z -= centre
    spread = math.sqrt(np.einsum("i,i", z, z) / len(z))
    z /= spread
    z -= z.mean()  # what rounding left matters once a is large
    lowest, highest = float(z.min()), float(z.max())
    weights = np.empty_like(z)

    @cache
    def profile(tilt: float) -> Profile:
        extreme = highest if tilt > 0 else lowest
        np.multiply(np.subtract(z, extreme, out=weights), tilt, out=weights)
        if abs(tilt) * (highest - lowest) > LARGEST_EXPONENT:
            np.maximum(weights, -LARGEST_EXPONENT, out=weights)  # underflow is slow
        total = float(np.exp(weights, out=weights).sum())
        log_mean = math.log(total / len(z))
        gap = tilt * extreme + log_mean  # log of the mean of x**c, less the mean of its log
        a = _gamma_shape(gap)
        return Profile(
            math.log(abs(tilt)) + _stirling_rest(a) - a * gap,
            1 / tilt - a * float(np.einsum("i,i", weights, z)) / total,
            a,
            extreme + (log_mean - math.log(a)) / tilt,
        )

    def slope(tilt: float) -> float:
        return profile(tilt).slope

    # SciPy must be able to hold both the scale and x / scale.
    room = (LARGEST_EXPONENT - max(abs(centre), spread * max(highest, -lowest))) / spread
    nearest = _nearest_tilt(room)
    grid = [nearest, *(tilt for tilt in TILTS if tilt > nearest)]
    candidates = [nearest, -nearest, LARGEST_C * spread, -LARGEST_C * spread]
    for sign in (1, -1):
        for inner, outer in pairwise(sign * tilt for tilt in grid):
            candidates.append(outer)
            if sign * profile(inner).slope > 0 > sign * profile(outer).slope:
                candidates.append(scipy.optimize.brentq(slope, inner, outer, rtol=1e-6))
            if profile(outer).log_likelihood < profile(nearest).log_likelihood - HOPELESS:
                break
    tilt = max(candidates, key=lambda t: profile(t).log_likelihood)
    best = profile(tilt)
    scale = math.exp(centre + spread * best.log_scale)
    if abs(tilt) > TILTS[-1]:  # with so large a c, rounding must not leave a sample outside
        scale = max(scale, x.max()) if tilt > 0 else min(scale, x.min())
    return best.a, tilt / spread, float(scale)


def _nearest_tilt(room: float) -> float:
    """Return the smallest tilt whose log-scale, about log(t**2) / t, is within `room`."""
    return max(SMALLEST_TILT, 2 * scipy.special.lambertw(room / 2).real / room)


def _gamma_shape(gap: float) -> float:
    """Solve log(a) - digamma(a) = gap, from a close guess, by Newton's method in 1 / a."""
    if gap < 1e-4:  # the series is exact here, while the difference would lose its digits
        return (3 + math.sqrt(9 + 12 * gap)) / (12 * gap)
    a = 1 / gap if gap > 1e6 else (3 - gap + math.sqrt((gap - 3) ** 2 + 24 * gap)) / (12 * gap)
    for _ in range(3):
        miss = math.log(a) - float(scipy.special.digamma(a)) - gap
        a = 1 / (1 / a + miss / (a - a * a * float(scipy.special.zeta(2, a))))
    return a


def _stirling_rest(a: float) -> float:
    """Return a log(a) - a - log Gamma(a), without cancellation when a is large."""
    if a > 1e3:
        return 0.5 * math.log(a / (2 * math.pi)) - 1 / (12 * a)
    return a * math.log(a) - a - math.lgamma(a)
