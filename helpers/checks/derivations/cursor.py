"""Moving through the tokens of a formula, and saying why the next one can't be read."""

from collections.abc import Callable

from helpers.checks.derivations.formulas import Formula, Unreadable
from helpers.checks.derivations.spelling import PARTIAL_SUM
from helpers.checks.derivations.statements import OPENING, Token

DEEPEST = 30
END = Token("sign", "")


class Cursor:
    def __init__(self, tokens: list[Token], choices: list[int]) -> None:
        self.tokens, self.choices = tokens, choices
        self.options: list[int] = []  # how many there were at each choice
        self.position = self.depth = 0
        self.bars = 0  # how many absolute values are open, so that a | would close one

    def choose(self, count: int) -> int:
        """Pick one of `count` readings: as `choices` says, and past its end the first."""
        if count == 1:
            return 0
        self.options.append(count)
        place = len(self.options) - 1
        return self.choices[place] if place < len(self.choices) else 0

    def deeper(self, read: Callable[[], Formula]) -> Formula:
        self.depth += 1
        if self.depth > DEEPEST:
            raise Unreadable(f"It is nested more than {DEEPEST} deep.")
        formula = read()
        self.depth -= 1
        return formula

    def peek(self, ahead: int = 0) -> Token:
        position = self.position + ahead
        return self.tokens[position] if position < len(self.tokens) else END

    def take(self) -> Token:
        self.position += 1
        return self.peek(-1)

    def accept(self, text: str) -> bool:
        is_there = self.peek().text == text
        self.position += is_there
        return is_there

    def expect(self, *texts: str) -> None:
        if self.peek().text not in texts:
            raise self.stuck()
        self.take()

    def starts_factor(self) -> bool:
        token = self.peek()
        return (
            token.kind != "sign" or token.text in OPENING or (token.text == "|" and not self.bars)
        )

    def separators(self) -> int:
        """Count the commas in the brackets that start here."""
        depth = count = 0
        for token in self.tokens[self.position :] if self.peek().text == "(" else []:
            depth += token.nesting
            count += depth == 1 and token.text in (",", ";", "|")
            if depth == 0:
                break
        return count

    def listed_symbols(self) -> list[Token]:
        """Skip the arguments in l(mu, sigma^2) or p(x_i | a), and return them."""
        if self.peek().text != "(":
            return []
        rest = self.tokens[self.position + 1 :]
        listed = rest[: next((i for i, token in enumerate(rest) if token.text == ")"), 0)]
        for before, token in zip([END, *listed], listed, strict=False):
            is_power = token.kind == "number" and before.text in ("^", "{")
            if (
                token.kind not in ("name", "word")
                and token.text not in (",", ";", "|", "...", "^", "{", "}")
                and not is_power
            ):
                return []
        self.position += len(listed) + 2 if listed else 0
        return listed

    def stuck(self) -> Unreadable:
        if any(token.text == PARTIAL_SUM for token in self.tokens):
            return Unreadable("Only a sum over all the samples, from 1 to N, can be checked.")
        token = self.peek()
        opened = sum(each.nesting for each in self.tokens)
        if opened:
            return Unreadable(
                "A bracket is never closed." if opened > 0 else "A bracket is never opened."
            )
        if token is END:
            return Unreadable("A formula breaks off, or is missing beside an `=`.")
        if token.text == "...":
            return Unreadable("Write `sum(...)` or `prod(...)` over `x_i`, in place of the dots.")
        shown = token.text.replace("`", "'")
        return Unreadable(f"`{shown}` can't be read there.")
