"""Every question, on a blank answer, on right answers and on each known mistake."""

import re
from importlib.util import find_spec

import numpy as np
import pytest
from support import ROOT

import helpers
from helpers.checks import NOT_ATTEMPTED, NOT_YET, RIGHT, Question
from helpers.checks.calls import Outcome, call
from helpers.checks.packages import IN_GRADING
from sample_class import answers
from sample_class.functions import all_questions, function, question_named

SOURCES = "".join(path.read_text() for path in ROOT.glob("notebooks/*/*.ipynb"))
HIDDEN_SEEDS = {n: int(seed) for n, seed in re.findall(r"check\((\w+), seed=(\d+)\)", SOURCES)}


def verdict(name, answer, seed=0):
    question = question_named(name)
    answer = function(name, answer) if isinstance(answer, str) else answer
    return question.verdict(lambda case: question.call(answer, case), question.cases(seed))


def test_every_question_has_hidden_inputs_hints_and_sample_answers():
    assert (
        all_questions().keys()
        == HIDDEN_SEEDS.keys()
        == answers.RIGHT.keys()
        == answers.WRONG.keys()
    )
    assert all(question.hints for question in all_questions().values())


@pytest.mark.parametrize("name", answers.RIGHT)
def test_a_blank_answer_is_not_attempted(name):
    assert verdict(name, '"""Docstring."""\n# YOUR CODE HERE\npass').state == NOT_ATTEMPTED
    assert verdict(name, "raise NotImplementedError").state == NOT_ATTEMPTED


@pytest.mark.parametrize(("name", "body"), [(n, b) for n, bs in answers.RIGHT.items() for b in bs])
def test_a_right_answer_passes(name, body):
    for seed in (0, HIDDEN_SEEDS[name]):
        found = verdict(name, body, seed)
        assert found.state == RIGHT, found.advice


@pytest.mark.parametrize(
    ("name", "mistake", "body"), [(n, *wrong) for n, all in answers.WRONG.items() for wrong in all]
)
def test_a_mistake_is_named(name, mistake, body):
    found, question = verdict(name, body), question_named(name)
    if mistake:
        found = question.explained(function(name, body), question.cases(), found, seconds=60)
    assert (found.state, found.mistake) == (NOT_YET, mistake)


@pytest.mark.parametrize("name", answers.RIGHT)
def test_an_answer_that_knows_only_the_visible_inputs_fails(name):
    question, right = question_named(name), function(name, answers.RIGHT[name][0])
    remembered = [call(right, list(case.values())) for case in question.cases()]

    def recite(seed):
        replies = iter(remembered * 2)
        return question.verdict(lambda case: next(replies), question.cases(seed)).state

    assert (recite(0), recite(HIDDEN_SEEDS[name])) == (RIGHT, NOT_YET)


@pytest.mark.parametrize("name", answers.RIGHT)
def test_nonsense_gets_a_calm_reply(name):
    results = [
        "1.0",
        "'text'",
        "float('nan')",
        "[]",
        "[1, [2]]",
        "{'a': 1}",
        "1j",
        "10**400",
        "True",
    ]
    results += ["[np.nan] * 2", "[0, 0, 0]", "plt.subplots()[1]", "plt.figure()", "np.ones((2, 2))"]
    results += ["type('Equal', (), {'__eq__': lambda *_: True})()", "exit()", "1 / 0"]
    assert {verdict(name, f"return {result}").state for result in results} == {NOT_YET}


@pytest.mark.parametrize("name", ["simulate_variances", "bootstrap"])
def test_a_simulation_passes_with_any_seed(name):
    question, answer = question_named(name), function(name, answers.RIGHT[name][1])
    np.random.seed(0)
    for seed in range(40):
        found = question.verdict(lambda case: Outcome(answer(*case.values())), question.cases(seed))
        assert found.state == RIGHT


def test_a_check_shows_its_input_and_raises_only_under_nbgrader(capsys, monkeypatch):
    question, wrong = question_named("fit_normal"), lambda x: (x.mean(), x.std(ddof=1))
    question.check(wrong)
    said = capsys.readouterr().out
    assert "Not yet" in said and "1.118 times too large" in said and "x = [17.6, 26.1" in said
    assert not helpers.solved(question)
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    with pytest.raises(AssertionError, match="Not yet"):
        question.check(wrong)
    question.check(lambda x: (x.mean(), x.std()))
    assert helpers.solved(question)


def test_hints_come_by_number(capsys):
    question_named("fit_normal").hint(2)
    question_named("fit_normal").hint(9)
    Question("bare", print, None, hints=[]).hint()
    said = capsys.readouterr().out
    assert "Hint 2 of 3" in said and "has hints 1 to 3" in said and "has no hints" in said


@pytest.mark.parametrize(
    "name",
    [name for name in answers.RIGHT if not re.match("plot_|simulate_|bootstrap|draw_", name)],
)
def test_rounding_that_passes_the_students_check_passes_every_other(name):
    right = function(name, answers.RIGHT[name][0])
    for digits in range(1, 8):

        def rounded(*arguments, digits=digits):
            return np.round(right(*arguments), digits)

        if verdict(name, rounded).state == RIGHT:
            assert {verdict(name, rounded, seed).state for seed in (1, 2, HIDDEN_SEEDS[name])} == {
                RIGHT
            }


@pytest.mark.parametrize(
    ("above", "inside", "warned"),
    [
        ("import hypothesis.strategies as st", "pass", True),
        ("from hypothesis import given", "pass", True),
        ("", "import hypothesis", True),
        ("import itertools, scipy.stats, tqdm", "import sympy", False),
    ],
)
def test_a_check_warns_of_a_package_that_grading_lacks(capsys, above, inside, warned):
    notebook = {}
    exec(f"{above}\ndef answer(x):\n    {inside}\n    return x.mean(), x.std()", notebook)
    question_named("fit_normal").check(notebook["answer"])
    said = capsys.readouterr().out
    assert "✓ Right" in said and ("Grading may not have" in said) == warned
    assert ("`hypothesis`" in said) == warned


def test_grading_has_the_packages_that_students_are_told_of():
    guide = (ROOT / "docs/students.md").read_text()
    assert all(find_spec(name) and f"`{name}`" in guide for name in IN_GRADING.split())
