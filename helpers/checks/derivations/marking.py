"""Marking a derivation statement by statement, with follow-through after a wrong one."""

from dataclasses import dataclass, field, replace
from itertools import product

import numpy as np

from helpers.checks.derivations import values
from helpers.checks.derivations.claims import Beliefs, Claim, differentiated_by
from helpers.checks.derivations.formulas import UNRESOLVED, Formula, Unreadable, made
from helpers.checks.derivations.grammar import readings
from helpers.checks.derivations.own_symbols import OwnSymbols
from helpers.checks.derivations.problem import Problem
from helpers.checks.derivations.slips import TERM, Slip, find_slip
from helpers.checks.derivations.statements import Statement, Token, read_statements

RIGHT, FOLLOWS, WRONG, DEFINITION, UNREAD = "right", "follows", "wrong", "definition", "unread"
UNTRIED = "untried"
MOST_WRONG = 6  # slips that are looked into, and followed


@dataclass(eq=False)
class Step:
    """One claim, and how it did."""

    claim: Claim
    mark: str
    beliefs: Beliefs  # under which it holds or, if it is wrong, should have held
    line: int
    slip: Slip | None = None
    parameter: str = ""  # that it solves for
    follows: int | None = None  # the wrong line that it follows from


@dataclass
class Marked:
    """One statement, as it was read."""

    line: int
    sides: list[Formula | None] = field(default_factory=list)  # None where it continues
    relations: list[str] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    problem: str = ""  # why it can't be read

    @property
    def mark(self) -> str:
        marks = {step.mark for step in self.steps} | ({UNREAD} if self.problem else set())
        return next((m for m in (WRONG, UNREAD, FOLLOWS, DEFINITION, RIGHT) if m in marks), UNTRIED)


class Marker:
    def __init__(self, problem: Problem, seed: int) -> None:
        self.problem, self.vocabulary = problem, problem.vocabulary.copy()
        self.truth = Beliefs(problem, problem.points(seed))
        self._followed: list[tuple[int, Beliefs]] = []  # after each wrong line; the latest first
        self._chain: Claim | None = None  # the last claim, which a line such as "= ..." continues
        # From the first derivative on, an equation is taken to hold only at the estimate.
        self._solving = not problem.objective and problem.solution is not None
        self._solving_for, self._solved = next(iter(problem.parameters)), frozenset[str]()
        self._loose: set[str] = set()  # quantities whose constants were left out

    def mark(self, text: str) -> list[Marked]:
        symbols = map(list, (self.problem.data, self.problem.parameters, self.problem.known))
        statements = read_statements(text, self.vocabulary.is_name, *symbols)
        self._own = OwnSymbols(statements, self.vocabulary)
        marked = []
        for statement in statements:
            this = Marked(statement.line)
            try:
                self._mark(statement, this)
            except Unreadable as problem:
                unknown = f"`{statement.beside}` isn't a symbol of this problem."
                is_cut_short = statement.beside and not all(statement.sides[1:])
                this.problem = unknown if is_cut_short else str(problem)
                is_continued = not statement.sides[0] and not statement.problem
                self._chain = self._chain if this.steps or is_continued else None
            except values.TooMuchWork:
                this.problem = "The derivation is too long to check from here on."
            if this.steps or this.problem:
                marked.append(this)
        return marked

    def _mark(self, statement: Statement, this: Marked) -> None:
        sides, relations = list(statement.sides), list(statement.relations)
        if statement.problem:
            raise Unreadable(statement.problem)
        if not relations:
            raise Unreadable("It claims nothing: say what it is equal to, with `=`.")
        if self._is_remark(statement):
            return
        defined_at = self._own.define_what_it_uses(statement)
        if self._own.is_definition(statement):
            heads = self._mark_definition(statement, this, sides, relations)
        elif sides[0]:
            if len(sides) > 2 and [token.text for token in sides[0]] == ["0"]:
                sides, relations = [*sides[1:], sides[0]], [*relations[1:], relations[0]]
            heads, self._chain = self._read(sides[0]), None
            this.sides.append(heads[0])
        elif self._chain:
            heads = [self._chain.head]
            this.sides.append(None)
        else:
            raise Unreadable("It continues a line that wasn't read. Start it with its left side.")

        for relation, tokens in zip(relations, sides[1:], strict=True):
            claims = [
                self._claim(statement, h, relation, s)
                for s, h in product(self._read(tokens), heads)
            ]
            if relation not in "<>" or len(differentiated_by(heads[0], self.problem)) == 2:
                step = self._judge(claims, statement, defined_at)
                self._learn(step)
            elif mark := self._mark_of_bound(claims[0], statement):
                step = Step(claims[0], mark, self.truth, defined_at)
            else:
                break  # it may hold only on one side of the peak
            if this.sides[0] is not None and len(this.sides) == 1:
                this.sides[0] = step.claim.head
            this.sides.append(step.claim.side)
            this.relations.append(relation)
            this.steps.append(step)
            heads = [step.claim.head]

    def _judge(self, claims: list[Claim], statement: Statement, line: int) -> Step:
        if not all(map(self._always_holds, statement.conditions)):
            return Step(claims[0], UNTRIED, self.truth, line)
        for follows, beliefs in [(None, self.truth), *self._followed]:
            if claim := next((claim for claim in claims if beliefs.holds(claim)), None):
                mark = RIGHT if follows is None else FOLLOWS
                return Step(claim, mark, beliefs, line, None, self._parameter(claim), follows)
        if slope := self._unlabelled_slope(claims, line):
            return slope
        if statement.beside:
            raise Unreadable(f"`{statement.beside}` isn't a symbol of this problem.")
        if self._needs_an_estimate(claims[0]):
            return Step(claims[0], UNTRIED, self.truth, line)

        beliefs = self._followed[0][1] if self._followed else self.truth
        claims.sort(key=lambda claim: _distance(claim, beliefs))
        step = Step(claims[0], WRONG, beliefs, line, None, self._parameter(claims[0]))
        if len(self._followed) < MOST_WRONG:
            for claim, basis in product(claims[:2], dict.fromkeys([beliefs, self.truth])):
                is_open = step.slip is None and claim.relation not in "<>"
                if is_open and (slip := find_slip(claim, basis)):
                    step.claim, step.slip, step.beliefs = claim, slip, basis
            after = beliefs.accepting(step.claim, step.parameter, step.slip is not None)
            self._followed.insert(0, (line, after))
        return step

    def _mark_of_bound(self, claim: Claim, statement: Statement) -> str:
        """Where no derivative finds the estimate, inequalities are the argument, so mark them."""
        if not claim.symbols_without_hats & self.problem.without_a_root:
            return ""
        holds = _in_order(self.truth.points, claim.head, claim.relation, claim.side)
        if holds.all():
            return RIGHT
        return "" if holds.any() or statement.may_be_false else WRONG

    def _always_holds(self, inequality: Statement) -> bool:
        try:
            sides = [self._read(side)[0] for side in inequality.sides]
            pairs = zip(sides, inequality.relations, sides[1:], strict=False)
            return all(_in_order(self.truth.points, *pair).all() for pair in pairs)
        except Unreadable:  # it is reported as a statement of its own
            return True

    def _needs_an_estimate(self, claim: Claim) -> bool:
        """Where the problem has none, `dl/da = 0` and what is made of it can't be tried."""
        has_estimates = any(name.endswith("^") for name in self.truth.points.symbols)
        is_equation = claim.side.is_zero or not claim.is_about_a_quantity
        return not has_estimates and claim.at_estimate and is_equation

    def _unlabelled_slope(self, claims: list[Claim], line: int) -> Step | None:
        """Take `... = 0` for a derivative that is set to zero, if that is what it is."""
        if not self.problem.objective or not claims[0].side.is_zero:
            return None
        objective = self.problem.read(self.problem.objective)
        for claim, name, sign in product(claims, self.problem.parameters, (1, -1)):
            slope = made("derivative", objective, Formula("symbol", name))
            slope = slope if sign == 1 else made("negative", slope)
            closing = replace(claim, at_estimate=True)
            if self.truth.is_identity(Claim(slope, "∝", claim.head)) and self.truth.holds(closing):
                self._solving, self._solving_for = True, name
                return Step(closing, RIGHT, self.truth, line, None, name)
        return None

    def _claim(self, statement: Statement, head: Formula, relation: str, side: Formula) -> Claim:
        claim, chain = Claim(head, relation, side, solved=self._solved), self._chain
        order = len(differentiated_by(head, self.problem))
        if chain and chain.relation == "∝" and relation == "=" and not side.is_zero:
            relation = "∝"
        is_loose = statement.drops_constants or head.key in self._loose
        is_equation = self._solving and not claim.is_about_a_quantity
        has_derivative = "derivative" in head.kinds | side.kinds
        is_closing = has_derivative and (side.is_zero or head.is_zero or order > 1)
        is_answer = bool(solved_for(claim, self.problem))
        has_no_objective = self._solving and not self.problem.objective
        is_matching = has_no_objective and self.problem.solution is not None
        follows_zero = bool(chain and chain.at_estimate and chain.side.is_zero)
        says_where = any(token.text == "@" for token in statement.tokens)
        at_estimate = any(
            [is_equation, is_closing, is_answer, is_matching, follows_zero, says_where]
        )
        return replace(
            claim,
            relation=relation,
            up_to_constant=is_loose and claim.is_about_a_quantity and not order,
            at_estimate=at_estimate,
        )

    def _learn(self, step: Step) -> None:
        claim = self._chain = step.claim
        if "derivative" in claim.kinds:
            self._solving = True
        if variables := differentiated_by(claim.head, self.problem):
            self._solving_for = variables[0]
        if name := solved_for(claim, self.problem):
            self._solved |= {name}
        if claim.up_to_constant or claim.relation == "∝" or "constant" in claim.side.kinds:
            self._loose.add(claim.head.key)
        head = claim.head
        is_name = head.kind == "named" and head.value in self.vocabulary.meanings
        if is_name and "(" not in head.value and "estimate" not in head.kinds:
            self.vocabulary.meanings[head.value] = [head.parts[0]]  # from now on

    def _parameter(self, claim: Claim) -> str:
        """Return the parameter that an equation is about."""
        if name := solved_for(claim, self.problem):
            return name
        if variables := differentiated_by(claim.head, self.problem):
            return variables[0]
        present = [name for name in self.problem.parameters if name in claim.symbols_without_hats]
        return present[-1] if present and self._solving_for not in present else self._solving_for

    def _read(self, tokens: list[Token]) -> list[Formula]:
        return list(readings(tokens, self.vocabulary))

    def _is_remark(self, statement: Statement) -> bool:
        """Such as `N = 10`, or `i = 1`."""
        first, last = statement.sides[0], statement.sides[-1]
        is_given = len(first) == 1 and (
            first[0].text in "Nni"
            or self.vocabulary.find(self.vocabulary.name_of(first[0])) in self.problem.known
        )
        return is_given and len(last) == 1 and last[0].kind == "number"

    def _mark_definition(
        self, statement: Statement, this: Marked, sides: list[list[Token]], relations: list[str]
    ) -> list[Formula]:
        """Take the definition off `sides` and `relations`. Returns the new symbol's readings."""
        token, is_first = self._own.define(statement)
        name = self.vocabulary.name_of(token)
        bodies = self.vocabulary.meanings[name]
        heads = [Formula("named", name, (body,), self._read([token])[0].shown) for body in bodies]
        step = Step(Claim(heads[0], "=", bodies[0]), DEFINITION, self.truth, statement.line)
        if token.text in self._own.differentiated and not bodies[0].kinds & UNRESOLVED:
            step = self._as_objective(step, bodies, statement) or step
            heads = [step.claim.head]
            self.vocabulary.meanings[name] = [step.claim.head.parts[0]]
        this.sides, this.relations, this.steps = [step.claim.head, step.claim.side], ["="], [step]
        self._chain = step.claim
        del sides[1 if is_first else -1], relations[0]
        return heads

    def _as_objective(self, step: Step, bodies: list[Formula], statement: Statement) -> Step | None:
        """A differentiated symbol that is the objective, but for one slip, is meant as it."""
        has_every_symbol = bodies[0].symbols >= {*self.problem.parameters, *self.problem.known}
        if not self.problem.objective or not has_every_symbol:
            return None
        objective, own = self.problem.read(self.problem.objective), step.claim.head
        signed = [
            made("add", each, Formula("constant"))
            for each in (objective, made("negative", objective))
        ]
        claims = [
            Claim(replace(own, parts=(meaning,)), "=", body)
            for body, meaning in product(bodies, signed)
        ]
        for claim in claims:
            if self.truth.holds(replace(claim, relation="∝")):
                return replace(
                    step, claim=Claim(replace(own, parts=(claim.side,)), "=", claim.side)
                )
        slips = [find_slip(claim, self.truth) for claim in claims[:2]]
        near = [claim for claim, slip in zip(claims, slips, strict=False) if slip and slip != TERM]
        return self._judge(near, statement, statement.line) if near else None


def wrong_steps(marked: list[Marked]) -> list[Step]:
    """Return the wrong steps, the earliest line first."""
    wrong = (step for statement in marked for step in statement.steps if step.mark == WRONG)
    return sorted(wrong, key=lambda step: step.line)


def solved_for(claim: Claim, problem: Problem) -> str:
    """Return the parameter if the claim reads "it, or a power of it, is this closed form"."""
    for left, right in [(claim.head, claim.side), (claim.side, claim.head)]:
        left = left.meaning
        if left.kind == "power" and not left.parts[1].symbols:
            left = left.parts[0].meaning
        is_parameter = left.kind in ("symbol", "estimate") and left.value in problem.parameters
        if is_parameter and is_closed(right) and not right.symbols & {left.value, f"{left.value}^"}:
            return left.value if "constant" not in right.kinds else ""
    return ""


def is_closed(formula: Formula) -> bool:
    return not formula.kinds & {*UNRESOLVED, "product"}


def _in_order(points: values.Points, left: Formula, relation: str, right: Formula) -> values.Array:
    """Tell where an inequality holds. < and ≤ are spelt alike."""
    a, b = points.value(left), points.value(right)
    return a <= b if relation == "<" else a >= b


def _distance(claim: Claim, beliefs: Beliefs) -> int:
    """Of several meanings of a name, a wrong line is likeliest to have one of the right sign."""
    a, b = beliefs.points.value(claim.head), beliefs.points.value(claim.side)
    return int(claim.head.kind == "named" and np.mean(a * b > 0) < 0.5)
