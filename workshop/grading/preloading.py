"""Doing once for a class what each runner would otherwise do for itself."""

import py_compile
import re
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from workshop.course.python_source import imported_modules
from workshop.course.set_up_cell import QUESTIONS_FILE, defines_questions
from workshop.grading.assignment import Assignment

LARGE_PACKAGES = {"pandas", "seaborn", "sklearn", "statsmodels", "sympy"}


def modules_to_load(assignment: Assignment) -> list[str]:
    """Return what is worth loading for all runners. What they never use makes each fork slower."""
    cells = [cell for master in assignment.masters if master.graded_cells for cell in master.cells]
    cells = [cell for cell in cells if cell.is_code and not cell.tagged("demonstration")]
    sources = [cell.released.source for cell in cells]
    sources.append(assignment.files.get(QUESTIONS_FILE, b"").decode(errors="replace"))
    # A runner can see what is loaded, so of the solutions' imports it learns only the packages.
    in_solutions = {m.split(".")[0] for cell in cells for m in imported_modules(cell.solution)}
    modules = set().union(*map(imported_modules, sources), in_solutions & LARGE_PACKAGES)
    own = {re.split(r"[/.]", name)[0] for name in assignment.files}
    return sorted(module for module in modules if module.split(".")[0] not in own)


def bytecode_of_questions(folder: Path) -> dict[str, bytes]:
    """Save each runner from compiling them. Python checks that this fits the source beside it."""
    if not defines_questions(folder):
        return {}
    with TemporaryDirectory() as temporary:
        compiled, by_hash = Path(temporary, "compiled"), py_compile.PycInvalidationMode.CHECKED_HASH
        py_compile.compile(
            str(folder / QUESTIONS_FILE), str(compiled), QUESTIONS_FILE, True, 0, by_hash
        )
        return {f"__pycache__/questions.{sys.implementation.cache_tag}.pyc": compiled.read_bytes()}
