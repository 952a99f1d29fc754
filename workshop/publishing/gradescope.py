"""Gradescope's autograder: building its zip, and what runs inside it."""

import json
import os
import re
import shutil
import sys
from importlib import metadata
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from workshop import HELPERS
from workshop.course.folders import CONFIG_FILE, Course
from workshop.course.master import Kind, read_masters
from workshop.course.python_source import imported_modules
from workshop.files import files_in, write, zipped
from workshop.grading.autograded import read_labelled_cells
from workshop.grading.results import Result
from workshop.grading.student import Examiner
from workshop.lms.names import Label
from workshop.sandbox.pool import Sandbox
from workshop.submissions.archives import folder_entries, notebooks_first
from workshop.submissions.originals import Inbox

PACKAGE = Path(__file__).parent.parent
NOT_NEEDED_THERE = re.compile("sphinx|myst|typer|.*extra ==")


def build(course: Course, assignment: str) -> Path:
    masters = read_masters(course, assignment)
    source = course.folder("source", assignment)
    files = files_in(PACKAGE / "publishing" / "templates" / "gradescope")
    for package in (HELPERS, PACKAGE):
        own = {n: data for n, data in files_in(package).items() if not n.startswith("starter/")}
        files |= {f"lib/{package.name}/{name}": data for name, data in own.items()}
    inside = source.relative_to(course.root).as_posix()
    files |= {f"course/{inside}/{name}": data for name, data in files_in(source).items()}
    # Beside the settings: nbgrader's header notebooks and AUTOTEST templates.
    for path in [
        course.root / CONFIG_FILE,
        course.root / "autotests.yml",
        *source.parent.glob("*.ipynb"),
    ]:
        if path.exists():
            files[f"course/{path.relative_to(course.root).as_posix()}"] = path.read_bytes()

    needs = [
        r for r in metadata.requires("estimation-workshop") or [] if not NOT_NEEDED_THERE.match(r)
    ]
    code = [cell.solution for master in masters for cell in master.cells if cell.is_code]
    imported = {module.split(".")[0] for text in code for module in imported_modules(text)}
    owners = metadata.packages_distributions()
    extra = {
        name for module in imported - {"helpers", "workshop"} for name in owners.get(module, [])
    }
    files["requirements.txt"] = "\n".join([*needs, *sorted(extra), ""]).encode()
    path = course.root / "build" / f"gradescope-{assignment}.zip"
    write(path, zipped(files.items()))
    return path


def run(root: Path) -> None:
    """Grade `root`/submission, and write `root`/results/results.json."""
    with (
        Sandbox("container" if os.geteuid() == 0 else "full") as sandbox,
        TemporaryDirectory(dir=root / "source") as folder,
    ):
        shutil.copytree(root / "source" / "course", folder, dirs_exist_ok=True)
        course = Course(Path(folder))
        if course.root != Path(folder).resolve():  # the instructor's settings name their own folder
            course.root, course.directory.root = Path(folder), folder
        (assignment,) = course.assignments()
        sandbox.secrets.append(root)
        examiner = Examiner(course, assignment, sandbox)
        inbox = Inbox(course, assignment, "student")
        entries = notebooks_first(folder_entries(root / "submission"))
        inbox.receive("Gradescope", ((Label("student", entry.path), entry) for entry in entries))
        results = _results(examiner, examiner.examine(inbox, Result()))
    write(root / "results" / "results.json", json.dumps(results, indent=1))


def _results(examiner: Examiner, result: Result) -> dict[str, Any]:
    tests = []
    folder = examiner.course.folder("autograded", examiner.assignment, "student")
    for master in examiner.masters:
        for test in master.of_kind(Kind.TEST):
            notebook = result.notebooks[master.name]
            cells = read_labelled_cells(folder / f"{master.name}.ipynb", notebook.key)
            said = [_text(output) for output in cells.get(test.id, {}).get("outputs", [])]
            score, mistake = notebook.findings[test.id].score, notebook.findings[test.id].mistake
            said += [f"The mistake: {mistake}."] if mistake else []
            tests.append(
                {
                    "name": f"{master.name}: {test.id}",
                    "score": score,
                    "max_score": test.points,
                    "status": "passed" if score == test.points else "failed",
                    "output": "\n".join(filter(None, said)),
                    "output_format": "text",
                    # Or students could probe the hidden tests by handing in again and again.
                    "visibility": "after_published",
                }
            )
    # A doubt compares scores, which students mustn't see yet, so it goes to the instructor's log.
    print("\n".join(result.all_doubts + result.all_notes))
    read = [f"Read {name} from {nb.file_name}." for name, nb in result.notebooks.items() if nb.file]
    if result.unreadable:
        read.insert(0, "Some of your work could not be read. Hand in the .ipynb files themselves.")
    return {
        "score": sum(test["score"] for test in tests),
        "output": "\n".join(read + result.notes),
        "output_format": "text",
        "stdout_visibility": "hidden",
        "extra_data": {"status": result.status, "doubts": result.all_doubts},
        "tests": tests,
    }


def _text(output: dict[str, Any]) -> str:
    if output["output_type"] == "error":
        return output["traceback"][0]
    data = output.get("data", {})
    return (
        output.get("text")
        or data.get("text/markdown", "").replace("**", "")
        or data.get("text/plain", "")
    )


if __name__ == "__main__":
    run(Path(sys.argv[1]).resolve())
