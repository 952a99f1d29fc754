"""The time that checks add, and how reliably the simulations are judged."""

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
from sample_class import answers
from sample_class.functions import function, question_named

RUNS = 30_000
RUNS_OF_A_MISTAKE = 300


def overhead(question: Question, answer: Callable) -> float:
    """Return the seconds that a check takes, beyond those spent in the answer."""
    inside = 0.0

    def timed(*arguments: Any) -> Any:
        nonlocal inside
        started = time.perf_counter()
        try:
            return answer(*arguments)
        finally:
            inside += time.perf_counter() - started

    started = time.perf_counter()
    with contextlib.redirect_stdout(io.StringIO()):
        question.check(timed)
    return time.perf_counter() - started - inside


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
    times = []
    for name, right in answers.RIGHT.items():
        for body in [*right, *(body for _, body in answers.WRONG[name])]:
            times.append((overhead(question_named(name), function(name, body)), name))
    slowest, name = max(times)
    median = sorted(times)[len(times) // 2][0]
    print(f"{len(times)} checks: median {median:.3f} s, slowest {slowest:.3f} s ({name})")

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
