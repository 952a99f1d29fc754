import functools
import http.server
import json
import shutil
import threading
from urllib.parse import urldefrag

import pytest
from support import ROOT, examine, workshop

from sample_class.students import solve

ANSWERS = [
    "log_densities",
    "sigma drops out of its equation",
    "optimize.minimize(nll",
    "It undoes things",
]
NEVER = ["HIDDEN", "seed=", "8675309", "Marking guide", "Any order", "Any valid argument"]


@pytest.fixture(scope="module")
def built(released, tmp_path_factory):
    course = shutil.copytree(released, tmp_path_factory.mktemp("site") / "course")
    shutil.copytree(ROOT / "solutions", course / "solutions")
    workshop(course, "site")
    return course


@pytest.fixture(scope="module")
def address(built):
    """The site, served under a path prefix."""
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=built)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/build/site/"
        server.shutdown()


def found_in(course, phrases):
    files = [
        p for p in (course / "build/site").rglob("*") if p.is_file() and "_static" not in p.parts
    ]
    text = "".join(path.read_text(errors="replace") for path in files)
    return [phrase for phrase in phrases if phrase in text]


def test_every_page_loads_cleanly(built, address, browser):
    page, problems, links = browser.new_page(viewport={"width": 390, "height": 800}), [], set()
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    page.on("pageerror", lambda error: problems.append(error.message))
    page.on("requestfailed", lambda request: problems.append(request.url))
    page.on(
        "response",
        lambda r: (r.status < 400 and r.url.startswith(address)) or problems.append(r.url),
    )
    site = built / "build/site"
    names = [p.relative_to(site) for p in site.rglob("*.html") if "_static" not in p.parts]
    assert len(names) == 11
    for name in names:
        page.goto(f"{address}{name}", wait_until="networkidle")
        page.evaluate("window.MathJax?.startup?.promise")
        assert page.locator(".math:not(:has(mjx-container)), mjx-merror").count() == 0, name
        assert page.evaluate("document.documentElement.scrollWidth") <= 390, name
        page.evaluate("document.querySelectorAll('code, pre').forEach(code => code.remove())")
        assert "$" not in page.inner_text("main"), name
        assert page.locator("article img:not([alt]), article img[alt='']").count() == 0
        links |= set(page.eval_on_selector_all("a[href]", "all => all.map(a => a.href)"))
        if name.stem[:3] in ("3_1", "3_2", "3_3", "3_4", "3_5", "3_6"):
            assert page.get_by_text("The plot to aim for").count() == 1
    assert problems == []
    own = {urldefrag(link).url for link in links if link.startswith("http://127.0.0.1")}
    assert [link for link in own if not page.request.get(link).ok] == []
    assert not any("colab" in link for link in links)

    page.goto(f"{address}search.html?q=rayleigh")
    page.locator("#search-results a", has_text="The Rayleigh distribution").first.wait_for()


def test_a_downloaded_notebook_can_get_full_marks(built, graders):
    notebook = json.loads((built / "build/site/downloads/estimation/3_4_map.ipynb").read_bytes())
    for cell in notebook["cells"]:
        cell["source"] = "".join(cell["source"])
    result = examine(graders["estimation"], {"a.ipynb": solve(notebook)})
    assert (result.notebooks["3_4_map"].points, result.notebooks["3_4_map"].notes[1:]) == (20, [])


def test_answers_appear_only_on_request(built, tmp_path):
    assert found_in(built, ANSWERS + NEVER + ["1.838"]) == []
    course = shutil.copytree(built, tmp_path / "course")
    with (course / "nbgrader_config.py").open("a") as config:
        config.write('c.Workshop.student_versions = "https://github.com/o/r/tree/main/hw"\n')
    workshop(course, "site", "--solutions", "estimation")
    colab = "colab.research.google.com/github/o/r/blob/main/hw/estimation/3_1_normal.ipynb"
    assert found_in(course, [*ANSWERS, *NEVER, colab]) == [*ANSWERS[:2], colab]
    workshop(course, "site")
    assert found_in(course, ANSWERS + NEVER) == []
