"""One notebook as a page of the website."""

import base64
import copy
import re
from html import escape
from urllib.parse import quote

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from helpers.display import WITHOUT_WIDGETS
from workshop.course.master import Kind, Master, MasterCell
from workshop.files import digest
from workshop.markup.pictures import inline_attachments

IN_THE_NOTEBOOK = "{.in-notebook}\nRun this in your notebook to see the result."


class Page:
    """The student's version, with those of the solution's outputs that give nothing away."""

    def __init__(
        self, master: Master, executed: NotebookNode, links: dict[str, str], with_answers: bool
    ) -> None:
        self.figures: dict[str, bytes] = {}
        self.notebook = new_notebook(metadata={"language_info": {"name": "python"}})
        self._with_answers = with_answers
        self._outputs: dict[str, list[list]] = {}
        for cell in executed.cells:
            self._outputs.setdefault(cell.source.strip(), []).append(cell.get("outputs", []))
        self._answers = {c.metadata.get("nbgrader", {}).get("grade_id"): c for c in executed.cells}

        cells = [cell for cell in master.cells if not cell.tagged("remove-cell")]
        opening = cells[0].released.source if cells and not cells[0].is_code else ""
        found = re.match(r"\s*# (.+)\n*(.*)", opening)
        self.title, self.question = found.groups() if found else (master.name, "")
        buttons = " ".join(
            f'<a class="sd-btn sd-btn-primary" href="{escape(quote(address, safe=":/"))}"'
            f"{' download' * address.startswith('..')}>{words}</a>"
            for words, address in links.items()
        )
        self._prose(f'# {self.title}\n\n<p class="get-notebook">{buttons}</p>')
        first_answer = min(
            (c.index for c in master.of_kind(Kind.ANSWER)), default=len(master.cells)
        )
        for cell in cells:
            if found and cell is cells[0]:
                self._prose(opening[found.end(1) :], cell.released)
            elif cell.kind is Kind.ANSWER:
                self._answer(cell)
            elif not cell.is_code:
                self._prose(cell.released.source, cell.released)
            elif cell.kind is Kind.PROVIDED:
                # After the first answer, any output may show it, unless the author says otherwise.
                self._code(cell, with_answers or cell.index < first_answer or cell.tagged("public"))
        for number, cell in enumerate(self.notebook.cells):
            cell["id"] = f"cell-{number}"

    def card(self, document: str) -> str:
        """Return this page's entry on the landing page."""
        text = self.question.strip("*") if self.question.startswith("**") else ""
        link = f":link: {document}\n:link-type: doc"
        return f":::{{grid-item-card}} {self.title}\n{link}\n\n{text}\n:::\n\n"

    def _prose(self, text: str, original: NotebookNode | None = None) -> None:
        text = inline_attachments(text, original and original.get("attachments"))
        self.notebook.cells.append(new_markdown_cell(text))

    def _answer(self, cell: MasterCell) -> None:
        if cell.is_code:
            self.notebook.cells.append(new_code_cell(cell.released.source))
        if self._with_answers:
            worked = self._answers[cell.id]
            text = f"```python\n{worked.source}\n```" if cell.is_code else worked.source
            self._prose(f"::::{{dropdown}} The worked answer\n\n{text}\n::::", worked)

    def _code(self, cell: MasterCell, is_public: bool) -> None:
        source = cell.released.source
        outputs = copy.deepcopy((self._outputs.get(source.strip()) or [[]]).pop(0))
        shown = new_code_cell(source)
        if cell.tagged("demonstration") and outputs:
            shown.metadata.tags = ["hide-input"]
        self.notebook.cells.append(shown)
        if not is_public:
            pictures = [output for output in outputs if "image/png" in output.get("data", {})]
            if cell.tagged("target") and pictures:
                self._prose("**The plot to aim for:**")
            elif outputs:
                self._prose(IN_THE_NOTEBOOK)
            outputs = pictures if cell.tagged("target") else []
        for output in outputs:
            data = output.get("data", {})
            if data.get("text/plain") == WITHOUT_WIDGETS:
                continue
            if "image/png" in data:
                name = f"figures/{digest(data['image/png'])}.png"
                self.figures[name] = base64.b64decode(data["image/png"])
                alt = output.metadata.get("image/png", {}).get(
                    "alt", "The figure that this code draws"
                )
                self._prose(f"```{{image}} {name}\n:alt: {alt}\n:class: plot\n```")
            elif "text/markdown" in data:
                self._prose(data["text/markdown"])
            else:
                shown.outputs.append(output)
        if outputs and "Slider(" in source:
            self._prose("{.in-notebook}\nIn your notebook, this picture has sliders.")
