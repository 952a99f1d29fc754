"""Telling a slip in a file's or a module's name from something that only this machine lacks."""

import ast
import pkgutil
import re
import site
import sys
from functools import cache
from pathlib import PurePosixPath

from workshop.course.master import Kind
from workshop.course.python_source import statements
from workshop.grading.rebuilt import Part
from workshop.sandbox.protocol import Raised

SHORTEST_NAME = 5  # among shorter names, too many real packages are one letter apart
# These are one letter from another module, and are no slips.
REAL_PACKAGES = "httpx ujson simpy scapy urllib3 xarray"
MISSING_FILE = re.compile(r"No such file or directory: ['\"](.*?)['\"]|^(.*) not found\.$")
# A runner's working folder, and the temporary folders that a test may make.
SCRATCH = re.compile(r".*/workshop-\w+/\w+/(work/|home/tmp/(tmp\w+/)?)")
COLABS_SECOND_UPLOAD = re.compile(r" \(\d+\)\.\w+$")


def is_mistyped(error: Raised, parts: list[Part]) -> bool:
    """Tell whether this error would have come on the student's own machine too."""
    if error.name == "ModuleNotFoundError":
        found = re.match(r"No module named '(\w+)'", error.message)
        return bool(found and _is_misspelt(found[1], parts))
    # Only a solution that runs here shows that the course's own files are in place.
    if error.name != "FileNotFoundError" or _lacks_a_solution(parts):
        return False
    return _is_the_exercises_file(error.message, parts)


def _lacks_a_solution(parts: list[Part]) -> bool:
    answers = [p.origin for p in parts if p.origin and p.origin.kind is Kind.ANSWER and p.is_code]
    return any("NotImplementedError" in cell.solution for cell in answers)


def _is_the_exercises_file(message: str, parts: list[Part]) -> bool:
    """The instructor's code names the file, or the student gave a wrong name to one of its kind.

    A file of another kind, or in a folder of their own, may well exist where they work.
    """
    found = MISSING_FILE.search(message)
    path = PurePosixPath(SCRATCH.sub("", (found[1] or found[2] or "") if found else message))
    named = _instructors_names(parts) | {""}
    if not named.issuperset(folder for folder in path.parent.parts if folder != "/"):
        return False
    is_of_a_kind = bool(path.suffix) and any(name.endswith(path.suffix) for name in named)
    return path.name in named or (is_of_a_kind and not COLABS_SECOND_UPLOAD.search(path.name))


def _instructors_names(parts: list[Part]) -> set[str]:
    """Return the strings in the provided cells, the tests and the solutions, cut at slashes."""
    cells = [p.origin for p in parts if p.origin and p.origin.kind is not Kind.SET_UP]
    code = [statement for cell in cells if cell.is_code for statement in statements(cell.solution)]
    return {
        name
        for statement in code
        for node in ast.walk(statement)
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
        for name in node.value.split("/")
    }


def _is_misspelt(module: str, parts: list[Part]) -> bool:
    installs_it = re.compile(rf"\binstall\b.*\b{module}\b", re.IGNORECASE)
    if module in REAL_PACKAGES.split() or any(installs_it.search(part.source) for part in parts):
        return False
    return any(
        max(len(module), len(name)) >= SHORTEST_NAME and _is_one_slip_from(module, name)
        for name in _installed_modules()
    )


def _is_one_slip_from(typed: str, meant: str) -> bool:
    """One letter is added, left out or changed, two are swapped, or the letter case differs."""
    if typed == meant:  # such as winreg, which Python has only on another system
        return False
    typed, meant = typed.lower(), meant.lower()
    while typed and meant and typed[0] == meant[0]:
        typed, meant = typed[1:], meant[1:]
    is_swap = typed[:2] == meant[:2][::-1] and typed[2:] == meant[2:]
    return is_swap or typed[1:] in (meant, meant[1:]) or typed == meant[1:]


@cache
def _installed_modules() -> set[str]:
    folders = [*site.getsitepackages(), site.getusersitepackages()]
    names = {*sys.stdlib_module_names, *(module.name for module in pkgutil.iter_modules(folders))}
    return {name for name in names if not name.startswith("_")}
