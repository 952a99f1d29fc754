"""What grading leaves out to save time must change no score."""

import sys

from nbformat.v4 import new_code_cell
from support import (
    as_json,
    configure,
    examine,
    grader_for,
    hidden,
    labelled,
    run,
    scores,
    write_source,
)


def test_a_hidden_test_may_read_what_only_drawing_sets(tmp_path, sandbox):
    answer = "import matplotlib.pyplot as plt\n_, ax = plt.subplots()\nax.plot([1e9, 2e9]);"
    test = "assert ax.lines" + hidden("assert ax.yaxis.get_offset_text().get_text() == '1e9'")
    write_source(
        tmp_path / "source/plots/plots.ipynb",
        labelled(new_code_cell(answer), "plot", solution=True),
        labelled(new_code_cell(test), "offset", points=1),
    )
    configure(tmp_path)
    grader = grader_for(tmp_path, "plots", sandbox)
    notebook = as_json(grader.assignment.masters[0].released)
    notebook["cells"][0]["source"] = answer
    result = examine(grader, {"plots.ipynb": notebook})
    assert scores(result, "plots") == {"offset": 1} and "image/png" in result.shown


def test_commands_that_grade_nothing_load_no_plotting(tmp_path):
    program = """
import sys, workshop.commands.export, workshop.commands.grade, workshop.commands.mark
print(sorted({"matplotlib", "scipy"} & set(sys.modules)))
from helpers import *
print(Slider.__name__, "fit" in dir(sys.modules["helpers"]))"""
    assert run(tmp_path, sys.executable, "-c", program) == "[]\nSlider True\n"
