"""Where each student stands: the gradebook's scores and marks, with what the grader found."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sql
from nbgrader import api

from workshop import WorkshopError
from workshop.course.master import Kind, Master, MasterCell
from workshop.gradebook.store import Record
from workshop.grading.results import GRADED, MISSING, UNREADABLE, Result

Key = tuple[str, str]  # a notebook and a cell in it


@dataclass
class Standing:
    student: str
    assignment: str
    status: str
    result: Result
    questions: dict[Key, MasterCell]
    points: dict[Key, float | None]  # None until a person has given, or confirmed, the mark
    overridden: set[Key]
    comments: dict[Key, str]
    aliases: list[str]  # other ids by which an LMS may know the student
    late: bool = False
    penalty: float = 0  # only stock nbgrader's late plugins set one

    def earned(self, *kinds: Kind) -> float | None:
        """Add up the points of these kinds of cell, or of all. None if any is still open."""
        points = [self.points.get(key) for key in self._keys(kinds)]
        if self.status in (UNREADABLE, MISSING) or None in points:
            return None
        return sum(filter(None, points))

    def possible(self, *kinds: Kind) -> float:
        return sum(self.questions[key].points or 0 for key in self._keys(kinds))

    def total(self, auto_only: bool = False) -> float | None:
        earned = self.earned(Kind.TEST) if auto_only else self.earned()
        return None if earned is None else max(0, earned - self.penalty)

    @property
    def unmarked(self) -> list[str]:
        return [key[1] for key, points in self.points.items() if points is None]

    @property
    def remarks(self) -> list[str]:
        penalty = [f"nbgrader's late penalty: {self.penalty:g}"] if self.penalty else []
        return self.result.all_doubts + self.result.all_notes + penalty

    def holdup(self, auto_only: bool = False) -> str:
        """Say why this grade isn't final, or return "" if it is."""
        if self.status == MISSING:
            return MISSING
        if self.status != GRADED:
            reasons = self.result.notes if self.status == UNREADABLE else self.result.all_doubts
            return f"{self.status}: {'; '.join(reasons)}"
        return f"to mark: {', '.join(self.unmarked)}" if self.total(auto_only) is None else ""

    def _keys(self, kinds: tuple[Kind, ...]) -> list[Key]:
        return [key for key, cell in self.questions.items() if not kinds or cell.kind in kinds]


def question_names(questions: dict[Key, MasterCell]) -> dict[Key, str]:
    """Name each question by its cell, and by its notebook too where that isn't enough."""
    uses = Counter(cell for _, cell in questions)
    return {key: key[1] if uses[key[1]] == 1 else "/".join(key) for key in questions}


def read_standings(record: Record, assignment: str, masters: list[Master]) -> list[Standing]:
    """Return a standing for each student who has handed in."""
    questions = {(master.name, cell.id): cell for master in masters for cell in master.graded_cells}
    results = record.results(assignment)
    grade, comment = api.Grade, api.Comment
    points: dict[str, dict[Key, float | None]] = defaultdict(dict)
    overridden: dict[str, set[Key]] = defaultdict(set)
    comments: dict[str, dict[Key, str]] = defaultdict(dict)
    columns = grade.auto_score, grade.manual_score, grade.extra_credit, grade.needs_manual_grade
    for student, key, (auto, manual, extra, is_open) in _cells(record, assignment, grade, columns):
        given = auto if manual is None else manual
        points[student][key] = None if is_open or given is None else given + (extra or 0)
        if manual is not None:
            overridden[student].add(key)
    for student, key, (text,) in _cells(record, assignment, comment, [comment.manual_comment]):
        if text:
            comments[student][key] = text

    handed_in = api.SubmittedAssignment
    rows = record.db.execute(
        sql.select(api.Student.id, api.Student.lms_user_id, api.Student.email)
        .add_columns(handed_in.timestamp, handed_in.extension, api.Assignment.duedate)
        .add_columns(handed_in.late_submission_penalty)
        .select_from(sql.join(handed_in, api.Student).join(api.Assignment))
        .where(api.Assignment.name == assignment)
        .order_by(api.Student.id)
    )
    standings = []
    for student, lms_id, email, timestamp, extension, due, penalty in rows:
        result = results.get(student, Result())
        late = any(notebook.late for notebook in result.notebooks.values())
        late |= bool(due and timestamp and timestamp > (due + extension if extension else due))
        standings.append(
            Standing(
                student,
                assignment,
                result.status if student in results else GRADED,  # else stock nbgrader graded it
                result,
                questions,
                {key: points[student].get(key) for key in questions},
                overridden[student],
                comments[student],
                list(filter(None, [lms_id, email])),
                late,
                penalty,
            )
        )
    return standings


def absent(student: str, like: Standing) -> Standing:
    """Return the standing of a student who handed nothing in."""
    return Standing(student, like.assignment, MISSING, Result(), like.questions, {}, set(), {}, [])


def _cells(record: Record, assignment: str, table: Any, columns: Iterable) -> list[tuple]:
    notebook, handed_in = api.SubmittedNotebook, api.SubmittedAssignment
    query = (
        sql.select(handed_in.student_id, api.Notebook.name, api.BaseCell.name, *columns)
        .select_from(sql.join(table, notebook).join(handed_in).join(api.Assignment))
        .join(api.Notebook, api.Notebook.id == notebook.notebook_id)
        .join(api.BaseCell, api.BaseCell.id == table.cell_id)
        .where(api.Assignment.name == assignment)
    )
    return [(row[0], (row[1], row[2]), row[3:]) for row in record.db.execute(query)]


def read_graded(record: Record, masters: dict[str, list[Master]]) -> dict[str, list[Standing]]:
    """Return the standings of each of these assignments that anyone has handed in."""
    graded = {}
    for assignment, notebooks in masters.items():
        if standings := read_standings(record, assignment, notebooks):
            stored = record.gradebook.find_assignment(assignment).notebooks
            worth = {
                (n.name, c.name): c.max_score for n in stored for c in n.grade_cells + n.task_cells
            }
            if worth != {key: cell.points for key, cell in standings[0].questions.items()}:
                raise WorkshopError(
                    f"The questions or points of {assignment} have changed since it was graded. "
                    "Run `workshop grade` first."
                )
            graded[assignment] = standings
    if not graded:
        raise WorkshopError("Nothing has been graded yet. Run `workshop grade SOURCE` first.")
    return graded
