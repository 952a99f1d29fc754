"""A person's decisions: settling a doubt, and overriding a score. Both survive a regrade."""

from workshop import WorkshopError
from workshop.gradebook.grades import REVIEW, UNREADABLE, StudentGrade, question_names
from workshop.gradebook.store import Gradebook


def find_student(grades: list[StudentGrade], student: str) -> StudentGrade:
    found = [grade for grade in grades if student == grade.student]
    found = found or [grade for grade in grades if student and student == grade.result.lms_id]
    if not found:
        raise WorkshopError(f"No student {student!r} has handed in. Use the id in grades.csv.")
    if len(found) > 1:
        choices = ", ".join(grade.assignment for grade in found)
        raise WorkshopError(f"Which assignment? Add --assignment with one of: {choices}.")
    return found[0]


def settle(gradebook: Gradebook, grades: list[StudentGrade]) -> None:
    """Accept these students' points as they stand."""
    for grade in grades:
        if grade.status not in (REVIEW, UNREADABLE):
            raise WorkshopError(
                f"{grade.student} has nothing to settle: the status is {grade.status}."
            )
    for grade in grades:
        grade.result.settled = grade.result.settlement()
        gradebook.save_result(grade.assignment, grade.student, grade.result)


def override(gradebook: Gradebook, grade: StudentGrade, question: str, points: float) -> None:
    """Set one question's points, as typing them into the formgrader does."""
    keys = {name: key for key, name in question_names(grade.questions).items()}
    if question not in keys:
        raise WorkshopError(f"There is no question {question!r}. Choose from: {', '.join(keys)}.")
    notebook, cell = keys[question]
    most = grade.questions[notebook, cell].points or 0
    if not 0 <= points <= most:
        raise WorkshopError(f"{question} is worth {most:g} points, so {points:g} can't be given.")
    row = gradebook.nbgrader.find_grade(cell, notebook, grade.assignment, grade.student)
    row.manual_score, row.needs_manual_grade = points, False
    gradebook.db.commit()
