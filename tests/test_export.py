import csv
import io
import shutil

import pytest
from nbgrader.api import Gradebook
from support import grades, solved_stacks, workshop

from sample_class.students import write_zip
from workshop import WorkshopError
from workshop.course.folders import Course
from workshop.course.master import read_masters
from workshop.gradebook.grades import read_standings
from workshop.gradebook.store import Record
from workshop.lms.sheets import fill, read_sheet

CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7),Stacks (8),Current Score
    Points Possible,,,,,10.00,30.00,(read only)
"01, Élève",1001,0042,s01,A,7.50,,75.00
"02, Student",1002,0043,s02,A,,,
"03, Student",1003,0044,s03,A,,,
"04, Student",1004,0045,s04,A,,EX,
"09, Student",1009,0046,s09,A,,,
"""
MOODLE = """Identifier,Full name,Email address,Status,Grade,Maximum Grade,Last modified (grade)
Participant 71,Élève 07,s07@example.org,Submitted,,100.00,-
Participant 1001,Student 08,s08@example.org,No submission,,100.00,-
"""


@pytest.fixture(scope="module")
def graded(released, stacks, tmp_path_factory):
    course = shutil.copytree(released, tmp_path_factory.mktemp("graded") / "course")
    done = solved_stacks(stacks, why=None)  # 12 of 15, with nothing to mark
    files = {
        "student01_1001_1_a.ipynb": done,
        "student02_1002_2_a.ipynb": solved_stacks(stacks),
        "student03_1003_3_=a;=b.pdf": b"%PDF",
        "student04_1004_4_a.ipynb": done,
        "student05_1005_5_a.ipynb": done,
        "Élève 07_71_assignsubmission_file/a.ipynb": done,
    }
    workshop(course, "grade", write_zip(course / "class.zip", files.items()))
    return course


@pytest.fixture(scope="module")
def standings(graded):
    with Record(Course(graded)) as record:
        return read_standings(record, "stacks", read_masters(Course(graded), "stacks"))


def filled(tmp_path, standings, lms, data, column=None):
    (tmp_path / "in.csv").write_bytes(data if isinstance(data, bytes) else data.encode())
    sheet = read_sheet(tmp_path / "in.csv", lms)
    fill(sheet, standings, column, auto_only=False)
    sheet.save(tmp_path / "out.csv")
    return sheet


def test_canvas_gets_only_final_grades(graded):
    (graded / "canvas.csv").write_text(CANVAS)
    said = workshop(graded, "export", "--canvas", "canvas.csv")
    for remark in [
        "(1002): to mark: why",
        "(1003): unreadable",
        "(1004): excused",
        "(1009): missing",
    ]:
        assert remark in said
    assert "student05_1005: handed in, but is not in canvas.csv" in said
    expected = CANVAS.replace("7.50,,", "7.50,24.00,")
    assert (graded / "grades-canvas.csv").read_text("utf-8-sig") == expected

    rows = grades(graded, "--canvas", "canvas.csv", "--auto-only")
    with (graded / "grades-canvas.csv").open(encoding="utf-8-sig") as file:
        assert [row["Stacks (8)"] for row in csv.DictReader(file)][1:] == [
            "30.00",
            "30.00",
            "",
            "EX",
            "",
        ]
    assert rows["09, Student (1009)"]["status"] == "missing"


def test_grades_csv(graded):
    rows = grades(graded)
    assert (
        (graded / "grades.csv").read_bytes().startswith(b"\xef\xbb\xbfstudent,assignment,status,")
    )
    columns = ["status", "auto_points", "auto_max", "manual_points", "total", "why"]
    assert [rows["Élève 07_71"][c] for c in columns] == ["graded", "12", "12", "0", "12", "0"]
    assert [rows["student02_1002"][c] for c in columns] == ["graded", "12", "12", "", "", ""]
    assert [rows["student03_1003"][c] for c in columns] == ["unreadable", "", "12", "", "", ""]
    assert rows["student03_1003"]["notes"].startswith("'=a;'=b.pdf is a PDF")


def as_spreadsheet(text, separator=";"):
    saved = io.StringIO()
    rows = csv.reader(text.replace("0042", "42").splitlines())
    decimal = "," if separator == ";" else "."
    rows = [
        [cell.replace(".00", "").replace(".50", f"{decimal}5") for cell in row] + [""]
        for row in rows
    ]
    csv.writer(saved, delimiter=separator).writerows([["My class"], [], *rows, ["", "", ""]])
    return saved.getvalue()


@pytest.mark.parametrize(
    "resave",
    [
        str,
        str.upper,
        as_spreadsheet,
        lambda text: as_spreadsheet(text, "\t"),
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: as_spreadsheet(text).encode("cp1252"),
    ],
)
def test_a_gradebook_is_read_however_it_was_saved(tmp_path, standings, resave):
    canvas = filled(tmp_path, standings, "canvas", resave(CANVAS))
    assert [row[6] for row in canvas.rows[2:]] == ["24.00", "", "", "EX", ""]
    moodle = filled(tmp_path, standings, "moodle", resave(MOODLE))
    assert [row[4] for row in moodle.rows[1:]] == ["80.00", ""]


def test_canvas_columns_may_be_moved_or_lose_their_labels(tmp_path, standings):
    moved = "SIS User ID,Stacks (8),Section,ID\n,3.0000E+01,,\n42,,A,1001\n"
    assert filled(tmp_path, standings, "canvas", moved).rows[2] == ["42", "24.00", "A", "1001"]


def test_a_translated_worksheet_needs_its_column_named(tmp_path, standings):
    german = "ID,Name,E-Mail,Status,Bewertung,Bestwertung,Zuletzt\n" + MOODLE.partition("\n")[2]
    german = german.replace("Participant ", "Teilnehmer/in").replace("100.00", '"10,00"')
    with pytest.raises(WorkshopError, match=r"(?s)--column.*Bewertung"):
        filled(tmp_path, standings, "moodle", german)
    assert filled(tmp_path, standings, "moodle", german, "bewertung").rows[1][4] == "8.00"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (MOODLE, "doesn't have Canvas's columns"),
        (CANVAS.encode("utf-16"), "save it as CSV UTF-8"),
        (CANVAS.replace("Stacks", "Homework"), r"(?s)--column.*Quiz \(7\).*Homework \(8\)"),
        (CANVAS.replace("Stacks", "Homework").replace("Quiz", "Stacks quiz"), "--column"),
        (CANVAS.replace("1002", "1001"), "share an id"),
        (CANVAS.replace("1002", "1.2E+17"), "rounded the id"),
        (CANVAS.replace(",100", ",200"), "No id in"),
        (CANVAS.replace("30.00", "A-F"), "graded in points"),
    ],
)
def test_a_doubtful_gradebook_is_refused(tmp_path, standings, text, cause):
    with pytest.raises(WorkshopError, match=cause):
        filled(tmp_path, standings, "canvas", text)


def test_an_impossible_mark_stops_the_export(graded, tmp_path):
    course = shutil.copytree(graded, tmp_path / "course")
    with Gradebook(f"sqlite:///{course}/gradebook.db") as gradebook:
        gradebook.find_grade("why", "stacks", "stacks", "student02_1002").manual_score = 20
        gradebook.db.commit()
    assert "student02_1002: 20 of 3 for why" in workshop(course, "export", fails=True)
    assert "worth 3 points" in workshop(course, "override", "1002", "why", "4", fails=True)
