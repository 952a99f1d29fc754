"""A derivation that its check found blank is final at 0 only if it can't be somewhere else."""

from helpers.checks import Derivation
from workshop.course.master import Kind, Master
from workshop.grading.notebook_run import NotebookRun
from workshop.grading.rebuilt import Part, Rebuilt
from workshop.grading.results import CellScore
from workshop.grading.test_cells import TestCell
from workshop.markup.pictures import DATA_ADDRESS


def leave_to_a_marker(
    master: Master, tests: list[TestCell], rebuilt: Rebuilt, run: NotebookRun, has_documents: bool
) -> None:
    """It may be in a photo, in prose beside its cell, or in a string that Python couldn't read."""
    prose = [part for part in rebuilt.parts if part.by_student and not part.is_code]
    has_photo = has_documents or any(DATA_ADDRESS.search(part.source) for part in prose)
    for test in tests:
        score = run.scores.get(test.cell.id)
        is_derivation = any(isinstance(each.question, Derivation) for each in test.visible_checks)
        if not is_derivation or score is None or score.attempted:
            continue
        answers = [cell for cell in master.of_kind(Kind.ANSWER) if cell.index < test.cell.index]
        start = answers[-1].index if answers else 0
        end = next((c.index for c in master.cells[start + 1 :] if c.kind is not Kind.TEST), start)
        has_prose = any(_is_between(part, start - 1, end) for part in prose)
        has_failed = any(f.part.origin in answers[-1:] for f in run.failures)
        if has_photo or has_prose or has_failed:
            run.scores[test.cell.id] = CellScore(None)
            rebuilt.notes.append("a derivation's check found no steps, so a person looks for them")


def _is_between(part: Part, first: int, end: int) -> bool:
    return first <= (part.origin.index if part.origin else part.after) < end
