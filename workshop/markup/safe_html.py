"""Anyone's Markdown as HTML that runs nothing and loads nothing, with mathematics as MathML."""

import re
from functools import lru_cache
from html import escape
from typing import Any
from urllib.parse import unquote

import nh3
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

LONGEST_FORMULA = 5000
TEXT_TAGS = "a b blockquote br code div em h1 h2 h3 h4 h5 h6 hr i img li ol p pre s span strong"
TEXT_TAGS += " sub sup table tbody td th thead tr u ul"
MATH_TAGS = "math menclose mfrac mi mn mo mover mpadded mphantom mroot mrow mspace msqrt mstyle"
MATH_TAGS += " msub msubsup msup mtable mtd mtext mtr munder munderover"
MATH_ATTRIBUTES = "accent columnalign display displaystyle fence form linethickness lspace"
MATH_ATTRIBUTES += " mathvariant maxsize minsize movablelimits rspace stretchy width"
PICTURE = r"image/(png|jpeg|gif|webp)"
# Anything else in angle brackets, such as <script> or a<b and c>d, is shown as it was typed.
NOT_A_TEXT_TAG = re.compile(rf"<(?!/?({TEXT_TAGS.replace(' ', '|')})(\s*/?>|\s+[\w-]+=))", re.I)


def to_html(markdown: str) -> str:
    return _cleaner.clean(_parser.render(markdown))


def inline_attachments(markdown: str, attachments: object) -> str:
    """Put a cell's attached pictures, such as a photographed derivation, into its text."""

    def as_data(link: re.Match[str]) -> str:
        forms = attachments.get(unquote(link[1])) if isinstance(attachments, dict) else None
        for form, data in forms.items() if isinstance(forms, dict) else []:
            if re.fullmatch(PICTURE, form) and isinstance(data, str | list):
                return f"data:{form};base64," + "".join(map(str, data)).replace("\n", "")
        return link[0]

    return re.sub(r"""attachment:([^)"'\n]{1,300}?)(?=[)"']| ")""", as_data, markdown)


@lru_cache(maxsize=4096)
def _formula(tex: str, block: bool) -> str:
    # Macros can expand without end.
    if len(tex) <= LONGEST_FORMULA and not re.search(r"\\(def|(re)?newcommand|newenv)", tex):
        known = re.sub(r"\\(begin|end)\{(aligned|align|eqnarray\*?)\}", r"\\\1{align*}", tex)
        known = re.sub(r"\\(begin|end)\{equation\*?\}", "", known)
        try:
            mathml = convert(known, display="block" if block else "inline")
            return re.sub(rf"<(?!/?({MATH_TAGS.replace(' ', '|')})\b)", "&lt;", mathml)
        except Exception:  # the converter has many ways to refuse a typing slip
            pass
    return f"<code>{escape(tex)}</code>"


def _only_own_pictures(tag: str, attribute: str, value: str) -> str | None:
    if attribute == "src" and not re.match(f"data:{PICTURE};base64,", value):
        return None
    return None if attribute == "href" and not re.match("https?://", value) else value


def _typed_html(_renderer: Any, tokens: Any, index: int, *_: Any) -> str:
    return NOT_A_TEXT_TAG.sub("&lt;", tokens[index].content)


_parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
_parser.use(
    dollarmath_plugin,
    double_inline=True,
    allow_labels=False,
    renderer=lambda tex, options: _formula(tex, options["display_mode"]),
)
_parser.use(amsmath_plugin, renderer=lambda tex: _formula(tex, True))
_parser.add_render_rule("html_inline", _typed_html)
_parser.add_render_rule("html_block", _typed_html)
_cleaner = nh3.Cleaner(
    tags={*TEXT_TAGS.split(), *MATH_TAGS.split()},
    attributes={"a": {"href"}, "img": {"src", "alt"}, "ol": {"start"}}
    | {tag: set(MATH_ATTRIBUTES.split()) for tag in MATH_TAGS.split()},
    attribute_filter=_only_own_pictures,
    url_schemes={"http", "https", "data"},
)
