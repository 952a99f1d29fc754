"""The parsers of untrusted input, on arbitrary input. HYPOTHESIS_PROFILE=fuzz tries far more."""

import contextlib
import io
import json
import re
from html.parser import HTMLParser

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from workshop.course.folders import Course
from workshop.course.master import Kind, read_masters
from workshop.files import safe_name
from workshop.grading.judge import read_outcome
from workshop.grading.repair import repair
from workshop.lms.names import read_label
from workshop.markup import MATH_TAGS, TEXT_TAGS, to_html
from workshop.outputs import harmless
from workshop.sandbox.pool import Runner, RunnerLost
from workshop.submissions.archives import Unreadable
from workshop.submissions.notebook_file import read_cells


def glued(*pieces):
    return st.lists(st.sampled_from(pieces) | st.text(max_size=3), max_size=14).map("".join)


WORDS = """done statement stuck exhausted time value error output_type stream stderr name text data
    display_data image/png cells cell_type code source metadata nbgrader grade_id id attachments"""
words = st.sampled_from(WORDS.split())
anything = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5) | words,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words, inner, max_size=4),
    max_leaves=15,
)


@pytest.fixture(scope="module")
def master(released):
    return read_masters(Course(released), "estimation")[1]


@given(
    glued("_", "/", "..", "12", "345", "LATE", "anon", "_assignsubmission_file", " - ", "1-2", "PM")
    | glued("1-2 - a - ", "Mar 99, 2018 9999 PM", "a_attempt_2026-03-29-12-05-00", "_", "\\")
)
def test_any_name_gives_one_safe_folder(path):
    label = read_label(path, {})
    name = safe_name(f"{label.name}_{label.id}" if label else path)
    assert re.fullmatch(r"[^./\\\0<>][^/\\\0<>]*", name) and len(name.encode()) <= 120
    assert safe_name(name) == name


@given(st.text(max_size=6), st.integers(1, 10**9), st.integers(100, 10**9), st.booleans())
def test_a_canvas_id_is_found_whatever_the_name(name, user, attachment, late):
    name = re.sub(r"[\W\d]", "", name).lower() + "s"
    label = read_label(f"{name}{'_LATE' * late}_{user}_{attachment}_3_1_normal.ipynb", {})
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


@given(st.lists(anything.map(lambda m: json.dumps(m).encode()) | st.binary(max_size=9), max_size=4))
@example([b"[" * 100_000])
@example([b'{"done": {"value": 1}}'])
def test_any_reply_is_a_result_or_a_lost_runner(lines):
    runner = Runner(io.BytesIO(), io.BytesIO(b"\n".join(lines)), None)
    with pytest.raises(RunnerLost):
        read_outcome(runner.ask("call"))


@given(anything)
@example({"output_type": "display_data", "data": {"image/png": '" onerror="x', "text/html": "<p>"}})
def test_any_output_is_harmless_or_dropped(output):
    safe = harmless(output)
    assert safe is None or (harmless(safe) == safe and "onerror" not in str(safe))


@given(
    glued(
        "$",
        "$$",
        "\\text{",
        "\\href{",
        "}",
        "{",
        "<script>",
        "<img src=x onerror=a>",
        "<a href=",
        ">",
    )
    | glued(
        "[a](",
        "![a](",
        "javascript:a",
        "http://a",
        "data:text/html,a",
        ")",
        "\n\n",
        "<svg onload=a>",
    )
)
def test_any_markdown_becomes_inert_html(text):
    class Inspector(HTMLParser):
        def handle_starttag(self, tag, attributes):
            assert tag in f"{TEXT_TAGS} {MATH_TAGS}".split()
            for name, value in attributes:
                assert not name.startswith("on") and name != "src"
                assert name != "href" or value.startswith("http")

    Inspector().feed(to_html(text))


def test_text_stays_text_and_mathematics_is_typeset():
    page = to_html(r"If a<b and c>d then $x<\frac{1}{2}$, not <script>alert(1)</script>")
    assert "a&lt;b and c&gt;d" in page and "<mfrac>" in page and "&lt;script&gt;alert(1)" in page
