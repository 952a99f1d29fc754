"""Reading a derivative, such as `dl/dmu`, `d/dmu (...)` or `d^2l/dmu^2`."""

from typing import TYPE_CHECKING

from helpers.checks.derivations.formulas import Formula, Unreadable, made
from helpers.checks.derivations.statements import OPENING, Token

if TYPE_CHECKING:
    from helpers.checks.derivations.grammar import Reader

BREAK = Token("sign", "break")  # ends the variable of a derivative that was a \frac


def derivative(reader: "Reader") -> Formula:
    order = _order(reader)
    body = None  # in d/dmu (...), it comes last
    if reader.peek().text != "/":
        body = reader.term(lambda: reader.peek().text == "/" and reader.peek(1).text == "d")
    reader.expect("/")
    variables: list[Formula] = []
    while reader.accept("d") and len(variables) < order:
        variables.append(
            reader.group() if reader.peek().text in OPENING else reader.symbol_or_number()
        )
        if order == 1 and reader.peek().text == "^":  # by the variance
            variables[0] = reader.with_power(variables[0])
        elif _order(reader) == order > 1:
            variables *= order
        if len(variables) >= order:
            break
    if len(variables) != order:
        raise Unreadable("Write a derivative as `dl/dsigma`, or a second one as `d^2l/dsigma^2`.")
    reader.accept(BREAK.text)
    if body is None:
        body = reader.factor() if reader.peek().text in OPENING else reader.term()
    elif reader.peek().text == "(" and not reader.peek().spaced:
        reader.listed_symbols()
    for variable in variables:
        body = differentiated(reader, body, variable)
    return body


def _order(reader: "Reader") -> int:
    if not reader.accept("^"):
        return 1
    order = reader.atom()
    if order.kind != "number" or order.value not in ("2", "3"):
        raise Unreadable("Only first, second and third derivatives can be checked.")
    return int(order.value)


def differentiated(reader: "Reader", body: Formula, variable: Formula) -> Formula:
    if variable.kind == "estimate":
        variable = Formula("symbol", variable.value)
    is_by_one_sample = variable.per_sample and not body.per_sample and body.kind == "named"
    if is_by_one_sample or len(variable.symbols & set(reader.vocabulary.parameters)) != 1:
        names = " or ".join(f"`{name}`" for name in reader.vocabulary.parameters)
        raise Unreadable(f"Differentiate with respect to {names}.")
    return made("derivative", body, variable)


def derivatives_in_line(tokens: list[Token]) -> list[Token]:
    r"""Rewrite \frac{d l}{d x} as d l / d x."""
    tokens = list(tokens)
    for start in range(len(tokens)):
        if [token.text for token in tokens[start : start + 3]] == ["frac", "{", "d"]:
            middle = _closing(tokens, start + 1)
            if [token.text for token in tokens[middle + 1 : middle + 3]] == ["{", "d"]:
                end = _closing(tokens, middle + 1)
                top, bottom = tokens[start + 2 : middle], tokens[middle + 2 : end]
                tokens[start : end + 1] = [*top, Token("sign", "/"), *bottom, BREAK]
    return tokens


def _closing(tokens: list[Token], opening: int) -> int:
    depth = 0
    for position in range(opening, len(tokens)):
        depth += tokens[position].nesting
        if depth == 0:
            return position
    return len(tokens)
