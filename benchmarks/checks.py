"""The time that checks take, and how reliably the simulations are judged."""

import contextlib
import importlib
import io
import time
from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np

import helpers
from helpers.checks import RIGHT, Question
from helpers.checks.calls import Outcome
from helpers.checks.questions import BaseQuestion
from sample_class import answers, derivations
from sample_class.functions import derivation_named, function, question_named

RUNS = 30_000
RUNS_OF_A_MISTAKE = 300


def duration(question: BaseQuestion, answer: Any) -> float:
    """Return the seconds that a check takes, with the answer's own and the search for a slip."""
    started = time.perf_counter()
    with contextlib.redirect_stdout(io.StringIO()):
        question.check(answer)
    return time.perf_counter() - started


def outcomes(question: Question, answer: Callable, runs: int) -> Counter[str]:
    """Judge an answer on new inputs, and a new random stream, each time."""
    found: Counter[str] = Counter()
    for seed in range(runs):
        verdict = question.verdict(
            lambda case: Outcome(answer(*case.values())), question.cases(seed)
        )
        found[verdict.mistake or verdict.state] += 1
    return found


def quick_bootstrap(x: np.ndarray, statistic: Callable, repeats: int, rng: Any) -> np.ndarray:
    by_row: Any = {"mean": np.mean, "largest": np.max}[statistic.__name__]
    return by_row(rng.choice(x, (repeats, len(x))), axis=1)


def main() -> None:
    helpers.use_style()
    importlib.import_module("IPython.display")  # a kernel has it loaded already
    right_ones = [(name, body) for name, bodies in answers.RIGHT.items() for body in bodies]
    wrong_ones = [(name, body) for name, pairs in answers.WRONG.items() for _, body in pairs]
    for kind, bodies in [("right", right_ones), ("wrong", wrong_ones)]:
        times = sorted((duration(question_named(n), function(n, body)), n) for n, body in bodies)
        (median, _), (slowest, name) = times[len(times) // 2], times[-1]
        print(f"{len(times)} {kind}: median {median:.3f} s, slowest {slowest:.3f} s ({name})")
    for name, right in derivations.RIGHT.items():
        slipped = [derivations.with_slip(name, slip[2]) for slip in derivations.SLIPS[name]]
        slowest = max(duration(derivation_named(name), text) for text in right + slipped)
        print(f"{name}: the slowest check takes {slowest:.3f} s")

    simulate = function("simulate_variances", "return rng.normal(0, sigma, (repeats, n)).var(1)")
    for name, answer in [("simulate_variances", simulate), ("bootstrap", quick_bootstrap)]:
        question = question_named(name)
        failures = RUNS - outcomes(question, answer, RUNS)[RIGHT]
        print(f"{name}: a right answer failed {failures} of {RUNS:,} runs")
        for mistake, body in (wrong for wrong in answers.WRONG[name] if wrong[0]):
            found = outcomes(question, function(name, body), RUNS_OF_A_MISTAKE)
            print(f"  {mistake}: named {found[mistake]}, passed {found[RIGHT]}, of {found.total()}")


if __name__ == "__main__":
    main()
