"""Steps that `workshop.settings` adds to nbgrader's pipelines, so that nothing leaks or runs."""

import re
from typing import Any

from nbformat import NotebookNode, from_dict
from nbformat.v4 import new_output
from nbgrader import utils
from nbgrader.preprocessors import (
    ClearHiddenTests,
    ClearMarkScheme,
    ClearSolutions,
    NbGraderPreprocessor,
)

from helpers.stub import STUB
from workshop.markup.pictures import inline_attachments, linked_attachments
from workshop.markup.safe_html import harmless

Step = tuple[NotebookNode, Any]


class DropLeftovers(NbGraderPreprocessor):
    """nbgrader clears a model answer's text, but leaves its pictures and the widgets' state."""

    def preprocess(self, nb: NotebookNode, resources: Any) -> Step:
        nb.metadata.pop("widgets", None)
        for cell in nb.cells:
            if attachments := cell.get("attachments"):
                shown = linked_attachments(cell.source, attachments)
                cell.attachments = from_dict({name: attachments[name] for name in shown})
        return nb, resources


class StubInStrings(NbGraderPreprocessor):
    """nbgrader leaves its stub for code even where the answer is typed into a string."""

    def preprocess_cell(self, cell: NotebookNode, resources: Any, index: int) -> Step:
        stub = ClearSolutions(parent=self).code_stub.get("python", "")
        in_string = rf'(?<=""")\n{re.escape(stub)}\n(?=""")'
        if utils.is_solution(cell) and re.search(in_string, cell.source):
            cell.source = re.sub(in_string, f"\n# {STUB}\n", cell.source)
            cell.metadata.nbgrader.checksum = utils.compute_checksum(cell)
        return cell, resources


class HideHiddenTests(NbGraderPreprocessor):
    """Keep hidden tests, their tracebacks and marking guides out of stock feedback."""

    def preprocess_cell(self, cell: NotebookNode, resources: Any, index: int) -> Step:
        if utils.is_task(cell):
            ClearMarkScheme(parent=self).preprocess_cell(cell, resources, index)
        elif utils.is_grade(cell) and not utils.is_solution(cell):
            whole = cell.source
            ClearHiddenTests(parent=self).preprocess_cell(cell, resources, index)
            if cell.source != whole:
                text = "A test failed.\n" if utils.has_failed(cell) else "The tests ran.\n"
                cell.outputs = [new_output("stream", name="stdout", text=text)]
        return cell, resources


class KeepHarmlessOutputs(NbGraderPreprocessor):
    """Reduce a submission to what is safe to show, before it becomes a page."""

    def preprocess(self, nb: NotebookNode, resources: Any) -> Step:
        nb.metadata.pop("widgets", None)
        for cell in nb.cells:
            cell.metadata = from_dict({k: v for k, v in cell.metadata.items() if k == "nbgrader"})
            if cell.cell_type == "code":
                cell.outputs = from_dict([safe for o in cell.outputs if (safe := harmless(o))])
            else:
                cell.cell_type = "markdown"
                cell.source = inline_attachments(cell.source, cell.pop("attachments", {}))
        return nb, resources
