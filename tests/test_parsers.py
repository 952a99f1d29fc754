"""The parsers of untrusted input, on arbitrary input. HYPOTHESIS_PROFILE=fuzz tries far more."""

import contextlib
import io
import json
import re
from html.parser import HTMLParser
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers.checks.calls import Outcome
from workshop.course.master import Kind
from workshop.files import safe_name
from workshop.grading.repair import repair
from workshop.markup import formulas
from workshop.markup.safe_html import TEXT_TAGS, harmless, to_html
from workshop.outputs import FORMS, IN_BASE_64
from workshop.sandbox import protocol
from workshop.sandbox.connection import LONGEST_REPLY, RunnerConnection, RunnerLost
from workshop.submissions.archives import Unreadable
from workshop.submissions.download import read_label
from workshop.submissions.notebook_file import read_cells

REQUEST = protocol.SendNewFiles()


def glued(*pieces):
    return st.lists(st.sampled_from(pieces) | st.text(max_size=3), max_size=14).map("".join)


TAGS = """$ $$ \\text{ \\href{ } { <script> <svg/onload=a> > [a]( ![a]( ![$ javascript:a http://a )
    data:text/html,a data:image/png;base64,AA " ' </style>"""
attacks = glued(
    *TAGS.split(), "\n\n", "<img src=x onerror=a>", "<a href=", '<p style="background:url(a)">'
)
WORDS = """error output_type stream stderr name text data display_data image/png cells cell_type
    code source metadata nbgrader grade_id id attachments"""
words = st.sampled_from(WORDS.split())
anything = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5) | words,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words, inner, max_size=4),
    max_leaves=15,
)


@pytest.fixture(scope="module")
def master(assignments):
    return assignments["estimation"].masters[1]


@given(
    glued("_", "/", "..", "12", "345", "LATE", "anon", "_assignsubmission_file", " - ", "1-2", "PM")
    | glued("1-2 - a - ", "Mar 99, 2018 9999 PM", "a_attempt_2026-03-29-12-05-00", "_", "\\")
)
def test_any_name_gives_one_safe_folder(path):
    label = read_label(path)
    name = safe_name(f"{label.name}_{label.id}" if label else path)
    assert re.fullmatch(r"[^./\\\0<>][^/\\\0<>]*", name) and len(name.encode()) <= 120
    assert safe_name(name) == name


@given(st.text(max_size=6), st.integers(1, 10**9), st.integers(100, 10**9), st.booleans())
def test_a_canvas_id_is_found_whatever_the_name(name, user, attachment, late):
    name = re.sub(r"[\W\d]", "", name).lower() + "s"
    label = read_label(f"{name}{'_LATE' * late}_{user}_{attachment}_3_1_normal.ipynb")
    assert (label.id, label.late, label.file) == (str(user), late, "3_1_normal.ipynb")


@given(st.data())
def test_any_cells_are_rebuilt_on_the_masters_frame(master, data):
    sources = st.sampled_from([cell.released.source for cell in master.cells]) | glued(
        "def fit_normal(x):",
        "\n    return ",
        "\n",
        "y = ",
        "y",
        "%",
        "(",
        "```",
        "**Answer 3.1a**",
        "\0",
    )
    ids = st.sampled_from([cell.id for cell in master.cells if cell.id])
    cell = st.fixed_dictionaries(
        {
            "cell_type": st.sampled_from(["code", "markdown", "raw"]),
            "source": st.lists(sources, max_size=2) | anything,
            "metadata": ids.map(lambda id: {"nbgrader": {"grade_id": id}}) | anything,
        }
    )
    content = data.draw(
        st.lists(cell | anything, max_size=12).map(lambda c: {"cells": c}) | anything
    )
    with contextlib.suppress(Unreadable):
        parts = repair(master, read_cells("a.ipynb", json.dumps(content).encode())).parts
        assert [part.origin for part in parts if part.origin] == master.cells
        tests = [part for part in parts if part.origin and part.origin.kind is Kind.TEST]
        assert all(part.source == part.origin.released.source for part in tests)


def conversation(*lines):
    warden = SimpleNamespace(new_step=lambda: None, exhausted="")
    return RunnerConnection(io.BytesIO(), io.BytesIO(b"".join(lines)), warden)


outcomes = st.builds(Outcome, anything, st.text(max_size=5), blank=st.booleans())
reports = st.builds(protocol.AtStatement) | st.builds(protocol.Raised) | st.builds(protocol.Stuck)


@given(st.lists(reports, max_size=4), outcomes)
def test_a_valid_reply_arrives_as_it_was_sent(before, outcome):
    runner = conversation(*map(protocol.as_line, [*before, outcome]))
    assert protocol.as_line(runner.ask(REQUEST, Outcome)) == protocol.as_line(outcome)
    assert len(runner.errors) == sum(isinstance(each, protocol.Raised) for each in before)


@given(reports | outcomes | st.builds(protocol.NewFiles) | st.builds(protocol.Ended), st.data())
def test_a_reply_with_one_flaw_is_refused(reply, data):
    name, values = json.loads(protocol.as_line(reply))
    assert type(protocol.read_reply(json.dumps([name, values]).encode())) is type(reply)
    field = data.draw(st.sampled_from([*sorted(values.keys() - {"value"}), "extra"]))
    values[field] = data.draw(anything.filter(lambda new: type(new) is not type(values.get(field))))
    with pytest.raises(RunnerLost, match="ended the Python process"):
        conversation(json.dumps([name, values]).encode() + b"\n").ask(REQUEST, type(reply))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b"[" * 100_000, "crash"),
        (b'["CellRan", {"outputs": [1]}]', "crash"),
        (b'["Started", {}]', "crash"),
        (b'["GaveUp", {"resource": "other"}]', "crash"),
        (b'["GaveUp", {"resource": "memory"}]', "memory"),
        (b'["Ended", {"exit_code": -11}]', "crash"),
        (b'["Ended", {"exit_code": -9}]', "killed"),
        (b"", "killed"),
        (b" " * LONGEST_REPLY, "output"),
    ],
    ids=lambda value: repr(value[:40]),
)
def test_anything_else_loses_the_runner(line, cause):
    with pytest.raises(RunnerLost) as loss:
        conversation(line).ask(REQUEST, protocol.CellRan)
    assert loss.value.cause == cause


@given(
    st.sampled_from(FORMS), st.sampled_from(["display_data", "execute_result"]), attacks, anything
)
def test_a_rich_output_keeps_its_text_and_nothing_that_runs(form, kind, attack, junk):
    data = {form: attack, "application/javascript": attack, "text/plain": "kept"}
    safe = harmless({"output_type": kind, "data": data, "metadata": junk})
    assert safe["data"]["text/plain"] == "kept" and safe["metadata"] == {}
    assert safe["data"].keys() <= {"text/plain", "text/html", "text/markdown", *IN_BASE_64}
    assert_inert(safe["data"].get("text/html", ""))
    assert re.fullmatch(r"[\w+/=\n]*", safe["data"].get("image/png", ""))


@given(anything)
def test_any_other_output_is_well_formed_or_dropped(output):
    safe = harmless(output)
    assert safe is None or harmless(safe) == safe


@given(attacks)
def test_any_markdown_becomes_inert_html(text):
    assert_inert(to_html(text))


def assert_inert(html):
    class Inspector(HTMLParser):
        def handle_starttag(self, tag, attributes):
            assert tag in f"{TEXT_TAGS} {formulas.TAGS}".split()
            for name, value in attributes:
                assert not name.startswith("on") and (name != "style" or "url" not in value)
                assert name != "src" or value.startswith("data:image/")
                assert name != "href" or value.startswith("http")

    Inspector().feed(html)
