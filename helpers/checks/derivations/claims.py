"""Whether one formula equals another, in truth or after the student's earlier slips."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from helpers.checks.derivations import values
from helpers.checks.derivations.formulas import UNRESOLVED, Formula, made
from helpers.checks.derivations.problem import Problem
from helpers.checks.derivations.values import Points


@dataclass(frozen=True)
class Claim:
    """`side` is compared with `head`, the first formula of its chain."""

    head: Formula
    relation: str
    side: Formula
    up_to_constant: bool = False
    at_estimate: bool = False  # it closes or solves an equation, so needn't be an identity
    solved: frozenset[str] = frozenset()  # parameters that may be held at their estimates

    @property
    def is_about_a_quantity(self) -> bool:
        return bool(self.kinds & UNRESOLVED)

    @property
    def kinds(self) -> frozenset[str]:
        return self.head.kinds | self.side.kinds

    @property
    def symbols_without_hats(self) -> set[str]:
        return {name.rstrip("^") for name in self.head.symbols | self.side.symbols}


@dataclass(eq=False)
class Beliefs:
    """The truth, or what would be true if some wrong lines were right."""

    problem: Problem
    truth: Points
    formulas: dict[str, Formula] = field(default_factory=dict)  # in place of these keys
    equations: dict[str, Formula] = field(default_factory=dict)  # each is 0 at its estimate
    earns_points: bool = True  # each of those wrong lines is only one slip from a right one

    def __post_init__(self) -> None:
        self._held: dict[frozenset[str], Points] = {}

    @cached_property
    def points(self) -> Points:
        if not self.formulas and not self.equations:
            return self.truth
        points = replace(self.truth, believed=self.formulas)
        return points.moved(**self.problem.estimates(points, self.equations))

    @cached_property
    def without_hats(self) -> Points:
        return self.points.moved(
            **{f"{n}^": self.points.symbols[n] for n in self.problem.parameters}
        )

    def holding(self, names: frozenset[str]) -> Points:
        """Return the points with these parameters at their estimates."""
        if names not in self._held:
            symbols = self.points.symbols
            estimates = {name: symbols[f"{name}^"] for name in names if f"{name}^" in symbols}
            self._held[names] = self.points.moved(**estimates) if estimates else self.points
        return self._held[names]

    def accepting(self, claim: Claim, solving_for: str, is_one_slip: bool) -> "Beliefs":
        """Return these beliefs, with a wrong claim added."""
        head, side = claim.head.meaning, claim.side
        formulas, equations = dict(self.formulas), dict(self.equations)
        is_equation = claim.at_estimate and (side.is_zero or not claim.is_about_a_quantity)
        if is_equation or f"{solving_for}^" in head.symbols:
            if solving_for:
                equations[solving_for] = made("add", head, made("negative", side))
        elif head.key not in side.key:
            if head.kind == "add" and head.parts[-1].kind == "constant":
                head = head.parts[0].meaning
            if head.kind == "negative":
                head, side = head.parts[0], made("negative", side)
            formulas[head.key] = side
            if len(variables := differentiated_by(head, self.problem)) == 1:
                equations[variables[0]] = side
        return Beliefs(
            self.problem, self.truth, formulas, equations, self.earns_points and is_one_slip
        )

    def is_identity(self, claim: Claim) -> bool:
        return any(self._agree(claim, points) for points in self._free_points(claim))

    def holds(self, claim: Claim) -> bool:
        if claim.relation in "<>":
            best = self.holding(frozenset(self.problem.parameters))
            is_less = best.value(claim.head) < best.value(claim.side)
            return bool(np.all(is_less == (claim.relation == "<")))
        return self.is_identity(claim) or (claim.at_estimate and self._holds_at_estimate(claim))

    def _free_points(self, claim: Claim) -> Iterator[Points]:
        yield self.points
        if not claim.is_about_a_quantity:
            return
        own = differentiated_by(claim.head, self.problem)
        # A parameter that the line doesn't name has had its estimate put in.
        absent = {name for name in self.problem.parameters if name not in claim.side.symbols}
        held = frozenset(claim.solved | absent if own else claim.solved).difference(own)
        for names in {held, *(frozenset([name]) for name in held)} - {frozenset()}:
            yield self.holding(names)
        if "estimate" in claim.side.kinds:
            yield self.without_hats

    def _agree(self, claim: Claim, points: Points) -> bool:
        a, b = points.value(claim.head), points.value(claim.side)
        is_zero = claim.head.is_zero or claim.side.is_zero
        if values.equal(a, b, 1e-5 if is_zero else 0.1 * np.median(np.abs(a))):
            return True
        if is_zero or not np.any(values.changes(a)):
            return False
        if claim.relation == "∝":
            return values.differ_by_a_factor(a, b) or self._rises_alike(claim, a, b)
        has_constant = "constant" in claim.kinds
        if has_constant and values.differ_by_a_factor(a, b):
            return True
        return (has_constant or claim.up_to_constant) and values.differ_by_a_constant(a, b)

    def _rises_alike(self, claim: Claim, a: values.Array, b: values.Array) -> bool:
        """Of a logarithm, people write ∝ for "plus a constant", and of a slope for "same sign"."""
        if differentiated_by(claim.head, self.problem):
            has_same_signs = np.array_equal(np.sign(a.round(9)), np.sign(b.round(9)))
            return has_same_signs and self._holds_at_estimate(claim)
        return values.differ_by_both(a, b)

    def _holds_at_estimate(self, claim: Claim) -> bool:
        best = self.holding(frozenset(self.problem.parameters))
        if best is self.points:  # this problem has no estimate
            return False
        head, side, size = claim.head, claim.side, 0.0
        if head.is_zero or side.is_zero or head.meaning.kind == "derivative":
            elsewhere = [np.abs(self.without_hats.value(each)).mean() for each in (head, side)]
            size = min(elsewhere[0], elsewhere[1] or np.inf)
        terms = [np.abs(best.value(term)).mean() for term in (*head.terms, *side.terms)]
        size = max(size, 1e-3 * max(terms))
        return values.equal(best.value(claim.head), best.value(claim.side), size + 1e-6)


def differentiated_by(formula: Formula, problem: Problem) -> list[str]:
    """Return the parameter of each differentiation in a derivative, or [] for any other formula."""
    formula, found = formula.meaning, list[str]()
    while formula.kind in ("derivative", "negative"):
        if formula.kind == "derivative":
            found += formula.parts[1].symbols & problem.parameters.keys()
        formula = formula.parts[0].meaning
    return found
