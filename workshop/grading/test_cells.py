"""Recognising the test cells that are checks of defined questions."""

import ast
import sys
import traceback
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

import numpy as np

from helpers.checks import Case, Question
from workshop import WorkshopError
from workshop.course.master import Kind, Master, MasterCell
from workshop.course.python_source import essence, statements
from workshop.course.set_up_cell import QUESTIONS_FILE, defines_questions


@dataclass
class Check:
    question: Question
    answer_name: str
    cases: list[Case]
    hidden: bool


def read_checks(masters: list[Master]) -> dict[MasterCell, list[Check]]:
    """Return the checks of each test cell that holds nothing but `questions.x.check(answer)`."""
    folder = masters[0].path.parent
    if not defines_questions(folder):
        return {}
    try:
        module = load_questions(folder)
        tests = [test for master in masters for test in master.of_kind(Kind.TEST)]
        return {test: checks for test in tests if (checks := _checks_in(test, module))}
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {f.lineno}" for f in frames if f.filename.endswith(QUESTIONS_FILE)]
        raise WorkshopError(f"{folder / QUESTIONS_FILE}{''.join(lines[-1:])}: {error!r}") from None


def load_questions(folder: Path) -> ModuleType:
    """Load an assignment's questions under the name that its notebooks import."""
    module = sys.modules["questions"] = ModuleType("questions")
    module.__file__ = str(folder / QUESTIONS_FILE)
    exec(compile((folder / QUESTIONS_FILE).read_bytes(), module.__file__, "exec"), vars(module))
    return module


def _checks_in(test: MasterCell, module: ModuleType) -> list[Check]:
    visible = essence(test.released.source).splitlines()
    known = {"np": np, "questions": module}
    checks = []
    for statement in statements(test.full.source):
        match statement:
            case ast.Expr(
                ast.Call(
                    ast.Attribute(ast.Attribute(ast.Name("questions"), name), "check"),
                    [ast.Name(answer_name)],
                    keywords,
                )
            ):
                question = getattr(module, name)
            case _:
                return []
        try:
            options = {k.arg or "": eval(ast.unparse(k.value), dict(known)) for k in keywords}
        except NameError:  # its inputs come from the notebook, so it must run there
            return []
        hidden = ast.unparse(statement) not in visible
        checks.append(Check(question, answer_name, question.cases(**options), hidden))
    return checks
