"""`workshop feedback`"""

from workshop.commands.opening import grades_here, write_reports
from workshop.gradebook.grades import refuse_unfit


def run(only: str | None) -> None:
    with grades_here(only) as graded:
        for assignment, grades in graded.grades.items():
            refuse_unfit(grades)
            write_reports(graded.gradebook, assignment, grades, only_stale=False)
