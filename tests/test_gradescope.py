"""The autograder zip, laid out as Gradescope lays it out."""

import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

import pytest
from support import code, examine, hand_in, inbox_with, needs_confinement, run, workshop

from sample_class.students import solve
from workshop.grading.results import StudentResult
from workshop.reports.gradescope_results import as_results

# Makes Landlock's first system call fail, as a container without it would, and then runs a program.
WITHOUT_LANDLOCK = """
import ctypes, os, sys
seccomp = ctypes.CDLL("libseccomp.so.2")
seccomp.seccomp_init.restype = ctypes.c_void_p
rules = ctypes.c_void_p(seccomp.seccomp_init(0x7FFF0000))
assert seccomp.seccomp_rule_add_array(rules, 0x50000 | 38, 444, 0, None) == 0
assert seccomp.seccomp_load(rules) == 0
os.execv(sys.argv[1], sys.argv[1:])
"""


@pytest.fixture
def root(course, blank):
    workshop(course, "gradescope", "--assignment", "estimation")
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        root.chmod(0o755)
        shutil.unpack_archive(course / "build/gradescope-estimation.zip", root / "source")
        shutil.copy(root / "source/run_autograder", root)
        (root / "run_autograder").chmod(0o755)
        notebook = solve(blank, {"fit_normal": "return x.mean(), x.var()"})
        # This answer is right only if the tests and the results are both out of its reach.
        guard = f"""
tests = "source/course/notebooks/estimation/3_1_normal.ipynb"
for path, mode in [(tests, "r"), ("results/results.json", "w")]:
    try:
        open({folder!r} + "/" + path, mode)
        del np
    except PermissionError:
        pass"""
        notebook["cells"].insert(4, code(guard))
        hand_in(root / "submission", {"mine.ipynb": notebook})
        yield root


def assert_results(root):
    results = json.loads((root / "results/results.json").read_text())
    assert results["score"] == sum(test["score"] for test in results["tests"]) == 16
    assert sum(test["max_score"] for test in results["tests"]) == 82
    for test in results["tests"]:
        assert test.keys() == {
            "name",
            "score",
            "max_score",
            "status",
            "output",
            "output_format",
            "visibility",
        }
        assert (test["status"] == "passed") == (test["score"] == test["max_score"])
        assert (test["visibility"], test["output_format"]) == ("after_published", "text")
    assert (
        "it is a variance" in next(t for t in results["tests"] if ": fit_n" in t["name"])["output"]
    )


@needs_confinement
def test_the_zip_gives_the_same_scores_as_the_grader(root, graders):
    assert not list(root.glob("source/lib/**/*.ipynb"))
    (root / "results").mkdir()
    # As root, Gradescope's mode needs a Python that the user nobody can read: see the test below.
    script = "import os, sys; os.geteuid = lambda: 1\n"
    script += "from workshop.commands.autograder import run, Path; run(Path(sys.argv[1]))"
    run(root / "source/lib", sys.executable, "-c", script, root)
    assert_results(root)
    result = examine(
        graders["estimation"], {"a.ipynb": (root / "submission/mine.ipynb").read_bytes()}
    )
    assert result.notebooks["3_1_normal"].points == 16


def test_a_doubt_shows_beside_the_score(graders, blank):
    grader = graders["estimation"]
    inbox = inbox_with(
        grader.assignment, {"a.ipynb": solve(blank, {"fit_normal": "import plotly"})}
    )
    work = grader.grade(inbox, StudentResult())
    results = as_results(grader.assignment, inbox.student, work.result, 400)
    assert "needs a person's look" in results["output"] and "'plotly'" in results["output"]
    doubted = [test for test in results["tests"] if "'plotly'" in test["output"]]
    assert [test["name"] for test in doubted] == ["3_1_normal: fit_normal (in doubt)"]


@pytest.mark.environments
@pytest.mark.skipif(os.name != "posix" or os.geteuid() != 0, reason="Gradescope runs as root")
def test_its_own_scripts_with_and_without_landlock(root):
    run(root, "bash", "source/setup.sh")
    for wrapper in ([], [sys.executable, "-c", WITHOUT_LANDLOCK]):
        run(root, *wrapper, root / "run_autograder")
        assert_results(root)
        (root / "results/results.json").unlink()
