"""Testing the tests: the solution must score full marks, and the blank notebook zero."""

from typing import TYPE_CHECKING

from workshop.course.master import Kind, Master
from workshop.grading.repair import Part
from workshop.grading.student import Examiner

if TYPE_CHECKING:
    from workshop.grading.judge import Judged


def solution_problems(examiner: Examiner, master: Master) -> list[str]:
    judged = _judged(examiner, master, solved=True)
    shown = [output for outputs in judged.shown.values() for output in outputs]
    errors = [output["traceback"][0] for output in shown if output["output_type"] == "error"]
    problems = []
    for test in master.of_kind(Kind.TEST):
        if (found := judged.findings[test.id]).score != test.points:
            why = "; ".join([found.mistake or found.behaviour or "not attempted", *errors[:1]])
            score = f"the solution scores {found.score:g} of {test.points:g}"
            problems.append(f"  {master.path.name}, {test.id}: {score} ({why})")
    return problems


def blank_problems(examiner: Examiner, master: Master) -> list[str]:
    findings = _judged(examiner, master, solved=False).findings
    return [
        f"  {master.path.name}, {test}: a blank answer scores {finding.score:g}"
        for test, finding in findings.items()
        if finding.score
    ]


def _judged(examiner: Examiner, master: Master, solved: bool) -> "Judged":
    parts = []
    for cell in master.cells if master.of_kind(Kind.TEST) else []:
        is_answer = cell.kind is Kind.ANSWER
        source = cell.solution if is_answer and solved else cell.released.source
        parts.append(Part(source, cell.is_code, cell, by_student=is_answer))
    return examiner.judge.judge(master, parts, examiner.files)
