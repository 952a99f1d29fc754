"""Filling our grades into the gradebook that an instructor downloaded from Canvas or Moodle."""

import csv
import io
import re
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path

from helpers.tables import find_row, simplified
from workshop import WorkshopError
from workshop.course.master import Kind
from workshop.files import write
from workshop.gradebook.grades import Standing, absent

LARGEST_FILE = 50 * 2**20
CANVAS_IDS = ["id", "sisuserid", "sisloginid", "integrationid"]
MOODLE_ID = re.compile(r"[^\W\d_]{2,}(?:[^\d]*)(\d+)")  # "Participant 123", in any language
Row = list[str]


@dataclass
class Sheet:
    path: Path
    lms: str
    rows: list[Row]  # the header, and all below it
    separator: str
    filled: int = 0
    filled_column: str = ""
    remarks: list[str] = field(default_factory=list)
    absentees: list[Standing] = field(default_factory=list)

    @property
    def header(self) -> list[str]:
        return [simplified(name) for name in self.rows[0]]

    def column(self, *names: str) -> int | None:
        return next((i for i, name in enumerate(self.header) if name in names), None)

    def save(self, path: Path) -> None:
        text = io.StringIO()
        # Canvas reads decimal commas only between semicolons. Moodle expects commas.
        has_decimal_commas = any(
            re.fullmatch(r"\d+,\d+", cell) for row in self.rows for cell in row
        )
        keep = self.lms == "canvas" and self.separator != "," and has_decimal_commas
        csv.writer(text, delimiter=";" if keep else ",").writerows(self.rows)
        write(path, text.getvalue().encode("utf-8-sig", "surrogateescape"))


def read_sheet(path: Path, lms: str) -> Sheet:
    if path.stat().st_size > LARGEST_FILE:
        raise WorkshopError(f"{path} is larger than the limit of {LARGEST_FILE // 2**20} MB.")
    # Bytes that aren't UTF-8, as in the names in Excel's plain CSV, pass through unchanged.
    text = path.read_bytes().decode("utf-8-sig", "surrogateescape")
    lines = io.StringIO(text, newline="").readlines()
    if lms == "canvas":
        found = find_row(lines, lambda cells: "id" in cells and "section" in cells)
        expected = "Canvas's columns Student, ID and Section"
    else:
        found = _moodle_header(lines)
        expected = "Moodle's identifiers, such as 'Participant 123'"
    if found is None:
        raise WorkshopError(
            f"{path} doesn't have {expected}. Use the gradebook as the LMS gives it; "
            "in a spreadsheet, save it as CSV UTF-8."
        )
    try:
        read = csv.reader(lines[found[0] :], delimiter=found[1], strict=True)
        rows = [row for row in read if any(cell.strip() for cell in row)]
    except csv.Error as error:
        raise WorkshopError(f"{path} is not valid CSV: {error}.") from None
    while not rows[0][-1].strip():
        rows[0].pop()
    width = len(rows[0])
    for row in rows:
        if any(cell.strip() for cell in row[width:]):
            raise WorkshopError(f"{path}: the row of {row[0]!r} has more cells than the header.")
    return Sheet(path, lms, [(row + [""] * width)[:width] for row in rows], found[1])


def fill(sheet: Sheet, standings: list[Standing], column: str | None, auto_only: bool) -> None:
    """Write each final grade into its student's row, and note everyone who gets none."""
    target = _grade_column(sheet, standings[0].assignment, column)
    sheet.filled_column = sheet.rows[0][target]
    possible = standings[0].possible(Kind.TEST) if auto_only else standings[0].possible()
    by_id: dict[str, list[Standing]] = {}
    for standing in standings:
        for each in _ids_of(standing, sheet.lms):
            by_id.setdefault(each, []).append(standing)

    matched: dict[str, str] = {}
    for row, name, ids in _student_rows(sheet):
        found = list({s.student: s for each in ids for s in by_id.get(each, [])}.values())
        twice = [f"{matched[s.student]} and {name}" for s in found if s.student in matched]
        if len(found) > 1 or twice:
            which = twice[0] if twice else " and ".join(standing.student for standing in found)
            raise WorkshopError(
                f"{sheet.path}: {which} share an id, so the grade has no one place."
            )
        if not found:
            sheet.absentees.append(absent(name, standings[0]))
            sheet.remarks.append(f"{name}: missing")
            continue
        standing, old = found[0], row[target].strip()
        matched[standing.student] = name
        if reason := "excused" if old.upper() == "EX" else standing.holdup(auto_only):
            sheet.remarks.append(f"{name}: {reason}" + (f" (the LMS's {old} stays)" if old else ""))
            continue
        total = standing.total(auto_only) or 0
        scale = _maximum(sheet, row, target)
        row[target] = f"{total * (scale / possible if scale and possible else 1):.2f}"
        sheet.filled += 1
    if not matched:
        raise WorkshopError(
            f"No id in {sheet.path} belongs to anyone who handed in {standings[0].assignment}. "
            "Is it the gradebook of the same LMS, course and assignment?"
        )
    strangers = [s for s in standings if s.student not in matched and s.status != "missing"]
    sheet.remarks += [f"{s.student}: handed in, but is not in {sheet.path.name}" for s in strangers]
    if sheet.lms == "canvas" and _points_possible(sheet, target) is None:
        sheet.remarks.append(f"There is no Points Possible row, so grades are out of {possible:g}.")


def _moodle_header(lines: list[str]) -> tuple[int, str] | None:
    if english := find_row(lines, lambda cells: "identifier" in cells and len(cells) > 2):
        return english
    # Moodle translates its headers, so look for the first student instead.
    first = find_row(lines, lambda c: sum(map(bool, c)) > 3 and bool(MOODLE_ID.fullmatch(c[0])))
    above = [i for i, line in enumerate(lines[: first[0]]) if simplified(line)] if first else []
    return (above[-1], first[1]) if first and above else None


def _grade_column(sheet: Sheet, assignment: str, wanted: str | None) -> int:
    titles = dict(enumerate(name.strip() for name in sheet.rows[0]))
    if sheet.lms == "canvas":  # an assignment's header reads "Title (id)"
        titles = {i: name for i, name in titles.items() if re.search(r"\(\d+\)$", name)} or {
            i: name for i, name in titles.items() if i > (sheet.column("section") or 0)
        }
    short = {i: simplified(re.sub(r"\(\d+\)$", "", name)) for i, name in titles.items()}
    if wanted is not None:
        found = [i for i, name in titles.items() if simplified(name) == simplified(wanted)]
        found = found or [i for i in titles if short[i] == simplified(wanted)]
    elif sheet.lms == "moodle":
        found = [i for i in titles if short[i] == "grade"]
    else:
        # A title that only mentions the assignment may be another's, so never overwrite there.
        empty = [i for i in titles if not any(row[i].strip() for row, _, _ in _student_rows(sheet))]
        found = [i for i in titles if short[i] == simplified(assignment) or len(titles) == 1]
        found = found or [i for i in empty if simplified(assignment) in short[i]]
    if len(found) != 1:
        choices = "\n".join(f"  {name}" for name in titles.values())
        raise WorkshopError(
            f"Which column of {sheet.path} takes the grade? Add --column with one of:\n{choices}"
        )
    return found[0]


def _student_rows(sheet: Sheet) -> list[tuple[Row, str, list[str]]]:
    """Return each student's row, a name for messages, and the ids to match on."""
    students = []
    for row in sheet.rows[1:]:
        if sheet.lms == "canvas":
            cells = [row[i].strip() for i, name in enumerate(sheet.header) if name in CANVAS_IDS]
            number = row[sheet.header.index("id")].strip()
            name = row[sheet.column("student", "lastname") or 0]
            if re.fullmatch(r"[\d.,]+E\+\d+", number, re.IGNORECASE):
                raise WorkshopError(
                    f"{sheet.path}: a spreadsheet rounded the id {number}. Download it again."
                )
        else:
            found = MOODLE_ID.search(row[sheet.column("identifier") or 0])
            number, name = found[1] if found else "", row[sheet.column("fullname") or 1]
            cells = [
                row[i]
                for i, name in enumerate(sheet.header)
                if name in ("emailaddress", "idnumber")
            ]
        if number:
            ids = [f"lms {_plain_id(number)}", *(_plain_id(cell) for cell in cells if cell.strip())]
            students.append(
                (row, f"{name.strip()} ({number})".encode(errors="replace").decode(), ids)
            )
    return students


def _ids_of(standing: Standing, lms: str) -> set[str]:
    if standing.result.lms == lms:
        return {f"lms {_plain_id(standing.result.lms_id)}"}
    if standing.result.lms in ("canvas", "moodle"):  # the other system's numbers mean nothing here
        return set()
    return {_plain_id(each) for each in [standing.student, *standing.aliases]}


def _plain_id(text: str) -> str:
    """Undo what a spreadsheet does to an id: leading zeros, digit groups, a decimal point."""
    text = text.strip().casefold()
    if re.fullmatch(r"\d{1,3}([,. '\u00a0\u202f]\d{3})+|\d+([.,]0{1,2})?", text):
        return re.sub(r"[.,]0{1,2}$|\D", "", text).lstrip("0")
    return text


def _points_possible(sheet: Sheet, target: int) -> str | None:
    """Read Canvas's Points Possible row: it has no id, and stands above the students."""
    above = takewhile(lambda row: not row[sheet.header.index("id")].strip(), sheet.rows[1:])
    rows = (
        r for r in above if "pointspossible" in map(simplified, r) or re.search(r"\d", r[target])
    )
    return next((row[target] for row in rows), None)


def _maximum(sheet: Sheet, row: Row, target: int) -> float | None:
    if sheet.lms == "canvas":
        if (text := _points_possible(sheet, target)) is None:
            return None
    else:  # in any language, the maximum stands right after the grade
        text = (row + [""])[sheet.column("maximumgrade") or target + 1]
    if not re.fullmatch(r"\d+([.,](\d{1,2}|\d{4,}))?([eE][+-]?\d\d?)?", text.strip()):
        raise WorkshopError(
            f"{sheet.path}: the most points for {sheet.rows[0][target]!r} read {text!r}, which is "
            "not a plain number. Only assignments that are graded in points can be filled in."
        )
    return float(text.replace(",", "."))
