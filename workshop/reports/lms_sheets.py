"""Handing our grades to an LMS's sheet."""

from workshop.course.master import Kind
from workshop.files import digest
from workshop.gradebook.grades import MISSING, StudentGrade
from workshop.grading.doubts import FILES_GONE
from workshop.lms.sheets import Filled, Outgoing, Sheet


def fill_sheet(
    sheet: Sheet, grades: list[StudentGrade], column: str | None, auto_only: bool
) -> Filled:
    possible = grades[0].possible(Kind.TEST) if auto_only else grades[0].possible()
    outgoing = [
        Outgoing(
            grade.student,
            grade.total(auto_only),
            grade.holdup(auto_only),
            grade.status != MISSING,
            grade.result.lms,
            grade.result.lms_id,
            grade.result.lms_name,
            grade.aliases,
            any(doubt.cause == FILES_GONE for doubt in grade.result.doubts),
            _work(grade),
        )
        for grade in grades
    ]
    return sheet.fill(grades[0].assignment, outgoing, possible, column)


def _work(grade: StudentGrade) -> str:
    answers = {name: notebook.answers for name, notebook in grade.result.notebooks.items()}
    return digest(answers, grade.result.documents)
