"""A question whose answer is a derivation, typed into a string."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from helpers.checks.derivations import report
from helpers.checks.derivations.marking import UNREAD, Marker, wrong_steps
from helpers.checks.derivations.milestones import Milestone, progress
from helpers.checks.derivations.problem import Problem, Quantity
from helpers.checks.derivations.spelling import restore_backslashes
from helpers.checks.questions import BaseQuestion
from helpers.checks.verdicts import NOT_ATTEMPTED, NOT_YET, RIGHT, CallOn, Case, Verdict
from helpers.stub import STUB

LONGEST, MOST_LINES, LONGEST_LINE = 20_000, 200, 1000


class Derivation(BaseQuestion):
    def __init__(
        self, name: str, milestones: dict[str, Milestone], hints: Sequence[str] = (), **problem: Any
    ) -> None:
        """The other arguments are those of `Problem`."""
        super().__init__(name, hints)
        self.milestones, self.problem = milestones, Problem(**problem)
        self._marked = lru_cache(maxsize=16)(self._mark)  # each milestone's cell asks again

    def cases(self, seed: int = 0, milestone: str = "") -> list[Case]:
        if milestone and milestone not in self.milestones:
            raise ValueError(f"{self.name} has the milestones {', '.join(self.milestones)}.")
        for each in self.milestones.values():  # an author's slip shows here, before any marking
            each.targets(self.problem)
        return [{"seed": seed, "milestone": milestone}]

    def verdict(self, call_on: CallOn, cases: Sequence[Case]) -> Verdict:
        """Judge the whole derivation or, if the case names one, a milestone."""
        text, key = call_on({}).value, cases[0]["milestone"]
        is_first = key in ("", next(iter(self.milestones)))
        if not isinstance(text, str):
            advice = f'Write your steps into a string: `{self.name} = r"""`, your lines, `"""`.'
            return Verdict(NOT_ATTEMPTED if text is None else NOT_YET, advice)
        text = text.removeprefix("\n")  # line 1 is the first below the opening quotes
        lines = text.split("\n")
        if len(text) > LONGEST or len(lines) > MOST_LINES or max(map(len, lines)) > LONGEST_LINE:
            limits = f"{MOST_LINES} lines of {LONGEST_LINE:,} characters, and {LONGEST:,} in all"
            return Verdict(
                NOT_YET, f"It is too long to check: keep to {limits}.", needs_marker=True
            )

        marked, reached = self._marked(text, cases[0]["seed"])
        if not marked:
            has_words = sum(map(str.isalpha, text.replace(STUB, ""))) > 20
            advice = "Type one equation a line between the triple quotes, and run both cells."
            return Verdict(NOT_ATTEMPTED, advice, needs_marker=has_words, offers_hint=is_first)
        wrong = wrong_steps(marked)
        wanted = [reached[key]] if key else list(reached.values())
        first = wanted[0].lost_at if key else next(iter(wrong), None)
        is_right = all(each.earned for each in wanted) and (bool(key) or not wrong)
        verdict = Verdict(RIGHT if is_right else NOT_YET)
        if first:
            verdict.line = first.line
            verdict.mistake = first.slip.name if first.slip else ""
        has_unread = any(each.mark == UNREAD for each in marked)
        verdict.needs_marker = has_unread and not is_right and not first
        verdict.advice = report.advice(self.milestones, marked, reached, key)
        verdict.offers_hint = is_first
        if is_first:  # the student sees one typeset derivation
            verdict.details = report.typeset(self.milestones, marked, reached, text, bool(key))
        return verdict

    def state_of(self, answer: Any, verdict: Verdict) -> str:
        return self.verdict(lambda case: self.call(answer, case), self.cases()).state

    def _mark(self, text: str, seed: int) -> tuple:
        with np.errstate(all="ignore"):
            marker = Marker(self.problem, seed)
            marked = marker.mark(restore_backslashes(text).replace("\r\n", "\n"))
            return marked, progress(self.milestones, marked, marker.truth)


def likelihood(
    density: Callable[..., Any], prior: Callable[..., Any] | None = None, of_all_data: bool = False
) -> dict[str, Quantity]:
    """Return the usual names for a density, its likelihood and, given a prior, the posterior."""
    names: dict[str, Quantity] = {"density": density}
    names["likelihood"] = "density" if of_all_data else "prod(density)"
    names |= {"loglik": "log(likelihood)", "NLL": "-loglik", "ll": "loglik", "lik": "likelihood"}
    either = ["density", "likelihood"]
    densities: dict[str, Quantity] = {"(sample)": "density", "(data)": either, "(data|)": either}
    if prior is None:
        names |= {"l": "loglik", "J": "NLL", "L": ["likelihood", "loglik", "NLL"]}
    else:
        names |= {"prior": prior, "posterior": "C likelihood prior", "logpost": "log(posterior)"}
        names |= {"l": ["loglik", "logpost"], "J": "-logpost"}
        names |= {"L": ["likelihood", "loglik", "posterior", "logpost", "J"]}
        densities |= {"(parameter)": "prior", "(parameter|)": "posterior", "(data)": "C"}
    names |= {"loss": "J", "cost": "J", "p": "density", "pdf": "density"}
    for arguments, meaning in densities.items():  # f(a) is left for the student to define
        letters = ["p", "P"] if arguments == "(parameter)" else ["p", "P", "f"]
        names |= {letter + arguments: meaning for letter in letters}
    return names
