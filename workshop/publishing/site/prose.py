"""A notebook's Markdown, as the website takes it."""

import re

from markdown_it import MarkdownIt
from nbformat import NotebookNode

from workshop.markup.pictures import inline_attachments
from workshop.publishing.site import NOTEBOOK_ONLY


def for_the_site(cell: NotebookNode) -> str:
    text = inline_attachments(cell.source, cell.get("attachments"))
    return re.sub(rf"""(?s) ?<span class=["']{NOTEBOOK_ONLY}["']>.*?</span>""", "", text)


def split_opening(text: str) -> tuple[str, str]:
    """Split before the first heading, or the first paragraph that opens in bold."""
    lines = text.split("\n")
    for token in MarkdownIt().parse(text):
        if token.level == 0 and token.map:
            first = token.map[0]
            if token.type == "heading_open" or lines[first].startswith("**"):
                return "\n".join(lines[:first]), "\n".join(lines[first:])
    return text, ""
