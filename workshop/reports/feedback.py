"""One self-contained page for each student, and the zip of them that an LMS takes back."""

import zipfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from workshop.course.folders import Course
from workshop.course.master import Kind, Master, MasterCell
from workshop.files import digest, safe_name, write
from workshop.gradebook.grades import Standing
from workshop.grading.autograded import read_labelled_cells
from workshop.grading.results import Finding, NotebookResult
from workshop.reports.pages import templates

PAGE = "feedback.html"


@dataclass
class Item:
    """One question on the page."""

    cell: MasterCell
    points: float | None
    finding: Finding | None
    set_by_hand: bool
    prompt: str = ""
    answers: list[dict[str, Any]] = field(default_factory=list)
    outputs: list[dict[str, Any]] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)


def write_feedback(
    course: Course, masters: list[Master], standings: list[Standing], only_stale: bool
) -> None:
    for standing in standings:
        path = _page_path(course, standing)
        facts = standing.result, standing.status, standing.points, standing.comments, standing.late
        stamp = f"<!DOCTYPE html><!-- {digest(*facts)} -->\n"
        if not (only_stale and path.exists() and _first_line(path) == stamp):
            notebooks = {m.name: items(course, m, standing) for m in masters if m.graded_cells}
            page = templates.get_template(PAGE).render(
                standing=standing, notebooks=notebooks, Kind=Kind
            )
            write(path, stamp + page)


def pack_feedback(course: Course, standings: list[Standing]) -> Path:
    """Zip the pages under the names by which Canvas or Moodle finds their students."""
    path = course.root / "reports" / f"{standings[0].assignment}-feedback.zip"
    path.parent.mkdir(exist_ok=True)
    partial = path.with_name(".partial")
    with zipfile.ZipFile(partial, "w") as archive:  # mostly PNG, which doesn't shrink
        for standing in standings:
            prefix = standing.result.reply_prefix or f"{standing.student}_"
            archive.write(_page_path(course, standing), _reply_name(prefix))
    return partial.replace(path)


def items(course: Course, master: Master, standing: Standing) -> list[Item]:
    """Pair each question of a notebook with the answers that lead up to it."""
    result = standing.result.notebooks.get(master.name, NotebookResult())
    folder = course.folder("autograded", standing.assignment, standing.student)
    theirs = read_labelled_cells(folder / f"{master.name}.ipynb", result.key)
    found: list[Item] = []
    waiting: list[MasterCell] = []
    prompt = ""
    for cell in master.cells:
        if cell.kind is Kind.PROVIDED and not cell.is_code and not waiting:
            prompt = cell.released.source
        waiting += [cell] if cell.kind is Kind.ANSWER else []
        if cell.points is None:
            continue
        key = master.name, cell.id
        own = waiting if cell.kind is Kind.TEST else [cell]
        item = Item(
            cell, standing.points[key], result.findings.get(cell.id), key in standing.overridden
        )
        item.comments = [text for c in own if (text := standing.comments.get((master.name, c.id)))]
        if cell.kind is Kind.TASK:
            item.prompt = cell.released.source
        else:
            item.prompt = prompt
            item.answers = [theirs[c.id] | {"is_code": c.is_code} for c in own if c.id in theirs]
            item.outputs = (
                theirs.get(cell.id, {}).get("outputs", []) if cell.kind is Kind.TEST else []
            )
        found.append(item)
        prompt, waiting = "", [other for other in waiting if other not in own]
    return found


def _reply_name(prefix: str) -> str:
    # Only the student's name can be unsafe, and the LMS finds the student by the ids after it.
    name, _, ids = prefix.partition("_")
    return f"{name if safe_name(name) == name else 'student'}_{safe_name(ids + PAGE)}"


def _page_path(course: Course, standing: Standing) -> Path:
    return course.folder("feedback", standing.assignment, standing.student) / PAGE


def _first_line(path: Path) -> str:
    with path.open(encoding="utf-8", errors="replace") as file:
        return file.readline()
