"""Building the zip of Gradescope's autograder. `commands/autograder.py` is what runs there."""

import re
from importlib import metadata
from pathlib import Path

from workshop import HELPERS
from workshop.course.folders import CONFIG_FILE, Course
from workshop.course.master import read_masters
from workshop.course.python_source import imported_modules
from workshop.files import files_in, zipped

PACKAGE = Path(__file__).parent.parent
NOT_NEEDED_THERE = re.compile("flask|waitress|sphinx|myst|typer|.*extra ==")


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
    with course.own_files() as own_files:
        own_files.write(path, zipped(files.items()))
    return path
