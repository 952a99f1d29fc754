"""Naming how a wrong result differs from the right one, across all the cases."""

from collections.abc import Sequence
from numbers import Real

import numpy as np

from helpers.checks.verdicts import Case
from helpers.judging import FIT_TOLERANCE, Mistake, close, is_sequence

ORDINALS = ["first", "second", "third"]
POWERS_OF_N = {1: "N", 0.5: "√N", 2: "N²"}


def pattern_in(mistakes: Sequence[Mistake | None], cases: Sequence[Case]) -> Mistake | None:
    """`mistakes` has one entry for each case, or None where the result was right."""
    failed = [
        (m, _count(case))
        for m, case in zip(mistakes, cases, strict=True)
        if m and m.right is not None
    ]
    if len(failed) < 2:
        return None
    found, right = ([np.ravel(getattr(m, part)) for m, _ in failed] for part in ("found", "right"))
    counts = [count for _, count in failed]
    if all(len(each) == len(right[0]) and len(each) in (2, 3) for each in right):
        columns = [np.array(values).T for values in (found, right)]
        wrong = [
            i
            for i, (a, b) in enumerate(zip(*columns, strict=True))
            if not close(a, b, FIT_TOLERANCE)
        ]
        if len(wrong) == 1:
            which = ORDINALS[wrong[0]]
            detail = _relation(columns[0][wrong[0]], columns[1][wrong[0]], np.array(counts))
            advice = f"Only your {which} value is wrong. "
            advice += detail.advice if detail else "Derive it again."
            return Mistake(f"got only the {which} value wrong", advice)

    sizes = np.repeat(counts, [len(each) for each in right])
    if relation := _relation(np.concatenate(found), np.concatenate(right), sizes):
        return relation
    passed = [_count(case) for m, case in zip(mistakes, cases, strict=True) if m is None]
    if passed and set(passed) == {1} and 1 not in counts:
        advice = "It is right for one sample, and wrong for more. What must count for each sample?"
        return Mistake("right only for one sample", advice)
    return None


def _relation(found: np.ndarray, right: np.ndarray, counts: np.ndarray) -> Mistake | None:
    with np.errstate(all="ignore"):
        ratio, gap = found / right, found - right
        if _is_constant(ratio):
            advice = f"It is always {ratio[0]:.4g} times the right value. Look for a lost factor."
            return Mistake("off by a constant factor", advice)
        for power, shown in POWERS_OF_N.items():
            for sign, size in [(1, "large"), (-1, "small")]:
                if _is_constant(ratio / counts ** (sign * power)):
                    advice = f"It is too {size} by a factor that grows as {shown}."
                    return Mistake("off by a power of N", advice + " Look at your sums and means.")
        for each, words in [(gap, ""), (gap / counts, " for each sample")]:
            if _is_constant(each):
                advice = f"It is always off by the same amount{words}. Look at the constant terms."
                return Mistake(f"off by a constant{words}", advice)
        for power, name in [(2, "the square"), (0.5, "the square root"), (-1, "the reciprocal")]:
            if close(found, right**power, 1e-4):
                return Mistake(f"returned {name}", f"It is {name} of the right value.")
    return None


def _is_constant(values: np.ndarray) -> bool:
    return bool(np.isfinite(values[0]) and values[0] and close(values, values[0], 1e-4))


def _count(case: Case) -> float:
    """Return the number of samples in a case: its `n`, or the length of `x` or of any array."""
    if isinstance(case.get("n"), Real) and case["n"]:
        return float(case["n"])
    lengths = {name: len(value) for name, value in case.items() if is_sequence(value)}
    return float(lengths.get("x", max(lengths.values(), default=np.nan)))
