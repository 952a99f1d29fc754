"""The executed solutions, without hidden tests or marking guides."""

import copy
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nbformat
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode
from nbgrader.preprocessors import ClearHiddenTests, ClearMarkScheme, ClearOutput

from workshop import WorkshopError
from workshop.course.folders import QUIET, Course
from workshop.course.hooks import DropLeftovers
from workshop.course.master import read_notebook
from workshop.files import digest, files_in, write
from workshop.publishing.notebook_runs import run_notebook

WIDGET = "application/vnd.jupyter.widget-view+json"


def solution_path(course: Course, source: Path) -> Path:
    return course.root / "solutions" / source.parent.name / source.name


def write_solutions(course: Course, assignment: str, only_stale: bool = False) -> None:
    folder, files = course.root / "solutions" / assignment, course.support_files(assignment)
    sources = course.notebooks(assignment)
    for name in files_in(folder).keys() - {*files, *(source.name for source in sources)}:
        (folder / name).unlink()
    for name, data in files.items():
        write(folder / name, data)
    due = [source for source in sources if not (only_stale and is_current(course, source))]
    with ThreadPoolExecutor(2) as pool:
        for source, notebook in zip(
            due, pool.map(lambda s: _executed(course, s), due), strict=True
        ):
            write(solution_path(course, source), nbformat.writes(notebook) + "\n")


def is_current(course: Course, source: Path) -> bool:
    """Tell whether the stored solution was run from this source, and not edited since."""
    if not solution_path(course, source).exists():
        return False
    stored, fresh = read_notebook(solution_path(course, source)), _unexecuted(course, source)
    same_cells = [cell.source for cell in stored.cells] == [cell.source for cell in fresh.cells]
    return same_cells and stored.metadata.get("workshop") == fresh.metadata.workshop


def without_markers(text: str) -> str:
    return re.sub(r"(?m)^.*(BEGIN|END) (SOLUTION|MARK SCHEME).*\n?", "", text).strip("\n")


def _unexecuted(course: Course, source: Path) -> NotebookNode:
    notebook = read_notebook(source)
    for step in (ClearOutput, ClearHiddenTests, ClearMarkScheme, DropLeftovers):
        notebook, _ = step(config=course.config, log=QUIET)(notebook, {})
    for cell in notebook.cells:
        cell.source = without_markers(cell.source)
    files = course.support_files(source.parent.name).values()
    notebook.metadata.workshop = digest(*(data.replace(b"\r\n", b"\n") for data in files))
    return notebook


def _executed(course: Course, source: Path) -> NotebookNode:
    notebook = _unexecuted(course, source)
    metadata = copy.deepcopy(notebook.metadata)
    try:
        run_notebook(notebook, solution_path(course, source).parent)
    except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
        cause = (
            f"{error.ename}: {error.evalue}"
            if isinstance(error, CellExecutionError)
            else str(error)
        )
        raise WorkshopError(
            f"{source}: a cell fails with {cause}. Mend it and try again."
        ) from None
    notebook.metadata = metadata
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            output.get("data", {}).pop(WIDGET, None)  # without a kernel, the still picture shows
    return notebook
