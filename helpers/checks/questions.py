"""Questions, their checks and their hints.

A question is defined once. The check in the notebook, stock nbgrader and the course's own
grader all reach their verdict through `Question.verdict`.
"""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from helpers.checks.calls import Outcome, call
from helpers.display import publish, show, show_table
from helpers.judging import Mistake

Case = dict[str, Any]  # the arguments of one call, in order
RIGHT, NOT_YET, NOT_ATTEMPTED = "Right", "Not yet", "Not attempted"
SIGNS = {RIGHT: "✓", NOT_YET: "✗", NOT_ATTEMPTED: "○"}


@dataclass
class Verdict:
    state: str
    advice: str = ""
    mistake: str = ""  # the mistake's name, if it has one
    case: Case | None = None  # the input that showed it
    outcome: Outcome | None = None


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

    def check(self, answer: Callable[..., Any], seed: int = 0, cases: Sequence[Case] = ()) -> None:
        """Try `answer` and say how it did. This raises only while nbgrader is grading."""
        tried = self.cases(seed, cases)
        verdict = self.verdict(lambda case: call(answer, list(case.values())), tried)
        self.last_state = verdict.state
        if verdict.state != RIGHT and os.environ.get("NBGRADER_EXECUTION"):
            raise AssertionError(self.explain(verdict))
        show(self.explain(verdict))
        if verdict.case and verdict.outcome and verdict.outcome.drew and verdict.state == NOT_YET:
            picture = call(answer, list(verdict.case.values()), picture=True).picture
            if picture:
                publish({"image/png": picture}, alt="What your function drew for this input.")

    def hint(self, number: int = 1) -> None:
        """Show one hint. Each gives away a little more than the one before."""
        if number not in range(1, len(self.hints) + 1):
            show(f"`{self.name}` has hints 1 to {len(self.hints)}.")
        else:
            show(f"**Hint {number} of {len(self.hints)}.** {self.hints[int(number) - 1]}")

    def verdict(self, call_on: Callable[[Case], Outcome], cases: Sequence[Case]) -> Verdict:
        """Judge an answer, given a way to call it. Stops at the first case that it fails."""
        for case in cases:
            outcome = call_on(case)
            if outcome.blank:
                return Verdict(
                    NOT_ATTEMPTED, "Write your code in place of `pass` and run both cells."
                )
            try:
                self._judge(outcome, case)
            except Mistake as mistake:
                if not mistake.name and not outcome.error:
                    mistake = _ignored_input(outcome, case, cases, call_on) or mistake
                return Verdict(NOT_YET, mistake.advice, mistake.name, case, outcome)
        count = f"{len(cases)} inputs, such as" if len(cases) > 1 else "the input"
        return Verdict(RIGHT, f"It passed on {count} {_quoted(cases[0])}.")

    def explain(self, verdict: Verdict) -> str:
        """Put a verdict into words, as Markdown."""
        parts = [f"**{SIGNS[verdict.state]} {verdict.state}:** `{self.name}`. {verdict.advice}"]
        if verdict.case and verdict.outcome:
            outcome = verdict.outcome
            if outcome.error:
                parts.append(_verbatim(outcome.error))
            returned = "" if outcome.error or outcome.drew else _short(outcome.value)
            result = f" It returned `{returned.replace('`', '')}`." if returned else ""
            parts.append(f"The check tried {_quoted(verdict.case)}.{result}")
            if outcome.printed.strip():
                parts += ["It printed:", _verbatim(outcome.printed)]
        if verdict.state != RIGHT and self.hints:
            parts.append(f"For a hint, run `questions.{self.name}.hint(1)` in a new cell.")
        return "\n\n".join(parts)

    def _judge(self, outcome: Outcome, case: Case) -> None:
        if outcome.error:
            raise Mistake("", "Your function stopped with an error:")
        if outcome.value is None:
            if outcome.printed and not outcome.drew:
                advice = "It prints, but returns nothing. Only `return` hands a value back."
                raise Mistake("printed instead of returning", advice)
            wanted = "the Axes that it drew on" if outcome.drew else "its result"
            raise Mistake("returned nothing", f"It returns nothing. Let it `return` {wanted}.")
        # Wrong answers lead to logs of negative numbers and the like.
        with np.errstate(all="ignore"):
            self.judge(outcome.value, **case)


def question(
    cases: Callable[[np.random.RandomState], list[Case]], hints: Sequence[str]
) -> Callable[[Callable[..., None]], Question]:
    """Make a question from its judge, which bears the name of the student's function."""
    return lambda judge: Question(judge.__name__, judge, cases, hints)


def solved(*questions: Question) -> bool:
    """Tell whether these checks last said "Right". If not, say what the cell is waiting for."""
    waiting = [f"`{each.name}`" for each in questions if each.last_state != RIGHT]
    if waiting:
        show(f"*Run this cell again once the check says Right for* {' and '.join(waiting)}.")
    return not waiting


def summary(*questions: Question) -> None:
    """Sum up the notebook's checks, and say how to hand it in."""
    rows = [(f"`{q.name}`", f"{SIGNS.get(q.last_state, '○')} {q.last_state}") for q in questions]
    show_table(["Code answer", "Last check"], rows)
    still_open = sum(each.last_state != RIGHT for each in questions)
    show(
        f"**{still_open} of {len(questions)} code answers still open.** This is not a grade: "
        "grading tries other inputs too, and a person reads your written answers. "
        "Make sure that none of those still says YOUR ANSWER HERE.\n\n"
        "**To hand in,** restart and run all cells, save, and upload the `.ipynb` file "
        "where your course asks for it.\n\n"
        "- In Colab: *File → Download → Download .ipynb*.\n"
        "- In Jupyter: *File → Save Notebook*, then *File → Download*."
    )


def _ignored_input(
    outcome: Outcome, case: Case, cases: Sequence[Case], call_on: Callable[[Case], Outcome]
) -> Mistake | None:
    name = "ignored its argument"
    if outcome.outside_data:
        advice = f"It reads the notebook's `{outcome.outside_data}`, and the check passes its own."
        return Mistake(name, advice + " Work from the function's arguments alone.")
    other = next((each for each in cases if each is not case), None)
    is_infinite = isinstance(outcome.value, float) and np.isinf(outcome.value)
    if other is not None and not is_infinite and call_on(other).value == outcome.value:
        return Mistake(name, "It gives the same result for different inputs. Use its arguments.")
    return None


def _quoted(case: Case) -> str:
    return ", ".join(f"`{name} = {_short(value)}`" for name, value in case.items())


def _short(value: Any) -> str:
    if isinstance(value, np.ndarray | list | tuple) and np.iterable(value):
        items = [_short(item) for item in value[: 6 if len(value) <= 6 else 3]]
        rest = f", … {len(value):,} values" if len(value) > 6 else ""
        return f"[{', '.join(items)}{rest}]"[:200]
    if isinstance(value, float):
        return f"{value:.6g}"
    if isinstance(value, np.random.Generator):
        return "a random generator"
    if hasattr(value, "dist"):  # a frozen SciPy distribution
        named = [f"{name}={_short(item)}" for name, item in value.kwds.items()]
        return f"stats.{value.dist.name}({', '.join([*map(_short, value.args), *named])})"
    return getattr(value, "__name__", repr(value))[:80]


def _verbatim(text: str) -> str:
    return "```text\n" + re.sub("`{3,}", "``", text.strip()) + "\n```"
