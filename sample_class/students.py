"""Made-up students, who fill in the released notebooks."""

import json
import random
import textwrap
import zipfile
from collections.abc import Iterable
from pathlib import Path

from sample_class import derivations, prose
from sample_class.answers import RIGHT, WRONG

Notebook = dict  # as JSON holds it
STUB = "    # YOUR CODE HERE\n    pass"


def released(course: Path, assignment: str = "estimation") -> dict[str, Notebook]:
    """Return the student versions of the notebooks that have questions."""
    paths = sorted((course / "release" / assignment).glob("*.ipynb"))
    notebooks = {path.name: json.loads(path.read_bytes()) for path in paths}
    for notebook in notebooks.values():
        for cell in notebook["cells"]:
            cell["source"] = "".join(cell["source"])
    return {name: notebook for name, notebook in notebooks.items() if answer_cells(notebook)}


def answer_cells(notebook: Notebook) -> dict[str, dict]:
    """Return the answer cells: those for code by their function's name, the others by their id."""
    labelled = [(cell["metadata"].get("nbgrader", {}), cell) for cell in notebook["cells"]]
    return {m["grade_id"].removesuffix("_answer"): c for m, c in labelled if m.get("solution")}


def with_body(stub: str, body: str) -> str:
    return stub.replace(STUB, textwrap.indent(body, "    ")).replace("# YOUR STEPS HERE", body)


def solve(notebook: Notebook, bodies: dict[str, str | None] | None = None) -> Notebook:
    """Return a copy with every answer right, but for `bodies`. None leaves an answer blank."""
    notebook = json.loads(json.dumps(notebook))
    for name, cell in answer_cells(notebook).items():
        usual = (RIGHT | derivations.RIGHT).get(name, [f"My answer to {name}: $\\ell' = 0$."])[0]
        if (body := (bodies or {}).get(name, usual)) is None:
            continue
        if cell["cell_type"] == "code":
            cell["source"] = with_body(cell["source"], body)
        else:
            cell["source"] = cell["source"].replace("YOUR ANSWER HERE", body)
    return notebook


def typical_work(notebook: Notebook, student: int) -> Notebook:
    """Mostly right, with the usual mistakes. No two students' code is the same."""
    chance = random.Random(f"{student} {list(answer_cells(notebook))}")
    bodies: dict[str, str | None] = {}
    for name in answer_cells(notebook):
        luck = chance.random()
        if luck < 0.04:
            bodies[name] = None
        elif name in derivations.RIGHT:
            slipped = derivations.with_slip(name, chance.choice(derivations.SLIPS[name])[2])
            steps = slipped if luck < 0.3 else chance.choice(derivations.RIGHT[name])
            bodies[name] = f"{steps}\n# by student {student}"
        elif name not in RIGHT:
            bodies[name] = prose.written_answer(name, chance)
        else:
            wrong = [body for _, body in WRONG[name]]
            usual = chance.choice([wrong[0], chance.choice(wrong)])
            body = usual if luck < 0.22 else chance.choice(RIGHT[name])
            bodies[name] = f"# by student {student}\n{body}"
    return solve(notebook, bodies)


def canvas_name(student: int, file: str, late: bool = False) -> str:
    return (
        f"student_{student:02}{'_LATE' if late else ''}_{1000 + student}_{50000 + student}_{file}"
    )


def write_zip(path: Path, files: Iterable[tuple[str, Notebook | bytes]]) -> Path:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files:
            archive.writestr(name, as_bytes(content))
    return path


def as_bytes(content: Notebook | bytes) -> bytes:
    return content if isinstance(content, bytes) else json.dumps(content, indent=1).encode()
