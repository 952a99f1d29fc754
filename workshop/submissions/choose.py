"""Deciding which of a student's files counts for each notebook."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from workshop.course.master import Master
from workshop.grading.repair import Repaired, repair
from workshop.submissions.archives import Allowance, Entry, Unreadable, unpacked
from workshop.submissions.notebook_file import read_cells
from workshop.submissions.originals import Inbox, Receipt
from workshop.submissions.recognise import Catalogue, names_notebook

MOST_CONTENDERS = 6
MOST_LISTED = 12
PAPERWORK = ("timestamp.txt", "Blackboard's receipt")


@dataclass(eq=False)
class File:
    name: str
    data: bytes
    receipt: Receipt
    problem: str = ""

    def supersedes(self, other: "File") -> bool:
        """Tell whether this file was clearly handed in later than the other."""
        mine, theirs = self.receipt, other.receipt
        if mine.label.attempt and theirs.label.attempt and mine.label.lms == theirs.label.lms:
            # Canvas numbers files, not attempts: only a second upload of one name replaces it.
            side_by_side = mine.label.lms == "canvas" and mine.batch == theirs.batch
            if side_by_side and _upload_name(mine) != _upload_name(theirs):
                return False
            if mine.label.attempt != theirs.label.attempt:
                return mine.label.attempt > theirs.label.attempt
        return mine.batch > theirs.batch


@dataclass(eq=False)
class Candidate:
    file: File
    repaired: Repaired
    whole: bool


@dataclass
class Choice:
    contenders: dict[str, list[Candidate]] = field(default_factory=dict)  # usually one a notebook
    extras: list[File] = field(default_factory=list)  # data and modules
    notes: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    unreadable: bool = False

    def files_beside(self, notebook: File) -> dict[str, bytes]:
        folder = PurePosixPath(notebook.name).parent
        return {
            str(path.relative_to(folder)): file.data
            for file in self.extras
            if (path := PurePosixPath(file.name)).is_relative_to(folder)
        }


def choose(
    inbox: Inbox, assignment: str, masters: list[Master], catalogue: Catalogue, given: set[str]
) -> Choice:
    """`given` names the support files that the assignment itself brings."""
    choice, broken, readable, others = Choice(), [], [], []
    by_name = {master.name: master for master in masters}
    candidates = defaultdict(list)
    for file in _files(inbox):
        is_given = PurePosixPath(file.name).name in {PurePosixPath(name).name for name in given}
        try:
            if file.problem:
                raise Unreadable(file.problem)
            cells = read_cells(file.name, file.data)
        except Unreadable as problem:
            cells, file.problem = None, "" if is_given else str(problem)
        if cells is None:
            choice.extras += [file] if file.data else []
            if file.problem:
                broken.append(file)
            elif not is_given and not file.name.endswith(PAPERWORK):
                others.append(f"{file.name} is not a notebook")
            continue
        match = catalogue.recognise(file.name, cells, assignment)
        if match is None or match.assignment != assignment:
            file.problem = "is not a notebook of this assignment"
            broken.append(file)
            continue
        readable.append((file, cells))
        candidates[match.notebook].append(
            Candidate(file, repair(by_name[match.notebook], cells), match.whole)
        )

    listed = list(dict.fromkeys([f"{file.name} {file.problem}" for file in broken] + others))
    choice.notes += listed[:MOST_LISTED]
    if len(listed) > MOST_LISTED:
        choice.notes.append(f"{len(listed) - MOST_LISTED:,} more files were not graded")
    for master in (master for master in masters if master.graded_cells):
        found = candidates[master.name]
        if all(candidate.repaired.untouched for candidate in found):
            # Several exercises may have been pasted into one notebook.
            pasted = [Candidate(file, repair(master, cells), False) for file, cells in readable]
            found += [candidate for candidate in pasted if _holds_all_code(candidate, master)]
        _decide(master, found, [f for f in broken if _may_be(f, master, masters)], choice)
    if not choice.contenders and not choice.unreadable and inbox.receipts:
        choice.unreadable = True
        choice.notes.append("no file is a notebook with this assignment's questions")
    return choice


def _decide(master: Master, found: list[Candidate], broken: list[File], choice: Choice) -> None:
    worked = [candidate for candidate in found if not candidate.repaired.untouched]
    if not worked and broken:
        choice.unreadable = True
    if not found:
        choice.notes += [] if broken else [f"{master.name} was not handed in"]
        return
    found = worked or found[-1:]
    latest = [c for c in found if not any(o.whole and o.file.supersedes(c.file) for o in found)]
    distinct = {candidate.file.data: candidate for candidate in latest or found[-1:]}
    choice.contenders[master.name] = list(distinct.values())[-MOST_CONTENDERS:]
    for file in broken if worked else []:
        if all(file.supersedes(candidate.file) for candidate in distinct.values()):
            choice.doubts.append(
                f"{master.name}: the earlier work was kept, as the later {file.name} {file.problem}"
            )


def _files(inbox: Inbox) -> list[File]:
    files = []
    allowances: dict[int, Allowance] = defaultdict(Allowance)
    for receipt in inbox.receipts:
        if receipt.problem:
            files.append(File(receipt.label.file, b"", receipt, receipt.problem))
            continue
        path = inbox.path(receipt)
        entry = Entry(receipt.label.file, path.stat().st_size, path.read_bytes)
        for name, data in unpacked(entry, allowances[receipt.batch]):
            if isinstance(data, Unreadable):
                files.append(File(name, b"", receipt, str(data)))
            else:
                files.append(File(name, data, receipt))
    return files


def _may_be(file: File, master: Master, masters: list[Master]) -> bool:
    """Tell whether an unreadable file could have been this notebook."""

    def points_to(each: Master) -> bool:
        ids = [f'"{cell.id}"'.encode() for cell in each.cells if cell.id and cell.answer_names]
        return names_notebook(file.name, each.name) or any(id in file.data for id in ids)

    return points_to(master) or not any(map(points_to, masters))


def _holds_all_code(candidate: Candidate, master: Master) -> bool:
    named = {cell.id for cell in master.cells if cell.answer_names}
    return bool(named) and named <= candidate.repaired.answers.keys()


def _upload_name(receipt: Receipt) -> str:
    return re.sub(r"-\d+(?=\.\w+$)", "", receipt.label.file)
