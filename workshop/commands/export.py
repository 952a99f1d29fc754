"""`workshop export`: grades.csv, with a row for each student and assignment."""

import csv
import io
import re
from pathlib import Path

from nbgrader import api

from workshop import WorkshopError
from workshop.commands.terminal import say
from workshop.course.folders import Course
from workshop.course.master import Kind
from workshop.files import write
from workshop.gradebook.grades import Standing, absent, question_names
from workshop.gradebook.store import Record
from workshop.grading.results import MISSING, UNREADABLE
from workshop.lms.sheets import fill, read_sheet

COLUMNS = ["student", "assignment", "status", "auto_points", "auto_max", "manual_points", "total"]
COLUMNS += ["late", "notes"]


def export(
    course: Course,
    record: Record,
    graded: dict[str, list[Standing]],
    sheets: dict[str, Path],
    column: str | None,
    auto_only: bool,
) -> None:
    """Write grades.csv, and a filled copy of each LMS's sheet."""
    refuse_impossible_marks(record, graded)
    if sheets and len(graded) > 1:
        raise WorkshopError(f"Which assignment? Add --assignment with one of: {', '.join(graded)}.")
    rows = [row for standings in graded.values() for row in _with_absentees(record, standings)]
    filled = [read_sheet(path, lms) for lms, path in sheets.items()]
    for sheet in filled:
        fill(sheet, rows, column, auto_only)
    _write_grades(
        course.root / "grades.csv", rows + [s for f in filled for s in f.absentees], auto_only
    )
    unfinished = sum(bool(row.holdup(auto_only)) for row in rows if row.status != MISSING)
    say(f"Wrote grades.csv. Not final yet: {unfinished}." if unfinished else "Wrote grades.csv.")
    for sheet in filled:
        path = course.root / f"grades-{sheet.lms}.csv"
        if path.exists() and path.samefile(sheet.path):
            path = path.with_stem(f"{path.stem}-filled")
        sheet.save(path)
        say(f"Filled in {sheet.filled} grades under {sheet.filled_column!r}. Import", path)
        for remark in sheet.remarks:
            say(f"  {remark}")


def refuse_impossible_marks(record: Record, graded: dict[str, list[Standing]]) -> None:
    """The formgrader lets a marker type 20 for a question worth 2."""
    grade = api.Grade
    wrong = record.db.query(grade).filter(
        (grade.manual_score < 0) | (grade.manual_score > grade.max_score)
    )
    lines = [
        f"  {g.student.id}: {g.manual_score:g} of {g.max_score:g} for {g.name} in {g.notebook.name}"
        for g in wrong
        if g.assignment.name in graded
    ]
    if lines:
        advice = "Correct them in `workshop mark`, which has a separate box for extra credit."
        raise WorkshopError("\n".join(["Some marks are out of range:", *lines, advice]))


def _with_absentees(record: Record, standings: list[Standing]) -> list[Standing]:
    """Add the students whom the gradebook knows, but who handed nothing in."""
    present = {standing.student for standing in standings}
    # Moodle gives a student a new id for each assignment, so theirs say nothing about this one.
    for assignment in record.gradebook.assignments:
        results = record.results(assignment.name).items()
        present |= {student for student, result in results if result.lms == "moodle"}
    known = sorted(student for (student,) in record.db.query(api.Student.id))
    return standings + [
        absent(student, standings[0]) for student in known if student not in present
    ]


def _write_grades(path: Path, standings: list[Standing], auto_only: bool) -> None:
    rows = [_row(standing, auto_only) for standing in standings]
    text = io.StringIO()
    writer = csv.writer(text)
    columns = list(dict.fromkeys(column for row in rows for column in row))
    writer.writerow(map(_as_cell, columns))
    writer.writerows([_as_cell(row.get(column)) for column in columns] for row in rows)
    write(path, "\ufeff" + text.getvalue())  # the mark tells Excel that this is UTF-8


def _as_cell(value: str | float | None) -> str:
    if not isinstance(value, str):
        return "" if value is None else f"{round(value, 4):g}"
    # Where Excel splits lines at semicolons, text after one starts a cell too.
    return re.sub(r"(^|[;\t\r\n])(?=\s*\"?[=+\-@])", r"\1'", value[:30_000])


def _row(standing: Standing, auto_only: bool) -> dict[str, str | float | None]:
    unmarked = [f"to mark: {', '.join(standing.unmarked)}"] if standing.unmarked else []
    values = [
        standing.student,
        standing.assignment,
        standing.status,
        standing.earned(Kind.TEST),
        standing.possible(Kind.TEST),
        None if auto_only else standing.earned(Kind.ANSWER, Kind.TASK),
        standing.total(auto_only),
        "yes" if standing.late else "no",
        " | ".join(standing.remarks + ([] if auto_only else unmarked)),
    ]
    row = dict(zip(COLUMNS, values, strict=True))
    for key, name in question_names(standing.questions).items():
        notebook = standing.result.notebooks.get(key[0])
        unread = standing.status in (UNREADABLE, MISSING) and not (notebook and notebook.file)
        row["/".join(key) if name in COLUMNS else name] = (
            None if unread else standing.points.get(key)
        )
    return row
