"""Splitting a derivation into statements, such as `a = b = c`, and leaving out its prose."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from typing import NamedTuple

from helpers.checks.derivations.formulas import GREEK
from helpers.checks.derivations.nicknames import with_usual_names
from helpers.checks.derivations.spelling import GROUP, plain_spelling

RELATIONS, OPENING, CLOSING = ("=", "∝", "<", ">"), ("(", "[", "{"), (")", "]", "}")
OPERATORS = ("+", "-", "*", "/", "^")
FUNCTIONS = {
    name: name
    for name in ["log", "exp", "sqrt", "abs", "mean", "max", "min", "median", "len", "digamma"]
}
FUNCTIONS |= {"ln": "log", "Gamma": "gamma", "gamma": "gamma", "psi": "digamma", "size": "len"}
FUNCTIONS |= {"gammaln": "gammaln", "lgamma": "gammaln", "avg": "mean", "Psi": "digamma"}
FUNCTIONS |= {"sign": "sign", "sgn": "sign", "sigmoid": "sigmoid", "expit": "sigmoid"}
FUNCTIONS |= {"factorial": "factorial", "fact": "factorial", "med": "median"}
FUNCTIONS |= {"sin": "sin", "cos": "cos", "tan": "tan"}
KEYWORDS = {"sum": "sum", "prod": "prod", "product": "prod", "frac": "frac", "partial": "d"}
KEYWORDS |= {"d": "d", "argmax": "argmax", "argmin": "argmin", "diff": "diff"}
CONSTANT_WORDS = ("const", "constant", "constants", "consts", "cst")
CONSTANTS = ("C", "c", "K", "k", "Z", *CONSTANT_WORDS)
# One of these is prose even by itself. Any other single word may be a misspelt symbol.
ENGLISH = """also an and as at by can check define finally for from get gives giving hence ie if in
    is let maximum minimum next now of ok or pass qed result set setting similarly simplify since
    so solve solving that then therefore thus to using we what where which with yields
    answer done"""
CONDITIONAL = r"(?i)\b(if|when(ever)?|inf(ty|inity)?|lim(it)?|instead|unbiased|would|suppose)\b"
INTEGRAL = r"\\i*int(?![a-z])|\bint(?:egra(?:l|te))?\s*[_(]|∫"
DROPS_CONSTANTS = r"(?i)const|drop|ignor|up to|omit|(?:not|n't) depend|independent of"
DEFINES = r"(?:^|[;,:]|\b(?:[Ll]et|where|with|[Dd]efine))\s*\\?([A-Za-z]+)"
DEFINES += r"(?:_\w+|\([\w\\, ]*\))?\s*=(?!\s*0\s*$)"
TOKEN = re.compile(
    rf"(?P<space>\s*)(?:(?P<number>(?:\d+(?:\.\d+)?|\.\d+)(?:e-?\d+)?)"
    rf"|(?P<name>\\?[A-Za-z]+)(?P<below>(?:_(?:{GROUP}|[A-Za-z0-9]+))*)"
    r"|(?P<other>\.\.\.|\S))"
)


class Token(NamedTuple):
    kind: str  # number, name, function, keyword, word or sign
    text: str
    below: tuple[str, ...] = ()  # a name's subscripts
    spaced: bool = False  # a space stands before it

    @property
    def nesting(self) -> int:
        """Return 1 if it opens a bracket, -1 if it closes one, and else 0."""
        return (self.text in OPENING) - (self.text in CLOSING)


@dataclass
class Statement:
    line: int
    sides: list[list[Token]]  # the first is empty if it continues the statement before
    relations: list[str]
    drops_constants: bool = False
    beside: str = ""  # an unknown word next to it, which may belong to it
    tokens: list[Token] = field(default_factory=list)
    may_be_false: bool = False  # an inequality that names a case, such as where a density is 0
    problem: str = ""  # why it can't be read, if that is plain already
    conditions: list["Statement"] = field(default_factory=list)  # such as "if b > max(x_i)"


def read_statements(
    text: str,
    is_name: Callable[[str], bool],
    data: Sequence[str],
    parameters: Sequence[str],
    known: Sequence[str],
) -> list[Statement]:
    """`is_name` knows the problem's symbols. The student's own are found here."""
    lines = [re.split(r"#|(?<!\\)%|\s//", line, maxsplit=1) for line in text.split("\n")]
    spelt = [plain_spelling(code) for code, *_ in lines]
    for number, (_, *comment) in enumerate(lines):  # it may define a symbol that is used
        found = re.search(r"\\?([A-Za-z]+)\s*=[^=]+$", plain_spelling("".join(comment)))
        if found and not _pieces(found[1], is_name) and found[1] not in _defined(spelt, is_name):
            is_used = re.search(rf"\b{found[1]}\b", "\n".join(spelt))
            spelt[number] += f" ; {found[0]}" if is_used else ""
    spelt = with_usual_names(spelt, parameters, known, is_name)
    defined = _defined(spelt, is_name)

    statements: list[Statement] = []
    said = ""  # in words, since the last formula
    for number, (line, pieces) in enumerate(zip(spelt, lines, strict=True), 1):
        tokens = tokens_of(line, lambda name: is_name(name) or name in defined)
        said += " ".join([*(token.text for token in tokens if token.kind == "word"), *pieces[1:]])
        bounds = [] if "inf" in line else _bounds_on({*data, *defined}, tokens, number)
        left_out: list[Token] = []
        if re.search(INTEGRAL, line):
            tokens, left_out = [], tokens
        elif re.search(CONDITIONAL, line) and not bounds:  # a remark that holds only sometimes
            start = _start_of_condition(tokens)
            tokens, left_out = tokens[:start], tokens[start:]
        count, last = len(statements), statements[-1:]
        for fragment, beside in _fragments(tokens):
            follows_prose = tokens[0].kind == "word" and len(statements) == count
            if not (follows_prose and fragment[0].text == "-" and "=" not in line):
                _add(statements, number, fragment, beside)
        words = {token.text.lower() for token in tokens if token.kind == "word"}
        has_zero = any(a.text + b.text == "=0" for a, b in pairwise(tokens))
        for statement in statements[count:]:
            statement.may_be_false = has_zero or not words <= set(ENGLISH.split())
            statement.conditions = bounds if set(statement.relations) - {"<", ">"} else []
            statement.drops_constants = bool(re.search(DROPS_CONSTANTS, said))
        said = "" if statements[count:] else said + " "
        if statements[-1:] == last:  # nothing of this line was kept
            left_out = tokens + left_out
        if problem := _why_unread(line, left_out):
            statements.append(Statement(number, [[]], [], tokens=left_out, problem=problem))
    return statements


def _why_unread(line: str, left_out: list[Token]) -> str:
    """An equation never vanishes as prose: it may be the student's answer."""
    has_equation = any(
        sign.text == "=" and "word" not in (before.kind, after.kind)
        for before, sign, after in zip(left_out, left_out[1:], left_out[2:], strict=False)
    )
    texts = {token.text for token in left_out if token.kind != "word"}
    if not has_equation and not ("=" in texts and texts & {"/", "^", "frac", "sum", "sqrt"}):
        return ""
    cause = "an integral" if re.search(INTEGRAL, line) else "a condition, a limit or words"
    return f"An equation with {cause} can't be checked. If it is a remark, put a # before it."


def _bounds_on(data: set[str], tokens: list[Token], line: int) -> list[Statement]:
    """Find the inequalities that say where a sample can lie, as in "for 0 < x_i < b"."""
    found: list[Statement] = []
    for fragment, _ in _fragments(tokens):
        texts = {token.text for token in fragment}
        if texts & {"<", ">"} and texts & data and not texts & {"=", "∝", "d", "'"}:
            _add(found, line, fragment, "")
    return found


def _defined(lines: list[str], is_name: Callable[[str], bool]) -> set[str]:
    names = re.findall(DEFINES, "\n".join(lines), re.MULTILINE)
    return {n for n in names if n.lower() not in ENGLISH.split() and not _pieces(n, is_name)}


def tokens_of(line: str, is_name: Callable[[str], bool]) -> list[Token]:
    tokens: list[Token] = []
    for found in TOKEN.finditer(line):
        spaced = bool(found["space"])
        follows_operand = tokens and (
            tokens[-1].kind in ("name", "number") or tokens[-1].text == ")"
        )
        if len(found["space"]) >= 4 and follows_operand and not found["other"]:
            tokens.append(Token("sign", ";"))
        if not found["name"]:
            kind = "number" if found["number"] else "sign"
            tokens.append(Token(kind, found["number"] or found["other"], (), spaced))
            continue
        word, below = found["name"].lstrip("\\"), tuple(re.findall("[A-Za-z0-9]+", found["below"]))
        pieces = _pieces("l" if word == "ell" else word, is_name)
        if not pieces:
            is_symbol = found["name"][0] == "\\" or below or len(word) == 1 or word in GREEK.split()
            tokens.append(Token("name" if is_symbol else "word", word, below, spaced))
        for position, piece in enumerate(pieces):
            own = below if position == len(pieces) - 1 else ()
            is_mark = piece in ("hat", "bar") or (piece == "i" and position)
            if is_mark and tokens and tokens[-1].kind == "name":
                tokens[-1] = tokens[-1]._replace(below=(*tokens[-1].below, piece, *own))
            else:
                tokens.append(
                    _token(piece, is_name)._replace(below=own, spaced=spaced and not position)
                )
    return _with_prose_marked(tokens)


def _token(piece: str, is_name: Callable[[str], bool]) -> Token:
    if not is_name(piece):
        if function := FUNCTIONS.get(piece) or FUNCTIONS.get(piece.lower()):
            return Token("function", function)
        if piece.lower() in KEYWORDS and piece != "D":
            return Token("keyword", KEYWORDS[piece.lower()])
    return Token("name", piece)


def _pieces(word: str, is_name: Callable[[str], bool], first: bool = True) -> list[str]:
    """Split a word such as `2Nsigma` or `dlogL` into what we know, or return []."""
    if len(word) > 30 or (first and word.lower() in ENGLISH.split() and not is_name(word)):
        return []
    for length in range(len(word), 0, -1):
        piece, rest = word[:length], word[length:]
        is_whole = first and not rest
        is_known = is_name(piece) or piece in FUNCTIONS or piece in ("pi", "hat", "bar", "sum")
        is_known |= piece == "d" and (first or len(rest) > 1)  # of a derivative
        is_known |= piece in "ie" and not rest and not first  # an index, or Euler's number
        is_known |= is_whole and (piece.lower() in {*KEYWORDS, *FUNCTIONS} or piece in CONSTANTS)
        later = _pieces(rest, is_name, False) if is_known and rest else []
        if later or (is_known and not rest):
            pieces = [piece, *later]
            return pieces if sum(len(each) == 1 for each in pieces) <= 3 else []
    return []


def _with_prose_marked(tokens: list[Token]) -> list[Token]:
    """In "take the log of", `log` is a word too. So is the hyphen in "log-likelihood"."""
    tokens = list(tokens)
    for index, token in enumerate(tokens):
        before = tokens[index - 1] if index else Token("sign", ";")
        after = tokens[index + 1] if index + 1 < len(tokens) else Token("sign", ";")
        has_no_argument = after.kind == "word" or after.text in (";", ":", ",", ".", ")", "=")
        is_idle = token.kind in ("function", "keyword") and has_no_argument
        is_hyphen = token.text in "-'" and not token.spaced and "word" in (before.kind, after.kind)
        is_named_in_prose = token.text in CONSTANT_WORDS and before.kind == "word"
        if is_idle or (is_hyphen and not after.spaced) or is_named_in_prose:
            tokens[index] = token._replace(kind="word")
    return tokens


def _start_of_condition(tokens: list[Token]) -> int:
    """Keep what stands before a new sentence, clause or bracket that holds the condition."""
    start = next((i for i, token in enumerate(tokens) if re.fullmatch(CONDITIONAL, token.text)), 0)
    breaks = [i for i in range(1, start) if tokens[i].text in "(." and tokens[i + 1].kind == "word"]
    breaks += [i for i in range(1, start) if tokens[i].text == "which"]
    return max(breaks) if breaks else 0


def _fragments(tokens: list[Token]) -> list[tuple[list[Token], str]]:
    """Cut at prose and at punctuation. Each piece comes with any unknown word beside it."""
    runs = [(is_prose, list(run)) for is_prose, run in groupby(tokens, lambda t: t.kind == "word")]
    fragments = []
    for index, (is_prose, run) in enumerate(runs):
        if is_prose:
            continue
        before = runs[index - 1][1] if index else []
        after = runs[index + 1][1] if index + 1 < len(runs) else []
        pieces = _split(run, (";", ",", ":", "."))
        if before and pieces[0] and pieces[0][0].text in RELATIONS and _odd_word(before[-1:]):
            is_remark = [token.text for token in pieces[0][1:2]] == ["0"]  # "set the slope = 0"
            pieces[0] = [] if is_remark else [before[-1], *pieces[0]]
        if after and not _odd_word(after):  # "+ terms without a", perhaps in brackets, is + C
            ending = [token.text for token in pieces[-1][-2:]]
            if ending in (["+", "("], ["+"]):
                pieces[-1][-1] = Token("name", "C")
            elif ending[-1:] == ["+"]:
                pieces[-1].append(Token("name", "C"))
        is_call = index + 2 < len(runs) and runs[index + 2][1][0].text in OPENING
        if after and not is_call and len(pieces[-1]) == 2 and pieces[-1][1].text == "=":
            pieces[-1] = []  # "s = the spread" is no equation
        for position, piece in enumerate(pieces):
            beside = _odd_word(before) if position == 0 and index > 1 else ""
            is_last = position == len(pieces) - 1 and piece and piece[-1].text != "("
            fragments.append((_trimmed(piece), beside or (_odd_word(after) if is_last else "")))
    return [(piece, beside) for piece, beside in fragments if piece]


def _odd_word(run: list[Token]) -> str:
    """Return a word that stands alone and isn't common English: it may be a misspelt symbol."""
    return run[0].text if len(run) == 1 and run[0].text.lower() not in ENGLISH.split() else ""


def _split(tokens: list[Token], at: tuple[str, ...]) -> list[list[Token]]:
    """Split outside all brackets."""
    pieces: list[list[Token]] = [[]]
    depth = 0
    for token in tokens:
        depth = max(0, depth + token.nesting)
        if depth == 0 and token.text in at:
            pieces.append([])
        else:
            pieces[-1].append(token)
    return pieces


def _trimmed(tokens: list[Token]) -> list[Token]:
    """Take off the brackets and marks that belong to the prose around it."""
    while tokens and (tokens[0].text in (*CLOSING, "!", "?")):
        tokens = tokens[1:]
    while tokens and tokens[-1].text in (*OPENING, "!", "?", "..."):
        is_attached = len(tokens) > 1 and not tokens[-1].spaced
        if tokens[-1].text == "!" and is_attached and tokens[-2].text not in ("!", "0"):
            break  # it may be a factorial
        tokens = tokens[:-1]
    return tokens


def _add(statements: list[Statement], line: int, tokens: list[Token], beside: str) -> None:
    """Add a statement, or join these tokens to the last one if a formula runs over two lines."""
    last = statements[-1] if statements else None
    has_relation = any(token.text in RELATIONS for token in tokens)
    if any(token.text == "~" for token in tokens):  # "is distributed as", or "is about"
        tokens = tokens[: [token.text for token in tokens].index("~")]
        if not any(token.text in RELATIONS for token in tokens):
            return
    is_rest = tokens[0].text in ("+", "*") or (tokens[0].text == "-" and not has_relation)
    last = None if last and last.problem else last
    was_cut = last and last.line >= line - 1 and last.tokens[-1].text in (*OPERATORS, *RELATIONS)
    if last and not beside and not last.beside and (was_cut or (is_rest and last.line >= line - 1)):
        if was_cut and tokens[0].text == last.tokens[-1].text:  # the sign is repeated
            tokens = tokens[1:]
        statements.pop()
        line, tokens = last.line, last.tokens + tokens
    elif not has_relation:
        if sum(token.text in OPERATORS or token.text == "frac" for token in tokens) > 2:
            statements.append(Statement(line, [tokens], [], beside=beside, tokens=tokens))
        return
    sides: list[list[Token]] = [[]]
    for token in tokens:
        if token.text in RELATIONS:
            sides.append([])
        else:
            sides[-1].append(token)
    relations = [token.text for token in tokens if token.text in RELATIONS]
    statements.append(Statement(line, sides, relations, beside=beside, tokens=tokens))
