"""Our grader beside stock nbgrader: the same folders, the same gradebook, the same scores."""

import shutil

import nbformat
import pytest
from nbgrader.api import Grade, Gradebook
from support import (
    STACKS_ANSWERS,
    code,
    dump,
    examine,
    grades,
    hand_in,
    labelled,
    own_assignment,
    run,
    scores,
    solved_stacks,
    workshop,
)

from sample_class import students


def auto_scores(course):
    with Gradebook(f"sqlite:///{course}/gradebook.db") as gradebook:
        return {(g.student.id, g.name): g.auto_score for g in gradebook.db.query(Grade)}


def test_both_graders_agree_on_clean_files(course, tmp_path, blank, stacks):
    queue = STACKS_ANSWERS["stack"].replace("pop()", "pop(0)")
    work = {
        "student_01/estimation/3_1_normal.ipynb": students.solve(
            blank, {"fit_normal": "return x.mean(), x.std() * (1 + (len(x) == 5 and x[0] != 17.6))"}
        ),
        "student_01/stacks/stacks.ipynb": solved_stacks(stacks),
        "student_02/stacks/stacks.ipynb": stacks,
        "student_03/stacks/stacks.ipynb": solved_stacks(
            stacks,
            stack=queue,
            apply="def apply(function, items):\n    items[0] = function(items[0])",
            total="def total():\n    return 12",
            count="1 / 0\ncount = 3",
        ),
    }
    hand_in(course / "submitted", work)
    stock = shutil.copytree(course, tmp_path / "stock")
    workshop(course, "grade")
    for step in ("autograde", "generate_feedback"):
        for assignment in ("estimation", "stacks"):
            run(stock, "nbgrader", step, assignment)

    found = auto_scores(course)
    assert found == auto_scores(stock)
    assert [found["student_01", name] for name in ("fit_normal", "plot_normal_fit")] == [0, 5]
    assert [found["student_03", name] for name in ("instance", "partial", "reads_file")] == [
        0,
        1,
        2,
    ]

    run(course, "nbgrader", "generate_feedback", "stacks", "--force")
    workshop(stock, "feedback")
    pages = [page.read_text() for page in tmp_path.glob("*/feedback/*/*/*.html")]
    assert len(pages) == 4 + 4 + 4  # this course's, and both kinds in the stock one
    assert not any(secret in page for page in pages for secret in ("8675309", "hush", "HIDDEN"))


@pytest.mark.slow
def test_an_existing_course_keeps_its_marks(tmp_path):
    own_assignment(tmp_path / "source" / "stacks")
    path = tmp_path / "source/stacks/stacks.ipynb"
    notebook = nbformat.read(path, 4)
    task = "Show your TA.\n=== BEGIN MARK SCHEME ===\nBe kind.\n=== END MARK SCHEME ==="
    notebook.cells.append(
        labelled(nbformat.v4.new_markdown_cell(task), "demo", points=1, task=True)
    )
    nbformat.write(notebook, path)
    run(tmp_path, "nbgrader", "generate_assignment", "stacks")
    stacks = students.released(tmp_path, "stacks")["stacks.ipynb"]
    for student in ("student_01", "student_02"):
        files = {"stacks.ipynb": solved_stacks(stacks), "timestamp.txt": b"2026-03-02 10:00:00 UTC"}
        hand_in(tmp_path / "submitted" / student / "stacks", files)
    run(tmp_path, "nbgrader", "autograde", "stacks")
    with Gradebook(f"sqlite:///{tmp_path}/gradebook.db") as gradebook:
        gradebook.update_or_create_assignment("stacks", duedate="2026-03-01 10:00:00 UTC")
        for grade in gradebook.db.query(Grade).filter(Grade.needs_manual_grade):
            grade.manual_score, grade.needs_manual_grade = 1, False
        gradebook.find_comment("why", "stacks", "stacks", "student_01").manual_comment = "Say more."
        gradebook.db.commit()
    untouched = dump(tmp_path / "gradebook.db")
    stock_notebook = (tmp_path / "autograded/student_01/stacks/stacks.ipynb").read_bytes()
    before = grades(tmp_path)
    assert (before["student_01"]["total"], before["student_01"]["late"]) == ("14", "yes")

    changed = solved_stacks(stacks, why="A new idea.")
    hand_in(tmp_path, {"submitted/student_02/stacks/stacks.ipynb": changed})
    workshop(tmp_path, "grade")
    after = grades(tmp_path)
    assert after["student_01"] == before["student_01"]
    assert after["student_02"]["notes"] == "to mark: why, demo"
    page = (tmp_path / "feedback/student_01/stacks/feedback.html").read_text()
    assert "Say more." in page and "Be kind" not in page
    assert [dump(path) for path in tmp_path.glob("gradebook.db.*.backup")] == [untouched]
    kept = tmp_path.glob("originals/stacks/student_01/autograded/*/stacks.ipynb")
    assert [path.read_bytes() for path in kept] == [stock_notebook]


@pytest.mark.parametrize(
    "total",
    [
        "import sys\ndef total():\n    print('note', file=sys.stderr)\n"
        "    return sum(map(int, Path('numbers.txt').read_text().split()))",
        "from mine import total",
    ],
)
def test_an_own_test_cell_is_fair_too(graders, stacks, total):
    notebook = solved_stacks(stacks, total=total, apply="sum = 0\n" + STACKS_ANSWERS["apply"])
    notebook["cells"].insert(-8, code("del sum"))
    files = {"a.ipynb": notebook, "numbers.txt": b"0"}
    files["mine.py"] = b"from pathlib import Path\n" + STACKS_ANSWERS["total"].encode()
    result = examine(graders["stacks"], files)
    assert (result.notebooks["stacks"].points, result.status) == (12, "graded")


def test_a_hidden_assert_does_not_leak_through_the_students_code(graders, stacks):
    spy = STACKS_ANSWERS["stack"].replace(
        "self.items.append(item)", "seen.append(item); print(seen)"
    )
    notebook = solved_stacks(
        stacks, stack="seen = []\n" + spy.replace("self.items.pop()", "seen[0]")
    )
    notebook["cells"].append(code("print('so far', seen)"))
    result = examine(graders["stacks"], {"a.ipynb": notebook})
    assert scores(result, "stacks")["instance"] == 0
    assert "so far [1]" in result.shown and "hidden part failed" in result.shown
    assert "8675309" not in result.shown and "hush" not in result.shown


def test_a_loop_is_cut_short_the_second_time(graders, stacks):
    loop = (
        "import time\nstarts = []\ndef apply(function, items):\n"
        "    starts.append(time.process_time())\n    while True:\n        pass"
    )
    notebook = solved_stacks(stacks, apply=loop)
    cpu = "first, second = starts[1] - starts[0], time.process_time() - starts[1]"
    notebook["cells"].append(code(f"{cpu}\nprint('shorter:', second < first / 2)"))
    result = examine(graders["stacks"], {"a.ipynb": notebook})
    assert "shorter: True" in result.shown
    assert result.notebooks["stacks"].points == 8
