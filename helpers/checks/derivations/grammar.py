"""Reading tokens as a formula.

    sum    = term, {("+" | "-"), term}
    term   = factor, {["*" | "/"], factor}
    factor = ["+" | "-"], atom, ["!"], ["^", exponent]
    atom   = number | symbol | "(" sum ")" | "|" sum "|" | fraction | function | Σ | Π | derivative

Where people write one thing and may mean two, as in `/2N` or `log 2 pi`, the reader makes a choice.
`readings` runs it once for each way of choosing.
"""

from collections import deque
from collections.abc import Callable, Iterator

from helpers.checks.derivations.cursor import END, Cursor
from helpers.checks.derivations.formulas import STATISTICS, Formula, Unreadable, made
from helpers.checks.derivations.slopes import derivative, derivatives_in_line, differentiated
from helpers.checks.derivations.statements import CLOSING, OPENING, Token
from helpers.checks.derivations.symbols import EULER, symbol
from helpers.checks.derivations.vocabulary import Vocabulary

MOST_READINGS = 48
MOST_TOKENS = 400


def readings(tokens: list[Token], vocabulary: Vocabulary) -> Iterator[Formula]:
    """Yield each way to read one side of an equation, the most usual first."""
    if len(tokens) > MOST_TOKENS:
        raise Unreadable("It is too long: split it over several lines.")
    tokens, seen, problem = derivatives_in_line(vocabulary.joined(tokens)), set(), None
    waiting: deque[list[int]] = deque([[]])
    for _ in range(MOST_READINGS):
        if not waiting:
            break
        reader = Reader(tokens, vocabulary, choices := waiting.popleft())
        try:
            if (formula := reader.whole()).key not in seen:
                seen.add(formula.key)
                yield formula
        except Unreadable as error:
            problem = problem or error
        for place in range(len(choices), len(reader.options)):
            usual = choices + [0] * (place - len(choices))
            waiting += [[*usual, other] for other in range(1, reader.options[place])]
    if problem and not seen:
        raise problem


class Reader(Cursor):
    def __init__(self, tokens: list[Token], vocabulary: Vocabulary, choices: list[int]) -> None:
        super().__init__(tokens, choices)
        self.vocabulary = vocabulary

    def whole(self) -> Formula:
        formula = self.sum()
        if self.peek() is not END:
            raise self.stuck()
        return formula

    def sum(self) -> Formula:
        terms = [self.term()]
        while self.peek().text in ("+", "-"):
            terms.append(self.term())
        return terms[0] if len(terms) == 1 else made("add", *terms)

    def term(self, stops: Callable[[], bool] = lambda: False) -> Formula:
        if self.peek().text in ("+", "-"):
            is_negative, term = self.take().text == "-", self.deeper(lambda: self.term(stops))
            return made("negative", term) if is_negative else term
        factors = [self.factor()]
        while not stops():
            if self.accept("/"):
                factors = [made("over", _times(factors), self.side_by_side(greedy=False))]
            elif self.accept("*") or self.starts_factor():
                factors.append(self.factor())
            else:
                break
        return _times(factors)

    def factor(self) -> Formula:
        if self.peek().text in ("+", "-"):
            is_negative, factor = self.take().text == "-", self.deeper(self.factor)
            return made("negative", factor) if is_negative else factor
        return self.with_power(self.with_factorial(self.deeper(self.atom)))

    def with_factorial(self, base: Formula) -> Formula:
        """At the end of a line, a ! may be an exclamation mark."""
        if not self.accept("!") or (self.peek() is END and self.choose(2) == base.per_sample):
            return base
        return made("call", base, value="factorial")

    def with_power(self, base: Formula) -> Formula:
        if self.accept("^"):
            base = made("power", base, self.deeper(lambda: self.exponent(base)))
        if self.accept("@") and "derivative" not in base.kinds:  # @ spells "at the estimate"
            return self.vocabulary.with_hats(base)
        return base

    def exponent(self, base: Formula) -> Formula:
        if self.peek().text in OPENING:
            return self.with_power(self.group())
        if base.key == EULER.key and not self.choose(2):  # e^-x/2
            return self.term()
        exponent = self.factor()
        if self.peek().kind == "name" and not self.peek().spaced and self.choose(2):  # s^2N
            return _times([exponent, self.factor()])
        return exponent

    def side_by_side(self, greedy: bool) -> Formula:
        """Read what follows a slash or a `log`: one factor, or several that stand side by side."""
        factors = [self.factor()]
        while self.starts_factor() and (
            self.peek().kind != "function" or self.peek().text in ("sqrt", "gamma", "factorial")
        ):
            if self.peek().kind == "keyword" and self.peek().text != "frac":
                break
            is_usual = (greedy or not self.peek().spaced) and self.peek().kind in ("name", "number")
            if bool(self.choose(2)) == is_usual:
                break
            factors.append(self.factor())
        return _times(factors)

    def atom(self) -> Formula:
        token = self.peek()
        if token.text in OPENING:
            return self.group()
        if token.kind not in ("number", "name", "function", "keyword") and token.text != "|":
            raise self.stuck()
        self.take()
        if token.text == "|":
            self.bars += 1
            inside = self.sum()
            self.expect("|")
            self.bars -= 1
            return made("call", inside, value="abs")
        if token.kind == "number":
            return Formula("number", token.text)
        if token.kind == "function":
            return self.function(token.text)
        if token.kind == "name":
            return symbol(self, token)
        match token.text:
            case "frac":
                top = self.atom()
                bottom = self.group() if self.peek().text == "{" else self.symbol_or_number()
                return made("over", top, bottom)
            case "sum" | "prod":
                return self.over_samples("total" if token.text == "sum" else "product")
            case "argmax" | "argmin":
                return made("optimum", self.sum(), value=token.text)
            case "diff":
                return differentiated(self, *self.arguments(2))
        return derivative(self)

    def symbol_or_number(self) -> Formula:
        token = self.take()
        if token.kind == "number":
            return Formula("number", token.text)
        return self.vocabulary.formula(token, self.choose)

    def group(self) -> Formula:
        self.take()
        bars, self.bars = self.bars, 0
        inside = self.sum()
        self.bars = bars
        self.expect(*CLOSING)
        return inside

    def arguments(self, count: int) -> list[Formula]:
        self.expect("(")
        bars, self.bars = self.bars, 1  # a bar only separates here
        found = [self.sum()]
        while len(found) < count:
            self.expect(",", ";", "|")
            found.append(self.sum())
        self.bars = bars
        self.expect(")")
        return found

    def function(self, name: str) -> Formula:
        name += "'" if name == "gamma" and self.accept("'") else ""
        if self.peek().text in OPENING:
            inside = self.group()
            if name == "log" and self.peek().text == "!":
                inside = self.with_factorial(inside)
            if name == "log" and self.peek().text == "^" and self.choose(2):  # log(x)^2
                inside = self.with_power(inside)
        else:
            inside = self.side_by_side(greedy=name != "sqrt")
            if self.peek().text == "/" and self.peek(1).text != "d" and self.choose(2):
                self.take()
                inside = made("over", inside, self.side_by_side(greedy=True))
        return Formula("symbol", "N") if name == "len" else made("call", inside, value=name)

    def over_samples(self, kind: str) -> Formula:
        """A Σ reaches at least as far as its index does. Beyond that, it makes no difference."""
        if self.peek().text in OPENING and not self.peek().spaced or self.peek().text == "{":
            start, inside = self.position, self.group()
            if self.peek().text == "!":
                inside = self.with_factorial(inside)
            if self.peek().text == "^" and not self.choose(2):  # sum(x_i - mu)^2
                inside = self.with_power(inside)
            if not self.index_follows(in_this_term=True):
                return made(kind, inside)
            self.position = start

        def stops() -> bool:
            is_more = self.starts_factor() or self.peek().text in ("*", "/")
            if self.index_follows(in_this_term=kind == "product") or not is_more:
                return False
            return self.choose(2) == 1 if kind == "product" else self.peek().text != "/"

        start = self.position
        terms = [self.term(stops)]
        if terms[0].kind == "power" and self.tokens[start].text == "(" and self.choose(2):
            return made("power", made(kind, terms[0].parts[0]), terms[0].parts[1])
        while self.peek().text in ("+", "-") and self.index_follows(in_this_term=False):
            terms.append(self.term())
        return made(kind, terms[0] if len(terms) == 1 else made("add", *terms))

    def index_follows(self, in_this_term: bool) -> bool:
        """Tell whether an x_i stands further on, before the next Σ or the end of these brackets."""
        depth = 0
        for token in self.tokens[self.position :]:
            depth += token.nesting
            ends_term = in_this_term and depth == 0 and token.text in ("+", "-")
            if depth < 0 or ends_term or token.text in ("sum", "prod", "len", *STATISTICS):
                return False
            if self.vocabulary.is_sample(token):
                return True
        return False


def _times(factors: list[Formula]) -> Formula:
    return factors[0] if len(factors) == 1 else made("times", *factors)
