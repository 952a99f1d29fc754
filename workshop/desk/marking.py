"""Marking one question. The page stays, and its script asks here for each answer in turn."""

from typing import Any

from flask import Blueprint, abort, g, render_template, request, url_for

from workshop.course.marking_guide import guide_of
from workshop.desk.state import author, desk, student_of
from workshop.files import digest
from workshop.gradebook import history, markers, marking
from workshop.gradebook.marking import Choice
from workshop.gradebook.marks import Mark, read_marks, waiting
from workshop.gradebook.rubrics import rubric_of
from workshop.grading.answers import Answer, read_answers
from workshop.markup.differences import compare
from workshop.markup.macros import DEFINING

pages = Blueprint("marking", __name__, url_prefix="/<assignment>/mark/<notebook>/<cell>")


@pages.get("/")
def page() -> str:
    prose = [cell.released.source for cell in g.question.master.cells if not cell.is_code]
    return render_template(
        "marking.html",
        guide=guide_of(g.question, desk().course.config),
        macros=[text for text in prose if any(word in text for word in DEFINING)],
    )


@pages.get("/all")
def listing() -> str:
    marks = read_marks(desk().gradebook, g.question)
    texts = desk().pile(g.question).texts()
    desk().gradebook.db.commit()
    answers = [(marks[student], text) for student, text in texts.items() if student in marks]
    return render_template("answers.html", answers=answers)


@pages.post("/next")
def next_answer() -> dict:
    """Show the answer that is asked for, or else the next one that waits."""
    if submission := request.args.get("answer"):
        return _shown(student_of(submission))
    after = request.args.get("after")
    return _next(student_of(after) if after else "")


@pages.post("/<submission>/save")
def save(submission: str) -> Any:
    gradebook, student = desk().gradebook, student_of(submission)
    # `workshop grade` replaces a notebook before it stores the scores. So either we see the new
    # answer here, or it sees our mark afterwards, and sends that back to a marker.
    with gradebook.changing(g.assignment.name):
        mark, answer = _read(student)
        is_seen = request.form["seen"] == _seen(answer)
        # The same mark may come twice, if the reply to the first was lost.
        is_repeated = mark.change and mark.change.details.get("sent") == request.form["sent"]
        is_clash = request.form["version"] != mark.version and not is_repeated
        markers.keep_draft(
            gradebook, g.marker, g.question, student, _draft() if is_clash or not is_seen else None
        )
        if is_seen and not is_clash and not is_repeated:
            alike = desk().pile(g.question).alike(mark, answer.fingerprint)
            marks = [each for each in alike if each.version == mark.version]
            details = {"answer": answer.text, "sent": request.form["sent"]}
            marking.give(gradebook, g.question, marks, _choice(), details, author())
    if not is_seen:
        return _shown(student) | {"problem": "The answer has changed. Here is the new one."}, 409
    if is_clash:
        clash = render_template("clash.html", mark=mark, rubric=rubric_of(gradebook, g.question))
        return {"problem": "It was marked meanwhile.", "clash": clash, "version": mark.version}, 409
    return _next(student)


@pages.post("/<submission>/draft")
def draft(submission: str) -> dict:
    with desk().gradebook.changing(g.assignment.name):
        kept = _draft() if request.form else None
        markers.keep_draft(desk().gradebook, g.marker, g.question, student_of(submission), kept)
    return {}


@pages.post("/<submission>/hold")
def hold(submission: str) -> dict:
    desk().pile(g.question).hold(g.marker, _read(student_of(submission))[1].fingerprint)
    return {}


@pages.post("/item")
def item() -> dict:
    form = request.form
    with desk().gradebook.changing(g.assignment.name):
        id = form.get("id", type=int)
        marking.change_item(
            desk().gradebook, g.question, id, form["text"], form["points"], author()
        )
    return {}


@pages.post("/comment")
def save_comment() -> dict:
    text = request.form["comment"].strip()[: marking.LONGEST_COMMENT]
    with desk().gradebook.changing(g.assignment.name):
        if text and text not in _saved_comments():
            words = f"saved the comment “{text[:200]}”"
            history.record(
                desk().gradebook, g.question, author(), history.SAVED_COMMENT, words, text
            )
    return {}


def _next(after: str) -> dict:
    student, left = desk().next_student(g.marker, g.question, after)
    return _shown(student, left) if student else {"go": url_for("desk.overview.start")}


def _shown(student: str, left: int | None = None) -> dict:
    """Return the part of the page that has the answer and the form."""
    gradebook, question, pile = desk().gradebook, g.question, desk().pile(g.question)
    mark, answer = _read(student)
    alike = pile.alike(mark, answer.fingerprint)
    gradebook.db.commit()
    desk().let_go(g.marker)
    others = [who for who, held in pile.holders().items() if held == answer.fingerprint]
    pile.hold(g.marker, answer.fingerprint)

    marked_alike = [each for each in alike if each.is_by_hand and not each.is_open]
    twin = marked_alike[0] if marked_alike and mark.is_open else None
    form = _filled_form(answer, mark, twin or mark)
    kept = markers.drafts(gradebook, g.marker, question).get(student, {})
    is_replaced = kept.get("seen", form["seen"]) != form["seen"]
    form |= {"comment": kept["comment"]} if is_replaced else kept
    earlier = mark.answer_then if mark.is_open else None
    sheet = render_template(
        "sheet.html",
        mark=mark,
        answer=answer,
        form=form,
        students=[each.student for each in alike if each.version == mark.version],
        twin=twin,
        others=others,
        is_replaced=is_replaced,
        changes=compare(earlier, answer.text) if earlier not in (None, answer.text) else None,
        earlier=earlier,
        rubric=rubric_of(gradebook, question),
        saved_comments=_saved_comments(),
        left=len(waiting(gradebook, question)) if left is None else left,
        has_draft=bool(kept),
    )
    return {"sheet": sheet, "answer": mark.submission}


def _filled_form(answer: Answer, mark: Mark, start: Mark) -> dict[str, Any]:
    """`start` is the mark to fill in: their own, or that of an identical answer."""
    was_typed = start.is_by_hand and (start.adjustment or not start.ticked)
    return {
        "seen": _seen(answer),
        "version": mark.version,
        "comment": mark.comment or start.comment,
        "ticked": start.ticked,
        "points": f"{start.points:g}" if was_typed and not g.question.milestones else "",
        "why": "",
    }


def _read(student: str) -> tuple[Mark, Answer]:
    mark = read_marks(desk().gradebook, g.question, [student]).get(student)
    if mark is None:
        abort(404, "This submission has no grade for this question. Run `workshop grade`.")
    return mark, read_answers(g.assignment, student, [g.question])[0]


def _seen(answer: Answer) -> str:
    """Return a fingerprint of what a mark is for. The page sends it back with the mark."""
    return digest(answer.fingerprint, g.question.points)


def _choice() -> Choice:
    form = request.form
    return Choice(
        form.getlist("ticked", type=int),
        form.get("points", ""),
        form.get("comment", "").replace("\r\n", "\n"),
    )


def _draft() -> dict:
    return vars(_choice()) | {
        name: request.form.get(name, "") for name in ("seen", "version", "why")
    }


def _saved_comments() -> list[str]:
    return [
        change.details
        for change in history.in_force(desk().gradebook, g.question, history.SAVED_COMMENT)
    ]
