"""Feedback as a notebook. Canvas hands a file back under the name of the student's own."""

import json
import re

from workshop.course.outline import notebook_title
from workshop.outputs import Output
from workshop.reports.feedback_items import Feedback, Item
from workshop.reports.rendering import macros_of


def as_notebook(feedback: Feedback) -> bytes:
    grade, (headline, addition) = feedback.grade, feedback.headline
    top = [f"# Feedback on {_literal(grade.assignment)}", f"**{headline}** {addition}"]
    top.append("This file is feedback to read. It is not your own notebook.")
    if remarks := grade.remarks(for_student=True):
        top += ["**About your files**", "\n".join(f"- {_literal(remark)}" for remark in remarks)]
    cells = [_prose(*top)]
    for master, items in feedback.notebooks.items():
        absent = "" if items else "No readable copy of this notebook was handed in."
        macros = f"${macros_of(master)}$" if macros_of(master) else ""
        cells.append(_prose(f"## {_literal(notebook_title(master))}", macros, absent))
        for item in items:
            cells += _question(item)
    notebook = {"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": cells}
    return json.dumps(notebook).encode()


def _question(item: Item) -> list[dict]:
    cells = [_prose(f"### {_literal(item.question.title)}: {item.points_in_words}", item.prompt)]
    for answer in item.answers:
        source = answer["source"]
        cells.append(_code(source, answer["outputs"]) if answer["is_code"] else _prose(source))
    if item.outputs or item.visible_test:
        cells.append(_code(item.visible_test or "# The check", item.outputs))
    mistake = f"**The mistake:** {item.mistake}." if item.mistake else ""
    comment = f"**Your marker says:** {item.comment}" if item.comment else ""
    closing = _prose(mistake, item.note, *item.rubric, comment)
    return [*cells, closing] if closing["source"] else cells


def _prose(*paragraphs: str) -> dict:
    return {
        "cell_type": "markdown",
        "metadata": {},
        "source": "\n\n".join(filter(None, paragraphs)),
    }


def _code(source: str, outputs: list[Output]) -> dict:
    cell: dict = {"cell_type": "code", "metadata": {}, "execution_count": None}
    return cell | {"source": source, "outputs": outputs}


def _literal(text: str) -> str:
    """Escape all that Markdown, HTML or MathJax could take for markup."""
    return re.sub(r"[^\w .,:;'/-]|_", lambda found: f"&#{ord(found[0])};", text)
