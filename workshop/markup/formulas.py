"""TeX as MathML. Where that might change the meaning, the source is shown instead."""

import re
from functools import lru_cache
from html import escape

from latex2mathml.converter import convert

LONGEST_FORMULA = 5000
# What every browser draws. It leaves out menclose, so \cancel{x} would show as a plain x.
TAGS = """math mfrac mi mn mo mover mpadded mphantom mroot mrow mspace msqrt mstyle msub msubsup
    msup mtable mtd mtext mtr munder munderover"""
ATTRIBUTES = """accent columnalign display displaystyle fence form linethickness lspace mathcolor
    mathvariant maxsize minsize movablelimits rspace stretchy width"""
LINES = r"(?:align|aligned|eqnarray|gather|gathered|multline|split)\*?"
ENVIRONMENTS = rf"{LINES}|equation\*?|cases|array|[pbBvV]?matrix"
# Other spellings of what the converter knows.
SPELLINGS = {
    r"\\(begin|end)\{equation\*?\}|\\(nonumber|notag)\b|\\label\{[^{}]*\}": "",
    rf"\\(begin|end)\{{{LINES}\}}": r"\\\1{align*}",
    r"\\arg\s*\\(max|min)(?![a-zA-Z])": r"\\operatorname*{arg\1}",
    r"(\\operatorname\*?\s*\{[a-zA-Z]+)\\[,;! ]": r"\1",  # as in arg\,min
    r"\\(arg)(?![a-zA-Z])": r"\\operatorname{\1}",
    # Unless a name is only letters, the converter would print the star as if it multiplied.
    r"\\operatorname\*\s*(?=\{(?![a-zA-Z\s]+\}))": r"\\operatorname",
    r"\\not\s*=": r"\\neq ",
    r"\\tag\*?\{([^{}]*)\}": r"\\qquad\\text{(\1)}",
}
BOX = '<mrow style="border: 1px solid; padding: 0.3em">'


def typeset(tex: str, block: bool) -> str:
    return as_mathml(tex, block) or as_source(tex, block)


def as_source(tex: str, block: bool) -> str:
    tag = "pre" if block else "code"
    return f"<{tag}>{escape(tex.strip())}</{tag}>"


def for_mathjax(tex: str, block: bool) -> str:
    """Leave the formula to a page's script. Until that has run, it shows as it was typed."""
    return f'<span data-tex="{"block" if block else "inline"}">{escape(tex)}</span>'


@lru_cache(maxsize=4096)
def as_mathml(tex: str, block: bool) -> str:
    """Return "" if the formula can't be typeset faithfully."""
    if len(tex) > LONGEST_FORMULA:
        return ""
    environments = re.findall(r"\\begin\{([^{}]*)\}", tex)
    if not all(re.fullmatch(ENVIRONMENTS, name) for name in environments):
        return ""
    # The converter would expand a macro without limit. A bare % hides the rest of its line.
    if re.search(r"\\(def|(re)?newcommand|newenv|DeclareMath)|(?<!\\)%", tex):
        return ""
    bare = re.sub(r"\\[\\{}]", "", tex)
    if bare.count("{") != bare.count("}") or bare.count(r"\begin") != bare.count(r"\end"):
        return ""
    for pattern, replacement in SPELLINGS.items():
        tex = re.sub(pattern, replacement, tex)

    mathml = _attempt(tex, block)
    if 'linebreak="newline"' in mathml:  # browsers ignore these, and would fuse the lines
        mathml = _attempt(rf"\begin{{align*}}{tex}\end{{align*}}", block)
    if 'notation="box"' in mathml and mathml.count("<menclose") == mathml.count('notation="box"'):
        mathml = mathml.replace('<menclose notation="box">', BOX).replace("</menclose>", "</mrow>")
    unknown = rf'<(?!/?({"|".join(TAGS.split())})[ />])|>\\[a-zA-Z]|<mi>&</mi>|linebreak="newline"'
    return "" if re.search(unknown, mathml) else mathml


def _attempt(tex: str, block: bool) -> str:
    try:
        return convert(tex, display="block" if block else "inline")
    except Exception:  # the converter has many ways to refuse a typing slip
        return ""
