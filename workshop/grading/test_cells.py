"""Finding the checks in test cells, so that they are judged outside the student's process."""

import ast
import contextlib
import re
import sys
import traceback
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType

import numpy as np

from helpers.checks import Case
from helpers.checks.questions import BaseQuestion
from workshop import WorkshopError
from workshop.course.master import Kind, Master, MasterCell
from workshop.course.python_source import essence, statements
from workshop.course.set_up_cell import QUESTIONS_FILE, defines_questions


@dataclass(eq=False)
class Check:
    question: BaseQuestion
    answer_name: str
    cases: list[Case]


@dataclass
class TestCell:
    cell: MasterCell
    visible_checks: list[Check] = field(default_factory=list)
    hidden_checks: list[Check] = field(default_factory=list)
    only_checks: bool = False  # else the whole cell runs in the notebook too, as in nbgrader
    has_other_checks: bool = False  # which can only be made in the notebook, as one in a loop


def read_test_cells(masters: list[Master]) -> dict[MasterCell, TestCell]:
    folder = masters[0].path.parent
    cells = [test for master in masters for test in master.of_kind(Kind.TEST)]
    if not defines_questions(folder):
        return {cell: TestCell(cell) for cell in cells}
    try:
        module = load_questions(folder)
        return {cell: _read(cell, module) for cell in cells}
    except Exception as error:
        place = f"{folder / QUESTIONS_FILE}{line_in_questions(error)}"
        raise WorkshopError(f"{place}: {error!r}") from None


def line_in_questions(error: Exception) -> str:
    """Return ", line 12", or "" if the error didn't pass through the questions' file."""
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename.endswith(QUESTIONS_FILE)]
    return f", line {lines[-1]}" if lines else ""


def load_questions(folder: Path) -> ModuleType:
    """Load an assignment's questions under the name that its notebooks import."""
    module = sys.modules["questions"] = ModuleType("questions")
    module.__file__ = str(folder / QUESTIONS_FILE)
    exec(compile((folder / QUESTIONS_FILE).read_bytes(), module.__file__, "exec"), vars(module))
    return module


def _read(cell: MasterCell, module: ModuleType) -> TestCell:
    test, visible = TestCell(cell, only_checks=True), essence(cell.released.source).splitlines()
    for statement in statements(cell.full.source):
        text = ast.unparse(statement)
        if check := _as_check(statement, module):
            (test.visible_checks if text in visible else test.hidden_checks).append(check)
        else:
            test.only_checks = False
            test.has_other_checks |= bool(re.search(r"\bquestions\.\w+\.check\(", text))
    test.only_checks &= bool(test.visible_checks or test.hidden_checks)
    return test


def _as_check(statement: ast.stmt, module: ModuleType) -> Check | None:
    """Read `questions.x.check(answer, ...)`, if its inputs need nothing from the notebook."""
    match statement:
        case ast.Expr(
            ast.Call(
                ast.Attribute(ast.Attribute(ast.Name("questions"), name), "check"),
                [ast.Name(answer_name), *arguments],
                keywords,
            )
        ):
            question = getattr(module, name)
            if not isinstance(question, BaseQuestion):
                return None
            call = ast.unparse(ast.Call(ast.Name("cases"), arguments, keywords))
            with contextlib.suppress(NameError):
                known = {"np": np, "questions": module, "cases": question.cases}
                return Check(question, answer_name, eval(call, known))
    return None
