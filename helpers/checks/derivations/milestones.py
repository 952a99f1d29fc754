"""Which milestones a marked derivation has earned. One slip costs one milestone."""

from dataclasses import dataclass
from itertools import chain

from helpers.checks.derivations.claims import Beliefs, Claim, differentiated_by
from helpers.checks.derivations.formulas import Formula, made
from helpers.checks.derivations.marking import (
    FOLLOWS,
    UNTRIED,
    WRONG,
    Marked,
    Step,
    is_closed,
    solved_for,
)
from helpers.checks.derivations.problem import Problem


@dataclass(frozen=True)
class Milestone:
    formula: str  # such as "dl/dmu" or "mu_hat". Join several with " and " or with " or "
    description: str  # such as "the estimate of $\\mu$"

    def targets(self, problem: Problem) -> list[list[Formula]]:
        """Return a list for each part that "and" joins. Any formula in a list will do for it."""
        parts = self.formula.split(" and ")
        return [[problem.read(text) for text in part.split(" or ")] for part in parts]


@dataclass(frozen=True)
class Progress:
    earned: bool
    lost_at: Step | None = None  # the wrong line that cost it
    is_twice: bool = False  # it has two different answers
    follows: int | None = None  # the wrong line that its answer follows from


def progress(
    milestones: dict[str, Milestone], marked: list[Marked], truth: Beliefs
) -> dict[str, Progress]:
    steps = [step for statement in marked for step in statement.steps]
    targets = {key: each.targets(truth.problem) for key, each in milestones.items()}
    answers = {
        key: [[s for s in steps if any(_answers(s, t, truth) for t in any_of)] for any_of in all_of]
        for key, all_of in targets.items()
    }
    # A wrong step costs the milestone that it is about, or else the next one that is answered.
    lost: dict[str, Step] = {}
    for position, step in enumerate(steps):
        if step.mark != WRONG:
            continue
        own = (k for k in targets if any(_is_about(step, t, truth) for t in chain(*targets[k])))
        later = (k for s in steps[position:] for k in targets if s in chain(*answers[k]))
        if key := next(own, None) or next(later, None):
            lost.setdefault(key, step)

    found = {}
    for key, groups in answers.items():
        is_twice = any(len({step.mark == FOLLOWS for step in group}) > 1 for group in groups)
        unearned = [s for group in groups for s in group if not s.beliefs.earns_points]
        is_earned = all(groups) and not unearned and not is_twice and key not in lost
        blamed = (
            s for s in steps if s.mark == WRONG and unearned and s.line == unearned[0].follows
        )
        follows = next((s.follows for group in groups for s in group if s.follows), None)
        found[key] = Progress(is_earned, lost.get(key) or next(blamed, None), is_twice, follows)
    return found


def _answers(step: Step, target: Formula, truth: Beliefs) -> bool:
    """Tell whether a step that isn't wrong gives the target in closed form."""
    claim, problem = step.claim, truth.problem
    if step.mark in (WRONG, UNTRIED) or claim.relation in "<>":
        return False
    if target.meaning.kind == "estimate":
        return solved_for(claim, problem) == target.meaning.value
    own_hats = {f"{name}^" for name in differentiated_by(target, problem) or problem.parameters}
    inner = [side.parts[0] for side in (claim.head, claim.side) if side.kind == "optimum"]
    for side in [claim.side, claim.head, *inner]:
        has_both = any(hat in side.symbols and hat[:-1] in side.symbols for hat in own_hats)
        if is_closed(side) and not (side.is_zero or has_both or _names(side, target)):
            for meant in _forms(target, claim, truth):
                relation = (
                    "∝" if claim.relation == "∝" and target.meaning.kind != "derivative" else "="
                )
                is_loose = claim.up_to_constant or bool(inner) or "constant" in claim.head.kinds
                solved = claim.solved if target.meaning.kind == "derivative" else frozenset[str]()
                if step.beliefs.is_identity(Claim(meant, relation, side, is_loose, False, solved)):
                    return True
    return False


def _names(formula: Formula, target: Formula) -> bool:
    """`E = E` is no answer, even where the author gave E as a closed formula."""
    is_target = formula.kind == target.kind == "named" and formula.value == target.value
    return is_target or any(_names(part, target) for part in formula.parts)


def _forms(target: Formula, claim: Claim, truth: Beliefs) -> list[Formula]:
    """The objective may have its sign changed, and its derivative may be by σ² and not σ."""
    if _is_that_derivative(claim.head, target, truth):
        return [claim.head]
    problem = truth.problem
    body = target.parts[0] if target.kind == "derivative" else target
    is_objective = problem.objective and body.key == problem.read(problem.objective).key
    return [target, made("negative", target)] if is_objective else [target]


def _is_about(step: Step, target: Formula, truth: Beliefs) -> bool:
    claim, problem = step.claim, truth.problem
    if target.meaning.kind == "estimate":
        is_equation = claim.at_estimate and not claim.is_about_a_quantity
        is_answer = bool(solved_for(claim, problem)) or "estimate" in claim.head.kinds
        return (is_equation or is_answer) and step.parameter == target.meaning.value
    keys = {target.key, made("negative", target).key}
    return claim.head.key in keys or _is_that_derivative(claim.head, target, truth)


def _is_that_derivative(head: Formula, target: Formula, truth: Beliefs) -> bool:
    problem = truth.problem
    variables = differentiated_by(target, problem)
    if not variables or variables != differentiated_by(head, problem):
        return False
    bodies = [head.meaning, target.meaning]
    while any(body.kind in ("derivative", "negative") for body in bodies):
        bodies = [b.parts[0].meaning if b.kind in ("derivative", "negative") else b for b in bodies]
    claims = [Claim(bodies[1], "∝", body) for body in (bodies[0], made("negative", bodies[0]))]
    return any(map(truth.is_identity, claims))
