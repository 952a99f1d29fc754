"""Writing the student versions, but only of an assignment that is sound."""

import re
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

from nbgrader.converters import GenerateAssignment, NbGraderException
from traitlets.config import Config

from workshop import WorkshopError
from workshop.course.folders import QUIET, Course
from workshop.course.master import Master
from workshop.files import files_in, write, zipped
from workshop.gradebook.store import Record
from workshop.grading.soundness import blank_problems, solution_problems
from workshop.grading.student import Examiner
from workshop.sandbox.pool import Sandbox

# What nbgrader leaves in a cell when one of a pair of markers is misspelt.
STRAY_MARKER = re.compile(r"(?im)^\s*[#=]+\s*(begin|end)[\s_-]*(hid+en|solut|mark)\w*.*")


def release(course: Course, assignment: str, sandbox: Sandbox) -> Path:
    """Release an assignment, and return the zip to hand out."""
    examiner = Examiner(course, assignment, sandbox)
    refuse_leaks(examiner.masters)
    examiner.judge  # noqa: B018 - load the questions before the threads start
    with ThreadPoolExecutor(2) as pool:
        trials = product((solution_problems, blank_problems), examiner.masters)
        futures = [pool.submit(trial, examiner, master) for trial, master in trials]
        if problems := [problem for future in futures for problem in future.result()]:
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
