"""The course website, built by Sphinx from the same notebooks as everything else."""

import json
import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat

from helpers.data import HISTOGRAM_FILE
from workshop import WorkshopError
from workshop.course.folders import Course
from workshop.course.master import Kind, Master, read_masters, read_notebook
from workshop.course.set_up_cell import QUESTIONS_FILE
from workshop.files import digest, files_in, write, zipped
from workshop.publishing.release import refuse_leaks
from workshop.publishing.site_pages import Page
from workshop.publishing.solutions import solution_path, write_solutions

TEMPLATES = Path(__file__).parent / "templates" / "site"


def build_site(course: Course, assignments: list[str], with_answers: list[str]) -> Path:
    site, sources = course.root / "build" / "site", _sources(course, assignments, with_answers)
    stamp = digest(list(sources), *sources.values()).encode()
    with course.own_files() as own:
        is_whole = own.holds(site / ".stamp") and all(map(own.holds, own.listed_in(site)))
        if not is_whole or (site / ".stamp").read_bytes() != stamp:
            own.fill(site, _built(sources) | {".nojekyll": b"", ".stamp": stamp})
    return site


def _built(sources: dict[str, bytes]) -> dict[str, bytes]:
    """Start from nothing: Sphinx would leave an earlier build's answers in its images and index."""
    with TemporaryDirectory() as folder:
        work = Path(folder).resolve()
        for name, data in sources.items():
            write(work / "source" / name, data)
        command = [sys.executable, "-m", "sphinx", "-W", "-q", "-d", "doctrees", "source", "html"]
        sphinx = subprocess.run(command, cwd=work, capture_output=True, text=True)
        if sphinx.returncode:
            problems = sphinx.stderr.replace(f"{work}/source/", "")[-3000:]
            raise WorkshopError(
                f"Sphinx found problems in these pages. Mend their sources.\n{problems}"
            )
        return files_in(work / "html")


def _sources(course: Course, assignments: list[str], with_answers: list[str]) -> dict[str, bytes]:
    title = course.config.Workshop.get("title", course.root.name)
    files = files_in(TEMPLATES) | {"settings.json": json.dumps({"title": title}).encode()}
    prose = course.folder("source", ".")
    files |= {path.name: path.read_bytes() for path in sorted(prose.glob("*.md"))}
    index = files.get("index.md", b"").decode("utf-8-sig") or f"# {title}\n"
    reference = [
        name.removesuffix(".md") for name in files if re.fullmatch(r"(?!index\.).*\.md", name)
    ]

    for assignment in assignments:
        masters = read_masters(course, assignment)
        refuse_leaks(masters)
        write_solutions(course, assignment, only_stale=True)
        support = course.support_files(assignment)
        if any(master.of_kind(Kind.SET_UP) for master in masters):  # that cell holds these two
            support = {
                n: d for n, d in support.items() if n not in (QUESTIONS_FILE, HISTOGRAM_FILE)
            }
        cards = []
        for master in masters:
            download = f"downloads/{assignment}/{master.path.name}"
            files[f"extra/{download}"] = nbformat.writes(master.released).encode()
            links = {"Download the notebook": f"../{download}"}
            if support:
                links["Download its data"] = f"../downloads/{assignment}.zip"
            if colab := _colab_link(course, assignment, master):
                links["Open in Colab"] = colab
            executed = read_notebook(solution_path(course, master.path))
            page = Page(master, executed, links, assignment in with_answers)
            files[f"{assignment}/{master.name}.ipynb"] = nbformat.writes(page.notebook).encode()
            files |= {f"{assignment}/{name}": data for name, data in page.figures.items()}
            cards.append(page.card(f"{assignment}/{master.name}"))
        if support:
            files[f"extra/downloads/{assignment}.zip"] = zipped(support.items())
            pictures = {n: d for n, d in support.items() if re.search(r"\.(png|jpe?g|gif|svg)$", n)}
            files |= {f"{assignment}/{name}": data for name, data in pictures.items()}
        heading = assignment.replace("_", " ").capitalize()
        index += f"\n## {heading}\n\n::::{{grid}} 1 1 2 2\n:gutter: 3\n\n{''.join(cards)}::::\n"
        index += _contents(heading, [f"{assignment}/{master.name}" for master in masters])
    files["index.md"] = (index + _contents("Reference", reference)).encode()
    return files


def _contents(caption: str, pages: list[str]) -> str:
    entries = "\n".join(pages)
    return f"\n```{{toctree}}\n:hidden:\n:caption: {caption}\n\n{entries}\n```\n" if pages else ""


def _colab_link(course: Course, assignment: str, master: Master) -> str:
    if not (address := course.config.Workshop.get("student_versions")):
        return ""
    found = re.fullmatch(r"https://github\.com/([^/]+/[^/]+)/(?:tree|blob)/(.+?)/?", address)
    if not found:
        raise WorkshopError(
            f"c.Workshop.student_versions is {address!r}. Colab needs the form "
            "https://github.com/OWNER/REPOSITORY/tree/BRANCH, with a folder after it if you like."
        )
    folder = f"https://colab.research.google.com/github/{found[1]}/blob/{found[2]}"
    return f"{folder}/{assignment}/{master.path.name}"
