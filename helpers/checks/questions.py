"""A question whose answer is a function.

It is defined once. The check in the notebook, stock nbgrader and the course's own grader all
reach their verdict through `Question.verdict`.
"""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from helpers.checks import messages
from helpers.checks.calls import call
from helpers.checks.packages import package_warning
from helpers.checks.verdicts import NOT_YET, RIGHT, CallOn, Case, Verdict, judge_cases
from helpers.display import publish, show
from helpers.judging import ROUNDED


@dataclass
class Question:
    name: str
    judge: Callable[..., None]  # judge(result, **case) raises a Mistake unless the result is right
    make_cases: Callable[[np.random.RandomState], list[Case]]
    hints: Sequence[str]
    last_state: str = "Not checked"

    def cases(self, seed: int = 0, cases: Sequence[Case] = ()) -> list[Case]:
        """Return the given `cases`, or else the question's own, drawn with `seed`."""
        return list(cases) or self.make_cases(np.random.RandomState(seed))

    def verdict(self, call_on: CallOn, cases: Sequence[Case]) -> Verdict:
        verdict = judge_cases(self.judge, call_on, cases)
        # Rounding that the student's own check lets through must not cost points on other inputs.
        if (
            verdict.mistake == ROUNDED
            and judge_cases(self.judge, call_on, self.cases()).state == RIGHT
        ):
            return judge_cases(self.judge, call_on, cases, may_round=True)
        return verdict

    def check(self, answer: Callable[..., Any], seed: int = 0, cases: Sequence[Case] = ()) -> None:
        """Try `answer` and say how it did. This raises only while nbgrader is grading."""
        verdict = self.verdict(
            lambda case: call(answer, list(case.values())), self.cases(seed, cases)
        )
        self.last_state, words = verdict.state, messages.explain(self, verdict)
        if verdict.state != RIGHT and os.environ.get("NBGRADER_EXECUTION"):
            raise AssertionError(words)
        show("\n\n".join(filter(None, [words, package_warning(answer, self.judge)])))
        if verdict.case and verdict.outcome and verdict.outcome.drew and verdict.state == NOT_YET:
            picture = call(answer, list(verdict.case.values()), picture=True).picture
            if picture:
                publish({"image/png": picture}, alt="What your function drew for this input.")

    def hint(self, number: int = 1) -> None:
        """Show one hint. Each gives away a little more than the one before."""
        show(messages.hint(self, number))


def question(
    cases: Callable[[np.random.RandomState], list[Case]], hints: Sequence[str]
) -> Callable[[Callable[..., None]], Question]:
    """Make a question from its judge, which bears the name of the student's function."""
    return lambda judge: Question(judge.__name__, judge, cases, hints)
