r"""Writing out the macros that a notebook defines with \newcommand, \def or \DeclareMathOperator.

The converter to MathML could expand some itself, but it sets no limit on their size.
"""

import re
from collections import deque
from contextlib import suppress
from typing import NamedTuple

from workshop.markup.formulas import as_mathml, as_source

MOST_EXPANDED = 50_000  # tokens, for all the formulas of one text: a macro may call itself
TOKEN = re.compile(r"\\[a-zA-Z]+|\\.|#[1-9]|.", re.DOTALL)
COMMENT = re.compile(r"(?<!\\)%.*")
DEFINING = (r"\newcommand", r"\renewcommand", r"\def", r"\DeclareMathOperator")
WITH_ONE_ARGUMENT = re.compile(r"\\(sqrt|(wide)?(hat|tilde)|bar|vec|d?dot|overline|math[a-z]+)")
WITH_TWO_ARGUMENTS = re.compile(r"\\[cdt]?(frac|binom)")
Tokens = deque[str]


class Macro(NamedTuple):
    body: list[str]
    arguments: int = 0
    default: list[str] | None = None  # of the first argument, if that is optional


class Typesetter:
    """Typesets the formulas of one text. As in Jupyter, a definition holds for all that follow."""

    def __init__(self, definitions: str) -> None:
        self._macros = _read_definitions(definitions)[0]
        self._room = MOST_EXPANDED

    def __call__(self, tex: str, block: bool) -> str:
        try:
            macros, tokens = _read_definitions(tex)
            self._macros |= macros
            if macros and not "".join(tokens).strip():
                return ""
            has_macros = macros or any(token in self._macros for token in tokens)
            plain = _joined(self._expanded(tokens)) if has_macros else tex
        except ValueError:
            return as_source(tex, block)
        return as_mathml(plain, block) or as_source(tex, block)

    def _expanded(self, tokens: Tokens) -> list[str]:
        done = []
        while tokens and self._room >= 0:
            token = tokens.popleft()
            if token in self._macros:
                parts = _filled_in(self._macros[token], tokens)
            else:
                done.append(token)
                parts = _arguments_in_braces(token, tokens)
            self._room -= sum(max(1, len(part)) for part in parts)
            if self._room >= 0:
                tokens.extendleft(reversed([each for part in parts for each in part]))
        if self._room < 0:
            raise ValueError("the macros expand too far")
        return done


def definitions_in(maths: list[str]) -> str:
    """Return the macros that these formulas define, as one formula that shows nothing."""
    macros: dict[str, Macro] = {}
    for tex in maths:
        with suppress(ValueError):
            macros |= _read_definitions(tex)[0]
    definitions = []
    for name, (body, arguments, default) in macros.items():
        optional = "" if default is None else f"[{_joined(default)}]"
        definitions.append(rf"\newcommand{{{name}}}[{arguments}]{optional}{{{_joined(body)}}}")
    return "".join(definitions).replace("\n", " ")  # a blank line would end the formula


def _read_definitions(tex: str) -> tuple[dict[str, Macro], Tokens]:
    """Return a formula's macros, and the rest of it. Raises ValueError if one is malformed."""
    if any(command in tex for command in DEFINING):
        tex = COMMENT.sub("", tex)
    macros, tokens, rest = {}, deque(TOKEN.findall(tex)), Tokens()
    while tokens:
        token = tokens.popleft()
        if token not in DEFINING:
            rest.append(token)
            continue
        star = ["*"] if _take(tokens, "*") else []
        name = "".join(_argument(tokens)).strip()
        if not name.startswith("\\"):
            raise ValueError("a macro's name must start with a backslash")
        if token == r"\DeclareMathOperator":
            macros[name] = Macro([r"\operatorname", *star, "{", *_argument(tokens), "}"])
        elif token == r"\def":
            count = 0
            while _take(tokens, f"#{count + 1}"):
                count += 1
            if not _take(tokens, "{"):
                raise ValueError("arguments with delimiters aren't understood")
            macros[name] = Macro(_up_to("}", tokens), count)
        else:
            count = int("".join(_optional_argument(tokens) or "0"))
            default = _optional_argument(tokens)
            macros[name] = Macro(_argument(tokens), count, default)
    return macros, rest


def _filled_in(macro: Macro, tokens: Tokens) -> list[list[str]]:
    """Take a macro's arguments from the tokens, and return its body with those in their places."""
    values = []
    if macro.default is not None:
        given = _optional_argument(tokens)
        values.append(macro.default if given is None else given)
    while len(values) < macro.arguments:
        values.append(_argument(tokens))
    by_name = {f"#{number}": value for number, value in enumerate(values, 1)}
    return [by_name.get(token, [token]) for token in macro.body]


def _arguments_in_braces(command: str, tokens: Tokens) -> list[list[str]]:
    r"""In \sqrt\mine, the root is of all that \mine stands for."""
    if WITH_TWO_ARGUMENTS.fullmatch(command):
        return [["{", *_argument(tokens), "}"] for _ in range(2)]
    if WITH_ONE_ARGUMENT.fullmatch(command):
        degree = _optional_argument(tokens)
        return [["[", *degree, "]"] if degree else [], ["{", *_argument(tokens), "}"]]
    return []


def _argument(tokens: Tokens) -> list[str]:
    if _take(tokens, "{"):
        return _up_to("}", tokens)
    if not tokens or tokens[0] == "}":
        raise ValueError("an argument is missing")
    return [tokens.popleft()]


def _optional_argument(tokens: Tokens) -> list[str] | None:
    return _up_to("]", tokens) if _take(tokens, "[") else None


def _take(tokens: Tokens, wanted: str) -> bool:
    """Skip any spaces. If `wanted` comes next, take that too."""
    while tokens and tokens[0].isspace():
        tokens.popleft()
    is_next = bool(tokens) and tokens[0] == wanted
    if is_next:
        tokens.popleft()
    return is_next


def _up_to(closing: str, tokens: Tokens) -> list[str]:
    inside: list[str] = []
    depth = 0
    while tokens:
        token = tokens.popleft()
        if token == closing and depth == 0:
            return inside
        depth += {"{": 1, "}": -1}.get(token, 0)
        inside.append(token)
    raise ValueError(f"a {closing} is missing")


def _joined(tokens: list[str]) -> str:
    r"""Keep \alpha and a following x from becoming \alphax."""
    text: list[str] = []
    for token in tokens:
        if token.isalpha() and text and re.fullmatch(r"\\[a-zA-Z]+", text[-1]):
            text.append(" ")
        text.append(token)
    return "".join(text)
