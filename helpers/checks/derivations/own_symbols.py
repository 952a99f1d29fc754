"""The symbols that a student defines, as in `S = sum(x_i^2)`."""

from helpers.checks.derivations.grammar import readings
from helpers.checks.derivations.statements import Statement, Token
from helpers.checks.derivations.vocabulary import Vocabulary


class OwnSymbols:
    """Finds the definitions, and adds each to the vocabulary when it is first needed."""

    def __init__(self, statements: list[Statement], vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._definitions: dict[str, Statement] = {}
        self.differentiated: set[str] = set()  # names that stand after a d, or before a prime
        for statement in statements:
            self._free_a_loose_name(statement)
            if (name := self._new_name(statement)) is not None:
                self._definitions.setdefault(vocabulary.name_of(name), statement)
            for before, after in zip(statement.tokens, statement.tokens[1:], strict=False):
                if before.text == "d" or after.text == "'":
                    self.differentiated |= {before.text, after.text}

    def is_definition(self, statement: Statement) -> bool:
        return any(statement is each for each in self._definitions.values())

    def define_what_it_uses(self, statement: Statement) -> int:
        """A symbol may be defined further down. Returns the line that completes the statement."""
        line = statement.line
        for name in map(self._vocabulary.name_of, statement.tokens):
            later = self._definitions.get(name, statement)
            is_ahead = later is not statement and later.line >= statement.line
            if is_ahead and name not in self._vocabulary.meanings:
                self.define(later)
                line = max(line, later.line)
        return line

    def define(self, statement: Statement) -> tuple[Token, bool]:
        """Returns the name, and whether it stands first."""
        vocabulary = self._vocabulary
        name = next(name for name, each in self._definitions.items() if each is statement)
        is_first = vocabulary.name_of(statement.sides[0][0]) == name
        side, body = statement.sides[:2] if is_first else (statement.sides[-1], statement.sides[0])
        if name not in vocabulary.meanings:
            vocabulary.meanings[name] = list(readings(body, vocabulary))
            if len(side) > 1:
                vocabulary.meanings[f"{name}()"] = vocabulary.meanings[name]
        return side[0], is_first

    def _free_a_loose_name(self, statement: Statement) -> None:
        """`L` may mean many things. Set equal to a function of the data alone, it is their own."""
        first, *rest = [token.text for token in statement.tokens if token.kind == "name"] or [""]
        is_loose = len(self._vocabulary.meanings.get(first, [])) > 1
        is_of_data = bool(rest) and set(rest) <= set(self._vocabulary.data)
        if is_loose and len(statement.sides[0]) == 1 and is_of_data:
            del self._vocabulary.meanings[first]

    def _new_name(self, statement: Statement) -> Token | None:
        """Return the name that `S = ...`, `f(a) = ...` or `... = S` defines, if it is a new one."""
        first, last = statement.sides[0], statement.sides[-1]
        if statement.relations[:1] != ["="] or not first:
            return None
        names = [first[0]] if len(first) == 1 or _is_call(first) else []
        return next(filter(self._is_new, names + (last if len(last) == 1 else [])), None)

    def _is_new(self, token: Token) -> bool:
        name = self._vocabulary.name_of(token)
        is_prediction = token.text.lower() in self._vocabulary.data and "hat" in token.below
        has_mark = name != "_".join([token.text, *token.below]) and not is_prediction  # as a bar
        is_capital = token.text.isupper() and not token.below  # as in T = sum(t_i)
        is_sample = self._vocabulary.find_sample(name) and not is_capital
        is_taken = self._vocabulary.find(name) or is_sample
        return token.kind == "name" and not (has_mark or is_taken or name in ("pi", "e"))


def _is_call(side: list[Token]) -> bool:
    has_brackets = len(side) > 3 and (side[1].text, side[-1].text) == ("(", ")")
    return has_brackets and all(each.kind == "name" or each.text in ",;|^2" for each in side[2:-1])
