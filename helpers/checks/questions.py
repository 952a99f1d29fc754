"""Questions. Each is defined once.

The check in the notebook, stock nbgrader and the course's own grader all reach their verdict
through the question's `verdict`. They differ only in how they call the answer.
"""

import os
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from helpers.checks import messages, notebook
from helpers.checks.calls import call
from helpers.checks.locating import look_closer
from helpers.checks.packages import package_warning
from helpers.checks.verdicts import NOT_YET, RIGHT, CallOn, Case, Verdict, judge_cases
from helpers.display import publish, show
from helpers.judging import ROUNDED

MakeCases = Callable[[np.random.RandomState], list[Case]]
SEARCH_SECONDS = 0.35  # after a check starts, we stop looking for the slip


class BaseQuestion(ABC):
    own_work = False  # the answer may not call the course's own checker or fitter
    judge: Callable[..., None] | None = None

    def __init__(self, name: str, hints: Sequence[str]) -> None:
        self.name, self.hints = name, hints
        self.last_check: notebook.LastCheck | None = None

    @abstractmethod
    def cases(self, *arguments: Any, **options: Any) -> list[Case]: ...

    @abstractmethod
    def verdict(self, call_on: CallOn, cases: Sequence[Case]) -> Verdict: ...

    def explained(
        self, answer: Any, cases: Sequence[Case], verdict: Verdict, seconds: float
    ) -> Verdict:
        """Add what only the answer itself can show, such as where its slip is."""
        return verdict

    def try_on(self, answer: Any, *arguments: Any, **options: Any) -> Verdict:
        """Return the verdict that `check` would show."""
        deadline = time.perf_counter() + SEARCH_SECONDS
        cases = self.cases(*arguments, **options)
        verdict = self.verdict(lambda case: self.call(answer, case), cases)
        if verdict.state != NOT_YET or os.environ.get("NBGRADER_EXECUTION"):
            return verdict
        return self.explained(answer, cases, verdict, deadline - time.perf_counter())

    def check(self, answer: Any, *arguments: Any, **options: Any) -> None:
        """Try `answer` and say how it did. This raises only while nbgrader is grading."""
        is_grading = bool(os.environ.get("NBGRADER_EXECUTION"))
        verdict = None if is_grading else notebook.unnoticed_edit(self.name, answer)
        verdict = verdict or self.try_on(answer, *arguments, **options)
        self.last_check = notebook.LastCheck(self.name, answer, self.state_of(answer, verdict))
        words = messages.explain(self, verdict)
        if verdict.state != RIGHT and is_grading:
            raise AssertionError(words)
        show("\n\n".join(filter(None, [words, package_warning(answer, self.judge)])))
        if verdict.case and verdict.outcome and verdict.outcome.drew and verdict.state == NOT_YET:
            picture = call(answer, list(verdict.case.values()), picture=True).picture
            if picture:
                publish({"image/png": picture}, alt="What your function drew for this input.")

    def hint(self, number: int = 1) -> None:
        """Show one hint. Each gives away a little more than the one before."""
        show(messages.hint(self, number))

    def call(self, answer: Any, case: Case) -> Any:
        return call(answer, list(case.values()), own_work=self.own_work)

    def state_of(self, answer: Any, verdict: Verdict) -> str:
        """Return the state of the whole answer, given the verdict of one check of it."""
        return verdict.state

    @property
    def last_state(self) -> str:
        return self.last_check.state_now() if self.last_check else "Not checked"


class Question(BaseQuestion):
    """A question whose answer is a function, or a plain value."""

    judge: Callable[..., None]  # judge(result, **case) raises a Mistake unless the result is right

    def __init__(
        self,
        name: str,
        judge: Callable[..., None],
        make_cases: MakeCases | None,
        hints: Sequence[str],
        own_work: bool = False,
    ) -> None:
        super().__init__(name, hints)
        self.judge, self.make_cases, self.own_work = judge, make_cases, own_work

    def cases(self, seed: int = 0, cases: Sequence[Case] = ()) -> list[Case]:
        """Return the given `cases`, or else the question's own, drawn with `seed`."""
        if cases or self.make_cases is None:
            return list(cases) or [{}]
        return self.make_cases(np.random.RandomState(seed))

    def verdict(self, call_on: CallOn, cases: Sequence[Case]) -> Verdict:
        verdict = judge_cases(self.judge, call_on, cases)
        # Rounding that the student's own check lets through must not cost points on other inputs.
        is_rounded = verdict.mistake == ROUNDED
        if is_rounded and judge_cases(self.judge, call_on, self.cases()).state == RIGHT:
            return judge_cases(self.judge, call_on, cases, may_round=True)
        return verdict

    def explained(
        self, answer: Any, cases: Sequence[Case], verdict: Verdict, seconds: float
    ) -> Verdict:
        return look_closer(self, answer, cases, verdict, seconds)


def question(
    cases: MakeCases | None = None, hints: Sequence[str] = (), own_work: bool = False
) -> Callable[[Callable[..., None]], Question]:
    """Make a question from its judge, which bears the name of the student's function or value."""
    return lambda judge: Question(judge.__name__, judge, cases, hints, own_work)
