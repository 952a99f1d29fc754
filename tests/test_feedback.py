"""What the feedback shows of one answer. Nothing is graded here."""

import json

import pytest
from nbformat.v4 import new_markdown_cell
from support import labelled, write_source

from workshop.course.folders import Course
from workshop.gradebook.grades import StudentGrade
from workshop.grading.assignment import Assignment
from workshop.outputs import display
from workshop.reports.feedback_items import feedback_for
from workshop.reports.feedback_notebook import as_notebook
from workshop.reports.rendering import templates


@pytest.fixture
def feedback(tmp_path):
    model = r"$\newcommand{\secret}{42}$"
    write_source(
        tmp_path / "source/sizes/sizes.ipynb",
        new_markdown_cell(r"$\newcommand{\size}{\Omega}$ What is $\size$?"),
        labelled(new_markdown_cell(model), "why", solution=True, points=3),
    )
    grade = StudentGrade("student_01", "sizes", {}, comments={("sizes", "why"): r"Why $\size$?"})
    return feedback_for(Assignment(Course(tmp_path), "sizes"), grade)


def page_with(feedback, *answers):
    ((item,),) = feedback.notebooks.values()
    item.answers = [{"is_code": False, "is_further": False} | answer for answer in answers]
    return templates.get_template("feedback.html").render(feedback=feedback, grade=feedback.grade)


def test_the_courses_macros_are_typeset_but_not_the_model_answers(feedback):
    shown = display({"text/markdown": r"$\size$"})
    page = page_with(
        feedback,
        {"source": r"It is $\size$, or $\secret$."},
        {"source": "show()", "is_code": True, "outputs": [shown]},
    )
    assert page.count("Ω") == 4 and r"\size" not in page and r"<code>\secret</code>" in page
    heading = json.loads(as_notebook(feedback))["cells"][1]["source"]
    assert heading.endswith(r"$\newcommand{\size}[0]{\Omega}$")


def test_long_code_is_shown_to_its_end(feedback):
    source = "x = 1\n" * 5000 + "last = '<b>'"
    page = page_with(feedback, {"source": source, "is_code": True, "outputs": []})
    assert "last = &#39;&lt;b&gt;&#39;" in page
