"""The lessons themselves: their solutions, their numbers, and the guards on both."""

import re
import shutil
import sys

import nbformat
import numpy as np
import pytest
from support import ROOT, edit_source, run

import helpers
from workshop.course.folders import Course
from workshop.publishing.notebook_runs import run_notebook
from workshop.publishing.solutions import is_current, solution_path

COURSE = Course(ROOT)
SOURCES = sorted(ROOT.glob("notebooks/*/*.ipynb"))
each_notebook = pytest.mark.parametrize("source", SOURCES, ids=lambda path: path.stem)


def printed(notebook):
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    return "\n".join(o.get("text") or o.get("data", {}).get("text/plain", "") for o in outputs)


def solution(name):
    (path,) = ROOT.glob(f"solutions/*/{name}*.ipynb")
    return nbformat.read(path, 4)


@each_notebook
def test_the_solution_is_up_to_date_and_right(source):
    assert is_current(COURSE, source), "run `make solutions`"
    notebook = nbformat.read(solution_path(COURSE, source), 4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    assert not re.search("Not yet|Not attempted|Run this cell again|Warning", printed(notebook))
    assert not re.search(
        "HIDDEN|seed=|Marking guide", "".join(cell.source for cell in notebook.cells)
    )


@each_notebook
def test_a_source_has_its_frame_and_no_outputs(source):
    notebook = nbformat.read(source, 4)
    text = "\n".join(cell.source for cell in notebook.cells)
    assert re.search(r"\?\*\*\n.*By the end.*\*About ", notebook.cells[0].source, re.DOTALL)
    assert "## What we learnt" in text and "helpers.Slider" in text
    assert not any(cell.get("outputs") for cell in notebook.cells)
    points = {"code": 0, "markdown": 0}
    for before, cell in zip(notebook.cells, notebook.cells[1:], strict=False):
        label = cell.metadata.get("nbgrader", {})
        points[cell.cell_type] += label.get("points", 0)
        if label.get("solution") and label.get("grade"):
            assert (
                "BEGIN MARK SCHEME" in cell.source and f"({label.points} points)" in before.source
            )
    assert sum(points.values()) == (0 if "background" in source.name else 25)
    assert points["markdown"] <= 5 and text.count("**Answer ") <= 1


@each_notebook
def test_each_decimal_or_percentage_in_the_prose_is_computed(source):
    notebook = nbformat.read(solution_path(COURSE, source), 4)
    computed = printed(notebook) + "".join(
        c.source for c in notebook.cells if c.cell_type == "code"
    )
    weight, a = 1 / (1 + 0.9), np.random.RandomState(0).standard_normal()
    computed += f" {weight**2 * 0.9 + (1 - weight) ** 2 * a**2:.3f} {3**2 / 10:.3f}"  # 3.4, exactly
    text = " ".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    numbers = set(re.findall(r"\d+\.\d+|\d+%", text)) - {f"3.{n}" for n in range(7)}
    assert [number for number in numbers if number not in computed] == []


def test_the_toy_model_comes_out_digit_for_digit():
    said = printed(solution("3_4"))
    for expected in [
        "$a = 1.764$",
        r"$\bar x = 3.492$, with an error of $1.728$",
        "| 0.227 | 0.759 | 1.838 | 2.851 | 3.306 |",
        "| 1.537 | 1.005 | 0.074 | 1.087 | 1.542 |",
        "| 64% | 31% |",
    ]:
        assert expected in said
    errors = [float(value) for value in re.findall(r"MAP, .*? \| (\S+) \|", said)]
    assert errors == pytest.approx([0.878, 0.655, 0.474, 0.633, 0.810], abs=0.007)
    assert re.search(r"\$0\.688\$.*\$3\.078\$", printed(solution("3_6")))


def test_what_the_model_answers_say_of_the_rides():
    rides = helpers.load_durations()
    assert helpers.fit("normal", rides).cdf(0) == pytest.approx(0.057, abs=5e-4)
    centred, squares = (rides - rides.mean()) ** 2, rides**2
    assert round(centred.std() / centred.mean() / np.sqrt(2), 2) == 1.48
    assert round(squares.std() / squares.mean(), 2) == 1.36
    train, test = helpers.train_test_split(rides)
    in_time = {
        name: np.mean(test <= helpers.fit(name, train).ppf(0.95))
        for name in ["normal", "rayleigh", "generalized_gamma", "lognormal"]
    }
    assert max(in_time["normal"], in_time["rayleigh"]) < 0.94 and in_time["lognormal"] > 0.96
    assert in_time["generalized_gamma"] == pytest.approx(0.95, abs=0.002)


@each_notebook
def test_an_untouched_notebook_runs_alone_to_its_end(source, released, tmp_path):
    notebook = nbformat.read(released / "release" / source.parent.name / source.name, 4)
    (tmp_path / "helpers.py").write_text("raise SystemExit('the wrong helpers')")
    (tmp_path / "questions.py").write_text("older = True")
    set_up = next(cell for cell in notebook.cells if cell.cell_type == "code")
    notebook.cells.insert(0, nbformat.v4.new_code_cell("import questions"))
    notebook.cells.insert(-1, nbformat.v4.new_code_cell(set_up.source))
    notebook.cells.append(nbformat.v4.new_code_cell("assert '.zip' in helpers.__file__"))
    run_notebook(notebook, tmp_path)
    answers = source.read_text().count("### BEGIN SOLUTION")
    said = printed(notebook)
    checks = source.read_text().count(".check(") - source.read_text().count("BEGIN HIDDEN")
    assert said.count("○ Not attempted") == checks + answers  # and in the summary
    assert not answers or f"{answers} of {answers} checked answers still open" in said


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new"),
    [("return mu, sigma", "return mu, sigma * 1.001"), ("bins=60", "bins=50")],
    ids=["a printed number", "the data in a figure"],
)
def test_nbval_notices_a_change(tmp_path, old, new):
    folder = shutil.copytree(ROOT / "solutions/estimation", tmp_path / "estimation")
    edit_source(folder / "3_1_normal.ipynb", old, new)
    arguments = ["-m", "pytest", "-q", "--nbval", "--nbval-current-env", "3_1_normal.ipynb"]
    assert "Cell outputs differ" in run(folder, sys.executable, *arguments, fails=True)


def test_a_stale_solution_is_noticed(course):
    shutil.copytree(ROOT / "solutions", course / "solutions")
    first, second = (
        course / "notebooks/estimation" / n for n in ("3_1_normal.ipynb", "3_4_map.ipynb")
    )
    assert is_current(Course(course), first)
    edit_source(first, "bell curve", "bell")
    assert (is_current(Course(course), first), is_current(Course(course), second)) == (False, True)
    (course / "notebooks/estimation/questions.py").write_text("changed = True")
    assert not is_current(Course(course), second)
