"""One notebook as a page of the website."""

import ast
import re
from html import escape
from urllib.parse import quote

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from workshop.course.master import Kind, Master, MasterCell
from workshop.course.python_source import statements
from workshop.publishing.site import CONCEPT, FIGURE, outputs
from workshop.publishing.site.prose import for_the_site, split_opening
from workshop.publishing.site.runs import Outputs

FOLDS = {
    "code": "Show the code",
    "answer": "The worked answer",
    "withheld": "In the notebook: a result that would give an answer away",
    "result": "The result<span>: choose an answer first</span>",
}


class Page:
    """The student's version, with those of the solution's outputs that give nothing away."""

    def __init__(
        self, master: Master, run: Outputs, links: dict[str, str], solution: NotebookNode | None
    ) -> None:
        """`solution` is given only if the answers are to be published."""
        self.files: dict[str, bytes] = {}
        self.notebook = new_notebook(metadata={"language_info": {"name": "python"}})
        worked = solution.cells if solution else []
        self._worked = {c.metadata.get("nbgrader", {}).get("grade_id"): c for c in worked}
        self._open_fold = ""  # it takes in the start of the prose that follows
        self._after_question = False

        cells = [cell for cell in master.cells if not cell.tagged("remove-cell")]
        opening = for_the_site(cells[0].released) if cells and not cells[0].is_code else ""
        found = re.match(r"\s*# (.+)\n*(.*)", opening)
        self.title, self.question = found.groups() if found else (master.name, "")
        buttons = " ".join(_button(words, address) for words, address in links.items())
        get_notebook = f'<p class="get-notebook">{buttons}</p>'
        self._add(f"# {self.title}\n\n{get_notebook}")
        answers = master.of_kind(Kind.ANSWER)
        first_answer = answers[0].index if answers else len(master.cells)
        for cell in cells:
            if found and cell is cells[0]:
                self._add(opening[found.end(1) :])
            elif cell.kind is Kind.ANSWER:
                self._answer(cell)
            elif not cell.is_code:
                self._prose(cell)
            elif cell.kind is Kind.PROVIDED:
                # After the first answer, any output may show it, unless the author says otherwise.
                is_public = bool(solution) or cell.index < first_answer or cell.tagged("public")
                self._code(cell, run[cell.index], is_public)
        self._close_fold()
        if master.of_kind(Kind.TEST):
            self._add("**Now try it yourself.** The notebook checks your work.")
        self._add(get_notebook)
        for number, cell in enumerate(self.notebook.cells):
            cell["id"] = f"cell-{number}"

    def card(self, document: str) -> str:
        """Return this page's entry on the landing page."""
        text = self.question.strip("*") if self.question.startswith("**") else ""
        link = f":link: {document}\n:link-type: doc\n:link-alt: {self.title}"
        return f":::{{grid-item-card}} {self.title}\n{link}\n\n{text}\n:::\n\n"

    def _add(self, markdown: str) -> None:
        if markdown.strip():
            self.notebook.cells.append(new_markdown_cell(markdown))

    def _start_fold(self, kind: str) -> None:
        self._add(f'<details class="fold {kind}"><summary>{FOLDS[kind]}</summary>')

    def _close_fold(self) -> None:
        if self._open_fold:
            self._add("</details>")
        self._open_fold = ""

    def _folded(self, kind: str, markdown: str) -> None:
        self._start_fold(kind)
        self._add(markdown)
        self._add("</details>")

    def _prose(self, cell: MasterCell) -> None:
        text = for_the_site(cell.released)
        if self._open_fold and not cell.tagged("public"):
            reading, text = split_opening(text)
            self._add(reading)
        self._close_fold()
        self._after_question = False
        self._add(text)

    def _answer(self, cell: MasterCell) -> None:
        self._close_fold()
        self._after_question = False
        if cell.is_code and not _is_blank(cell.released.source):
            self._add(_fenced(cell.released.source))
        if worked := self._worked.get(cell.id):
            self._folded("answer", _fenced(worked.source) if cell.is_code else for_the_site(worked))

    def _code(self, cell: MasterCell, given: list[NotebookNode], is_public: bool) -> None:
        given = [output for output in given if output.get("name") != "stderr"]
        is_target = not is_public and cell.tagged("target") and any(map(_is_picture, given))
        shown = given if is_public else [each for each in given if is_target and _is_picture(each)]
        asks = any(CONCEPT in output.get("data", {}) for output in shown)
        fold = "withheld" if given and not shown else ""
        if shown and self._after_question and not asks:
            fold = "result"
        if fold != "withheld" or self._open_fold != fold:  # neighbours share one
            self._close_fold()
            if fold:
                self._start_fold(fold)
        self._open_fold = fold
        self._after_question = asks or (self._after_question and not given)

        code = _fenced(cell.released.source)
        if not cell.tagged("demonstration"):
            self._add(code)
        if is_target:
            self._add("**The plot to aim for:**")
        if fold == "withheld":
            self._add("{.in-notebook .no-search}\nThe notebook shows this once you have answered.")
        for output in shown:
            self._output(output)
        if cell.tagged("demonstration") and not (asks and len(shown) == 1):
            self._folded("code", f"{{.no-search}}\n{code}")

    def _output(self, output: NotebookNode) -> None:
        data = output.get("data", {})
        if FIGURE in data:
            self._add(outputs.figure(data[FIGURE], self.files))
        elif CONCEPT in data:
            self._add(outputs.concept(data[CONCEPT]))
        elif "text/markdown" in data:
            self._add(data["text/markdown"])
        else:
            if output.output_type == "error":  # its traceback may quote an answer
                output = new_output(
                    "stream", name="stderr", text=f"{output.ename}: {output.evalue}"
                )
            metadata = {"tags": ["remove-input"]}  # a cell with no source at all would be dropped
            self.notebook.cells.append(new_code_cell("...", outputs=[output], metadata=metadata))


def _button(words: str, address: str) -> str:
    href = escape(quote(address, safe=":/"))
    download = " download" if address.startswith("..") else ""
    return f'<a class="sd-btn sd-btn-primary" href="{href}"{download}>{words}</a>'


def _is_picture(output: NotebookNode) -> bool:
    return bool({FIGURE, "image/png"} & set(output.get("data", {})))


def _is_blank(stub: str) -> bool:
    """Tell whether a stub is only room to type in, as the string of a derivation is."""
    match statements(stub):
        case [ast.Assign(value=ast.Constant(value=str()))]:
            return True
    return False


def _fenced(code: str) -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", code)), default=0))
    return f"{fence}ipython3\n{code}\n{fence}" if code.strip() else ""
