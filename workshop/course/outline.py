"""A notebook as a list of questions, each with its title, its prompt and its cells."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from workshop.course.master import Kind, Master, MasterCell

Key = tuple[str, str]  # a notebook and a cell in it
MILESTONE = re.compile(r"questions\.(\w+)\.check\(.*milestone=[\"'](\w+)")
HEADING = re.compile(r"^```.*?^```|^#+ +([^\n]+)", re.MULTILINE | re.DOTALL)
POINTS_IN_BRACKETS = re.compile(r"\s*[(\[][^()]*\b(points?|pts?|marks?)\b[^()]*[)\]]", re.I)


@dataclass(eq=False)
class Question:
    master: Master
    cells: list[MasterCell]  # that carry points: one, or each milestone of a derivation
    answers: list[MasterCell]
    prompt: list[MasterCell]  # the prose that stands right above it
    title: str
    is_further_test: bool = False  # of the same answers as the question before

    @property
    def id(self) -> str:
        return self.cells[0].id

    @property
    def kind(self) -> Kind:
        return self.cells[0].kind

    @cached_property
    def keys(self) -> list[Key]:
        return [(self.master.name, cell.id) for cell in self.cells]

    @property
    def assignment(self) -> str:
        return self.master.path.parent.name

    @property
    def points(self) -> float:
        return sum(cell.points or 0 for cell in self.cells)

    @property
    def milestones(self) -> list[str]:
        """Return their names, or nothing if this is no derivation."""
        found = (MILESTONE.match(cell.released.source) for cell in self.cells)
        return [each[2].replace("_", " ") for each in found if each and self.kind is Kind.TEST]

    @property
    def is_prose(self) -> bool:
        return self.kind is Kind.ANSWER and not self.cells[0].is_code

    @property
    def comment_cell(self) -> str:
        """nbgrader keeps a comment for each answer and task, and none for a test."""
        if self.kind is Kind.TEST:
            return self.answers[-1].id if self.answers else ""
        return self.id

    def title_of(self, cell: MasterCell) -> str:
        milestones = dict(zip(self.cells, self.milestones, strict=False))
        return f"{self.title} ({milestones[cell]})" if len(milestones) > 1 else self.title


def questions_in(master: Master) -> list[Question]:
    questions: list[Question] = []
    untested: list[MasterCell] = []
    latest: list[MasterCell] = []
    prompt: list[MasterCell] = []
    heading = ""
    for cell in master.cells:
        if cell.kind in (Kind.PROVIDED, Kind.TASK) and not cell.is_code:
            heading = [heading, *filter(None, HEADING.findall(cell.released.source))][-1]
        if cell.kind is Kind.PROVIDED and not cell.is_code and not untested:
            goes_on = prompt and prompt[-1].index == cell.index - 1
            prompt = [*prompt, cell] if goes_on and not cell.text.startswith("#") else [cell]
        if cell.kind is Kind.ANSWER and cell.points is None:
            untested.append(cell)
        elif cell.kind is Kind.ANSWER:
            latest = [cell] if cell.is_code else latest
            questions.append(Question(master, [cell], [cell], prompt, heading))
        elif cell.kind is Kind.TASK:
            questions.append(Question(master, [cell], [], [cell], heading))
        elif cell.kind is Kind.TEST:
            derivation = _derivation(cell)
            if derivation and questions and derivation == _derivation(questions[-1].cells[0]):
                questions[-1].cells.append(cell)
                continue
            is_further = not untested
            latest, untested = untested or latest, []
            questions.append(Question(master, [cell], latest, prompt, heading, is_further))
    _finish_titles(questions)
    return questions


def notebook_title(master: Master) -> str:
    prose = next((cell.released.source for cell in master.cells if not cell.is_code), "")
    found = re.match(r"\s*# +(.+)", prose)
    return _plain(found[1]) if found else master.name


def _derivation(test: MasterCell) -> str:
    found = MILESTONE.match(test.released.source)
    return found[1] if found else ""


def _finish_titles(questions: list[Question]) -> None:
    """Each starts as the heading above it. Add what tells it from the others there."""
    under_heading = Counter(question.title for question in questions)
    for question in questions:
        heading = _plain(question.title)
        is_enough = heading and under_heading[question.title] == 1 and question.kind is Kind.TEST
        parts = dict.fromkeys([heading, "" if is_enough else _own_name(question)])
        question.title = ": ".join(filter(None, parts)) or "Question"
    uses, seen = Counter(question.title for question in questions), Counter[str]()
    for question in (question for question in questions if uses[question.title] > 1):
        seen[question.title] += 1
        question.title += f", part {seen[question.title]}"


def _own_name(question: Question) -> str:
    """Return the name that the student must define, or the bold words that open the prompt."""
    names = sorted(name for answer in question.answers for name in answer.answer_names)
    if question.milestones:
        return "Derivation"
    if names:
        return ", ".join(names[:3])
    text = "\n".join(cell.released.source for cell in question.prompt)
    leads = re.findall(r"^\*\*(.{3,60}?)\*\*", text, re.MULTILINE)
    if leads:
        return _plain(leads[-1])
    return "Written answer" if question.is_prose else ""


def _plain(title: str) -> str:
    return re.sub(r"[*`$\\]|<[^<>]*>", "", POINTS_IN_BRACKETS.sub("", title)).strip(" .:#")
