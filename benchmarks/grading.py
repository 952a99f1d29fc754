"""Our grader against stock nbgrader, on one made-up class: python -m benchmarks.grading [SIZE]"""

import shutil
import sys
from pathlib import Path

from nbgrader.api import Grade, Gradebook

from benchmarks.measure import class_zip, copy_of, released_course, run

STOCK = "nbgrader autograde estimation && nbgrader generate_feedback estimation"


def scores(*courses: Path) -> dict[tuple[str, str], float | None]:
    found: dict = {}
    for course in courses:
        with Gradebook(f"sqlite:///{course}/gradebook.db") as gradebook:
            found |= {(g.student.id, g.name): g.auto_score for g in gradebook.db.query(Grade)}
    return found


def main(size: int = 30) -> None:
    course = released_course()
    download = class_zip(course, range(1, size + 1))
    ours, serial = copy_of(course, "ours"), copy_of(course, "serial")
    costs = {
        "workshop grade --jobs 2": run(ours, f"workshop grade '{download}' --jobs 2"),
        "workshop grade --jobs 1": run(serial, f"workshop grade '{download}' --jobs 1"),
    }
    # Stock nbgrader gets the files already collected, and a course for each of two processes.
    stock, *halves = (copy_of(course, name) for name in ("stock", "first-half", "second-half"))
    for number, student in enumerate(sorted((ours / "submitted").iterdir())):
        for folder in (stock, halves[number % 2]):
            shutil.copytree(student, folder / "submitted" / student.name)
    alone = run(stock, STOCK)
    paired = run(course.parent, *(f"cd {half.name} && {STOCK}" for half in halves))

    if not scores(ours) == scores(serial) == scores(stock) == scores(*halves):
        raise SystemExit(f"The scores differ: {scores(ours).items() ^ scores(stock).items()}")
    print(f"{size} students, {len(scores(ours))} scores, all the same in the four runs")
    print(f"{'stock nbgrader':26}{alone}")
    print(f"{'two stock, side by side':26}{paired}")
    for name, cost in costs.items():
        ratios = alone.seconds / cost.seconds, paired.seconds / cost.seconds
        print(f"{name:26}{cost} {ratios[0]:.1f}x stock, {ratios[1]:.1f}x two stock")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
