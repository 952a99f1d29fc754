"""Saying what is wrong with a line, by finding one small change that would make it right."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from helpers.checks.derivations import values
from helpers.checks.derivations.claims import Beliefs, Claim
from helpers.checks.derivations.formulas import Formula, Unreadable, made, number
from helpers.checks.derivations.problem import Problem

MOST_CHANGES = 700
MOST_CHANGES_TO_AN_OPTIMUM = 12  # each is a search of its own
N = Formula("symbol", "N")


@dataclass(frozen=True)
class Slip:
    name: str  # for the class report
    advice: str
    term: Formula | None = None  # the student's own


SIGN = Slip("a wrong sign", "look at its signs")
POWER = Slip("a wrong power", "look at its powers and roots")
COUNT = Slip(
    "a wrong count of N", "an N is missing, or one too many. Which parts come once for each sample?"
)
NUMBER = Slip("a wrong numerical factor", "look at its numerical factor")
SYMBOL = Slip("a wrong symbol or factor", "look at which symbols it has, and where they stand")
BRACKETS = Slip("a misplaced sum", "a sum over the samples is missing, or encloses the wrong part")
EXTRA = Slip("an extra term", "where does it come from?")
DIVISOR = Slip("N − 1 for N", "does N − 1 come out of the line before?")
ONE_OFF = Slip("off by one", "has a + 1 or a − 1 got lost, or crept in?")
FUNCTION = Slip("a lost function", "has a function, such as a log or an absolute value, got lost?")
CHAIN = Slip("a slip in the chain rule", "look at the chain rule, for the inner and the outer part")
CONSTANT = Slip(
    "a wrong or missing constant",
    "a term without the parameters is wrong or missing. To leave such terms out, write `+ C`",
)
FACTOR = Slip(
    "a wrong or missing overall factor",
    "it is right only up to a factor, which `+ C` doesn't cover. Put the factor back",
)
TERM = Slip("a wrong or missing term", "one term is wrong or missing")


def find_slip(claim: Claim, beliefs: Beliefs) -> Slip | None:
    """Return None if the claim is further from the truth than one term or factor."""
    has_optimum = "optimum" in claim.kinds
    tried, most = set(), MOST_CHANGES_TO_AN_OPTIMUM if has_optimum else MOST_CHANGES
    for slip, term, changed in _changes(claim, beliefs):
        if (key := changed.head.key + changed.side.key) not in tried:
            tried.add(key)
            if len(tried) > most:
                break
            if beliefs.holds(changed) and not changed.side.is_zero:
                return replace(slip, term=term)
    return _missing_term(claim, beliefs) if claim.is_about_a_quantity else None


def _changes(claim: Claim, beliefs: Beliefs) -> Iterator[tuple[Slip, Formula, Claim]]:
    """Yield the likelier kinds of slip first."""
    typed = {"side": claim.side, "head": claim.head}
    if claim.is_about_a_quantity or not claim.head.parts:
        del typed["head" if not claim.side.is_zero else "side"]
    if "side" in typed and claim.side.kind == "add":
        yield SIGN, claim.side, replace(claim, side=made("negative", claim.side))
        if claim.side.per_sample and not claim.head.per_sample:
            yield BRACKETS, claim.side, replace(claim, side=made("total", claim.side))
    names = [*beliefs.problem.parameters, *beliefs.problem.known]
    with contextlib.suppress(Unreadable):  # a changed formula has grown too long
        kinds = [*_kinds_of_change(names), *_rarer_changes(beliefs.problem)]
        for (slip, change), formula in product(kinds, typed.values()):
            for term in formula.terms:
                for part in term.walk():
                    for new in change(part, term):
                        head, side = (f.replacing(part, new) for f in (claim.head, claim.side))
                        yield slip, term, replace(claim, head=head, side=side)
        groups = [*([name] for name in names), list(beliefs.problem.known)]
        for group, power in product(groups, (2, 0.5)):  # such as σ for σ², throughout
            side = claim.side
            for part in claim.side.walk():
                if part.kind == "symbol" and part.value in group:
                    side = side.replacing(part, made("power", part, number(power)))
            yield POWER, claim.side, replace(claim, side=side)


def _kinds_of_change(names: list[str]) -> list[tuple[Slip, Callable]]:
    symbols = [Formula("symbol", name) for name in names]

    def scaled(part: Formula, term: Formula, *factors: Formula) -> Iterator[Formula]:
        # One part of a product stands for all.
        is_symbol = not part.parts and part.kind != "number"
        if part is term or is_symbol or part.kind in ("add", "power"):
            for factor in factors:
                yield from (made("times", part, factor), made("over", part, factor))

    def other_numbers(part: Formula, term: Formula) -> Iterator[Formula]:
        if part is term:
            yield from scaled(part, term, *map(number, (3, 4, -2, 1.5, 2**0.5)))

    def signs(part: Formula, term: Formula) -> Iterator[Formula]:
        yield made("negative", part)

    def powers(part: Formula, term: Formula) -> Iterator[Formula]:
        if part.kind == "power":
            for step in (1, -1, 2, -2):
                yield made("power", part.parts[0], made("add", part.parts[1], number(step)))
        elif part.kind in ("symbol", "data", "estimate", "add", "call", "named") or part is term:
            yield from (made("power", part, number(power)) for power in (2, 0.5))

    def divisors(part: Formula, term: Formula) -> Iterator[Formula]:
        if part.kind == "add" and part.symbols == {"N"}:
            yield N

    def sums(part: Formula, term: Formula) -> Iterator[Formula]:
        if part is term and part.per_sample:
            yield made("total", part)
        if part.kind in ("power", "call") and part.parts[0].kind == "total":
            yield made("total", part.replacing(part.parts[0], part.parts[0].parts[0]))
        if part.kind == "total":
            yield made("product", *part.parts)

    def others(part: Formula, term: Formula) -> Iterator[Formula]:
        if part.kind == "symbol" and part.value in names:
            yield from symbols
        if part is term:
            yield from scaled(part, term, *symbols, *(made("power", s, number(2)) for s in symbols))
        if part.kind == "over":
            yield made("over", *reversed(part.parts))

    return [
        (SIGN, signs),
        (DIVISOR, divisors),
        (COUNT, lambda part, term: scaled(part, term, N)),
        (NUMBER, lambda part, term: scaled(part, term, number(2))),
        (POWER, powers),
        (BRACKETS, sums),
        (NUMBER, other_numbers),
        (SYMBOL, others),
        (EXTRA, lambda part, term: [number(0)] if part is term else []),
    ]


def _rarer_changes(problem: Problem) -> list[tuple[Slip, Callable]]:
    samples = [Formula("data", name) for name in problem.data]

    def one_off(part: Formula, term: Formula) -> Iterator[Formula]:
        if part.kind == "data" or (part.kind == "symbol" and part.value in problem.known):
            yield from (made("add", part, number(step)) for step in (1, -1))

    def lost_symbols(part: Formula, term: Formula) -> Iterator[Formula]:
        if part.kind == "total":
            for sample in samples:
                yield made("total", made("times", part.parts[0], sample))
        if part.kind == "data":
            yield from samples
        if part.kind == "symbol" and part.value in problem.parameters:
            for centre in problem.known:
                yield made("add", part, made("negative", Formula("symbol", centre)))

    def lost_functions(part: Formula, term: Formula) -> Iterator[Formula]:
        if part.kind == "total":
            for name in ("abs", "log"):
                yield made("total", made("call", part.parts[0], value=name))

    def counted_once(part: Formula, term: Formula) -> Iterator[Formula]:
        if part.kind in ("number", "call") and not part.per_sample:
            yield made("times", part, N)

    def chain_rule(part: Formula, term: Formula) -> Iterator[Formula]:
        if part.value == "gamma'":  # the log around it was forgotten
            yield made("call", *part.parts, value="digamma")
        if part is term:
            whole = part.parts[0] if part.kind == "total" else part
            for inner in (each for each in whole.walk() if each.kind in ("call", "named")):
                for name in sorted(inner.symbols & problem.parameters.keys()):
                    slope = made("derivative", inner, Formula("symbol", name))
                    yield part.replacing(whole, made("times", whole, slope))

    return [
        (CHAIN, chain_rule),
        (COUNT, counted_once),
        (ONE_OFF, one_off),
        (SYMBOL, lost_symbols),
        (FUNCTION, lost_functions),
    ]


def _missing_term(claim: Claim, beliefs: Beliefs) -> Slip | None:
    """See whether what is missing is a constant, or a multiple of one power of one parameter."""
    points = beliefs.points
    head, side = points.value(claim.head), points.value(claim.side)
    if len(claim.side.terms) < 2 and "total" not in claim.side.kinds:
        return None
    if values.differ_by_a_constant(head, side):
        return CONSTANT
    if values.differ_by_both(head, side):
        return FACTOR
    for name in beliefs.problem.parameters:
        at = points.symbols[name]
        for shape in [np.log(np.abs(at)), *(at**power for power in (-4, -3, -2, -1, 1, 2))]:
            if any(values.differ_by_both(gap, shape) for gap in (head - side, side - head)):
                return TERM
    return None
