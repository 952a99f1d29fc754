"""Rubrics from marking guides, questions' titles, and telling similar answers."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from workshop import WorkshopError
from workshop.course.marking_guide import guide_of, read_items
from workshop.course.master import Kind
from workshop.desk.order import similar_first
from workshop.gradebook.marking import read_points
from workshop.gradebook.rubrics import from_guide
from workshop.markup.differences import compare
from workshop.reports.similar_prose import alike


@pytest.mark.parametrize(
    "line",
    [
        "- 1.5: the sign",
        "* **1,5 points** for the sign",
        "1.5 pts - the sign",
        "2. [3/2] the sign",
        "+1.5 the sign",
        "- the sign (1.5 marks)",
        "the sign: 1.5 points",
    ],
)
def test_a_guide_as_instructors_type_it(line):
    assert read_items(["**Marking guide**", line, "Total: 3 points"]) == (
        [("the sign", 1.5)],
        "Total: 3 points",
    )


@pytest.mark.parametrize(
    "line",
    [
        "1. Look for the sign.",
        "Accept f(2)",
        "- 2 samples are too few.",
        "2 - 3 will do",
        "See eq. (4).",
    ],
)
def test_other_numbers_in_a_guide_are_no_points(line):
    assert read_items([line]) == ([], line)


@pytest.mark.parametrize(
    ("line", "item"),
    [
        ("- 2: total energy is conserved", ("total energy is conserved", 2)),
        ("- 1 mark off for no units", ("no units", -1)),
        ("Deduct for no units (1 point)", ("no units", -1)),
        ("- 1: `v**2` or v**2, not 2**v", ("`v**2` or v**2, not 2**v", 1)),
    ],
)
def test_an_items_words_and_sign(line, item):
    assert read_items([line]) == ([item], "")


def test_the_kinds_of_rubric():
    assert [(i.points, i.is_level) for i in from_guide([], 3).items] == [
        (points, True) for points in (3, 1.5, 0)
    ]
    parts = from_guide(read_items(["- 1 each, up to 2: a; b;  c"])[0], 2)
    assert [parts.points(ticked) for ticked in ([0], [0, 1, 2])] == [1, 2]
    faults = from_guide(read_items(["-1 no units", "- −½: rounded,", "  or cut off"])[0], 4)
    assert faults.points([0, 2]) == 3.5 and faults.items[2].text == "rounded, or cut off"


@pytest.mark.parametrize("most", [1 / 3, 2 / 3, 10 / 7])
def test_full_marks_are_exactly_the_questions_points(most):
    assert from_guide([], most).points([0]) == most == read_points(f"{most:g}", most)


def test_our_own_guides_add_up_and_each_question_has_a_title(assignments):
    assignment = assignments["estimation"]
    for question in assignment.questions:
        guide = guide_of(question, assignment.course.config)
        assert guide.model_answer and "SOLUTION" not in guide.model_answer
        if question.kind is Kind.ANSWER:
            assert sum(points for _, points in guide.items) == question.points
            assert question.id not in question.title
    titles = [(each.master, each.title) for each in assignment.questions]
    assert len(set(titles)) == len(titles)
    assert [each.title for each in assignments["stacks"].questions[1:3]] == [
        "Stacks: apply, part 1",
        "Stacks: apply, part 2",
    ]


@given(st.text("0123456789.,/-+e n", max_size=6))
def test_typed_points_are_in_range_or_refused(typed):
    try:
        points = read_points(typed, 6)
    except WorkshopError:
        return
    assert 0 <= points <= 6 and points == float(typed.replace(",", "."))


@given(st.lists(st.text("ab c", max_size=12), max_size=30))
def test_ordering_loses_no_answer(texts):
    assert sorted(similar_first(texts)) == list(range(len(texts)))


@given(st.text("ab \n", max_size=30), st.text("ab \n", max_size=30))
def test_comparing_loses_no_word(first, second):
    joined = ["".join(text for text, _ in pieces) for pieces in compare(first, second)]
    assert joined == [first.rstrip(), second.rstrip()]


def test_a_table_of_zeros_is_compared_by_its_other_words():
    first, second = "rows " + "0 " * 2000 + "old", "rows " + "0 , " * 1000 + "new"
    assert [text for text, is_shared in compare(first, second)[0] if is_shared] == ["rows 0"]


def words(chance, count):
    return " ".join("".join(chance.choices("abcdefg", k=3)) for _ in range(count))


def test_answers_on_one_theme_come_in_runs():
    chance = random.Random(0)
    themes = [words(chance, 15) for _ in range(8)]
    texts = [f"{themes[number % 8]} {words(chance, 5)}" for number in range(400)]
    order = [position % 8 for position in similar_first(texts)]
    assert sum(a != b for a, b in zip(order, order[1:], strict=False)) < 20


def test_only_a_pairs_own_prose_counts_as_alike():
    chance = random.Random(1)
    question, lecture, own, code = (words(chance, 50) for _ in range(4))
    texts = [f"{lecture} {words(chance, 10)}" for _ in range(60)]
    texts += [f"{question} {words(chance, 5)}" for _ in range(2)]
    texts += [f"```\n{code}\n```\n${code}$ {words(chance, 5)}" for _ in range(2)]
    edited = [word if position % 12 else "other" for position, word in enumerate(own.split())]
    texts += ["I don't know.", "I don't know.", "", own, " ".join(edited).upper()]
    assert list(alike(texts, question)) == [(67, 68)]
    assert alike([], "") == alike(["", "a"], "") == {}
