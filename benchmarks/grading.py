"""Our grader against stock nbgrader, on made-up classes.

python -m benchmarks.grading [SIZE [ASSIGNMENT...]]
"""

import shutil
import sys
from pathlib import Path

from nbgrader.api import Grade, Gradebook

from benchmarks.measure import class_zip, copy_of, released_course, run
from sample_class import plain_course

# As on macOS and Windows, where nothing is confined either.
WITHOUT_FORK = "from workshop.sandbox import pool; pool.CAN_FORK = False; import workshop.__main__"
OURS = {
    "ours": "workshop grade",
    "ours, one job": "workshop grade --jobs 1",
    "ours, no fork": f"python -c '{WITHOUT_FORK}' grade --trust-submissions",
}


def scores(course: Path) -> dict[tuple[str, str], float | None]:
    with Gradebook(f"sqlite:///{course}/gradebook.db") as gradebook:
        return {(g.student.id, g.name): g.auto_score for g in gradebook.db.query(Grade)}


def compare(assignment: str, size: int) -> None:
    course = released_course(assignment)
    download = class_zip(course, range(1, size + 1))
    ours = {name: copy_of(course, f"ours-{number}") for number, name in enumerate(OURS)}
    costs = {name: run(ours[name], f"{command} '{download}'") for name, command in OURS.items()}
    # Stock nbgrader gets the files already collected.
    stock = copy_of(course, "stock")
    shutil.copytree(ours["ours"] / "submitted", stock / "submitted")
    theirs = run(
        stock, f"nbgrader autograde {assignment} && nbgrader generate_feedback {assignment}"
    )

    expected = scores(stock)
    for name, folder in ours.items():
        if differing := scores(folder).items() ^ expected.items():
            raise SystemExit(f"The scores of {name} differ: {differing}")
    print(f"{assignment}: {size} students, {len(expected)} scores, the same in each run")
    print(f"  {'stock nbgrader':20}{theirs}")
    for name, cost in costs.items():
        print(f"  {name:20}{cost} {theirs.seconds / cost.seconds:.1f}x stock", flush=True)


def main(size: str = "30", *assignments: str) -> None:
    for assignment in assignments or ("estimation", plain_course.NAME):
        compare(assignment, int(size))


if __name__ == "__main__":
    main(*sys.argv[1:])
