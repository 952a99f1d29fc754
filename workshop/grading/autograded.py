"""The notebooks in nbgrader's autograded/ folder, which the formgrader and the feedback read.

They hold no hidden test, model answer or marking guide.
"""

import json
from pathlib import Path
from typing import Any

from workshop import outputs
from workshop.course.master import Kind, Master
from workshop.files import write
from workshop.grading.repair import Part


def write_notebook(
    path: Path, master: Master, parts: list[Part], shown: dict[Part, list[outputs.Output]], key: str
) -> None:
    cells = []
    for part in parts:
        origin = part.origin
        if origin and origin.kind is Kind.SET_UP:
            continue
        labels = {"nbgrader": origin.released.metadata.nbgrader} if origin and origin.id else {}
        cell: dict[str, Any] = {"cell_type": "markdown", "metadata": labels, "source": part.source}
        if part.is_code:
            cell |= {"cell_type": "code", "execution_count": None, "outputs": shown.get(part, [])}
        elif origin and "attachments" in origin.released:
            cell["attachments"] = origin.released.attachments
        cells.append(cell)
    metadata = {
        k: v for k, v in master.released.metadata.items() if k in ("kernelspec", "language_info")
    }
    notebook = {"nbformat": 4, "nbformat_minor": 4, "cells": cells}
    write(path, json.dumps(notebook | {"metadata": metadata | {"workshop": key}}, indent=1))


def written_for(path: Path, key: str) -> bool:
    """Tell whether we wrote this file for this result. The key stands at its very end."""
    if not key or not path.exists():
        return False
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - 100))
        return key.encode() in file.read()


def read_labelled_cells(path: Path, key: str) -> dict[str, dict[str, Any]]:
    """Return the cells by id. Stock nbgrader's outputs may show hidden tests, so they stay out."""
    if not path.exists():
        return {}
    ours, labelled = written_for(path, key), {}
    for cell in json.loads(path.read_bytes())["cells"]:
        if grade_id := cell["metadata"].get("nbgrader", {}).get("grade_id"):
            shown = cell.get("outputs", []) if ours else []
            labelled[grade_id] = {"source": "".join(cell["source"]), "outputs": shown}
    return labelled
