"""A student's first minutes in JupyterLab, in a real browser."""

import json
import shutil
import subprocess
import sys
import time

import pytest
from playwright.sync_api import expect
from support import ENVIRONMENT


@pytest.fixture
def lab(released, browser, tmp_path):
    (tmp_path / "work").mkdir()
    shutil.copy(released / "release/estimation/3_1_normal.ipynb", tmp_path / "work")
    settings = tmp_path / "config/lab/user-settings/@jupyterlab/notebook-extension"
    settings.mkdir(parents=True)
    (settings / "tracker.jupyterlab-settings").write_text('{"windowingMode": "none"}')
    options = "--no-browser --allow-root --ip=127.0.0.1 --port=0 --expose-app-in-browser"
    options += " --LabApp.news_url=None --LabApp.extension_manager=readonly"
    options += " --LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"
    folders = {"JUPYTER_CONFIG_DIR": tmp_path / "config", "JUPYTER_RUNTIME_DIR": tmp_path / "run"}
    with subprocess.Popen(
        [sys.executable, "-m", "jupyterlab", *options.split()],
        cwd=tmp_path / "work",
        env=ENVIRONMENT | {name: str(folder) for name, folder in folders.items()},
    ) as server:
        try:
            while not list(tmp_path.glob("run/jpserver-*-open.html")) and server.poll() is None:
                time.sleep(0.1)
            info = json.loads(next(tmp_path.glob("run/jpserver-*.json")).read_text())
            page = browser.new_page(viewport={"width": 1200, "height": 900})
            page.set_default_timeout(60_000)
            page.goto(f"{info['url']}lab/tree/3_1_normal.ipynb?token={info['token']}")
            page.get_by_text("| Idle").wait_for()
            yield page
        finally:
            server.terminate()


def answer(page, source):
    page.locator(".jp-CodeCell .cm-content", has_text="def fit_normal(x)").fill(source)
    page.keyboard.press("Shift+Enter")
    page.keyboard.press("Shift+Enter")


def test_a_slider_a_wrong_answer_and_a_right_one(lab):
    lab.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
    outputs = lab.locator(".jp-OutputArea-output")
    expect(outputs.filter(has_text="4 of 4 checked answers still open")).to_have_count(
        1, timeout=60_000
    )
    expect(lab.locator(".jp-CodeCell").first.locator(".cm-content")).to_be_hidden()

    picture = lab.locator(".jp-RenderedImage img").first
    before = picture.get_attribute("src")
    lab.locator(".noUi-base").first.click(position={"x": 50, "y": 2})
    expect(picture).not_to_have_attribute("src", before, timeout=30_000)

    lab.get_by_role("button", name="c", exact=True).nth(1).click()
    expect(outputs.filter(has_text="a density can exceed 1")).to_have_count(1, timeout=30_000)

    answer(lab, "def fit_normal(x): return x.mean(), x.std(ddof=1)")
    expect(outputs.filter(has_text="Not yet: fit_normal")).to_contain_text(
        "1.118 times too large", timeout=30_000
    )
    answer(lab, "def fit_normal(x): return x.mean(), x.std()")
    expect(outputs.filter(has_text="Right: fit_normal")).to_have_count(1, timeout=30_000)

    steps = 'normal_steps = r"""\nmu_hat = sum(x_i) / (N - 1)\n"""'
    lab.locator(".jp-CodeCell .cm-content", has_text="YOUR STEPS HERE").fill(steps)
    lab.keyboard.press("Shift+Enter")
    lab.keyboard.press("Shift+Enter")
    verdict = outputs.filter(has_text="Line 1 is the first wrong one")
    expect(verdict.locator("td mjx-mfrac")).to_have_count(1, timeout=30_000)


def test_the_widgets_in_the_form_that_colab_gets(lab):
    first = lab.locator(".jp-CodeCell .cm-content", has_text="use_style")
    first.fill(f"{first.inner_text()}\nimport sys\nsys.modules['google.colab'] = sys")
    lab.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
    picture = lab.locator(".widget-output .jp-RenderedImage img").first
    before = picture.get_attribute("src")
    lab.locator(".noUi-base").first.click(position={"x": 50, "y": 2})
    expect(picture).not_to_have_attribute("src", before, timeout=30_000)
