"""Giving marks and taking them back. Call each of these inside `Gradebook.changing`."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import sqlalchemy as sql
from nbgrader import api

from workshop import WorkshopError
from workshop.course.outline import Question
from workshop.gradebook import history, rubrics
from workshop.gradebook.history import Author, Change
from workshop.gradebook.marks import Mark, last_changes, read_marks
from workshop.gradebook.rubrics import Item, rubric_of
from workshop.gradebook.store import Gradebook
from workshop.gradebook.tables import MARKS, place

LONGEST_COMMENT = 20_000


@dataclass
class Choice:
    """What a marker has chosen for an answer."""

    ticked: list[int] = field(default_factory=list)
    points: str = ""  # as typed, in place of the items' sum
    comment: str = ""


def read_points(text: str, most: float, least: float = 0) -> float:
    """Read 2.5 or 2,5. Refuse 1/2: it may be half a point, or half the marks."""
    number = text.strip().replace(",", ".").replace("−", "-")
    if not re.fullmatch(r"[-+]?(\d{1,9}\.?|\d{0,9}\.\d{1,9})", number):
        raise WorkshopError(f"{text[:20]!r} is no plain number. Type one such as 0.5 or 2.")
    if float(number) == float(f"{most:g}"):  # as the desk shows it
        return most
    if not least <= float(number) <= most:
        raise WorkshopError(f"It is worth {most:g} points, so {float(number):g} can't be given.")
    return float(number)


def give(
    gradebook: Gradebook,
    question: Question,
    marks: list[Mark],
    choice: Choice,
    details: dict,
    author: Author,
) -> None:
    """Give one mark to these students, who have the same answer. The history keeps `details`."""
    rubric = rubrics.stored_rubric(gradebook, question, author)
    ticked = [item.id for item in rubric.items if item.id in choice.ticked]
    if not ticked and not choice.points.strip():
        raise WorkshopError("Tick an item or type the points. The key 0 gives no marks.")
    if len(choice.comment) > LONGEST_COMMENT:
        raise WorkshopError(f"A comment may have {LONGEST_COMMENT:,} characters.")
    adjustment = 0.0
    if choice.points.strip():
        adjustment = read_points(choice.points, rubric.most) - rubric.sum_of(ticked)

    points: dict[str, float | None] = {question.id: rubric.points(ticked, adjustment)}
    if question.milestones:
        if adjustment:
            raise WorkshopError("A derivation's points go by milestone: tick those it reaches.")
        points = _of_milestones(question, marks[0], ticked)
    details |= {"ticked": ticked, "adjustment": adjustment}
    _replace(gradebook, question, marks, points, choice.comment.strip(), details, author)


def set_points(
    gradebook: Gradebook,
    question: Question,
    mark: Mark,
    points: dict[str, float | None],
    details: dict,
    author: Author,
) -> None:
    """Set the points of some of a question's cells outright. None takes a person's points back."""
    details |= {"ticked": [], "adjustment": points.get(question.id) or 0}
    _replace(gradebook, question, [mark], points, mark.comment, details, author)


def take_back(gradebook: Gradebook, question: Question, change: Change) -> list[Mark]:
    """Put back what a mark replaced, wherever it is still the last. Returns those marks."""
    query = sql.select(MARKS.c.student, MARKS.c.replaced).filter_by(change=change.id)
    replaced = {row.student: row.replaced for row in gradebook.db.execute(query)}
    marks = read_marks(gradebook, question, replaced)
    last = last_changes(gradebook, question, replaced)
    due = [mark for student, mark in marks.items() if last[student].id == change.id]
    # The stock formgrader notes nothing of what it does.
    due = [mark for mark in due if mark.change or not mark.is_by_hand]
    if not due:
        raise WorkshopError("That answer has been marked again since. Undo or change that mark.")
    rubric = rubric_of(gradebook, question)
    for mark in due:
        before = replaced[mark.student]
        if mark.comment == change.details["comment"]:  # and not someone's later one
            mark.comment = before["comment"]
        for cell, score in mark.scores.items():
            manual, was_open = before["scores"].get(cell, (score.manual, False))
            if manual is not None and before["ticked"] and not question.milestones:
                manual = rubric.points(before["ticked"], before["adjustment"])  # it may be revalued
            # An earlier mark must not pass for one of work that came later.
            is_in_doubt = was_open or score.is_open
            score.manual = manual
            score.is_open = score.automatic is None if manual is None else is_in_doubt
    _write(gradebook, due)
    return due


def change_item(
    gradebook: Gradebook, question: Question, id: int | None, text: str, points: str, author: Author
) -> None:
    """Add an item or, given its id, change it. One without words is removed."""
    if question.milestones:
        raise WorkshopError("A derivation's milestones are set in the source notebook.")
    rubric, text = rubrics.stored_rubric(gradebook, question, author), " ".join(text.split())[:1000]
    items = {item.id: item for item in rubric.items}
    if text:
        worth = read_points(points, rubric.most, least=-rubric.most)
        words = f"{'changed an item to' if id in items else 'added the item'} “{text}” ({worth:g})"
        id = id if id is not None and id in items else rubrics.unused_id(gradebook, question)
        is_level = worth >= 0 and any(item.is_level for item in rubric.items)
        items[id] = Item(id, text, worth, is_level)
    elif id in items:
        words = f"removed the item “{items.pop(id).text}”"
    else:
        raise WorkshopError("Say what the new item is for.")
    with marks_following_rubric(gradebook, question):
        rubrics.store(gradebook, question, author, list(items.values()), words)


@contextmanager
def marks_following_rubric(gradebook: Gradebook, question: Question) -> Iterator[None]:
    """Work out anew each mark that has items, after whatever is done to the rubric in here."""
    marks = [mark for mark in read_marks(gradebook, question).values() if mark.ticked]
    yield
    rubric = rubric_of(gradebook, question)
    for mark in marks:
        mark.scores[question.id].manual = rubric.points(mark.ticked, mark.adjustment)
    _write(gradebook, marks)


def _of_milestones(question: Question, mark: Mark, ticked: list[int]) -> dict[str, float | None]:
    """A milestone on which the marker agrees with the check stays the check's."""
    points: dict[str, float | None] = {}
    for id, cell in enumerate(question.cells):
        given = cell.points if id in ticked else 0
        points[cell.id] = None if given == mark.scores[cell.id].automatic else given
    return points


def _replace(
    gradebook: Gradebook,
    question: Question,
    marks: list[Mark],
    points: dict[str, float | None],
    comment: str,
    details: dict,
    author: Author,
) -> None:
    rows = []
    for mark in marks:
        before = {"comment": mark.comment, "ticked": mark.ticked, "adjustment": mark.adjustment}
        before["scores"] = {cell: (s.manual, s.is_open) for cell, s in mark.scores.items()}
        rows.append(place(question) | {"student": mark.student, "replaced": before})
        mark.comment = comment
        for cell, given in points.items():
            score = mark.scores[cell]
            score.manual, score.is_open = given, given is None and score.automatic is None
    _write(gradebook, marks)
    words = (
        f"gave {marks[0].points:g} of {question.points:g}"
        if marks[0].is_by_hand
        else "took the points back"
    )
    words += f" to {len(marks)} identical answers" if len(marks) > 1 else ""
    details |= {"comment": comment}
    id = history.record(gradebook, question, author, history.MARK, words, details, marks[0].student)
    gradebook.db.execute(MARKS.insert().values(change=id), rows)


def _write(gradebook: Gradebook, marks: list[Mark]) -> None:
    scores = [
        {"id": score.id, "manual_score": score.manual, "needs_manual_grade": score.is_open}
        for mark in marks
        for score in mark.scores.values()
    ]
    comments = [
        {"id": m.comment_id, "manual_comment": m.comment or None} for m in marks if m.comment_id
    ]
    for table, rows in [(api.Grade, scores), (api.Comment, comments)]:
        if rows:
            gradebook.db.execute(sql.update(table), rows)
