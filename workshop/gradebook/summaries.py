"""The text and the fingerprint of a whole class's answers, without reading every notebook."""

from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

import sqlalchemy as sql

from workshop.course.outline import Question
from workshop.gradebook.store import Gradebook
from workshop.gradebook.tables import ANSWERS, place
from workshop.grading.answers import read_answers
from workshop.grading.assignment import Assignment


class Summary(NamedTuple):
    file: str  # the time and size of the notebook that it was taken from
    fingerprint: str
    text: str


def summaries(
    gradebook: Gradebook,
    assignment: Assignment,
    questions: list[Question],
    students: Collection[str],
) -> dict[Question, dict[str, Summary]]:
    """The questions are of one notebook. The caller commits what this had to read anew."""
    found: dict[Question, dict[str, Summary]] = {}
    for question in questions:
        query = sql.select(ANSWERS.c.student, *(ANSWERS.c[name] for name in Summary._fields))
        query = query.filter_by(**place(question)).where(ANSWERS.c.student.in_(students))
        found[question] = {row[0]: Summary(*row[1:]) for row in gradebook.db.execute(query)}
    rows = []
    for student in students:
        file = _time_and_size(assignment.autograded(student, questions[0].master))
        if any(student not in each or each[student].file != file for each in found.values()):
            answers = read_answers(assignment, student, questions)
            for question, answer in zip(questions, answers, strict=True):
                found[question][student] = new = Summary(file, answer.fingerprint, answer.text)
                rows.append(place(question) | {"student": student} | new._asdict())
    if rows:
        keys: dict = {column.name: sql.bindparam(column.name) for column in ANSWERS.primary_key}
        gradebook.db.execute(ANSWERS.delete().filter_by(**keys), rows)
        gradebook.db.execute(ANSWERS.insert(), rows)
    return found


def _time_and_size(path: Path) -> str:
    try:
        status = path.stat()
    except FileNotFoundError:
        return ""
    return f"{status.st_mtime_ns} {status.st_size}"
