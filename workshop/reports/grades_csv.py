"""grades.csv, with a row for each student and assignment."""

import csv
import io
import re
from pathlib import Path

from workshop.course.master import Kind
from workshop.gradebook.grades import StudentGrade, question_names

COLUMNS = ["student", "assignment", "status", "auto_points", "auto_max", "manual_points", "total"]
COLUMNS += ["late", "notes"]
Row = dict[str, str | float | None]


def as_csv(rows: list[Row]) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    columns = list(dict.fromkeys(column for row in rows for column in row))
    writer.writerow(map(_as_cell, columns))
    writer.writerows([_as_cell(row.get(column)) for column in columns] for row in rows)
    return "\ufeff" + text.getvalue()  # the mark tells Excel that this is UTF-8


def exported_auto_only(path: Path) -> set[str]:
    """Return the assignments whose totals in an earlier grades.csv leave out the marks."""
    if not path.is_file():
        return set()
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        try:
            rows = [row for row in csv.DictReader(file) if row.keys() >= set(COLUMNS)]
        except csv.Error:  # not ours, so the export will refuse to replace it
            return set()
    return {row["assignment"] for row in rows if row["total"] and not row["manual_points"]}


def row(grade: StudentGrade, auto_only: bool) -> Row:
    notes = grade.remarks(for_student=False)
    if grade.unmarked and not auto_only:
        notes.append(f"to mark: {', '.join(grade.unmarked)}")
    values = [
        grade.student,
        grade.assignment,
        grade.status,
        grade.earned(Kind.TEST),
        grade.possible(Kind.TEST),
        None if auto_only else grade.earned(Kind.ANSWER, Kind.TASK),
        grade.total(auto_only),
        "yes" if grade.late else "no",
        " | ".join(notes),
    ]
    found = dict(zip(COLUMNS, values, strict=True))
    for key, name in question_names(grade.questions).items():
        found["/".join(key) if name in COLUMNS else name] = grade.points_for(key)
    return found


def _as_cell(value: str | float | None) -> str:
    if not isinstance(value, str):
        return "" if value is None else f"{round(value, 4):g}"
    # Where Excel splits lines at semicolons, text after one starts a cell too.
    return re.sub(r"(^|[;\t\r\n])(?=\s*\"?[=+\-@])", r"\1'", value[:30_000])
