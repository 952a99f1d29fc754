"""What a student's feedback says, whether it becomes a page or a notebook."""

from dataclasses import dataclass, field

from workshop.course.master import Kind, Master, MasterCell
from workshop.gradebook.grades import GRADED, REVIEW, StudentGrade
from workshop.grading.assignment import Assignment
from workshop.grading.autograded import Cell, read_labelled_cells
from workshop.grading.results import CellScore, NotebookResult
from workshop.outputs import Output
from workshop.reports.rendering import as_points


@dataclass
class Item:
    """One question."""

    cell: MasterCell
    points: float | None  # None unless they are final
    score: CellScore | None
    set_by_hand: bool
    prompt: str = ""
    answers: list[Cell] = field(default_factory=list)
    outputs: list[Output] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)

    @property
    def standing(self) -> str:
        most = as_points(self.cell.points)
        return (
            f"not final yet, of {most}"
            if self.points is None
            else f"{as_points(self.points)} of {most}"
        )

    @property
    def is_test(self) -> bool:
        return self.cell.kind is Kind.TEST

    @property
    def visible_test(self) -> str:
        """Return the code of an instructor's own test. A check speaks for itself."""
        source = self.cell.released.source
        return source if self.is_test and not source.startswith("questions.") else ""


@dataclass
class Feedback:
    grade: StudentGrade
    notebooks: dict[str, list[Item]]  # no items for a notebook that wasn't handed in

    @property
    def headline(self) -> tuple[str, str]:
        """Return the grade in words, and what to add to that."""
        grade = self.grade
        if grade.status == REVIEW:
            return "No grade yet.", "Your instructor has yet to look at something in your work."
        if grade.status != GRADED:
            advice = (
                "Some of your work is missing or could not be read. Please contact your instructor."
            )
            return "No grade yet.", advice
        if (total := grade.total()) is not None:
            return f"{as_points(total)} of {as_points(grade.possible())} points", ""
        if grade.total(auto_only=True) is None:
            return "No grade yet.", "A person has yet to read a part that its check couldn't."
        points = (
            f"{as_points(grade.total(auto_only=True))} of {as_points(grade.possible(Kind.TEST))}"
        )
        return (
            f"{points} automatic points.",
            "This total leaves out the answers that a person marks.",
        )


def feedback_for(assignment: Assignment, grade: StudentGrade) -> Feedback:
    notebooks = {}
    for master in (master for master in assignment.masters if master.graded_cells):
        result = grade.result.notebooks.get(master.name)
        found = items(assignment, master, grade)
        if result and not result.file:
            found = [item for item in found if item.set_by_hand]
        notebooks[master.name] = found
    return Feedback(grade, notebooks)


def items(assignment: Assignment, master: Master, grade: StudentGrade) -> list[Item]:
    """Pair each question of a notebook with the answers that lead up to it."""
    result = grade.result.notebooks.get(master.name, NotebookResult())
    theirs = read_labelled_cells(assignment.autograded(grade.student, master), result.fingerprint)
    found: list[Item] = []
    waiting: list[MasterCell] = []
    prompt = ""
    for cell in master.cells:
        if cell.kind is Kind.PROVIDED and not cell.is_code and not waiting:
            prompt = cell.released.source
        if cell.kind is Kind.ANSWER:
            waiting.append(cell)
        if cell.points is None:
            continue
        key = master.name, cell.id
        own = waiting if cell.kind is Kind.TEST else [cell]
        points = grade.points.get(key) if grade.status == GRADED else None
        item = Item(cell, points, result.scores.get(cell.id), key in grade.overridden)
        item.comments = [text for c in own if (text := grade.comments.get((master.name, c.id)))]
        if cell.kind is Kind.TASK:
            item.prompt = cell.released.source
        else:
            item.prompt = prompt
            item.answers = [answer for c in own for answer in theirs.get(c.id, [])]
        if cell.kind is Kind.TEST:
            item.outputs = [
                output for test in theirs.get(cell.id, []) for output in test["outputs"]
            ]
        found.append(item)
        prompt, waiting = "", [other for other in waiting if other not in own]
    return found
