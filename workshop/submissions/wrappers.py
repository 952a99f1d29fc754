"""Finding the folders that hold several students, so that none passes for one student."""

from collections import Counter, defaultdict
from collections.abc import Container
from pathlib import Path

from workshop import WorkshopError
from workshop.lms.labels import Label
from workshop.submissions.download import WORK_SUFFIXES, Download, Files
from workshop.submissions.recognise import Catalogue


def without_wrappers(
    download: Download, source: Path, catalogue: Catalogue, known: Container[str]
) -> Download:
    """Open a single wrapping folder, and refuse any other that may hold several students.

    `known` are the folder names that surely stand for one student.
    """
    for (lms, name), files in download.students.items():
        if lms or name in known or (found := _shared_folder(files, catalogue)) is None:
            continue
        prefix, inner = found
        students, strays = _split(files, prefix)
        folder = f"{name}/{prefix}"
        if len(download.students) > 1 or any(s.lower().endswith(WORK_SUFFIXES) for s in strays):
            raise WorkshopError(
                f"{source} was not graded. {folder} may hold several students: {inner[0]} and "
                f"{inner[1]} in it have the same notebook. If so, put each student's folder at "
                f"the top, or grade {folder} by itself. If it is all one student's, zip it as "
                f"{name}.zip in place of the folder."
            )
        remarks = [*download.remarks, f"Took each folder in {folder} for a student."]
        opened = Download(students, download.strays + strays, download.fingerprint, remarks)
        return without_wrappers(opened, source, catalogue, known)
    return download


def _shared_folder(files: Files, catalogue: Catalogue) -> tuple[str, list[str]] | None:
    """Find the outermost folder in which two folders or zips have the same notebook."""
    inside: dict[str, dict[str, Files]] = defaultdict(lambda: defaultdict(list))
    for label, entry in files:
        if label.file.lower().endswith(WORK_SUFFIXES):
            parts = label.file.split("/")
            holders = parts if label.file.lower().endswith(".zip") else parts[:-1]
            for depth, holder in enumerate(holders):
                if holder not in catalogue.assignments:  # as in nbgrader's <student>/<assignment>/
                    prefix = "".join(f"{part}/" for part in parts[:depth])
                    inside[prefix][holder].append((label, entry))
    for prefix in sorted(inside, key=len):
        if len(inside[prefix]) > 1:
            held = {name: catalogue.notebooks_in(own) for name, own in inside[prefix].items()}
            counts = Counter(notebook for notebooks in held.values() for notebook in notebooks)
            for notebook, count in counts.most_common(1):
                if count > 1:
                    return prefix, sorted(name for name in held if notebook in held[name])
    return None


def _split(files: Files, prefix: str) -> tuple[dict[tuple[str, str], Files], list[str]]:
    """Make a student of each folder or zip below `prefix`. Also return the paths left over."""
    students, strays = defaultdict(list), []
    for label, entry in files:
        name, _, rest = label.file.removeprefix(prefix).partition("/")
        if not rest and name.lower().endswith(".zip"):
            name, rest = name[:-4], name
        if rest and label.file.startswith(prefix):
            students["", name].append((Label(name, rest), entry))
        else:
            strays.append(entry.path)
    return dict(sorted(students.items())), strays
