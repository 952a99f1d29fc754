"""Finding each copy of each notebook among a student's files. One file may hold several."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from workshop.course.master import Kind, Master
from workshop.course.python_source import bound_names
from workshop.submissions.notebook_file import Cell, squeezed
from workshop.submissions.uploads import File, UploadedNotebook


@dataclass(eq=False)
class Copy:
    file: File
    cells: list[Cell]
    whole: bool  # and not just a few cells
    pasted: bool = False  # into a copy of another notebook


class CopyFinder:
    def __init__(self, masters: list[Master]) -> None:
        self._masters = {master.name: master for master in masters}
        texts, ids = defaultdict(set), defaultdict(set)
        for master in masters:
            for cell in master.cells:
                ids[cell.id].add(master)
                if cell.kind is not Kind.ANSWER:
                    texts[squeezed(cell.released.source)].add(master)
        self._given = set(texts)
        # The cells and the ids that only one notebook has.
        self._landmarks = {text: [*m][0] for text, m in texts.items() if len(m) == 1 and text}
        self._own_ids = {id: [*owners][0] for id, owners in ids.items() if len(owners) == 1 and id}
        self._landmark_counts = Counter(self._landmarks.values())
        self._names = {
            master: set().union(*(bound_names(c.solution) for c in master.cells if c.is_code))
            for master in masters
        }

    def find(self, notebooks: list[UploadedNotebook]) -> dict[Master, list[Copy]]:
        copies: dict[Master, list[Copy]] = {master: [] for master in self._masters.values()}
        for notebook in notebooks:
            file, cells = notebook.file, notebook.cells
            host = self._masters[notebook.match.notebook]
            if len(sections := self._sections(cells, host)) > 1:
                for master in sections:
                    copies[master].append(Copy(file, self._section(master, sections), whole=True))
            else:
                copies[host].append(Copy(file, cells, notebook.match.whole))
            for master in copies.keys() - sections.keys():
                if any(self._is_answer_to(master, cell, [*sections]) for cell in cells):
                    copies[master].append(Copy(file, cells, whole=False, pasted=True))
        return copies

    def _sections(self, cells: list[Cell], host: Master) -> dict[Master, list[Cell]]:
        """Split a file that was merged from several notebooks."""
        texts = [squeezed(cell.source) for cell in cells]
        found = Counter(self._landmarks[text] for text in set(texts) & self._landmarks.keys())
        present = {host} | {m for m, count in found.items() if count > self._landmark_counts[m] / 2}
        owners = [self._landmarks.get(text) for text in texts]
        current = next((owner for owner in owners if owner in present), host)
        sections: dict[Master, list[Cell]] = defaultdict(list, {host: []})
        for cell, owner in zip(cells, owners, strict=True):
            current = owner if owner in present else current
            labelled = self._own_ids.get(cell.grade_id)
            sections[labelled if labelled in present else current].append(cell)
        return sections

    def _section(self, master: Master, sections: dict[Master, list[Cell]]) -> list[Cell]:
        """Return one notebook's cells, and then the student's other code, which they may use."""
        asked = set().union(*(cell.answer_names for cell in master.cells))
        borrowed = [
            Cell(cell.source, is_code=True)
            for other, cells in sections.items()
            for cell in cells
            if other is not master and cell.is_code and squeezed(cell.source) not in self._given
            if (names := bound_names(cell.source)) and not names & asked & self._names[other]
        ]
        return sections[master] + borrowed

    def _is_answer_to(self, master: Master, cell: Cell, hosts: list[Master]) -> bool:
        """Tell whether a cell answers this notebook, and can't be meant for the file's own."""
        answers = master.of_kind(Kind.ANSWER)
        if self._own_ids.get(cell.grade_id) is master:
            return any(answer.id == cell.grade_id for answer in answers)
        asked = set().union(*(answer.answer_names for answer in answers))
        asked = asked.difference(*(self._names[host] for host in hosts))
        defines_one = cell.is_code and not asked.isdisjoint(bound_names(cell.source))
        return defines_one and squeezed(cell.source) not in self._given
