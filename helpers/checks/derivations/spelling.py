"""Rewriting a line of LaTeX, Unicode or Python into one plain spelling."""

import re
import unicodedata

from helpers.checks.derivations.formulas import GREEK

SEPARATOR = " ; "
# Without an r before the string, Python turns the start of \frac or \bar into these.
SWALLOWED = {"\f": r"\\f", "\b": r"\\b", "\a": r"\\a", "\v": r"\\v", "\r(?=[a-z])": r"\\r"}
SWALLOWED |= {"\t(?=ext|heta|imes|frac|ilde|o\\b|ag)": r"\\t", "\n(?=abla|eq\\b|onumber)": r"\\n"}
CHARACTERS = {
    **dict.fromkeys("−–—", "-"),
    **dict.fromkeys("·×⋅∙∗•", "*"),
    **dict.fromkeys("⇒⟹→⟶⇔⟺∴↔∵", SEPARATOR),
    **dict.fromkeys("≔≡≝≜", "="),
    **{"Σ": r"\sum ", "∑": r"\sum ", "Π": r"\prod ", "∏": r"\prod ", "√": r"\sqrt ", "ℓ": r"\ell "},
    **{"∂": r"\partial ", "∇": r"\partial ", "÷": "/", "⁄": "/", "±": "+", "∣": "|", "…": "..."},
    **{"≤": "<", "≥": ">", "’": "'", "′": "'", "″": "''", "∞": " infinity ", "∼": "~", "≈": "~"},
    **{"\u0302": "_{hat}", "\u0304": "_{bar}", "\u0305": "_{bar}", "≠": "~", "✓": "", "✔": ""},
}
SCRIPT_MARKS = {"\1": "^", "\2": "_"}
GROUP = r"\{(?:[^{}]|\{[^{}]*\})*\}"
BRACKETS = r"\((?:[^()]|\([^()]*\))*\)"
SCRIPT = rf"(?:{GROUP}|\\[A-Za-z]+|\w)"
NAME = r"\\[A-Za-z]+|[A-Za-z]"
NO_FUNCTION = "(?<!log)(?<!exp)(?<!sqrt)(?<!frac)(?<!ln)(?<!sum)"
OTHER_LIMITS = r"[{(]?\w *= *(?:[2-9]|1[})]?\^[{(] *[Nn] *[-+]|0[})]?\^(?:[Nn]|\{[Nn]\}))"
OTHER_LIMITS += r"|[{(]?\w *= *[01][})]?\^[{( ]*\\?inf"
PARTIAL_SUM = "⅀"
INEQUALITY = r"[\[({]((?:[^()\[\]{}=]|\([^()]*\))*[<>](?:[^()\[\]{}=]|\([^()]*\))*)[\])}]"
DOT = r"(?:\^(?:T|\\top|\{\s*(?:T|\\top)\})|(?:\.T\s*)?@)"
VECTOR = r"([a-zXY](?![A-Za-z_])|\([^()]*\))"
# In this order. Each is a pattern and what replaces it.
REWRITES = [
    # What only lays the line out
    (r"^\s*(?:\(?(?:\d{1,2}|[ivx]{1,3})[.)]|\([a-h]\)|\*|(?i:step) *\d+[.:)]?)\s+(?![-+*/^=])", ""),
    (r"(?:\s{2,}|\\q?quad\s*)\(\s*(?:\d{1,2}|\*+)\s*\)\s*$", ""),
    (rf"\\(?:begin|end|tag|label)\*?{GROUP}|\\(?:no(?:number|tag)|(?:no)?limits|checkmark)", " "),
    (r"(?<=[\w})])\s*&(?=[^&=]*[^&=\s][^&=]*(?:[<>]|\\[lg]eq?\b))", SEPARATOR),  # between cases
    (r"\\\\(?:\[\w*\])?|\\q?quad|&&", SEPARATOR),
    (r"\\[][()]|\$|&|\\[,;:! ]|\\(?:display|text)style|\{\}|\\$", " "),
    (r"\\(?:left|right)\.|\\(?:left|right|middle|[Bb]igg?[lrm]?)(?![a-zA-Z])", ""),
    (rf"\\(?:overset|stackrel){GROUP}\s*(?:\{{=\}}|=)", "="),
    (r":=|=:|==(?!>)|=!|\\(?:equiv|coloneqq|triangleq)", "="),
    (r"<?[-=]{1,2}>|\\(?:implies|iff|therefore|to)\b", SEPARATOR),
    (r"\\(?:[Ll]ong)?(?:[Ll]eft)?[Rr]ightarrow\b", SEPARATOR),
    (rf"\\text[a-z]*\s*({GROUP})", lambda found: f" {found[1][1:-1]} "),
    (r"\\(?:math[a-z]+|operatorname\*?|boldsymbol|bm)\s*(?:\{([^{}]*)\}|(?=\S))", r" \1"),
    (r"\\(?:rm|bf|it|cal)\b", ""),
    (r"\\(?:wide)?tilde|\\check(?!mark)", r"\\hat"),
    (r"\\delta(?=[^=]*[/{]\s*\\delta)|(?<=[/{])\s*\\delta", r"\\partial"),
    (r"=\s*0\s*,?\s*(?:when|if and only if|only if|if)\b", f"= 0{SEPARATOR}"),
    (r"=\s*0(?=[^=]*\b(?:no (?:solution|root)|never|impossible|can ?not|can't)\b)", ""),
    (r"(?:\bwrt|w\.r\.t\.?|with respect to)\s*\\?\w+\s*=\s*0(?![.\d]\d)", ""),
    (r"\\boxed\s*\{(.*)\}", r"\1"),
    (r"(?<=[_^]) +", ""),
    # Operators
    (r"\\[dtc]frac", r"\\frac"),
    (r"\\frac\s*(\w)\s*(\w)", r"\\frac{\1}{\2}"),
    (r"\\frac\s*(\w)(?=[\s{\\])", r"\\frac{\1}"),
    (rf"\{{((?:[^{{}}]|{GROUP})*)\\over\b((?:[^{{}}]|{GROUP})*)\}}", r"\\frac{\1}{\2}"),
    (r"\\(?:cdot|times|ast)(?![a-z])", "*"),
    (r"\\[lc]?dots", "..."),
    (r"\\[lr]?Vert(?![a-z])|\\\||‖", "||"),
    (r"\\(?:mid|[lr]?vert)(?![a-z])", "|"),
    (r"\\pm(?![a-z])|\+/-", "+"),
    (r"\\propto|\bpropto\b|\bprop\b\.?(?: to\b)?|\b(?:is )?proportional to\b", "∝"),
    (r"\\(?:sim|approx|simeq|neq?|in)(?![a-z])|!=", "~"),
    (r"\\(?:leq?|lt)(?![a-z])|<=", "<"),
    (r"\\(?:geq?|gt)(?![a-z])|>=", ">"),
    (r"\\\{", "("),
    (r"\\\}", ")"),
    (rf"\b((?:np\.)?sum{BRACKETS})(?=\s*\*\*)", r"(\1)"),  # Python has only one reading
    (r"(?<![\\\w])(sum\(\w+\))(?=\^)", r"(\1)"),  # these brackets can only be the sum's own
    (r"\*\*", "^"),
    (r"\b(?:np|numpy|math|special|scipy|sp)\.", ""),
    (rf"(\b\w*{BRACKETS}|{BRACKETS}|\b\w+)\.(mean|sum|size|max|min)\b(?:\(\))?", r"\2(\1)"),
    (r"(?i)\b(?:writ(?:e|ing)|us(?:e|ing)) (\w+) (?:for|instead of|to mean) ", r"\1 = "),
    (r"\\?arg\s*\\?(max|min)\s*(?:_(?:\\?[A-Za-z]+|" + GROUP + "))?", r" arg\1 "),
    (rf"\\binom\s*{SCRIPT}\s*{SCRIPT}|\b[BC]\(\s*\\?\w+\s*,\s*\\?\w+\s*\)", " C "),
    (r"(?<![A-Za-z\\])(d?)sig(?![a-z])", r"\1sigma"),
    # Where a density is 0 can't be tried. An indicator becomes a condition beside its line
    (r"(?:[,;][^,;]*|\b\w+\s*=\s*0\s*)?\b(?:otherwise|else(?:where)?)\b.*", ""),
    (rf"(?<![\w^])(?:[1I]|ind(?:icator)?)_?\s*{INEQUALITY}(.*)", rf" 1 \2{SEPARATOR}\1"),
    (rf"\s(?=\(){INEQUALITY}\s*$", rf"{SEPARATOR}\1"),
    # Vectors of all the samples
    (r"\|\|([^|]+)\|\|(?:_2)?\^(?:2|\{2\})(?:_2|_\{2\})?", r" sum((\1)^2) "),
    (r"\|\|([^|]+)\|\|_(?:1|\{1\})", r" sum(abs(\1)) "),
    (rf"{VECTOR}\s*{DOT}\s*{VECTOR}", r" sum(\1 \2) "),
    (rf"\bdot\({VECTOR},\s*{VECTOR}\)", r" sum(\1 \2) "),
    # The highest, the lowest and the middle sample
    (r"=\s*(?:the )?(?:sample )?(max|min|mean|median)(?:imum)? of (?:the )?", r"= \1 "),
    (r"([a-z])_(?:\([Nn]\)|\\?max|\{\s*(?:\([Nn]\)|\\?max)\s*\})", r" max(\1)"),
    (r"([a-z])_(?:\(1\)|\\?min|\{\s*(?:\(1\)|\\?min)\s*\})", r" min(\1)"),
    (rf"(?<!arg)(max|min|median)\s*_(?:{GROUP}|[ijn])", r"\1 "),
    (r"([a-z])_?\{?1\}?\s*,[^=()]*?\.\.\.\s*,?\s*\1_?(?:[Nn]|\{[Nn]\})", r"\1"),
    # A sum is always over all the samples
    (rf"\\?(?:sum|prod)\s*_(?:{OTHER_LIMITS})", f" {PARTIAL_SUM} "),
    (r"([a-z])_?\{?1\}?(\^\S+)?\s*\+[^=]*?\.\.\.\s*\+\s*\1_?\{?[Nn]\}?\2?", r" sum(\1_i\2) "),
    (rf"\\(sum|prod)\s*(?:[_^]\s*(?:[in]=[01]|\([^()]*\)|{SCRIPT})\s*){{1,2}}", r"\\\1 "),
    (rf"\b(sum|prod)_(?:\w=[01]|\([^()]*\)|{GROUP}|[ijkn1](?![a-z]))(?:\^{SCRIPT})?", r"\1 "),
    (r"[,;]?\s*(?:for \w+ in (?:range\([^()]*\)|\w+)|\b[ij] ?= ?1 ?(?:\.\.+|to|,) ?[Nn]\b,?)", ""),
    (r"\b(sum|prod)\s*[(\[]\s*[)\]]|(?i:\b(sum) over i(?: of)?\b)", r"\1\2 "),
    # Marks on a symbol become subscripts, and stand before its power
    (rf"\\(?:overline|bar)\s*\{{\s*((?:{NAME})(?:_\w)?\s*\^[^{{}}]*)\}}", r" mean(\1)"),
    (rf"\\(?:wide)?hat\s*\{{\s*({NAME})((?:[^{{}}]|{GROUP})*)\}}", r" \1_{hat}\2"),
    (rf"\\(?:wide)?hat\s*({NAME})|\bhat\((\w+)\)", r" \1\2_{hat}"),
    (rf"\\(?:overline|bar)\s*(?:\{{\s*({NAME})\s*\}}|({NAME}))", r" \1\2_{bar}"),
    (rf"\\(?:overline|bar)\s*({GROUP})", r" mean(\1)"),
    (r"\^\s*(?:\*|\\star|\{\s*(?:\*|\\star|MLE?|MAP)\s*\}|MLE|MAP)", "_{hat}"),
    (r"(?<=[a-z])\s?\*(?=\s*(?:=|$))", "_{hat}"),
    (r"\^\{?\(([ijn])\)\}?|\[([ij])\]", r"_{\1\2}"),
    (rf"(?<=[a-z]{{2}})(_[A-Za-z]+)?{NO_FUNCTION}(?:2|_sq(?:uared)?)(?![\dA-Za-z.])", r"\1^2"),
    (r"\b([A-MO-Zabe-mo-w])([0-9])\b", r"\1_\2"),  # a name such as m2
    (r"^\s*d([lLJ])\s*=", r"\1' ="),
    (r"\bd2(?=[A-Za-z /])", "d^2 "),
    (rf"(\^(?:{GROUP}|\d))((?:_(?:{GROUP}|[A-Za-z]+))+)", r"\2\1"),
    (r"\s+(?=_)", ""),
    (r"(?<=[A-Za-z}])_i(?=[A-Za-z])", "_i "),  # x_iy_i
    (r"(?<![A-Za-z\\])([t-z]i)([t-z]i)\b", r"\1 \2"),
    (r"lamb?da(?:_(?![\w{(\\]))?", "lambda"),
    (r"\b(d\w+?)_(d[A-Za-z]\w*)", r"\1/\2"),
    (rf"\\(?:partial|nabla)_({GROUP}|\\?[A-Za-z]+)", r" d/d\1 "),
    (rf"\|_(?:{GROUP}|\([^()]*\)|[^\s=]+=[^\s=]+|\\?\w+(?:_{GROUP})?)", " @ "),
    (r"(?i)\b(?:negative|neg\.?)[- _]log[- _]?lik(?:elihood)?\b(?=\s*[=(])", "NLL"),
    (r"(?i)\blog[- _]?(lik|post)(?:elihood|erior)?\b", r"log\1"),
]  # fmt: skip


def restore_backslashes(text: str) -> str:
    for pattern, restored in SWALLOWED.items():
        text = re.sub(pattern, restored, text)
    return text


def plain_spelling(line: str) -> str:
    if line.count("$") >= 2:  # what stands outside is prose, unless it only joins two formulas
        pieces = re.split(r"\$+", line)
        pieces[::2] = [_apart(text) for text in pieces[::2]]
        line = " ".join(pieces)
    line = "".join(map(_spelt, unicodedata.normalize("NFD", line.replace("≠", "~"))))
    for script in SCRIPT_MARKS:  # join the characters of x⁻² into one x^{-2}
        line = re.sub(f"(?:{script}[^{script}]*{script})+", _one_script, line)
    for pattern, replacement in REWRITES:
        line = re.sub(pattern, replacement, line)  # type: ignore[call-overload]
    return line


def _apart(text: str) -> str:
    return f"{SEPARATOR}{text.replace('=', '')}{SEPARATOR}" if re.search("[A-Za-z]", text) else text


def _one_script(run: re.Match[str]) -> str:
    return f"{SCRIPT_MARKS[run[0][0]]}{{{run[0].replace(run[0][0], '')}}}"


def _spelt(character: str) -> str:
    if character in CHARACTERS or character.isascii():
        return CHARACTERS.get(character, character)
    form, plain = unicodedata.decomposition(character), unicodedata.normalize("NFKC", character)
    if plain != character:
        plain = "".join(map(_spelt, plain))
        if form.startswith(("<super>", "<sub>")):
            mark = "\1" if form.startswith("<super>") else "\2"
            return mark + plain + mark
        return f"({plain})" if "/" in plain else plain
    name = re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (\w+)", unicodedata.name(character, ""))
    greek = name and (name[2].lower() if name[1] == "SMALL" else name[2].title())
    greek = "lambda" if greek == "lamda" else greek
    return f"\\{greek} " if greek in GREEK.split() else character
