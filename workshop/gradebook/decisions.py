"""A person's decisions: settling a doubt, and overriding a score. Both survive a regrade."""

from workshop import WorkshopError
from workshop.gradebook.grades import Standing, question_names
from workshop.gradebook.store import Record
from workshop.grading.results import REVIEW, UNREADABLE


def find_student(graded: dict[str, list[Standing]], student: str) -> Standing:
    everyone = [standing for standings in graded.values() for standing in standings]
    found = [each for each in everyone if student in (each.student, each.result.lms_id)]
    if not found:
        raise WorkshopError(f"No student {student!r} has handed in. Use the id in grades.csv.")
    if len(found) > 1:
        choices = ", ".join(standing.assignment for standing in found)
        raise WorkshopError(f"Which assignment? Add --assignment with one of: {choices}.")
    return found[0]


def settle(record: Record, standing: Standing) -> None:
    """Accept a student's points as they stand."""
    if standing.status not in (REVIEW, UNREADABLE):
        raise WorkshopError(
            f"{standing.student} has nothing to settle: the status is {standing.status}."
        )
    standing.result.settled = standing.result.question
    record.save_result(standing.assignment, standing.student, standing.result)


def override(record: Record, standing: Standing, question: str, points: float) -> None:
    """Set one question's points, as typing them into the formgrader does."""
    keys = {name: key for key, name in question_names(standing.questions).items()}
    if question not in keys:
        raise WorkshopError(f"There is no question {question!r}. Choose from: {', '.join(keys)}.")
    notebook, cell = keys[question]
    most = standing.questions[notebook, cell].points or 0
    if not 0 <= points <= most:
        raise WorkshopError(f"{question} is worth {most:g} points, so {points:g} can't be given.")
    grade = record.gradebook.find_grade(cell, notebook, standing.assignment, standing.student)
    grade.manual_score, grade.needs_manual_grade = points, False
    record.db.commit()
