"""Reading a name with what belongs to it, as in `l'(mu)`, `p(x_i | a)` or `E[x]`."""

from dataclasses import replace
from typing import TYPE_CHECKING

from helpers.checks.derivations.formulas import Formula, Unreadable, latex, made, number
from helpers.checks.derivations.slopes import differentiated
from helpers.checks.derivations.statements import OPENING, Token

if TYPE_CHECKING:
    from helpers.checks.derivations.grammar import Reader

PI = Formula("symbol", "pi")
EULER = Formula("symbol", "e")


def symbol(reader: "Reader", token: Token) -> Formula:
    is_free = not reader.vocabulary.find(reader.vocabulary.name_of(token))
    if token.text in ("pi", "e") and is_free:
        return PI if token.text == "pi" else EULER
    if token.text == "E" and is_free and reader.peek().text in OPENING:
        return made("expectation", reader.group())
    if token.text == "sigma" and is_free and reader.peek().text in OPENING:
        return made("call", reader.group(), value="sigmoid")
    if token.text in ("N", "Normal") and reader.separators() == 2:  # a density, N(x; mean, spread)
        x, mean, spread = reader.arguments(3)
        sd = spread if reader.choose(2) else made("call", spread, value="sqrt")
        return made("call", x, mean, sd, value="normal")
    primes = 0
    while reader.accept("'"):
        primes += 1
    start = reader.position
    listed = reader.listed_symbols() if reader.vocabulary.takes_arguments(token) else []
    formula = reader.vocabulary.formula(token, reader.choose, _kind_of(reader, listed))
    if listed:
        formula = replace(
            formula, shown=formula.shown + _typeset(reader, reader.tokens[start : reader.position])
        )
    for _ in range(primes):
        parameters = reader.vocabulary.parameters
        named = [reader.vocabulary.find(reader.vocabulary.name_of(each)) for each in listed]
        candidates = [name for name in parameters if name in named] or parameters
        variable = Formula("symbol", candidates[reader.choose(len(candidates))])
        is_square = len(candidates) == 1 and any(each.text == "^" for each in listed)
        formula = differentiated(
            reader, formula, made("power", variable, number(2)) if is_square else variable
        )
    return formula


def _kind_of(reader: "Reader", listed: list[Token]) -> str:
    if not listed:
        return ""
    name = reader.vocabulary.find(reader.vocabulary.name_of(listed[0]))
    given = "|" if any(token.text in "|;," for token in listed) else ""
    if any(
        meaning.symbols <= set(reader.vocabulary.parameters) and meaning.symbols
        for meaning in reader.vocabulary.meanings.get(name, [])
    ):
        return f"parameter{given}"
    has_index = listed[0].below[:1] in (("i",), ("j",), ("n",))
    is_indexed = has_index and listed[0].text.lower() in reader.vocabulary.data
    return "sample" if is_indexed else f"data{given}"


def _typeset(reader: "Reader", tokens: list[Token]) -> str:
    def one(token: Token) -> str:
        try:
            return latex(reader.vocabulary.formula(token, lambda count: 0))
        except Unreadable:
            return {"|": r"\mid", "...": r"\ldots", "{": "", "}": ""}.get(token.text, token.text)

    return " ".join(map(one, tokens))
