"""An assignment as it stands now, and fingerprints of all that could change a score."""

import os
import pkgutil
import site
import sys
from functools import cache, cached_property
from pathlib import Path

from workshop import HELPERS
from workshop.course.folders import Course
from workshop.course.master import Kind, Master, MasterCell, read_masters
from workshop.course.outline import Question, questions_in
from workshop.course.run_settings import read_run_settings
from workshop.files import digest, files_in
from workshop.markup.pictures import inline_files
from workshop.submissions.originals import Inbox

PACKAGE = Path(__file__).parent.parent
# These only store and show the scores. A change to any other code may change one.
CANNOT_CHANGE_A_SCORE = ("cli.py", "commands/", "desk/", "reports/", "publishing/", "starter/")


class Assignment:
    def __init__(self, course: Course, name: str) -> None:
        self.course, self.name = course, name
        self.masters = read_masters(course, name)
        self.files = course.support_files(name)
        self.settings = read_run_settings(course, name)
        self._prompts: dict[Question, str] = {}

    @cached_property
    def questions(self) -> list[Question]:
        return [question for master in self.masters for question in questions_in(master)]

    def prompt_of(self, question: Question) -> str:
        """Return it as Markdown, with the pictures that it shows."""
        if question not in self._prompts:
            text = "\n\n".join(cell.text for cell in question.prompt)
            self._prompts[question] = inline_files(text, self.files)[0]
        return self._prompts[question]

    def question(self, notebook: str, cell: str) -> Question | None:
        return next((each for each in self.questions if (notebook, cell) in each.keys), None)

    @cached_property
    def notebook_fingerprints(self) -> dict[Master, str]:
        settings, templates = self.settings, self.course.root / "autotests.yml"
        data = [
            (path.relative_to(folder).as_posix(), path.stat().st_size, path.stat().st_mtime_ns)
            for folder in settings.data_folders
            for path in [folder, *sorted(folder.rglob("*"))]
            if path.is_file()
        ]
        shared = digest(
            _installation(),
            settings,
            data,
            templates.read_bytes() if templates.exists() else b"",
            [master.name for master in self.masters],
            list(self.files),
            *self.files.values(),
        )
        return {master: digest(shared, _cells(master)) for master in self.masters}

    def fingerprint(self, inbox: Inbox) -> str:
        """A student's result is current only if it was computed from this."""
        return digest(list(self.notebook_fingerprints.values()), inbox.receipts)

    def autograded(self, student: str, master: Master) -> Path:
        return self.course.folder("autograded", self.name, student) / master.path.name


def _cells(master: Master) -> list[tuple]:
    return [_all_that_counts(cell) for cell in master.cells if cell.kind is not Kind.SET_UP]


def _all_that_counts(cell: MasterCell) -> tuple:
    is_locked = cell.released.metadata.get("nbgrader", {}).get("locked")
    is_skipped = cell.tagged("demonstration")
    return cell.written, cell.is_code, cell.id, cell.kind, cell.points, is_skipped, is_locked


@cache
def _installation() -> str:
    """Return a fingerprint of our code, of Python and of the installed packages."""
    own = files_in(PACKAGE, "*.py")
    code = [data for name, data in own.items() if not name.startswith(CANNOT_CHANGE_A_SCORE)]
    folders = [*site.getsitepackages(), site.getusersitepackages()]
    folders += filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    modules = {module.name for module in pkgutil.iter_modules(folders)}
    versions = {path.name for folder in folders for path in Path(folder).glob("*-info")}
    return digest(sys.version_info, sorted(modules | versions), *files_in(HELPERS).values(), *code)
