"""The class report: what should I teach again on Monday?"""

import statistics
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from workshop.course.master import Kind
from workshop.course.own_files import OwnFiles
from workshop.files import digest
from workshop.gradebook.grades import Key, StudentGrade, question_names
from workshop.grading.assignment import Assignment
from workshop.grading.results import CellScore
from workshop.reports.feedback import facts
from workshop.reports.feedback_items import items
from workshop.reports.held import held_by_cause
from workshop.reports.rendering import has_stamp, stamp, templates

BINS = 10
GROUPS_WITH_EXAMPLE = 15


@dataclass
class Group:
    """The students who went wrong in one way on one question."""

    question: str
    what: str
    students: list[str] = field(default_factory=list)
    example: str = ""


def write_report(
    assignment: Assignment, grades: list[StudentGrade], own: OwnFiles, only_stale: bool
) -> Path:
    path = assignment.course.root / "reports" / f"{assignment.name}.html"
    fingerprint = digest(*map(facts, grades))
    if only_stale and has_stamp(path, fingerprint):
        return path
    counted = [grade for grade in grades if grade.total(auto_only=True) is not None]
    names, possible = question_names(grades[0].questions), grades[0].possible(Kind.TEST)
    scores = [grade.total(auto_only=True) or 0 for grade in counted]
    totals = [total for grade in counted if (total := grade.total()) is not None]
    mistakes, unexplained = _groups(counted, names)
    _add_examples(assignment, counted, names, unexplained[:GROUPS_WITH_EXAMPLE])
    page = templates.get_template("report.html").render(
        assignment=assignment.name,
        handed_in=len(grades),
        counted=len(counted),
        possible=possible,
        median=statistics.median(scores) if scores else None,
        histogram=_histogram(scores, possible),
        finished=len(totals),
        possible_total=grades[0].possible(),
        total_histogram=_histogram(totals, grades[0].possible()),
        questions=[_summary(counted, key, name) for key, name in names.items() if counted],
        mistakes=mistakes,
        unexplained=unexplained,
        held=held_by_cause(grades),
        struggling={g.student: s for g, s in zip(counted, scores, strict=True) if s < possible / 2},
    )
    own.write(path, stamp(fingerprint) + page)
    return path


def _histogram(scores: list[float], possible: float) -> list[int]:
    counts = [0] * BINS
    for score in scores if possible else []:
        counts[max(0, min(BINS - 1, int(BINS * score / possible)))] += 1
    return counts


def _summary(grades: list[StudentGrade], key: Key, name: str) -> dict:
    cell = grades[0].questions[key]
    given = [grade.points[key] for grade in grades if key in grade.points]
    blank = sum(not score.attempted for grade in grades if (score := _score(grade, key)))
    return {
        "name": name,
        "is_test": cell.kind is Kind.TEST,
        "worth": cell.points,
        "passed": sum(points >= (cell.points or 0) for points in given),
        "blank": blank,
        "unmarked": len(grades) - len(given),
        "mean": sum(given) / marked if (marked := len(given) - blank) > 0 else None,
    }


def _groups(grades: list[StudentGrade], names: dict[Key, str]) -> list[list[Group]]:
    """Return the wrong answers grouped by their named mistake, and the rest by how they behave."""
    named, unnamed = defaultdict(list), defaultdict(list)
    for grade in grades:
        for key, name in names.items():
            score = _score(grade, key)
            if not score or not score.attempted or score.points == grade.questions[key].points:
                continue
            if score.mistake:
                named[name, score.mistake].append(grade.student)
            elif score.behaviour:
                unnamed[name, score.behaviour].append(grade.student)
    return [
        sorted((Group(*what, who) for what, who in found.items()), key=lambda g: -len(g.students))
        for found in (named, unnamed)
    ]


def _score(grade: StudentGrade, key: Key) -> CellScore | None:
    notebook = grade.result.notebooks.get(key[0])
    return notebook.scores.get(key[1]) if notebook else None


def _add_examples(
    assignment: Assignment, grades: list[StudentGrade], names: dict[Key, str], groups: list[Group]
) -> None:
    keys = {name: key for key, name in names.items()}
    for group in groups:
        notebook, cell = keys[group.question]
        master = next(master for master in assignment.masters if master.name == notebook)
        grade = next(each for each in grades if each.student == group.students[0])
        item = next(item for item in items(assignment, master, grade) if item.cell.id == cell)
        group.example = "\n\n".join(answer["source"] for answer in item.answers)
