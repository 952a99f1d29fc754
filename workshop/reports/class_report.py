"""The class report: what should I teach again on Monday?"""

import statistics
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from workshop.course.folders import Course
from workshop.course.master import Kind, Master
from workshop.files import write
from workshop.gradebook.grades import Key, Standing, question_names
from workshop.grading.results import REVIEW, UNREADABLE
from workshop.reports.feedback import items
from workshop.reports.pages import templates

BINS = 10
GROUPS_WITH_EXAMPLE = 15


@dataclass
class Group:
    """The students who went wrong in one way on one question."""

    question: str
    what: str
    students: list[str] = field(default_factory=list)
    example: str = ""


def write_report(course: Course, masters: list[Master], standings: list[Standing]) -> Path:
    counted = [standing for standing in standings if standing.earned(Kind.TEST) is not None]
    names, possible = question_names(standings[0].questions), standings[0].possible(Kind.TEST)
    scores = [standing.earned(Kind.TEST) or 0 for standing in counted]
    totals = [total for standing in counted if (total := standing.total()) is not None]
    mistakes, unexplained = _groups(counted, names, "mistake"), _groups(counted, names, "behaviour")
    _add_examples(course, masters, counted, names, unexplained[:GROUPS_WITH_EXAMPLE])
    page = templates.get_template("report.html").render(
        assignment=standings[0].assignment,
        handed_in=len(standings),
        counted=len(counted),
        possible=possible,
        median=statistics.median(scores) if scores else None,
        histogram=_histogram(scores, possible),
        finished=len(totals),
        possible_total=standings[0].possible(),
        total_histogram=_histogram(totals, standings[0].possible()),
        questions=[_summary(counted, key, name) for key, name in names.items()],
        mistakes=mistakes,
        unexplained=unexplained,
        needs_look=[standing for standing in standings if standing.status in (REVIEW, UNREADABLE)],
        struggling=[s for s, score in zip(counted, scores, strict=True) if score < possible / 2],
        Kind=Kind,
    )
    path = course.root / "reports" / f"{standings[0].assignment}.html"
    write(path, "<!DOCTYPE html>\n" + page)
    return path


def _histogram(scores: list[float], possible: float) -> list[int]:
    counts = [0] * BINS
    for score in scores if possible else []:
        counts[max(0, min(BINS - 1, int(BINS * score / possible)))] += 1
    return counts


def _summary(standings: list[Standing], key: Key, name: str) -> dict:
    cell = standings[0].questions[key] if standings else None
    given = [points for standing in standings if (points := standing.points[key]) is not None]
    notebooks = [standing.result.notebooks.get(key[0]) for standing in standings]
    findings = [n.findings[key[1]] for n in notebooks if n and key[1] in n.findings]
    blank = sum(not finding.attempted for finding in findings)
    return {
        "name": name,
        "is_test": cell and cell.kind is Kind.TEST,
        "worth": cell and cell.points,
        "passed": sum(points >= (cell.points or 0) for points in given) if cell else 0,
        "blank": blank,
        "unmarked": len(standings) - len(given),
        "mean": sum(given) / marked if (marked := len(given) - blank) > 0 else None,
    }


def _groups(standings: list[Standing], names: dict[Key, str], by: str) -> list[Group]:
    """Group the wrong answers by their named "mistake", or else by their "behaviour"."""
    students = defaultdict(list)
    for standing in standings:
        for key, name in names.items():
            notebook = standing.result.notebooks.get(key[0])
            finding = notebook.findings.get(key[1]) if notebook else None
            if (
                not finding
                or not finding.attempted
                or finding.score == standing.questions[key].points
            ):
                continue
            if getattr(finding, by) and (by == "mistake" or not finding.mistake):
                students[name, getattr(finding, by)].append(standing.student)
    groups = [Group(*what, members) for what, members in students.items()]
    return sorted(groups, key=lambda group: -len(group.students))


def _add_examples(
    course: Course,
    masters: list[Master],
    standings: list[Standing],
    names: dict[Key, str],
    groups: list[Group],
) -> None:
    keys = {name: key for key, name in names.items()}
    for group in groups:
        notebook, cell = keys[group.question]
        master = next(master for master in masters if master.name == notebook)
        standing = next(each for each in standings if each.student == group.students[0])
        item = next(item for item in items(course, master, standing) if item.cell.id == cell)
        group.example = "\n\n".join(answer["source"] for answer in item.answers)
