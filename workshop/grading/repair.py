"""Copying the student's answers into a fresh copy of the instructor's notebook.

The instructor's supplies every provided and test cell, in its own order. The student supplies the
answers, wherever they were typed, and their own cells. Where the file can be read in more than
one way, the other readings come along, and the judge sees whether it matters.
"""

import ast
import re
from collections import defaultdict

from nbgrader import utils

from workshop.course.master import Kind, Master, MasterCell
from workshop.course.python_source import (
    bound_by,
    bound_names,
    essence,
    needed_names,
    parse,
    statements,
)
from workshop.grading.matching import origins
from workshop.grading.rebuilt import Contributions, Part, Rebuilt
from workshop.grading.written_answers import added_text, find_prose
from workshop.submissions.notebook_file import Cell, squeezed

MOST_READINGS = 8
TEXT_STUB = "YOUR ANSWER HERE"


def repair(master: Master, cells: list[Cell]) -> Rebuilt:
    work = _sort(master, cells)
    for slot in master.of_kind(Kind.ANSWER):
        if slot.is_code:
            _find_code(slot, work)
    find_prose(master, work)
    parts = _assemble(master, work)
    _move_up_helpers(parts, work.notes)
    _label_further_definitions(parts)
    return Rebuilt(parts, _other_readings(parts), list(dict.fromkeys(work.notes)))


def _sort(master: Master, cells: list[Cell]) -> Contributions:
    found = origins(master, cells)
    work = Contributions(present={origin for origin in found if origin})
    order = [origin.index for origin in dict.fromkeys(filter(None, found))]
    in_order = order == sorted(order)

    for cell, origin, after in zip(cells, found, _anchors(master, found, in_order), strict=True):
        part = Part(cell.source, cell.is_code, after=after, saved=cell.saved)
        if origin is None:
            if cell.source.strip():
                work.own.append(part)
        elif origin.kind is Kind.ANSWER:
            _sort_answer(part, origin, work)
        elif not cell.as_released and squeezed(cell.source) != squeezed(origin.released.source):
            if origin.kind is not Kind.SET_UP and (text := added_text(cell.source, origin, master)):
                work.own.append(Part(text, False, after=origin.index))
            if origin.is_code:
                _sort_edit(part, origin, work)

    if not in_order:
        work.notes.append("put the cells back in order")
    if not any(cell.grade_id for cell in cells):
        work.notes.append("the cells had lost their labels, and were matched by content")
    if lost := [test.id for test in master.of_kind(Kind.TEST) if test not in work.present]:
        work.notes.append(f"put in the test of {', '.join(lost)}, which this copy lacks")
    if any(found.count(slot) > 1 for slot in master.of_kind(Kind.ANSWER)):
        work.notes.append("an answer cell was copied or split")
    return work


def _anchors(master: Master, found: list[MasterCell | None], in_order: bool) -> list[int]:
    """For each cell, return the index of the master's cell that it belongs after."""
    anchors, previous, seen = [], None, set()
    for origin in found:
        if origin and (origin not in seen or origin.kind is Kind.ANSWER):
            previous = origin
            seen.add(origin)
        follows_answer = previous is not None and previous.kind is Kind.ANSWER
        anchors.append((previous.index if previous else -1) if in_order or follows_answer else None)
    # Among shuffled cells, only the answers still say where the student's own cells belong.
    before_answer = len(master.cells) - 1
    for position, origin in reversed(list(enumerate(found))):
        if origin and origin.kind is Kind.ANSWER:
            before_answer = origin.index - 1
        if anchors[position] is None:
            anchors[position] = before_answer
    return anchors  # type: ignore[return-value]


def _sort_answer(part: Part, slot: MasterCell, work: Contributions) -> None:
    stub = slot.released.source
    if slot.is_code and not part.is_code:
        part.source = _unfenced(part.source)
        work.notes.append(f"read the text cell of {slot.id} as code")
    part.is_code, part.after = slot.is_code, slot.index - 1
    blanks = {"", squeezed(stub), squeezed(stub.replace(TEXT_STUB, "")), squeezed(TEXT_STUB)}
    blanks.add(squeezed(slot.text))
    if squeezed(part.source) in blanks or (
        slot.is_code and slot.points is None and essence(part.source) == essence(stub)
    ):
        return
    earlier = work.answers[slot]
    if any(other.source.strip() == part.source.strip() for other in earlier):
        return
    joined = f"{earlier[-1].source}\n{part.source}" if earlier else ""
    is_rest = part.source.lstrip("\n").startswith((" ", "\t")) or not parse(part.source)
    if earlier and slot.is_code and is_rest and parse(joined):
        earlier[-1].source = joined  # it was split in the middle of a function
    else:
        earlier.append(part)


def _sort_edit(part: Part, origin: MasterCell, work: Contributions) -> None:
    given = origin.released.source
    if origin.kind is Kind.SET_UP:
        given = part.source.partition("\n_set_up(")[0]  # as it was in that release
    part.from_provided = True
    if essence(part.source) == essence(given):
        return
    if not utils.is_locked(origin.released) and not origin.tagged("demonstration"):
        if bound_names(part.source) >= bound_names(given) and parse(part.source):
            work.edited[origin] = part
            return
        added = part.source
    else:
        taken = bound_names(origin.full.source) | bound_names(given)
        new = [s for s in statements(part.source) if not set(bound_by(s)) <= taken]
        added = "\n".join(map(ast.unparse, new))
    if origin.kind is not Kind.SET_UP:
        work.notes.append(f"restored the edited cell {origin.id or origin.index + 1}")
    if added.strip():
        after = origin.index - (origin.kind is Kind.TEST)
        work.own.append(Part(added, True, from_provided=True, after=after))


def _find_code(slot: MasterCell, work: Contributions) -> None:
    """If the answer cell doesn't hold its answer, look for that in the other cells."""

    def defines(part: Part) -> bool:
        source = part.source if part.is_code else _unfenced(part.source)
        is_python = part.is_code or parse(source)
        is_stub = essence(source) == essence(slot.released.source)
        return bool(is_python and not is_stub and bound_names(source) & slot.answer_names)

    if any(map(defines, work.answers[slot])):
        return
    shared = [p for parts in [*work.answers.values(), work.edited.values()] for p in parts]
    found = [part for part in shared + work.own if part.is_code and defines(part)]
    found = found[-1:] or [part for part in work.own if defines(part)][-1:]
    if not found and not work.answers[slot] and (slot not in work.present or slot.points):
        found = [p for p in work.own if p.is_code and p.after in (slot.index - 1, slot.index)]
    for part in found:
        if part in work.own:
            work.own.remove(part)
        source = part.source if part.is_code else _unfenced(part.source)
        work.answers[slot].append(Part(source, True, after=slot.index - 1, saved=part.saved))
        work.notes.append(f"found the answer for {slot.id} in another cell")


def _assemble(master: Master, work: Contributions) -> list[Part]:
    own_after = defaultdict(list)
    for part in work.own:
        own_after[part.after].append(part)
    parts = own_after[-1]
    for cell in master.cells:
        given = Part(cell.released.source, cell.is_code, by_student=False)
        theirs = work.answers[cell] if cell.kind is Kind.ANSWER else []
        if theirs and cell.is_code:
            main = [p for p in theirs if bound_names(p.source) & cell.answer_names] or theirs
            main[-1].origin = cell
            for part in theirs:
                part.adds_to = None if part.origin else cell
            parts += theirs
        else:
            if theirs:
                given = Part("\n\n".join(part.source for part in theirs), False)
            elif cell.kind is Kind.ANSWER and cell.is_code and cell not in work.present:
                given.source = ""  # the stub would overwrite an answer that we failed to see
            parts.append(work.edited.get(cell, given))
            parts[-1].origin = cell
        parts += own_after[cell.index]
    return parts


def _move_up_helpers(parts: list[Part], notes: list[str]) -> None:
    """A cell that an answer needs may stand below the test: it ran first, in a live kernel."""
    waiting = [p for p in parts if p.origin and p.origin.kind is Kind.ANSWER and p.is_code]
    bound = {part: bound_names(part.source) if part.is_code else set() for part in parts}
    while waiting:
        user = waiting.pop(0)
        test = _next_test(parts, user)
        needed = needed_names(user.source).difference(*map(bound.__getitem__, parts[:test]))
        for helper in parts[test:] if needed else []:
            if helper.origin is None and needed & bound[helper]:
                needed -= bound[helper]
                parts.remove(helper)
                parts.insert(parts.index(user), helper)
                waiting.append(helper)
                notes.append("moved a cell above the answer that needs it")


def _label_further_definitions(parts: list[Part]) -> None:
    """Feedback must show each definition that ran before the test: the last is what it judged."""
    for position, answer in enumerate(parts):
        if answer.origin and answer.origin.answer_names:
            for part in parts[position + 1 : _next_test(parts, answer)]:
                is_own_code = part.is_code and part.origin is None
                if is_own_code and bound_names(part.source) & answer.origin.answer_names:
                    part.adds_to = answer.origin


def _other_readings(parts: list[Part]) -> list[tuple[str, list[Part]]]:
    """Where an answer is defined twice, read the notebook once with each definition."""
    readings = []
    theirs = [
        (part, bound_names(part.source)) for part in parts if part.by_student and part.is_code
    ]
    for answer in parts:
        names = answer.origin.answer_names if answer.origin else frozenset()
        rivals = {essence(part.source): part for part, bound in theirs if bound & names}
        if len(rivals) > 1:
            test = _next_test(parts, answer)
            used = [part for part in parts[:test] if part in rivals.values()][-1:]
            for rival in (part for part in rivals.values() if part not in used):
                reading = [*parts[:test], Part(rival.source, True), *parts[test:]]
                readings.append((min(names), reading))
    return readings[-MOST_READINGS:]


def _next_test(parts: list[Part], start: Part) -> int:
    later = enumerate(parts[parts.index(start) :], parts.index(start))
    return next((i for i, p in later if p.test), len(parts))


def _unfenced(markdown: str) -> str:
    return re.sub(r"(?m)^```.*\n?", "", markdown)
