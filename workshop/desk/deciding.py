"""One student's page: why their grade is in doubt, the evidence, and their points."""

from typing import Any

from filelock import Timeout
from flask import Blueprint, abort, g, redirect, render_template, request, url_for

from workshop import WorkshopError
from workshop.course.master import Kind, Master
from workshop.course.outline import Question
from workshop.desk.files import copies_of, files_of, inbox_of
from workshop.desk.state import author, desk, student_of
from workshop.files import digest
from workshop.gradebook import decisions, history
from workshop.gradebook.marking import read_points
from workshop.gradebook.marks import Mark, Score, read_marks
from workshop.grading import autograded
from workshop.grading.answers import Answer, read_answers
from workshop.grading.doubts import summary
from workshop.grading.repair import repair
from workshop.grading.results import StudentResult
from workshop.markup.differences import compare
from workshop.markup.pictures import without_pictures

pages = Blueprint("deciding", __name__, url_prefix="/<assignment>/students")
MOST_COPIES = 5  # that are shown beside the graded one


@pages.get("/")
def listing() -> str:
    gradebook, name = desk().gradebook, g.assignment.name
    return render_template(
        "students.html",
        students=gradebook.submissions(name),
        held=decisions.undecided(gradebook, name),
    )


@pages.get("/next")
def next_held() -> Any:
    held = list(decisions.undecided(desk().gradebook, g.assignment.name))
    later = [submission for submission in held if submission > request.args.get("after", "")]
    if held:
        return redirect(url_for(".page", submission=(later or held)[0]))
    return redirect(url_for("desk.overview.page"))


@pages.get("/<submission>")
def page(submission: str) -> str:
    gradebook, student = desk().gradebook, student_of(submission)
    result, marks = _result_and_marks(student)
    lost, errors = _evidence(student, marks)
    return render_template(
        "student.html",
        student=student,
        submission=submission,
        result=result,
        doubts=[
            (summary(d.cause, d.subject, 1).replace("1 student", "This student"), d.detail)
            for d in result.open_doubts
        ],
        marks=marks,
        in_box=_in_box,
        rulings=history.rulings(gradebook, g.assignment.name),
        seen=_version(result, marks),
        copies=_copies(student, result),
        files=files_of(student),
        lost=lost,
        errors=errors,
        changes=history.of_student(gradebook, g.assignment.name, student),
    )


@pages.post("/<submission>")
def decide(submission: str) -> Any:
    """Change the points that were typed anew and, if asked, accept the grade."""
    gradebook, student = desk().gradebook, student_of(submission)
    with gradebook.changing(g.assignment.name):
        result, marks = _result_and_marks(student)
        _refuse_if_changed(result, marks)
        points = {}
        for question, mark in marks.items():
            for cell, key in zip(question.cells, question.keys, strict=True):
                shown = _in_box(mark.scores[cell.id])
                if (typed := request.form.get("/".join(key), shown).strip()) != shown:
                    points[key] = read_points(typed, cell.points or 0) if typed else None
        decisions.override(gradebook, g.assignment, student, points, author())
        if "accept" in request.form:
            decisions.settle(gradebook, g.assignment.name, student, author())
    if "accept" in request.form:
        return {"go": url_for(".next_held", after=submission)}
    return {"go": url_for(".page", submission=submission)}


@pages.post("/<submission>/copy/<notebook_name>/<file>")
def choose(submission: str, notebook_name: str, file: str) -> Any:
    """Make this copy the student's latest, and grade again."""
    state, student, name = desk(), student_of(submission), g.assignment.name
    copies = {
        (master.name, digest(copy.file.data)): (master, copy)
        for master, found in copies_of(student).items()
        for copy in found
    }
    master, copy = copies.get((notebook_name, file)) or abort(404, "There is no such copy.")
    try:
        with state.course.lock().acquire(timeout=0), state.gradebook.changing(name):
            _refuse_if_changed(*_result_and_marks(student))
            inbox_of(student).choose(master.path.name, copy.file.data)
            words = f"chose {copy.file.name} for {master.name}"
            history.record(
                state.gradebook, name, author(), history.COPY_CHOSEN, words, student=student
            )
    except Timeout:
        raise WorkshopError("A workshop command is running. Choose when it has ended.") from None
    has_worked, words = state.run("grade", f"--assignment={name}")
    if not has_worked:
        raise WorkshopError(
            f"The copy is chosen, and counts after `workshop grade`. Here that said: {words}"
        )
    if submission in decisions.undecided(state.gradebook, name):
        return {"go": url_for(".page", submission=submission)}
    return {"go": url_for(".next_held", after=submission)}


def _result_and_marks(student: str) -> tuple[StudentResult, dict[Question, Mark]]:
    gradebook = desk().gradebook
    result = gradebook.results(g.assignment.name, student).get(student, StudentResult())
    found = {q: read_marks(gradebook, q, [student]) for q in g.assignment.questions}
    return result, {question: marks[student] for question, marks in found.items() if marks}


def _evidence(student: str, marks: dict[Question, Mark]) -> tuple[list, list[autograded.Cell]]:
    """Return each test that lost points with its answer, and the other cells that raised."""
    lost: list[tuple[Question, Answer]] = []
    errors = []
    for master in g.assignment.masters:
        cells = autograded.read_cells(g.assignment.autograded(student, master))[0]
        errors += [c for c in cells if not c["id"] and any("ename" in o for o in c["outputs"])]
        tests = [each for each in marks if each.master is master and each.kind is Kind.TEST]
        failed = [test for test in tests if marks[test].points < test.points]
        if cells and failed:
            lost += zip(failed, read_answers(g.assignment, student, failed), strict=True)
    return lost, errors


def _in_box(score: Score) -> str:
    """Return what the box for a cell's points starts with: a person's points, if they stand."""
    return "" if score.manual is None or score.is_open else f"{score.manual:g}"


def _version(result: StudentResult, marks: dict[Question, Mark]) -> str:
    return digest(result.settlement(), result.settled, [mark.version for mark in marks.values()])


def _refuse_if_changed(result: StudentResult, marks: dict[Question, Mark]) -> None:
    if request.form["seen"] != _version(result, marks):
        raise WorkshopError(
            "Their work or points have changed meanwhile. Reload the page, and look again."
        )


def _copies(student: str, result: StudentResult) -> list[dict]:
    """Set each other worked copy beside the graded one, with the answers in which they differ."""
    found = []
    for master, copies in copies_of(student).items():
        names, answers = {}, {}  # by the fingerprints of the files
        for copy in copies:
            if not (repaired := repair(master, copy.cells)).untouched:
                file = digest(copy.file.data)
                names[file], answers[file] = copy.file.name, repaired.answers
        graded = result.notebooks[master.name].file if master.name in result.notebooks else ""
        if graded not in answers:
            continue
        for file in [file for file in answers if file != graded][-MOST_COPIES:]:
            found.append(
                {
                    "master": master,
                    "files": {graded: names[graded], file: names[file]},
                    "differences": _differences(master, answers[graded], answers[file]),
                }
            )
    return found


def _differences(master: Master, first: dict[str, str], second: dict[str, str]) -> list:
    """Compare two copies' answers, wherever they differ."""
    pairs = [(first.get(c.id, "(blank)"), second.get(c.id, "(blank)")) for c in master.cells]
    return [compare(without_pictures(a), without_pictures(b)) for a, b in pairs if a != b]
