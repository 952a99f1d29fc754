"""Guessing which two edits mend a function together, from what each does alone.

There are too many pairs to run them all. But two slips in different terms add up, and two in
different factors multiply.
"""

from collections.abc import Callable, Sequence

import numpy as np

# Two changes may add up as they are, or in the logarithm, under a root, or in a denominator.
SCALES: list[Callable] = [np.positive, lambda v: np.log(np.abs(v)), np.square, np.reciprocal]
TOLERANCE = 1e-4  # a judge may get the right value from an optimiser


def likely_pairs(
    unedited: np.ndarray, results: Sequence[np.ndarray], right: np.ndarray
) -> list[tuple[int, int]]:
    """Return pairs of positions in `results`, the earliest first."""
    found = set()
    for scale in SCALES if results else []:
        with np.errstate(all="ignore"):
            changes = np.sum(scale(np.array(results)) - scale(unedited), axis=1)
            needed = np.sum(scale(right) - scale(unedited))
            order = np.argsort(changes)
            rest, margin = needed - changes, TOLERANCE * abs(needed)
            starts = np.searchsorted(changes[order], rest - margin)
            ends = np.searchsorted(changes[order], rest + margin)
            # An edit that changes nothing, or all that is needed, is no half of the mending.
            is_part = (np.abs(changes) > margin) & (np.abs(rest) > margin)
        for first in np.flatnonzero(is_part):
            partners = np.sort(order[starts[first] : ends[first]])
            found |= {(int(first), int(second)) for second in partners[partners > first][:5]}
    return sorted(found, key=lambda pair: (sum(pair), pair))
