"""Running again: after a crash, a new submission, a mended test, or marking."""

import contextlib
import subprocess
import time

import nbformat
import psutil
import pytest
from nbgrader.api import Gradebook
from support import (
    ENVIRONMENT,
    code,
    command,
    edit_source,
    grades,
    hand_in,
    labelled,
    position,
    solved_stacks,
    workshop,
)

from sample_class.students import solve

SOURCE = "notebooks/stacks/stacks.ipynb"


@pytest.fixture
def download(tmp_path, stacks):
    work = {f"student_0{n}/a.ipynb": solved_stacks(stacks, why=f"Reason {n}.") for n in (1, 2, 3)}
    return hand_in(tmp_path / "class", work)


def start(course, download):
    arguments = command("grade", download, "--jobs", 1)
    return subprocess.Popen(
        arguments, cwd=course, env=ENVIRONMENT, stderr=subprocess.PIPE, text=True
    )


@pytest.mark.parametrize("number", [9, 2], ids=["kill -9", "Ctrl-C"])
def test_a_broken_run_is_finished_by_the_next(course, download, stacks, number):
    slow = solved_stacks(stacks)
    slow["cells"].append(code("import time\ntime.sleep(0.7)"))
    hand_in(download, {"student_02/a.ipynb": slow})
    with start(course, download) as grader:
        while not (course / "autograded/student_01").exists() and grader.poll() is None:
            time.sleep(0.01)
        time.sleep(0.2)
        family = psutil.Process(grader.pid).children(recursive=True)
        grader.send_signal(number)
        assert "Traceback" not in grader.communicate()[1] and grader.returncode != 0
    for process in psutil.wait_procs(family, timeout=10)[1]:
        with contextlib.suppress(psutil.NoSuchProcess):
            assert process.status() == psutil.STATUS_ZOMBIE
    assert "3 graded" in workshop(course, "grade", download)
    assert [row["auto_points"] for row in grades(course).values()] == ["12"] * 3
    assert len(list(course.glob("feedback/*/stacks/feedback.html"))) == 3


def test_two_runs_at_once(course, download):
    with start(course, download) as first, start(course, download) as second:
        assert (first.wait(), second.wait()) == (0, 0)
    assert [row["auto_points"] for row in grades(course).values()] == ["12"] * 3


def test_new_work_is_graded_and_marks_survive(course, download, stacks, tmp_path):
    workshop(course, "grade", download)
    with Gradebook(f"sqlite:///{course}/gradebook.db") as gradebook:
        for student in ("student_01", "student_02", "student_03"):
            grade = gradebook.find_grade("why", "stacks", "stacks", student)
            grade.manual_score, grade.needs_manual_grade = 2.5, False
        gradebook.db.commit()
    workshop(course, "override", "student_01", "partial", "0.5")

    wrong = solved_stacks(stacks, why="Reason 2.", count="count = 0")
    del wrong["cells"][position(wrong, "deletes")]
    late = {"student_02/a.ipynb": wrong, "student_03/a.ipynb": solved_stacks(stacks, why="Other.")}
    assert "1 had not changed" in workshop(course, "grade", hand_in(tmp_path / "late", late))
    assert "3 had not changed" in workshop(course, "grade", download), "the old download won"
    workshop(course, "grade", "--force")
    rows = grades(course).values()
    assert [(row["auto_points"], row["total"]) for row in rows] == [
        ("10.5", "13"),
        ("10", "12.5"),
        ("12", ""),
    ]


def test_a_review_is_settled_until_new_work_arrives(course, download):
    workshop(course, "grade", download)
    hand_in(download, {"student_01/a.ipynb": b"{"})
    assert "student_01: review" in workshop(course, "grade", download)
    workshop(course, "settle", "student_01")
    assert "3 graded" in workshop(course, "grade", download, "--force")
    assert grades(course)["student_01"]["auto_points"] == "12"
    hand_in(download, {"student_01/a.ipynb": b""})
    assert "student_01: review" in workshop(course, "grade", download)


def test_a_mended_or_added_test_applies_to_everyone(course, download):
    workshop(course, "grade", download)
    workshop(course, "override", "student_01", "why", "3")
    edit_source(course / SOURCE, "total() == 12", "total() == 13")
    notebook = nbformat.read(course / SOURCE, 4)
    notebook.cells.append(labelled(nbformat.v4.new_code_cell("assert Stack()"), "added", points=5))
    nbformat.write(notebook, course / SOURCE)
    assert "Run `workshop grade` first" in workshop(course, "export", fails=True)
    assert "reads_file: the solution scores 0 of 2" in workshop(course, "grade")
    rows = grades(course)
    assert {(r["reads_file"], r["added"], r["auto_max"]) for r in rows.values()} == {
        ("0", "5", "17")
    }
    assert {(row["status"], row["total"]) for row in rows.values()} == {("review", "")}
    edit_source(course / SOURCE, "total() == 13", "total() == 12")
    workshop(course, "grade")
    assert grades(course)["student_01"]["total"] == "20"

    del notebook.cells[position(notebook, "why")]
    nbformat.write(notebook, course / SOURCE)
    assert "why is no longer in stacks, but has marks" in workshop(course, "grade", fails=True)


def test_a_changed_question_regrades(course, tmp_path, blank):
    near = solve(blank, {"fit_normal": "return x.mean(), x.std() * 1.01"})
    workshop(course, "grade", hand_in(tmp_path / "class", {"student_01/a.ipynb": near}))
    assert grades(course)["student_01"]["fit_normal"] == "0"
    questions = course / "notebooks/estimation/questions.py"
    questions.write_text(questions.read_text() + "\nFIT_TOLERANCE = 0.02\n")
    workshop(course, "grade")
    assert grades(course)["student_01"]["fit_normal"] == "5"
