"""Reading tokens as a formula.

    sum    = term, {("+" | "-"), term}
    term   = factor, {["*" | "/"], factor}
    factor = ["+" | "-"], atom, ["^", exponent]
    atom   = number | symbol | "(" sum ")" | "|" sum "|" | fraction | function | Σ | Π | derivative

Where people write one thing and may mean two, as in `/2N` or `log 2 pi`, the reader makes a choice.
`readings` runs it once for each way of choosing.
"""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace

from helpers.checks.derivations.formulas import Formula, Unreadable, latex, made, number
from helpers.checks.derivations.spelling import PARTIAL_SUM
from helpers.checks.derivations.statements import CLOSING, OPENING, Token
from helpers.checks.derivations.vocabulary import Vocabulary

MOST_READINGS = 48
MOST_TOKENS = 400
DEEPEST = 30
END = Token("sign", "")
BREAK = Token("sign", "break")  # ends the variable of a derivative that was a \frac


def readings(tokens: list[Token], vocabulary: Vocabulary) -> Iterator[Formula]:
    """Yield each way to read one side of an equation, the most usual first."""
    if len(tokens) > MOST_TOKENS:
        raise Unreadable("It is too long: split it over several lines.")
    tokens, seen, problem = _derivatives_in_line(vocabulary.joined(tokens)), set(), None
    waiting: deque[list[int]] = deque([[]])
    for _ in range(MOST_READINGS):
        if not waiting:
            break
        reader = _Reader(tokens, vocabulary, choices := waiting.popleft())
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


class _Reader:
    def __init__(self, tokens: list[Token], vocabulary: Vocabulary, choices: list[int]) -> None:
        self.tokens, self.vocabulary, self.choices = tokens, vocabulary, choices
        self.options: list[int] = []  # how many there were at each choice
        self.position = self.depth = self.bars = 0

    def whole(self) -> Formula:
        formula = self.sum()
        if self.peek() is not END:
            raise self.stuck()
        return formula

    # The grammar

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
                factors = [made("over", _times(factors), self.run(greedy=False))]
            elif self.accept("*") or self.starts_factor():
                factors.append(self.factor())
            else:
                break
        return _times(factors)

    def factor(self) -> Formula:
        if self.peek().text in ("+", "-"):
            is_negative, factor = self.take().text == "-", self.deeper(self.factor)
            return made("negative", factor) if is_negative else factor
        return self.with_power(self.deeper(self.atom))

    def with_power(self, base: Formula) -> Formula:
        if self.accept("^"):
            base = made("power", base, self.deeper(lambda: self.exponent(base)))
        return (
            self.vocabulary.with_hats(base)
            if self.accept("@") and not base.kinds & {"derivative"}
            else base
        )

    def exponent(self, base: Formula) -> Formula:
        if self.peek().text in OPENING:
            return self.with_power(self.group())
        if base.key == EULER.key and not self.choose(2):  # e^-x/2
            return self.term()
        exponent = self.factor()
        if self.peek().kind == "name" and not self.peek().spaced and self.choose(2):  # s^2N
            return _times([exponent, self.factor()])
        return exponent

    def run(self, greedy: bool) -> Formula:
        """Read what follows a slash or a `log`: one factor, or several that stand side by side."""
        factors = [self.factor()]
        while self.starts_factor() and (
            self.peek().kind != "function" or self.peek().text in ("sqrt", "gamma")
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
            self.bars -= self.expect("|")
            return made("call", inside, value="abs")
        if token.kind == "number":
            return Formula("number", token.text)
        if token.kind == "function":
            return self.function(token.text)
        if token.kind == "name":
            return self.symbol(token)
        match token.text:
            case "frac":
                return made(
                    "over",
                    self.atom(),
                    self.group() if self.peek().text == "{" else self.symbol_or_number(),
                )
            case "sum" | "prod":
                return self.over_samples("total" if token.text == "sum" else "product")
            case "argmax" | "argmin":
                return made("optimum", self.sum(), value=token.text)
            case "diff":
                return self.differentiated(*self.arguments(2))
        return self.derivative()

    def symbol_or_number(self) -> Formula:
        token = self.take()
        return (
            Formula("number", token.text)
            if token.kind == "number"
            else self.vocabulary.formula(token, self.choose)
        )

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
        while len(found) < count and self.expect(",", ";", "|"):
            found.append(self.sum())
        self.bars = bars
        self.expect(")")
        return found

    def function(self, name: str) -> Formula:
        name += "'" if name == "gamma" and self.accept("'") else ""
        if self.peek().text in OPENING:
            inside = self.group()
            if name == "log" and self.peek().text == "^" and self.choose(2):  # log(x)^2
                inside = self.with_power(inside)
        else:
            inside = self.run(greedy=name != "sqrt")
            if self.peek().text == "/" and self.peek(1).text != "d" and self.choose(2):
                inside = made("over", inside, self.take() and self.run(greedy=True))
        return Formula("symbol", "N") if name == "len" else made("call", inside, value=name)

    def over_samples(self, kind: str) -> Formula:
        """A Σ reaches at least as far as its index does. Beyond that, it makes no difference."""
        if self.peek().text in OPENING and not self.peek().spaced or self.peek().text == "{":
            start, inside = self.position, self.group()
            if self.peek().text == "^" and not self.choose(2):  # sum(x_i - mu)^2
                inside = self.with_power(inside)
            if not self.index_follows(in_this_term=True):
                return made(kind, inside)
            self.position = start

        def stops() -> bool:
            is_more = self.starts_factor() or self.peek().text in ("*", "/")
            if self.index_follows(in_this_term=True) or not is_more:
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
            depth += (token.text in OPENING) - (token.text in CLOSING)
            ends_term = in_this_term and depth == 0 and token.text in ("+", "-")
            if depth < 0 or ends_term or token.text in ("sum", "prod", "mean", "len"):
                return False
            if token.text.lower() in self.vocabulary.data and "bar" not in token.below:
                return True
        return False

    def symbol(self, token: Token) -> Formula:
        is_free = not self.vocabulary.find(self.vocabulary.name_of(token))
        if token.text in ("pi", "e") and is_free:
            return PI if token.text == "pi" else EULER
        if token.text == "E" and is_free and self.peek().text in OPENING:
            return made("expectation", self.group())
        if (
            token.text in ("N", "Normal") and self.separators() == 2
        ):  # a density, N(x; mean, spread)
            x, mean, spread = self.arguments(3)
            return made(
                "call",
                x,
                mean,
                spread if self.choose(2) else made("call", spread, value="sqrt"),
                value="normal",
            )
        primes = 0
        while self.accept("'"):
            primes += 1
        start = self.position
        listed = self.listed_symbols() if self.vocabulary.takes_arguments(token) else []
        formula = self.vocabulary.formula(token, self.choose, self.kind_of(listed))
        if listed:
            formula = replace(
                formula, shown=formula.shown + self.typeset(self.tokens[start : self.position])
            )
        for _ in range(primes):
            parameters = self.vocabulary.parameters
            named = [self.vocabulary.find(self.vocabulary.name_of(each)) for each in listed]
            candidates = [name for name in parameters if name in named] or parameters
            variable = Formula("symbol", candidates[self.choose(len(candidates))])
            is_square = len(candidates) == 1 and any(each.text == "^" for each in listed)
            formula = self.differentiated(
                formula, made("power", variable, number(2)) if is_square else variable
            )
        return formula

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

    def kind_of(self, listed: list[Token]) -> str:
        if not listed:
            return ""
        name = self.vocabulary.find(self.vocabulary.name_of(listed[0]))
        given = "|" if any(token.text in "|;," for token in listed) else ""
        if any(
            meaning.symbols <= set(self.vocabulary.parameters) and meaning.symbols
            for meaning in self.vocabulary.meanings.get(name, [])
        ):
            return f"parameter{given}"
        is_indexed = listed[0].text.lower() in self.vocabulary.data and listed[0].below[:1] in (
            ("i",),
            ("j",),
            ("n",),
        )
        return "sample" if is_indexed else f"data{given}"

    def typeset(self, tokens: list[Token]) -> str:
        def one(token: Token) -> str:
            try:
                return latex(self.vocabulary.formula(token, lambda count: 0))
            except Unreadable:
                return {"|": r"\mid", "...": r"\ldots", "{": "", "}": ""}.get(
                    token.text, token.text
                )

        return " ".join(map(one, tokens))

    def derivative(self) -> Formula:
        order = self.order()
        body = (
            None
            if self.peek().text == "/"
            else self.term(lambda: self.peek().text == "/" and self.peek(1).text == "d")
        )
        self.expect("/")
        variables: list[Formula] = []
        while self.accept("d") and len(variables) < order:
            variables.append(
                self.group() if self.peek().text in OPENING else self.symbol_or_number()
            )
            if order == 1 and self.peek().text == "^":  # by the variance
                variables[0] = self.with_power(variables[0])
            elif self.order() == order > 1:
                variables *= order
            if len(variables) >= order:
                break
        if len(variables) != order:
            raise Unreadable(
                "Write a derivative as `dl/dsigma`, or a second one as `d^2l/dsigma^2`."
            )
        self.accept(BREAK.text)
        if body is None:
            body = self.factor() if self.peek().text in OPENING else self.term()
        elif self.peek().text == "(" and not self.peek().spaced:
            self.listed_symbols()
        for variable in variables:
            body = self.differentiated(body, variable)
        return body

    def order(self) -> int:
        if not self.accept("^"):
            return 1
        order = self.atom()
        if order.kind != "number" or order.value not in ("2", "3"):
            raise Unreadable("Only first, second and third derivatives can be checked.")
        return int(order.value)

    def differentiated(self, body: Formula, variable: Formula) -> Formula:
        if variable.kind == "estimate":
            variable = Formula("symbol", variable.value)
        if len(variable.symbols & set(self.vocabulary.parameters)) != 1:
            names = " or ".join(f"`{name}`" for name in self.vocabulary.parameters)
            raise Unreadable(f"Differentiate with respect to {names}.")
        return made("derivative", body, variable)

    # Moving through the tokens

    def choose(self, count: int) -> int:
        if count == 1:
            return 0
        self.options.append(count)
        return self.choices[len(self.options) - 1] if len(self.options) <= len(self.choices) else 0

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

    def expect(self, *texts: str) -> bool:
        if self.peek().text not in texts:
            raise self.stuck()
        return bool(self.take())

    def starts_factor(self) -> bool:
        token = self.peek()
        return (
            token.kind != "sign" or token.text in OPENING or (token.text == "|" and not self.bars)
        )

    def separators(self) -> int:
        """Count the commas in the brackets that start here."""
        depth = count = 0
        for token in self.tokens[self.position :] if self.peek().text == "(" else []:
            depth += (token.text in OPENING) - (token.text in CLOSING)
            count += depth == 1 and token.text in (",", ";", "|")
            if depth == 0:
                break
        return count

    def stuck(self) -> Unreadable:
        if any(token.text == PARTIAL_SUM for token in self.tokens):
            return Unreadable("Only a sum over all the samples, from 1 to N, can be checked.")
        token = self.peek()
        opened = sum((each.text in OPENING) - (each.text in CLOSING) for each in self.tokens)
        if opened:
            return Unreadable(
                "A bracket is never closed." if opened > 0 else "A bracket is never opened."
            )
        if token is END:
            return Unreadable("A formula breaks off, or is missing beside an `=`.")
        if token.text == "...":
            return Unreadable("Write `sum(...)` or `prod(...)` over `x_i`, in place of the dots.")
        return Unreadable(f"`{token.text.replace('`', chr(39))}` can't be read there.")


PI = Formula("symbol", "pi")
EULER = Formula("symbol", "e")


def _times(factors: list[Formula]) -> Formula:
    return factors[0] if len(factors) == 1 else made("times", *factors)


def _derivatives_in_line(tokens: list[Token]) -> list[Token]:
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
        depth += (tokens[position].text in OPENING) - (tokens[position].text in CLOSING)
        if depth == 0:
            return position
    return len(tokens)
