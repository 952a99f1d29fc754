"""`workshop override` and `workshop settle`"""

from workshop.commands.opening import Graded, grades_here, write_reports
from workshop.commands.terminal import say
from workshop.gradebook import decisions
from workshop.gradebook.grades import StudentGrade, read_grades, refuse_outdated


def override(student: str, question: str, points: float, only: str | None) -> None:
    with grades_here(only) as graded:
        (grade,) = _find(graded, [student])
        decisions.override(graded.gradebook, grade, question, points)
        say(f"{student} has {points:g} for {question}.")
        _update_reports(graded, [grade])


def settle(students: list[str], only: str | None) -> None:
    with grades_here(only) as graded:
        grades = _find(graded, students)
        decisions.settle(graded.gradebook, grades)
        for student in students:
            say(f"{student} is now graded.")
        _update_reports(graded, grades)


def _find(graded: Graded, students: list[str]) -> list[StudentGrade]:
    found = [decisions.find_student(graded.everyone, student) for student in students]
    for assignment, grades in graded.grades.items():
        if any(grade.assignment == assignment.name for grade in found):
            refuse_outdated(grades)
    return found


def _update_reports(graded: Graded, changed: list[StudentGrade]) -> None:
    for assignment in graded.grades:
        if any(grade.assignment == assignment.name for grade in changed):
            write_reports(assignment, read_grades(graded.gradebook, assignment))
