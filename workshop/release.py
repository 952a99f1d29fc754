"""Writing the student versions, but only of an assignment that is sound."""

import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from nbgrader.converters import GenerateAssignment, NbGraderException
from traitlets.config import Config

from workshop import WorkshopError
from workshop.course import QUIET, Course
from workshop.files import files_in, write, zipped
from workshop.grading.examine import Examiner
from workshop.grading.judge import Judged
from workshop.grading.record import Record
from workshop.grading.repair import Part
from workshop.grading.sandbox import Sandbox
from workshop.master import Kind, Master

# What nbgrader leaves in a cell when one of a pair of markers is misspelt.
STRAY_MARKER = re.compile(r"(?im)^\s*[#=]+\s*(begin|end)[\s_-]*(hid+en|solut|mark)\w*.*")


def release(course: Course, assignment: str, sandbox: Sandbox) -> Path:
    """Release an assignment, and return the zip to hand out."""
    examiner = Examiner(course, assignment, sandbox)
    refuse_leaks(examiner.masters)
    examiner.judge  # noqa: B018 - load the questions before the threads start
    with ThreadPoolExecutor(2) as pool:
        found = pool.map(lambda master: _problems(examiner, master), examiner.masters)
        if problems := [problem for problems in found for problem in problems]:
            raise WorkshopError("\n".join([f"{assignment} was not released.", *problems]))
    with Record(course) as record:
        record.update_questions(assignment, examiner.masters)

    # The gradebook is up to date, and nbgrader's own step would refuse a changed assignment.
    config = Config(course.config.copy())
    config.SaveCells = Config({"enabled": False})
    course.directory.assignment_id = assignment
    try:
        GenerateAssignment(
            course.directory, config=config, log=QUIET, force=True, no_database=True
        ).start()
    except NbGraderException:
        raise WorkshopError(
            f"Run `nbgrader generate_assignment {assignment}` to see why it fails."
        ) from None
    folder = course.folder("release", assignment)
    files = files_in(folder).items()
    write(
        folder.with_name(f"{assignment}.zip"),
        zipped((f"{assignment}/{n}", data) for n, data in files),
    )
    return folder.with_name(f"{assignment}.zip")


def refuse_leaks(masters: list[Master]) -> None:
    for master in masters:
        for cell in master.cells:
            if found := STRAY_MARKER.search(cell.released.source):
                raise WorkshopError(
                    f"{master.path}: students would see {found[0].strip()!r} and what follows it. "
                    "Spell the markers as nbgrader does: BEGIN SOLUTION, BEGIN HIDDEN TESTS, "
                    "BEGIN MARK SCHEME."
                )


def _problems(examiner: Examiner, master: Master) -> list[str]:
    """The solution must score full marks, and the blank notebook zero."""
    if not master.of_kind(Kind.TEST):
        return []
    solved, blank = _judged(examiner, master, True), _judged(examiner, master, False)
    shown = [output for outputs in solved.shown.values() for output in outputs]
    errors = [output["traceback"][0] for output in shown if output["output_type"] == "error"]
    problems = []
    for test in master.of_kind(Kind.TEST):
        place, found = f"  {master.path.name}, {test.id}:", solved.findings[test.id]
        if found.score != test.points:
            why = "; ".join([found.mistake or found.behaviour or "not attempted", *errors[:1]])
            problems.append(
                f"{place} the solution scores {found.score:g} of {test.points:g} ({why})"
            )
        if score := blank.findings[test.id].score:
            problems.append(f"{place} a blank answer scores {score:g}")
    return problems


def _judged(examiner: Examiner, master: Master, solved: bool) -> Judged:
    parts = []
    for cell in master.cells:
        is_answer = cell.kind is Kind.ANSWER
        source = cell.solution if is_answer and solved else cell.released.source
        parts.append(Part(source, cell.is_code, cell, by_student=is_answer))
    return examiner.judge.judge(master, parts, examiner.files)
