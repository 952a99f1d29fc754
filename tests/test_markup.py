"""A marker sees what the student saw in Jupyter, or else the source. Never another meaning."""

import base64
import io
import re

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from workshop.markup.macros import Typesetter, definitions_in
from workshop.markup.pictures import inline_attachments, inline_files, linked_attachments
from workshop.markup.safe_html import formulas_in, harmless, to_html
from workshop.outputs import display

PICTURE = {"image/png": "QUJD"}
SHOWN = 'src="data:image/png;base64,QUJD"'


def photo(form="JPEG", size=(30, 20)):
    Image.new("RGB", size, "white").save(file := io.BytesIO(), form)
    return file.getvalue()


@pytest.mark.parametrize(
    ("key", "text"),
    [
        ("My photo.png", "![a](<attachment:My photo.png>)"),
        ("My photo.png", "![a](attachment:My%20photo.png)"),
        ("My photo.png", '![a](attachment:My photo.png "page 1")'),
        ("My%20photo.png", "![a](attachment:My%20photo.png)"),
        ("My%20photo.png", "![a](attachment:My%2520photo.png)"),
        ("scan (1).png", "![scan (1).png](attachment:scan%20(1).png)"),
        ("scan (1).png", r"![a](attachment:scan%20\(1\).png)"),
        ("a[1].png", "![a[1].png](attachment:a%5B1%5D.png)"),
        ("é 李's.png", "![$x$](attachment:%C3%A9%20%E6%9D%8E's.png)"),
        ("a&b.png", '<img width="300" src="attachment:a&amp;b.png">'),
        ("a.png", "<center><img src=attachment:a.png></center>"),
        ("a.png", "See ![a][1].\n\n[1]: attachment:a.png"),
        ("a.png", "It costs $5. ![a](attachment:a.png) So $6."),
    ],
)
def test_a_pasted_photo_is_shown_whatever_its_name(key, text):
    attachments = {key: PICTURE, "deleted.png": PICTURE}
    assert linked_attachments(text, attachments) == [key]
    shown = to_html(inline_attachments(text, attachments))
    assert SHOWN in shown


@pytest.mark.parametrize("link", ["work.JPG", "./img/work.jpg", r"C:\me\work.jpg"])
def test_a_photo_that_was_handed_in_beside_the_notebook_is_shown(link):
    text, used = inline_files(f"![a]({link})", {"work.jpg": photo(size=(4000, 10)), "b.png": b""})
    data = re.search(r'src="data:image/jpeg;base64,(.*?)"', to_html(text))[1]
    assert used == {"work.jpg"} and Image.open(io.BytesIO(base64.b64decode(data))).width == 2000


@pytest.mark.parametrize(
    "text", ["![](https://a.example/b.png)", '<img src="https://a.example/b.png">']
)
def test_a_picture_from_elsewhere_is_named_and_not_loaded(text):
    assert "a.example/b.png" in to_html(text) and "<img" not in to_html(text)


@pytest.mark.parametrize(
    ("text", "expected", "count"),
    [
        (r"$$ a = b \\ c = d $$", "<mtr>", 2),
        (r"\begin{gather} a \\ b \end{gather}", "<mtr>", 2),
        (r"$$\begin{aligned} a &= b \\ &= c \end{aligned}$$", "<mtr>", 2),
        ("So\n$$\na = b\n- c\n$$", "<mo>−</mo>", 1),
        ("So\n$$\na\n=\nb\n$$", "<mo>=</mo>", 1),
        ("> $$\n> a\n> $$", "<mo>", 0),
        (r"$a_1 * b_2$ and $c_* * d_*$", "<em>", 0),
        (r"$\arg\max_\mu f$", ">argmax<", 1),
        (r"$\operatorname*{arg\,min}_x f$", ">argmin<", 1),
        (r"$\operatorname*{L_2} f$", "*", 0),
        (r"$$x \tag{3}$$", "(3)", 1),
        (r"$\boxed{x}$", "border", 1),
        (r"$a \not= b \not =c$", "<mo>≠</mo>", 2),
        (r"\(x\) and \\(y\\) and \[ z \]", "<math", 3),
        (r"$$a \\[2pt] b$$", "<mtr>", 2),
        ("| a |\n|--|\n| $p(x|y)$ |", "<mi>y</mi>", 1),
        (r"`$x$` costs \$5 or \$6", "<math", 0),
        ("```\n$x$\n```", "<math", 0),
        (r"If a<b and c>d then $x<\frac{1}{2}$", "a&lt;b and c&gt;d", 1),
        ("<script>alert(1)</script>", "&lt;script&gt;alert(1)", 1),
    ],
)
def test_mathematics_keeps_its_meaning(text, expected, count):
    html = to_html(text)
    assert html.count(expected) == count and "<li>" not in html and "\\" not in html


@pytest.mark.parametrize(
    "tex",
    [
        r"\cancel{2} x",
        r"\mine{x}",
        r"\frac{1}{2",
        r"\begin{own}x\end{own}",
        "95% of x",
        r"\def\a{\a}\a",
    ],
)
def test_what_cannot_be_typeset_faithfully_shows_its_source(tex):
    assert f"<code>{tex}</code>" in to_html(f"${tex}$")


MACROS = r"""Our notation. `$\newcommand{\R}{code}$` $\newcommand{\broken}{$
$$
\newcommand{\R}{\mathbb{R}}  % \newcommand{\R}{old}
\newcommand\norm[1]{\left\| #1 \right\|} \renewcommand{\vec}{\boldsymbol}

\newcommand{\E}[2][p]{E_{#1}[#2]} \def\T{^\top} \def\pair#1#2{(#1, #2)}
\DeclareMathOperator*{\best}{best} \newcommand{\more}{n + 1} \newcommand{\rate}{\alpha}
\newcommand{\twice}[1]{#1#1} \newcommand{\loop}{\loop}
$$"""


def with_macros(text):
    return to_html(text, Typesetter(definitions_in(formulas_in(MACROS))))


@pytest.mark.parametrize(
    ("text", "written_out"),
    [
        (r"$x \in \R^n \Rightarrow y$", r"$x \in \mathbb{R}^n \Rightarrow y$"),
        (r"$\norm{\vec x\T}$", r"$\left\| \boldsymbol x^\top \right\|$"),
        (r"$\E{x} \E[q]{\norm y}$", r"$E_{p}[x] E_{q}[\left\| y \right\|]$"),
        (r"$\pair a{\pair bc}$", "$(a, (b, c))$"),
        (r"$$\best_x f$$", r"$$\operatorname*{best}_x f$$"),
        (r"$\frac1\more \sqrt[3]\more$", r"$\frac{1}{n + 1} \sqrt[3]{n + 1}$"),
        (r"$\twice{x\rate}$", r"$x\alpha x\alpha$"),
        (r"So$\renewcommand{\R}{r}$ $\R$", "So $r$"),
    ],
)
def test_macros_are_written_out(text, written_out):
    assert with_macros(text) == to_html(written_out) and "<math" in with_macros(text)


@pytest.mark.parametrize(
    "tex",
    [r"\loop", r"\twice{" * 40 + "x" + "}" * 40, r"\norm", r"\R \mine", r"\def\a#1.{#1} \a x."],
)
def test_a_macro_that_fails_shows_what_was_typed(tex):
    html = with_macros(f"${tex}$ and $y$")
    assert f"<code>{tex}</code>" in html and html.count("<math") == 1


def test_the_limit_on_macros_is_for_a_whole_text():
    formula = "$" + r"\twice{" * 10 + "x" + "}" * 10 + "$ "
    assert 0 < with_macros(formula * 100).count("<math") < 50


@given(st.lists(st.sampled_from([*"{}[]1x%* ", "#1", r"\def", r"\newcommand", r"\a", r"\E"])))
def test_no_definition_breaks_the_page(tokens):
    tex = "".join(tokens)
    assert "after" in to_html(rf"${tex}$ $\a$ after", Typesetter(definitions_in([tex])))


@pytest.mark.parametrize("piece", ["<div>", "<b></i>", "<table><td>", "<ul><li>"])
@pytest.mark.parametrize("count", [1500, 300_000])
def test_a_heap_of_tags_is_shown_as_text(piece, count):
    assert to_html(piece * count).startswith("<pre>&lt;")
    assert harmless(display({"text/html": piece * count, "text/plain": "a"}))["data"] == {
        "text/plain": "a"
    }


def test_rich_outputs_are_kept():
    def shown(form, content):
        return harmless(display({form: content, "text/plain": "<Figure>"}))["data"]

    assert "data:image/svg+xml" in shown("image/svg+xml", "<svg onload='a'/>")["text/html"]
    assert shown("text/latex", "$x$")["text/markdown"] == "$x$"
    table = pd.DataFrame([range(15)]).style.highlight_max(axis=1).to_html()
    html = shown("text/html", table)["text/html"]
    assert html.count("<td") == 15 and html.count("yellow") == 1 and "#T_" not in html
    assert shown("text/html", "<div><script>plot()</script></div>") == {"text/plain": "<Figure>"}
