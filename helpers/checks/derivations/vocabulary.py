"""What each name means in one derivation. A name may have several meanings, until it is used."""

from collections.abc import Callable
from dataclasses import dataclass, field

from helpers.checks.derivations.formulas import Formula, Unreadable, made, symbol_latex
from helpers.checks.derivations.statements import CONSTANTS, Token

HATS = {"hat", "mle", "ml", "map", "opt", "est", "star"}
INDICES = {"i", "j", "k", "n", "t"}


@dataclass
class Vocabulary:
    data: list[str]
    parameters: list[str]
    meanings: dict[str, list[Formula]] = field(default_factory=dict)

    def copy(self) -> "Vocabulary":
        return Vocabulary(self.data, self.parameters, dict(self.meanings))

    def is_name(self, word: str) -> bool:
        """Also `sigma` if there is a `sigma_x`, and `sigmax`."""
        return any(
            word in (name.split("_")[0], name.replace("_", "")) for name in self.meanings
        ) or bool(self.find(word))

    def find(self, name: str) -> str:
        """Return our spelling of a name, or "". Only a single letter's case matters."""
        base, _, below = name.partition("_")
        for known in [name] if name in self.meanings else self.meanings:
            has_its_case = len(base) > 1 or known.startswith(base)
            if has_its_case and (base + below).lower() == known.replace("_", "").lower():
                return known
        return ""

    def joined(self, tokens: list[Token]) -> list[Token]:
        """Read σx as `sigma_x`, where there is no `sigma` by itself."""
        found: list[Token] = []
        for token in tokens:
            last = found[-1] if found else token
            is_open = found and last.kind == "name" and not self.find(self.name_of(last))
            if is_open and self.find(f"{last.text}_{token.text}") and not last.below:
                found[-1] = last._replace(below=(token.text, *token.below))
            else:
                found.append(token)
        return found

    def name_of(self, token: Token) -> str:
        """Return a name without its hat, bar or index."""
        is_data = token.text.lower() in self.data  # with a hat, it is the student's prediction
        marks = {"bar"} | (INDICES if is_data else HATS)
        return "_".join([token.text, *(part for part in token.below if part.lower() not in marks)])

    def takes_arguments(self, token: Token) -> bool:
        """Tell l(a), which names what l depends on, from N(a), which is a product."""
        name = self.name_of(token)
        if any(known.startswith(f"{name}(") for known in self.meanings):
            return True
        meanings = self.meanings.get(self.find(name))
        return "quantity" in meanings[0].kinds if meanings else token.text in CONSTANTS

    def formula(self, token: Token, choose: Callable[[int], int], arguments: str = "") -> Formula:
        """`arguments` says what kind they are, as p(a) and p(x_i | a) are different things."""
        name, marks = self.name_of(token), {part.lower() for part in token.below}
        known = self.find(f"{name}({arguments})") or self.find(name) or self.find_sample(name)
        if not known and token.text in CONSTANTS:
            return Formula("constant", shown=symbol_latex(name))
        if not known:
            raise Unreadable(
                f"`{name}` isn't a symbol of this problem. Define it first, as in `S = ...`."
            )
        meanings = self.meanings[known]
        meaning = meanings[choose(len(meanings))]
        if "bar" in marks:
            return Formula(
                "named",
                "",
                (made("call", meaning, value="mean"),),
                rf"\bar{{{symbol_latex(name)}}}",
            )
        shown = symbol_latex(f"{name}_i" if meaning.kind == "data" and token.below else name)
        if marks & HATS and token.text.lower() in self.data:
            shown = rf"\hat{{{symbol_latex(token.text)}}}" + ("_{i}" if meaning.per_sample else "")
        elif marks & HATS:
            base, _, below = shown.partition("_")
            meaning, shown = (
                self.with_hats(meaning),
                rf"\hat{{{base}}}" + (f"_{below}" if below else ""),
            )
        if meaning.parts or meaning.kind == "quantity":
            return Formula("named", known, (meaning,), shown)
        return Formula(meaning.kind, meaning.value, (), shown)

    def find_sample(self, name: str) -> str:
        """Find the data, or what has a value for each sample, with or without its index."""
        spellings = (
            [name.lower()] if name.lower() in self.data and name not in self.meanings else []
        )
        spellings += [name, f"{name}_i", name.removesuffix("_i")]
        return next(
            (n for n in spellings if n in self.meanings and self.meanings[n][0].per_sample), ""
        )

    def is_sample(self, token: Token) -> bool:
        name = self.name_of(token)
        known = self.find(name) or name
        return token.kind == "name" and "bar" not in token.below and bool(self.find_sample(known))

    def with_hats(self, formula: Formula) -> Formula:
        if formula.kind == "symbol" and formula.value in self.parameters:
            return Formula("estimate", formula.value)
        if formula.symbols.isdisjoint(self.parameters) or "quantity" in formula.kinds:
            return formula
        return Formula(formula.kind, formula.value, tuple(map(self.with_hats, formula.parts)))
