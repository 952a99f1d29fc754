"""Reading the cells of a submitted notebook, however an editor saved it.

nbformat refuses a whole file for one flaw in its metadata, so this reads only what grading needs.
"""

import json
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from workshop.markup import inline_attachments
from workshop.submissions.archives import Unreadable

MOST_CELLS = 5000
MOST_TEXT = 30_000_000  # characters in all cells, pasted pictures included; outputs don't count
OTHER_FORMS = {
    ".pdf": "a PDF",
    ".py": "a Python script",
    ".html": "a web page, a link or a text entry",
    ".htm": "a web page",
    **dict.fromkeys([".doc", ".docx", ".odt", ".rtf"], "a word processor's document"),
    **dict.fromkeys([".7z", ".gz", ".rar", ".tar", ".tgz"], "an archive other than a zip"),
}


@dataclass(frozen=True)
class Cell:
    source: str
    is_code: bool
    grade_id: str = ""
    id: str = ""


def read_cells(name: str, data: bytes) -> list[Cell] | None:
    """Return a notebook's cells, or None for a file that isn't meant as a notebook."""
    suffix = PurePosixPath(name).suffix.lower()
    looks_like_one = (
        b'"cell_type"' in data and data[:100].lstrip(b"\xef\xbb\xbf \t\r\n")[:1] == b"{"
    )
    if suffix in OTHER_FORMS and not looks_like_one:
        raise Unreadable(f"is {OTHER_FORMS[suffix]}, and not a notebook")
    if suffix != ".ipynb" and not looks_like_one:
        return None
    if not data.strip():
        raise Unreadable("is empty")
    if data.startswith(b"%PDF"):
        raise Unreadable("is a PDF, and not a notebook")
    try:
        content = json.loads(data, strict=False)
    except (ValueError, RecursionError) as error:
        raise Unreadable(f"is cut short or damaged: it isn't valid JSON ({error})") from None
    match content:
        case {"cells": list(cells)} | {"worksheets": [{"cells": list(cells)}, *_]}:
            return _read_all(cells)
    raise Unreadable("is JSON, but holds no notebook cells")


def _read_all(raw_cells: list[Any]) -> list[Cell]:
    if len(raw_cells) > MOST_CELLS:
        raise Unreadable(f"has more than the limit of {MOST_CELLS:,} cells")
    cells, room = [], MOST_TEXT
    for raw in raw_cells:
        if isinstance(raw, dict):
            cells.append(_read(raw, room))
            room -= len(cells[-1].source)
    return cells


def _read(raw: dict[str, Any], room: int) -> Cell:
    lines = raw.get("source", raw.get("input", ""))
    source = "".join(map(str, lines)) if isinstance(lines, list) else str(lines or "")
    source = source.replace("\r\n", "\n").encode(errors="replace").decode()
    attachments = raw.get("attachments")
    sizes = (
        [len(str(each)) for each in attachments.values()] if isinstance(attachments, dict) else []
    )
    worst_size = len(source) + max(sizes, default=0) * source.count("attachment:")
    if len(source) > room or worst_size > 4 * MOST_TEXT:
        raise Unreadable(f"has more than the limit of {MOST_TEXT:,} characters in its cells")
    source = inline_attachments(source, attachments) if sizes else source

    def text_at(value: Any, *keys: str) -> str:
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return value if isinstance(value, str) else ""

    return Cell(
        source,
        raw.get("cell_type") == "code",
        text_at(raw, "metadata", "nbgrader", "grade_id"),
        text_at(raw, "id") or text_at(raw, "metadata", "id"),  # the second is Colab's
    )
