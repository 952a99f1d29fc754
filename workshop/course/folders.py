"""A course folder: its settings, its folders and its assignments. All of them are nbgrader's."""

import fnmatch
import logging
import os
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config
from traitlets.config.loader import PyFileConfigLoader

from workshop import WorkshopError
from workshop.course.set_up_cell import HISTOGRAM_FILE, QUESTIONS_FILE
from workshop.files import files_in
from workshop.settings import plug_in

CONFIG_FILE = "nbgrader_config.py"
# nbgrader logs what it then raises, and we report that in our own words.
QUIET = logging.Logger("nbgrader", logging.CRITICAL)


class Course:
    def __init__(self, folder: Path) -> None:
        self.config = _read_config(folder.resolve())
        self.config.CourseDirectory.setdefault("root", str(folder.resolve()))
        plug_in(self.config)
        self.directory = CourseDirectory(config=self.config, log=QUIET)
        self.root = Path(self.directory.root)
        # nbgrader runs `alembic` to make a gradebook, even if our environment isn't activated.
        scripts = sysconfig.get_path("scripts")
        if scripts not in (path := os.environ.get("PATH", os.defpath)).split(os.pathsep):
            os.environ["PATH"] = scripts + os.pathsep + path

    def folder(self, step: str, assignment: str, student: str = ".") -> Path:
        """Return the folder for one of nbgrader's steps, such as "source" or "submitted"."""
        name = getattr(self.directory, f"{step}_directory")
        return Path(self.directory.format_path(name, student, assignment))

    def assignments(self, only: str | None = None) -> list[str]:
        """Return the names of all assignments, or just of the one that was asked for."""
        source = self.folder("source", ".")
        names = sorted({path.parent.name for path in source.glob("[!.]*/*.ipynb")})
        if not names:
            raise WorkshopError(f"There are no notebooks in {source}/<assignment>/.")
        if only is not None and only not in names:
            raise WorkshopError(
                f"There is no assignment {only!r}. Choose from: {', '.join(names)}."
            )
        return [only] if only else names

    def notebooks(self, assignment: str) -> list[Path]:
        return sorted(self.folder("source", assignment).glob("[!.]*.ipynb"))

    def uses_rides(self, assignment: str) -> bool:
        return any(b"load_durations()" in path.read_bytes() for path in self.notebooks(assignment))

    def support_files(self, assignment: str) -> dict[str, bytes]:
        """Return the data and modules that lie beside an assignment's notebooks."""
        ignored = [*self.directory.ignore, "*.ipynb"]
        return {
            name: data
            for name, data in files_in(self.folder("source", assignment)).items()
            if name in (QUESTIONS_FILE, HISTOGRAM_FILE)
            or not any(fnmatch.filter(name.split("/"), pattern) for pattern in ignored)
        }

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Let one command at a time change the course. The lock dies with its process."""
        lock = FileLock(self.root / ".workshop.lock")
        try:
            lock.acquire(timeout=0)
        except Timeout:
            print("Waiting for another workshop command in this course to end.", file=sys.stderr)
            lock.acquire()
        try:
            yield
        finally:
            lock.release()


def _read_config(folder: Path) -> Config:
    if not (folder / CONFIG_FILE).exists():
        if (folder / "source").is_dir():  # a course on nbgrader's defaults
            return Config()
        raise WorkshopError(
            f"{folder} is not a course: it has no {CONFIG_FILE}. "
            "Change to your course's folder, or make one with `workshop init DIR`."
        )
    try:
        return PyFileConfigLoader(CONFIG_FILE, str(folder), log=QUIET).load_config()
    except Exception as error:
        raise WorkshopError(f"{folder / CONFIG_FILE} can't be read: {error!r}") from None
