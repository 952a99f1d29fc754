"""Timing whole processes, in scratch courses under build/bench."""

import compileall
import contextlib
import os
import shutil
import subprocess
import sysconfig
import time
from pathlib import Path
from typing import NamedTuple

import psutil

from sample_class import plain_course, students

FOLDER = Path("build/bench").resolve()
# Without bytecode on disk, stock nbgrader would take twice as long, and flatter us.
ENVIRONMENT = {
    name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"
}
ENVIRONMENT["PATH"] = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # the peak over all processes, with shared pages counted once

    def __str__(self) -> str:
        memory = f"{self.megabytes:6.0f} MB" if self.megabytes else ""
        return f"{self.seconds:8.2f} s {memory}"


def run(folder: Path, *commands: str, memory: bool = False) -> Cost:
    """Run shell commands side by side, and time them from the first start to the last end."""
    started, peak = time.perf_counter(), 0
    with (FOLDER / "log.txt").open("a") as log:
        running = [
            subprocess.Popen(
                command, shell=True, cwd=folder, env=ENVIRONMENT, stdout=log, stderr=log
            )
            for command in commands
        ]
        while memory and running[0].poll() is None:
            with contextlib.suppress(psutil.Error):
                family = psutil.Process().children(recursive=True)
                peak = max(peak, sum(process.memory_full_info().pss for process in family))
            with contextlib.suppress(subprocess.TimeoutExpired):
                running[0].wait(0.25)
        if any([process.wait() for process in running]):  # noqa: C419 - wait for all of them
            raise SystemExit(f"{commands} failed: see {log.name}")
    return Cost(time.perf_counter() - started, peak / 2**20)


def released_course(assignment: str = "estimation") -> Path:
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir(parents=True)
    for code in (sysconfig.get_path("purelib"), "helpers", "workshop"):
        compileall.compile_dir(code, quiet=2, workers=0)
    if assignment == plain_course.NAME:
        plain_course.write(FOLDER / "course")
    else:
        run(FOLDER, "workshop init course")
    run(FOLDER / "course", f"workshop release --assignment {assignment}")
    return FOLDER / "course"


def copy_of(course: Path, name: str) -> Path:
    return shutil.copytree(course, FOLDER / name)


def class_zip(course: Path, numbers: range, notebooks: int = 4) -> Path:
    (assignment,) = (folder.name for folder in course.glob("release/*/"))
    blank = dict(list(students.released(course, assignment).items())[:notebooks])
    work = plain_course.typical_work if assignment == plain_course.NAME else students.typical_work
    files = (
        (students.canvas_name(student, name), work(notebook, student))
        for student in numbers
        for name, notebook in blank.items()
    )
    return students.write_zip(FOLDER / f"class-{numbers.start}-{numbers.stop}.zip", files)
