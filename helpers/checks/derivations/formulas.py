"""A formula as a tree, and as LaTeX."""

from collections.abc import Iterator
from dataclasses import dataclass, field

LARGEST = 4000  # characters of a formula's key, with all its own symbols written out
GREEK = """alpha beta gamma delta epsilon zeta eta theta kappa lambda mu nu xi pi rho sigma tau phi
    chi psi omega Gamma Delta Theta Lambda Phi Psi Omega"""
# A formula with one of these is a claim about a quantity, and no closed form.
UNRESOLVED = frozenset({"quantity", "derivative", "expectation", "optimum"})

STATISTICS = ("mean", "max", "min", "median")  # functions of all the samples


class Unreadable(Exception):
    """A line that we can't judge. The message says which part, and how to write it."""


@dataclass(eq=False)
class Formula:
    """The kinds are those in `latex`. A "named" one is a symbol that stands for its one part."""

    kind: str
    value: str = ""  # a number, or the name of a symbol or a function
    parts: tuple["Formula", ...] = ()
    shown: str = ""  # the LaTeX of a symbol, as the student named it
    key: str = field(init=False)  # the same for the same tree, whatever its symbols are called
    kinds: frozenset[str] = field(init=False)  # of all that it holds
    symbols: frozenset[str] = field(init=False)  # an estimate's ends in ^
    per_sample: bool = field(init=False)  # it has an x_i outside any sum

    def __post_init__(self) -> None:
        inner = ",".join(part.key for part in self.parts)
        self.key = inner if self.kind == "named" else f"{self.kind[:3]}{self.value}({inner})"
        if len(self.key) > LARGEST:
            raise Unreadable("It is too long: split it over several lines.")
        self.kinds = frozenset([self.kind]).union(*(part.kinds for part in self.parts))
        if self.kind == "derivative":
            self.kinds -= {"constant"}
        if self.kind == "product" and "symbol" not in self.kinds:  # of the data alone, it is closed
            self.kinds -= {"product"}
        own = {"symbol": [self.value], "data": [self.value], "estimate": [f"{self.value}^"]}
        self.symbols = frozenset(own.get(self.kind, [])).union(*(p.symbols for p in self.parts))
        is_summed = self.kind in ("total", "product", "expectation") or (
            self.kind == "call" and self.value in STATISTICS
        )
        self.per_sample = self.kind == "data" or (
            not is_summed and any(part.per_sample for part in self.parts)
        )

    @property
    def meaning(self) -> "Formula":
        return self.parts[0].meaning if self.kind == "named" else self

    @property
    def is_zero(self) -> bool:
        return self.kind == "number" and float(self.value) == 0

    @property
    def terms(self) -> tuple["Formula", ...]:
        return self.parts if self.kind == "add" else (self,)

    def walk(self) -> Iterator["Formula"]:
        """Yield what the student typed of it, smaller parts first, but no derivative's variable."""
        for part in self.parts[: {"named": 0, "derivative": 1}.get(self.kind)]:
            yield from part.walk()
        yield self

    def replacing(self, old: "Formula", new: "Formula") -> "Formula":
        if self is old or not self.parts or self.kind == "named":
            return new if self is old else self
        parts = tuple(part.replacing(old, new) for part in self.parts)
        is_same = all(a is b for a, b in zip(parts, self.parts, strict=True))
        return self if is_same else Formula(self.kind, self.value, parts, self.shown)


def number(value: float) -> Formula:
    return Formula("number", repr(value))


def made(kind: str, *parts: Formula, value: str = "") -> Formula:
    return Formula(kind, value, parts)


def symbol_latex(name: str) -> str:
    base, _, below = name.partition("_")
    if base in GREEK.split():
        base = f"\\{base}"
    elif base == "l":
        base = r"\ell"
    elif len(base) > 1:
        base = rf"\mathrm{{{base}}}"
    return f"{base}_{{{symbol_latex(below)}}}" if below else base


def latex(formula: Formula) -> str:
    """Typeset a formula so that it has only one reading."""
    parts, value = formula.parts, formula.value
    match formula.kind:
        case "number":
            return value
        case "symbol" | "data" | "estimate" | "quantity" | "constant" | "named":
            return formula.shown or symbol_latex(value)
        case "add":
            rest = (latex(t) if t.kind == "negative" else f"+ {_term(t)}" for t in parts[1:])
            return " ".join([_term(parts[0]), *rest])
        case "negative":
            return f"- {_bracketed(parts[0], 'add', 'negative')}"
        case "times":
            return _factors(parts)
        case "over":
            return rf"\frac{{{latex(parts[0])}}}{{{latex(parts[1])}}}"
        case "power":
            is_simple = not parts[0].parts or parts[0].kind == "named"
            base = latex(parts[0]) if is_simple else _brackets(parts[0])
            base = f"{{{base}}}" if "^" in base else base
            return f"{base}^{{{latex(parts[1])}}}"
        case "total" | "product":
            sign = r"\sum" if formula.kind == "total" else r"\prod"
            return rf"{sign}_i {_bracketed(parts[0], 'add', 'negative')}"
        case "derivative":
            return _derivative(formula)
        case "expectation":
            return rf"\mathbb{{E}}\left[{latex(parts[0])}\right]"
        case "optimum":
            return rf"\operatorname{{{value}}} {_bracketed(parts[0], 'add', 'negative')}"
    return _function(value, parts)


def _function(name: str, parts: tuple[Formula, ...]) -> str:
    inside = ", ".join(map(latex, parts))
    forms = {"sqrt": r"\sqrt{%s}", "abs": r"\left\vert %s \right\vert", "mean": r"\overline{%s}"}
    names = {"log": r"\log", "exp": r"\exp", "gamma": r"\Gamma", "gamma'": r"\Gamma'"}
    names |= {"digamma": r"\psi", "gammaln": r"\log\Gamma", "normal": r"\mathcal{N}"}
    if name == "factorial":
        return f"{_brackets(parts[0]) if parts[0].parts else inside}!"
    if name in forms:
        return forms[name] % inside
    return rf"{names.get(name, symbol_latex(name))}\left({inside}\right)"


def _derivative(formula: Formula) -> str:
    body, variables = formula, []
    while body.kind == "derivative":
        variables.append(_bracketed(body.parts[1], "power"))
        body = body.parts[0]
    order = f"^{len(variables)}" if len(variables) > 1 else ""
    below = [variables[0] + order] if len(set(variables)) == 1 else variables
    bottom = " ".join(rf"\partial {variable}" for variable in below)
    if body.kind == "named":
        return rf"\frac{{\partial{order} {latex(body)}}}{{{bottom}}}"
    return rf"\frac{{\partial{order}}}{{{bottom}}} {_bracketed(body, 'add', 'negative', 'times')}"


def _factors(parts: tuple[Formula, ...]) -> str:
    text = ""
    for factor in parts:
        is_open = factor.kind in ("total", "product", "derivative") and factor is not parts[-1]
        shown = _brackets(factor) if is_open else _bracketed(factor, "add", "negative")
        needs_dot = shown.lstrip("{")[0].isdigit() or (
            text[-1:].isdigit() and factor.kind == "over"
        )
        text += shown if not text else rf" \cdot {shown}" if needs_dot else rf"\,{shown}"
    return text


def _term(formula: Formula) -> str:
    return _bracketed(formula, "add")


def _bracketed(formula: Formula, *kinds: str) -> str:
    return _brackets(formula) if formula.kind in kinds else latex(formula)


def _brackets(formula: Formula) -> str:
    inside = latex(formula)
    return rf"\left({inside}\right)" if r"\frac" in inside or r"\sum" in inside else f"({inside})"
