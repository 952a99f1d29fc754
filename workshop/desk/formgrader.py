"""nbgrader's formgrader, on this machine only, with the model answers at hand."""

import os
import secrets
import textwrap
from typing import Any

from jupyter_server.serverapp import ServerApp
from nbconvert import HTMLExporter
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell
from traitlets.config import Config

from workshop.course.folders import Course
from workshop.course.master import Kind, Master
from workshop.publishing.solutions import without_markers

# The formgrader's own scripts are inline. Nothing may come from, or go to, another host.
POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; frame-ancestors 'self'"


def make_server(
    course: Course, masters: dict[str, list[Master]], port: int, browser: bool
) -> tuple[ServerApp, str]:
    """Return the server, ready to start, and the address at which to mark."""

    def for_marker(notebook: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        for master in masters.get(resources["assignment_id"], []):
            if master.name == resources["notebook_id"]:
                notebook.cells = _with_guides(master, notebook.cells)
        return notebook, resources

    os.chdir(course.root)  # where the formgrader reads its configuration
    token, page = secrets.token_hex(24), "/formgrader/gradebook"
    page += f"/{next(iter(masters))}" if len(masters) == 1 else ""
    config = Config()
    config.Application.log_level = "ERROR"
    config.IdentityProvider.cookie_options = {"path": "/"}  # the formgrader would leave it empty
    config.ServerApp.update(
        ip="127.0.0.1",
        port=port,
        root_dir=str(course.root),
        default_url=page,
        open_browser=browser,
        allow_root=True,
        answer_yes=True,
        terminals_enabled=False,
        tornado_settings={"headers": {"Content-Security-Policy": POLICY}},
    )
    server = ServerApp.instance(config=config)
    server.initialize(["--ip=127.0.0.1", f"--IdentityProvider.token={token}"])

    settings = server.web_app.settings
    pages = Config(settings["nbgrader_exporter"].config.copy())
    pages.HTMLExporter.update(course.config.HTMLExporter)
    settings["nbgrader_exporter"] = HTMLExporter(config=pages)
    settings["nbgrader_exporter"].register_preprocessor(for_marker, enabled=True)
    return server, f"http://127.0.0.1:{server.port}{page}?token={token}"


def _with_guides(master: Master, cells: list[NotebookNode]) -> list[NotebookNode]:
    """Leave out the lesson, but for the questions, and put each guide below its answer."""
    questions = {cell.index - 1 for cell in master.of_kind(Kind.ANSWER)}
    lesson = {c.released.source for c in master.of_kind(Kind.PROVIDED) if c.index not in questions}
    marked = {cell.id: cell for cell in master.graded_cells if cell.kind is not Kind.TEST}
    shown = []
    for cell in cells:
        if cell.source in lesson and not cell.get("outputs"):
            continue
        shown.append(cell)
        if question := marked.get(cell.metadata.get("nbgrader", {}).get("grade_id")):
            text = without_markers(question.solution)
            guide = "**Model answer, for the marker only**\n\n"
            guide += f"```\n{text}\n```" if question.is_code else text
            shown.append(new_markdown_cell(textwrap.indent(guide, "> ", lambda _: True)))
            del shown[-1]["id"]
    return shown
