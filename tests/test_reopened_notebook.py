"""A saved notebook, opened again in JupyterLab with a new kernel."""

from playwright.sync_api import expect
from test_jupyterlab import lab  # noqa: F401

CELL = """import helpers; from helpers.checks import Concept
helpers.explore(lambda ax, a: ax.plot([0, a]), "A line.", a=helpers.Slider(0, 1, 1))
Concept("c", "Which?", {"this": "Yes.", "that": "No."}, "a").ask()"""
NOTE = "e => getComputedStyle(e, '::before').content"


def test_controls_without_a_kernel_say_what_to_do(lab):  # noqa: F811
    lab.locator(".jp-CodeCell .cm-content", has_text="use_style").fill(CELL)
    lab.keyboard.press("Control+Enter")
    expect(lab.locator(".noUi-base")).to_be_visible(timeout=60_000)
    expect(lab.get_by_role("button", name="b", exact=True)).to_be_visible()
    lab.evaluate("jupyterapp.commands.execute('docmanager:save')")
    lab.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
    lab.reload()
    errors = lab.get_by_text("Error displaying widget")
    expect(errors).to_have_count(2, timeout=60_000)
    for error in errors.all():
        expect(error).to_be_hidden()
        assert "Run this cell" in error.evaluate(NOTE)
    expect(lab.locator(".jp-RenderedImage img")).to_be_visible()
