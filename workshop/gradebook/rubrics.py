"""A question's rubric. It is the marking guide's until someone marks with it or changes it."""

from collections.abc import Collection
from dataclasses import asdict, dataclass

from workshop.course.marking_guide import guide_of
from workshop.course.outline import Question
from workshop.gradebook import history
from workshop.gradebook.store import Gradebook
from workshop.gradebook.tables import place

KINDS = (history.FIRST_RUBRIC, history.RUBRIC)


@dataclass(frozen=True)
class Item:
    id: int
    text: str
    points: float
    is_level: bool = False  # an answer has at most one of the levels


@dataclass
class Rubric:
    items: list[Item]
    most: float
    is_stored: bool = False

    @property
    def for_full_marks(self) -> list[Item]:
        """Return the items that a perfect answer has."""
        levels = [item for item in self.items if item.is_level]
        if levels:
            return [max(levels, key=lambda item: item.points)]
        return [item for item in self.items if item.points > 0]

    def sum_of(self, ticked: Collection[int]) -> float:
        return sum(item.points for item in self.items if item.id in ticked)

    def points(self, ticked: Collection[int], adjustment: float = 0) -> float:
        points = round(max(0, self.sum_of(ticked) + adjustment), 6)
        # Full marks aren't rounded: 0.666667 would be out of range for a question worth 2/3.
        return self.most if points >= round(self.most, 6) else points


def rubric_of(gradebook: Gradebook, question: Question) -> Rubric:
    most = question.points
    if question.milestones:
        worth = zip(question.milestones, question.cells, strict=True)
        return Rubric(
            [Item(i, name, c.points or 0) for i, (name, c) in enumerate(worth)], most, True
        )
    if changes := history.in_force(gradebook, question, *KINDS):
        return Rubric([Item(**item) for item in changes[-1].details], most, is_stored=True)
    return from_guide(guide_of(question, gradebook.course.config).items, most)


def from_guide(items: list[tuple[str, float]], most: float) -> Rubric:
    items = items or [("Full marks", most), ("Half marks", most / 2), ("No marks", 0)]
    if all(points <= 0 for _, points in items) and most:  # a guide that only takes points off
        items = [("An answer, before any of the faults below", most), *items]
    gains = [points for _, points in items if points >= 0]
    are_levels = len(gains) > 1 and max(gains) >= most
    return Rubric(
        [Item(i, text, p, are_levels and p >= 0) for i, (text, p) in enumerate(items)], most
    )


def store(
    gradebook: Gradebook, question: Question, author: history.Author, items: list[Item], words: str
) -> None:
    history.record(gradebook, question, author, history.RUBRIC, words, [*map(asdict, items)])


def stored_rubric(gradebook: Gradebook, question: Question, author: history.Author) -> Rubric:
    """Return the rubric, which from now on no longer follows the source notebook."""
    rubric = rubric_of(gradebook, question)
    if not rubric.is_stored:
        items = [*map(asdict, rubric.items)]
        history.record(
            gradebook, question, author, history.FIRST_RUBRIC, "started the rubric", items
        )
    return rubric


def unused_id(gradebook: Gradebook, question: Question) -> int:
    """Marks still hold the ids of items that were removed."""
    changes = history.latest(gradebook, None, 0, **place(question))
    return 1 + max(
        item["id"] for change in changes if change.kind in KINDS for item in change.details
    )
