"""Feedback as a notebook. Canvas hands a file back under the name of the student's own."""

import json
import re

from workshop.course.outline import notebook_title
from workshop.outputs import Output
from workshop.reports.feedback_items import Feedback, Item


def as_notebook(feedback: Feedback) -> bytes:
    grade, (headline, addition) = feedback.grade, feedback.headline
    top = [f"# Feedback on {_literal(grade.assignment)}", f"**{headline}** {addition}"]
    top.append("This file is feedback to read. It is not your own notebook.")
    if remarks := grade.remarks(for_student=True):
        top += ["**About your files**", "\n".join(f"- {_literal(remark)}" for remark in remarks)]
    cells = [_prose(*top)]
    for master, items in feedback.notebooks.items():
        absent = "" if items else "No readable copy of this notebook was handed in."
        cells.append(_prose(f"## {_literal(notebook_title(master))}", absent))
        for item in items:
            cells += _question(item)
    notebook = {"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": cells}
    return json.dumps(notebook).encode()


def _question(item: Item) -> list[dict]:
    cells = [_prose(f"### {_literal(item.question.title)}: {item.standing}", item.prompt)]
    for answer in item.answers:
        source = answer["source"]
        cells.append(_code(source, answer["outputs"]) if answer["is_code"] else _prose(source))
    if item.outputs or item.visible_test:
        cells.append(_code(item.visible_test or "# The check", item.outputs))
    closing = [f"**The mistake:** {item.mistake}." * bool(item.mistake), item.note, *item.rubric]
    closing = list(
        filter(None, [*closing, item.comment and f"**Your marker says:** {item.comment}"])
    )
    return [*cells, _prose(*closing)] if closing else cells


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
    return re.sub(r"[^\w .,:;'/-]|_", lambda found: f"&#{ord(found[0])};", text)
