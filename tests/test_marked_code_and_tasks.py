"""Tasks, code that a person marks, and questions with pictures, in a plain course."""

import base64

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell
from support import configure, grades, hand_in, labelled, position, prose, workshop, write_source

from sample_class import students
from sample_class.demo import photo

pytestmark = pytest.mark.slow


def test_what_comes_to_a_marker_and_what_comes_back(tmp_path):
    pictured = new_markdown_cell("Why does it swing? ![A pendulum](attachment:a.png)")
    pictured.attachments = {"a.png": {"image/png": base64.b64encode(photo()).decode()}}
    write_source(
        tmp_path / "source/swing/swing.ipynb",
        new_code_cell("data = [1, 2, 3]"),
        labelled(new_code_cell("print(data)"), "listing", solution=True, points=2),
        pictured,
        new_markdown_cell("Write two sentences."),
        labelled(new_markdown_cell("Gravity."), "why", solution=True, points=2),
        labelled(
            new_markdown_cell("Explore further, in cells of your own."), "more", points=2, task=True
        ),
    )
    configure(tmp_path)
    workshop(tmp_path, "release")
    blank = students.released(tmp_path, "swing")["swing.ipynb"]

    def grade(data, own):
        work = students.solve(blank, {"why": "It is pulled."})
        work["cells"][0]["source"] = f"data = {data}"
        work["cells"][position(work, "listing")]["source"] = "print(data)"
        work["cells"].append(prose(own))
        files = {"student_01/swing.ipynb": work, "student_02/swing.ipynb": blank}
        workshop(tmp_path, "grade", hand_in(tmp_path / "class", files))
        return [grades(tmp_path)["student_01"][name] for name in ("listing", "why", "more")]

    def mark():
        for name in ("listing", "why", "more"):
            workshop(tmp_path, "override", "student_01", name, "2")

    assert grade([1, 2, 3], "A long string is slow.") == ["", "", ""]
    assert grades(tmp_path)["student_02"]["total"] == "0"
    feedback = (tmp_path / "feedback/student_01/swing/feedback.html").read_text()
    assert 'alt="A pendulum"' in feedback and "Write two sentences." in feedback
    mark()
    assert grade([1, 2, 3], "A long string is fast.") == ["2", "2", ""]
    mark()
    assert grade(["a"], "A long string is fast.") == ["", "2", ""]
