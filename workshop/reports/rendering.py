"""The templates of the feedback and the class report. They escape all that they are given."""

import re
from functools import lru_cache

import jinja2
from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from workshop.markup import to_html

LONGEST_CODE = 20_000
_lexer, _formatter = PythonLexer(), HtmlFormatter(nowrap=True)


@lru_cache(maxsize=256)
def _markdown(text: str) -> Markup:
    return Markup(to_html(text))


def _code(source: str) -> Markup:
    return Markup(highlight(source[:LONGEST_CODE], _lexer, _formatter))


templates = jinja2.Environment(
    loader=jinja2.PackageLoader("workshop.reports"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
templates.filters |= {
    "markdown": _markdown,
    "code": _code,
    "points": lambda value: "–" if value is None else f"{round(value, 2):g}",
    "percent": lambda share: f"{share:.0%}",
    "uncoloured": lambda text: re.sub(r"\x1b\[[\d;]*m", "", text),
}
