"""Folders of several students, and work for another assignment. Neither may count as theirs."""

import io

import pytest
from support import causes, examine, grades, hand_in, solved_stacks, workshop

from sample_class.students import solve, write_zip
from workshop import WorkshopError
from workshop.course.folders import Course
from workshop.submissions.download import read_download
from workshop.submissions.recognise import Catalogue
from workshop.submissions.wrappers import without_wrappers


@pytest.fixture
def students_in(unreleased, stacks, blank, tmp_path):
    """Sort a folder of these files by student. A b.ipynb is another notebook than the rest."""

    def students_in(names, known=()):
        zipped = write_zip(io.BytesIO(), [("a.ipynb", stacks)]).getvalue()
        contents = {"a.ipynb": stacks, "b.ipynb": blank, "txt": b"", "zip": zipped}
        files = {n: next(c for end, c in contents.items() if n.endswith(end)) for n in names}
        source, catalogue = hand_in(tmp_path / "class", files), Catalogue(Course(unreleased))
        download = without_wrappers(read_download(source, []), source, catalogue, known)
        return [name for _, name in download.students]

    return students_in


@pytest.mark.parametrize(
    ("names", "students"),
    [
        (["hw1/s1/a.ipynb", "hw1/s2/x/a.ipynb", "hw1/notes.txt"], ["s1", "s2"]),
        (["term/hw1/s1/a.ipynb", "term/hw1/s2.zip"], ["s1", "s2"]),
        (["s1/first/a.ipynb", "s1/second/b.ipynb"], ["s1"]),
        (["s1/a.ipynb", "s1/backup/a.ipynb", "s2/a.ipynb"], ["s1", "s2"]),
        (["s1/stacks/a.ipynb", "s1/estimation/a.ipynb"], ["s1"]),
        (["1006/old/a.ipynb", "1006/new/a.ipynb"], ["1006"]),
    ],
)
def test_only_a_folder_of_students_is_opened(students_in, names, students):
    assert students_in(names, known={"1006"}) == students


@pytest.mark.parametrize(
    "names",
    [
        ["A/s1/a.ipynb", "A/s2/a.ipynb", "B/s3/a.ipynb"],
        ["A/s1.zip", "A/s2.zip", "s3/a.ipynb"],
        ["A/s1/a.ipynb", "A/s2/a.ipynb", "A/a.ipynb"],
        [f"term/{folder}/a.ipynb" for folder in ("A/s1", "A/s2", "B/s3", "B/s4")],
    ],
)
def test_a_folder_that_may_hold_several_students_stops_the_download(students_in, names):
    with pytest.raises(WorkshopError, match="A/ may hold several students: s1.* and s2"):
        students_in(names)


def test_wrapped_students_get_their_own_grades(course, stacks, tmp_path):
    right, wrong = solved_stacks(stacks), solved_stacks(stacks, count="count = 0")
    files = {"hw1/student_01/a.ipynb": right, "hw1/student_02/a.ipynb": wrong}
    said = workshop(course, "grade", hand_in(tmp_path / "class", files))
    assert "Took each folder in hw1/ for a student." in said
    points = {student: row["auto_points"] for student, row in grades(course).items()}
    assert points == {"student_01": "12", "student_02": "10"}


def test_a_late_folder_may_be_used_again(course, stacks, blank, tmp_path):
    late = hand_in(tmp_path / "late", {"student_01/a.ipynb": solve(blank)})
    said = workshop(course, "grade", late, "--assignment", "stacks", fails=True)
    assert "seems to be for estimation" in said and not (course / "originals").exists()

    done = solved_stacks(stacks, why=None)
    hand_in(late, {"student_02/a.ipynb": solve(blank), "student_02/b.ipynb": done})
    said = workshop(course, "grade", late, "--assignment", "stacks")
    assert "its notebooks are for estimation: student_01" in said
    (row,) = grades(course).values()
    assert (row["student"], row["status"], row["total"]) == ("student_02", "graded", "12")
    assert "a.ipynb is for estimation" in row["notes"]


def test_another_assignments_notebook_is_no_broken_upload(graders, stacks, blank):
    grader, done, other = graders["stacks"], solved_stacks(stacks), solve(blank)
    result = examine(grader, {"a.ipynb": done}, {"b.ipynb": other})
    assert result.status == "graded"
    assert result.documents == examine(grader, {"a.ipynb": done}).documents
    assert examine(grader, {"b.ipynb": other}).status == "unreadable"


def test_answers_pasted_into_another_assignments_notebook_are_not_skipped(graders, stacks, blank):
    mixed = solve(blank)
    mixed["cells"] += [c for c in solved_stacks(stacks)["cells"] if "class Stack" in c["source"]]
    result = examine(graders["stacks"], {"a.ipynb": solved_stacks(stacks)}, {"b.ipynb": mixed})
    assert causes(result) == [("later upload", "")]
