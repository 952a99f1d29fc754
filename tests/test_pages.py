"""The feedback, the class report and the formgrader, in a real browser."""

import re
import shutil
import subprocess

import pytest
from playwright.sync_api import expect
from support import ENVIRONMENT, code, command, grades, prose, workshop

from sample_class.students import solve, write_zip

ATTACK = (
    "<script>window.ran = 1</script><img src=x onerror='window.ran = 1'> "
    "<a href='javascript:window.ran=1'>a</a> [b](javascript:window.ran=1) ![c](http://127.0.0.1:9/c)"
)
STUDENT = "student01_1001"


@pytest.fixture(scope="module")
def graded(released, blank, tmp_path_factory):
    course = shutil.copytree(released, tmp_path_factory.mktemp("pages") / "course")
    shows = f"from IPython.display import *\ndisplay(HTML({ATTACK!r}), Markdown({ATTACK!r}))"
    bodies = {
        "normal_judgement": rf"So $\hat\mu = \frac1N\sum_i x_i$. {ATTACK}",
        "normal_steps": None,
        "fit_normal": "return x.mean(), x.std(ddof=1)",
        "normal_log_likelihood": f"print({ATTACK!r})\nraise ValueError({ATTACK!r})",
    }
    hostile = solve(blank, bodies)
    hostile["cells"][:0] = [prose(ATTACK), code(shows), prose(ATTACK) | {"cell_type": "raw"}]
    files = {
        "student01_1001_1_<img src=x onerror=window.ran=1>.ipynb": hostile,
        "<img src=x onerror=window.ran=1>_1002_2_a.ipynb": solve(
            blank, {"fit_normal": "return 1, x[0]"}
        ),
    }
    workshop(course, "grade", write_zip(course / "class.zip", files.items()))
    return course


def visit(browser, address):
    page, requests = browser.new_page(), []
    page.on("requestfinished", lambda request: requests.append(request.url))
    page.goto(address)
    return page, requests


def assert_nothing_ran(page):
    assert page.evaluate("window.ran") is None
    assert page.locator("[onerror], a[href^='javascript:window'], img[src^='http']").count() == 0


def test_feedback(graded, browser):
    address = (graded / "feedback" / STUDENT / "estimation/feedback.html").as_uri()
    page, requests = visit(browser, address)
    assert_nothing_ran(page)
    assert requests == [address]
    text = page.inner_text("body")
    assert "5 of 82 automatic points" in text and "The mistake: divided by N − 1" in text
    assert "<script>window.ran = 1</script>" in text and "read from <img src=x" in text
    assert page.locator("mfrac:visible").count() == 1
    assert page.locator("img[alt^='The figure']").evaluate("image => image.naturalWidth") > 500
    assert not re.search("seed=|Marking guide|log_densities", page.content())


def test_the_class_report(graded, browser):
    page, _ = visit(browser, (graded / "reports/estimation.html").as_uri())
    assert_nothing_ran(page)
    text = page.inner_text("body")
    assert re.search(r"50%\s+divided by N − 1\s+fit_normal", text)
    assert "fit_normal: returns [1, 17.6]" in text and "raises ValueError" in text
    assert re.search(r"plot_normal_fit\s+100%", text)


def test_a_mark_and_a_comment_reach_the_export(graded, browser, tmp_path):
    course = shutil.copytree(graded, tmp_path / "course")
    arguments = command("mark", "--no-browser", "--port", 0)
    with subprocess.Popen(
        arguments, cwd=course, env=ENVIRONMENT, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            address = re.search(r"http://127\.0\.0\.1:\S+", server.stdout.readline())[0]
            root = address.partition("/formgrader")[0]
            assert "/login" in browser.new_page().request.get(f"{root}/formgrader/api/students").url
            page, requests = visit(browser, address)
            page.get_by_role("link", name="3_1_normal").wait_for()
            handed_in = page.request.get(
                f"{root}/formgrader/api/submitted_notebooks/estimation/3_1_normal"
            )
            ours = next(each["id"] for each in handed_in.json() if each["student"] == STUDENT)
            page.goto(f"{root}/formgrader/submissions/{ours}/", wait_until="networkidle")
            assert_nothing_ran(page)
            assert all(url.startswith(root) for url in requests)
            expect(page.get_by_text("Marking guide").first).to_be_visible()
            assert page.locator("img[src^='data:image/png']").count() == 1
            for field, text in [
                ("#normal_judgement", "3.5"),
                ("#normal_judgement-comment", "And σ?"),
            ]:
                with page.expect_response(lambda response: response.request.method == "PUT"):
                    page.fill(field, text)
                    page.locator(field).blur()
        finally:
            server.terminate()

    workshop(course, "override", STUDENT, "fit_normal", "1")
    workshop(course, "grade", "--force")
    row = grades(course)[STUDENT]
    assert (row["manual_points"], row["total"]) == ("3.5", "9.5")
    feedback = (course / "feedback" / STUDENT / "estimation/feedback.html").read_text()
    assert "And σ?" in feedback and "9.5 of 100 points" in feedback
    assert not any("Marking guide" in p.read_text() for p in course.glob("autograded/*/*/*.ipynb"))
