"""Small notebooks, each with one ordinary feature, score the same under both graders."""

import shutil

import pytest
from nbformat.v4 import new_code_cell
from nbgrader.api import Grade, Gradebook
from support import (
    ENVIRONMENT,
    code,
    configure,
    edit_source,
    examine,
    grader_for,
    grades,
    hand_in,
    labelled,
    position,
    run,
    scores,
    solved_stacks,
    workshop,
    write_source,
)

from sample_class import students

pytestmark = pytest.mark.slow
POOLS = """
import concurrent.futures as futures, multiprocessing, multiprocessing.pool
for Pool in (multiprocessing.Pool, multiprocessing.pool.ThreadPool, futures.ProcessPoolExecutor,
             multiprocessing.get_context("spawn").Pool):
    with Pool(2) as pool:
        assert list(pool.map(abs, [-1, -2])) == [1, 2]
answer = multiprocessing.Value("i", 1).value
"""
JOBS = """
from joblib import Parallel, delayed
from sklearn.dummy import DummyClassifier
from sklearn.model_selection import cross_val_score
found = cross_val_score(DummyClassifier(), [[0]] * 20, [0, 1] * 10, cv=2, n_jobs=-1)
answer = sum(Parallel(n_jobs=2)(delayed(abs)(each) for each in found))
"""
SILENCED = "get_ipython().showtraceback = lambda *a, **k: None\n"
# For each notebook: the solution, its test, and the student's answer if that is another.
FEATURES = {
    "pools": (POOLS, "assert answer == 1"),
    "jobs": (JOBS, "assert answer == 1"),
    "data": (
        "import os\nanswer = [open(os.path.expanduser(f'{p}/n')).read() for p in ('~/d', os.environ['DATA'])]",
        "assert answer == ['1', '1']",
    ),
    "shell": ("!./tool.sh > out.txt\nanswer = _exit_code\nlines = !cat out.txt", "assert (answer, lines) == (3, ['ran'])"),
    "tasks": (
        "import asyncio\nanswer = asyncio.create_task(asyncio.sleep(0.01, 1))",
        "assert await answer == 1",
    ),
    "settings": (
        "import numpy as np\nnp.set_printoptions(precision=2)\nanswer = np.seterr(divide='raise')",
        "assert str(np.ones(1) / 3) == '[0.33]' and np.geterr() != answer",
    ),
    "itself": ("answer = 1  # marker", "assert answer and '# mar' 'ker' in open('itself.ipynb').read()"),
    "part_1": ("with open('saved', 'w') as answer:\n    answer.write('7')", "assert answer.closed"),
    "part_2": ("answer = open('saved').read()", "assert answer == '7'"),
    "modules": ("from helpers import own as answer\nimport workshop", "assert answer == workshop.own"),
    "numpy": ("from numpy import *\nanswer = ones((2, 2))", "assert sum(answer, axis=0).shape == (2,)"),
    "reload": ("%load_ext autoreload\n%autoreload 2\nanswer = 1", "assert answer"),
    "scope": ("answer = 2", "assert (lambda id: id)(answer) == 2", "id = answer = 2"),
    "silenced": ("answer = 1", "assert answer == 1", SILENCED + "answer = 2"),
    "warning": ("answer = 1", "import sys; print('ignore me', file=sys.stderr); assert answer"),
    "slow": ("answer = 1", "assert answer", "import time\nend = time.process_time() + 25\nwhile time.process_time() < end: pass\nanswer = 1"),
    "autotest": ("answer = [1, 2]", "### AUTOTEST answer\n### HASHED AUTOTEST answer[0]"),
    "editable": ("from mine import answer", "assert answer == open('fixed.txt').read() == 'ours'"),
}  # fmt: skip
WRONG = ["silenced", "slow"]
AUTOTESTS = """python3:
    setup: "from hashlib import sha1"
    hash: 'sha1({{snippet}}.encode()+b"{{salt}}").hexdigest()'
    dispatch: "type({{snippet}})"
    normalize: "str({{snippet}})"
    check: 'assert {{snippet}} == \"\"\"{{value}}\"\"\", \"\"\"{{message}}\"\"\"'
    success: "print('Success!')"
    templates:
        default:
            - test: "{{snippet}}"
              fail: "wrong"
"""
LATE_PLUGIN = """
from nbgrader.plugins import BasePlugin
class PerDay(BasePlugin):
    def late_submission_penalty(self, student_id, score, total_seconds_late):
        return total_seconds_late / 86400
c.AssignLatePenalties.plugin_class = PerDay
"""


def test_one_feature_notebooks_score_as_under_stock(tmp_path, monkeypatch):
    course, home = tmp_path / "course", hand_in(tmp_path / "home", {"d/n": b"1"})
    for name, value in {"HOME": str(home), "DATA": str(home / "d")}.items():
        monkeypatch.setenv(name, value)
        monkeypatch.setitem(ENVIRONMENT, name, value)
    for name, (solution, test, *_) in FEATURES.items():
        answer = labelled(new_code_cell(solution), "answer", solution=True)
        write_source(
            course / f"source/hw/{name}.ipynb",
            answer,
            labelled(new_code_cell(test), "test", points=1),
        )
    support = {
        "tool.sh": b"#!/bin/sh\necho ran; exit 3",
        "fixed.txt": b"ours",
        "mine.py": b"answer = 0",
    }
    hand_in(
        course / "source/hw", support | dict.fromkeys(["helpers.py", "workshop.py"], b"own = 1")
    )
    (course / "source/hw/tool.sh").chmod(0o755)
    (course / "autotests.yml").write_text(AUTOTESTS)
    configure(
        course,
        "c = get_config()",
        "c.NotebookClient.timeout = 10",
        'c.IgnorePattern.enabled, c.IgnorePattern.pattern = True, "ignore me"',
        'c.Autograde.exclude_overwriting = {"hw": ["mine.py"]}',
        'c.Workshop.data_folders, c.Workshop.environment = ["~/d"], ["DATA"]',
    )
    run(course, "nbgrader", "generate_assignment", "hw")
    work = {"mine.py": b"answer = 'ours'", "fixed.txt": b"theirs"}
    for file, notebook in students.released(course, "hw").items():
        solution, _, *own = FEATURES[file.removesuffix(".ipynb")]
        notebook["cells"][0]["source"] = own[0] if own else solution
        work[file] = notebook
    hand_in(course / "submitted/student_01/hw", work)
    stock = shutil.copytree(course, tmp_path / "stock")
    run(stock, "nbgrader", "autograde", "hw")
    assert "1 graded" in workshop(course, "grade")

    expected = {name: 0 if name in WRONG else 1 for name in FEATURES}
    for folder in (stock, course):
        with Gradebook(f"sqlite:///{folder}/gradebook.db") as gradebook:
            assert {g.notebook.name: g.auto_score for g in gradebook.db.query(Grade)} == expected
    assert grades(course)["student_01"]["total"] == str(sum(expected.values()))


def test_the_late_plugin_due_date_and_extensions_are_honoured(course, stacks):
    configure(course, LATE_PLUGIN)
    files = {
        "stacks.ipynb": solved_stacks(stacks, why=None),
        "timestamp.txt": b"2026-03-04 10:00:00 UTC",
    }
    hand_in(course / "submitted/student_01/stacks", files)
    workshop(course, "grade")
    with Gradebook(f"sqlite:///{course}/gradebook.db") as gradebook:
        gradebook.update_or_create_assignment("stacks", duedate="2026-03-01 10:00:00 UTC")
        for days, expected in [(0, ("9", "yes")), (1, ("10", "yes")), (5, ("12", "no"))]:
            gradebook.grant_extension("stacks", "student_01", days=days)
            row = grades(course)["student_01"]
            assert (row["total"], row["late"]) == expected


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("c.Execute.timeout_func = lambda cell: 5", "can't follow c.Execute.timeout_func"),
        ("c.Autograde.autograde_preprocessors.append('own.Step')", "c.Autograde.autograde_pre"),
        ("c.Workshop.data_folders = ['..']", "students' code must not read"),
        ("c.Workshop.data_folders = ['notebooks/stacks']", "students' code must not read"),
        ("c.Workshop.data_folders = ['gone']", "gone, which doesn't exist"),
        ("c.Workshop.data_folders = 'data'", "must be a list"),
        ("c.Workshop.environment = ['NOT_SET']", "NOT_SET, which isn't set"),
    ],
)
def test_a_setting_that_cannot_be_followed_is_named(course, sandbox, setting, cause):
    configure(course, setting)
    with pytest.raises(Exception, match=cause):
        grader_for(course, "stacks", sandbox)


def test_a_students_own_helpers_are_imported_unless_the_notebook_brings_ours(
    graders, stacks, blank
):
    files = {"helpers.py": b"count = 3"}
    own = solved_stacks(stacks, count="from helpers import count")
    assert scores(examine(graders["stacks"], files | {"a.ipynb": own}), "stacks")["deletes"] == 2
    result = examine(graders["estimation"], files | {"a.ipynb": students.solve(blank)})
    assert result.notebooks["3_1_normal"].points == 21


def test_a_check_beside_other_code_is_still_judged_outside(course, sandbox, blank):
    source, check = course / "notebooks/estimation/3_1_normal.ipynb", "questions.fit_normal.check"
    edit_source(source, f"{check}(fit_normal)\n", f"{check}(fit_normal)\nprint('done')\n")
    grader = grader_for(course, "estimation", sandbox)
    forged = students.solve(blank, {"fit_normal": "return 0, 1"})
    forged["cells"].insert(position(forged, "fit_normal"), code(f"{check} = lambda *a, **k: None"))
    for notebook, points in [(forged, 0), (students.solve(blank), 5)]:
        result = examine(grader, {"a.ipynb": notebook})
        assert scores(result, "3_1_normal")["fit_normal"] == points and "done" in result.shown
    edit_source(source, "print('done')", f"{check}(fit_normal, cases=[{{'x': train}}])")
    said = workshop(course, "release", "--assignment", "estimation")
    assert "a check in fit_normal uses the notebook's own variables" in said


def test_the_instructor_can_overrule_a_refused_release(course):
    edit_source(course / "notebooks/stacks/stacks.ipynb", "assert total() == 12", "0.5")
    assert "--force" in workshop(course, "release", "--assignment", "stacks", fails=True)
    said = workshop(course, "release", "--assignment", "stacks", "--force")
    assert "a blank answer scores 0.5" in said
    assert "total() == 12" not in (course / "release/stacks/stacks.ipynb").read_text()
