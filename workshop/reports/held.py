"""The grades that wait for a person, grouped by cause."""

from collections import defaultdict
from typing import NamedTuple

from workshop.gradebook.grades import StudentGrade
from workshop.grading.doubts import summary


class Held(NamedTuple):
    summary: str  # the cause, and its cure
    students: list[tuple[StudentGrade, str]]  # each with the details


def held_by_cause(grades: list[StudentGrade]) -> list[Held]:
    groups = defaultdict(list)
    for grade in grades:
        details = defaultdict(list)
        for doubt in grade.result.open_doubts:
            details[doubt.cause, doubt.subject].append(doubt.detail)
        for cause, texts in details.items():
            groups[cause].append((grade, "; ".join(texts)))
    held = [Held(summary(*cause, len(students)), students) for cause, students in groups.items()]
    return sorted(held, key=lambda group: -len(group.students))
