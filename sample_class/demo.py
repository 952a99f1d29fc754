"""`make demo`: release the course, and grade a made-up class, all under build/demo."""

import csv
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from rich.console import Console
from rich.table import Table

from sample_class import students
from sample_class.students import Notebook
from workshop.sandbox.confine import obstacle

COURSE = Path("build/demo")


def made_up_files(blank: dict[str, Notebook]) -> Iterator[tuple[str, Notebook | bytes]]:
    first, second, *_ = blank
    for student in range(1, 13):
        work: dict = {name: students.typical_work(nb, student) for name, nb in blank.items()}
        if student in (1, 3, 4, 5):
            work = {name: students.solve(notebook) for name, notebook in blank.items()}
        if student == 2:
            work = blank
        if student == 3:  # renamed, beside an untouched copy
            work["homework (1).ipynb"], work[first] = work[first], blank[first]
        if student == 4:  # an editor dropped the metadata, and the cells are upside down
            work[first]["cells"] = [c | {"metadata": {}} for c in reversed(work[first]["cells"])]
        if student == 5:  # two versions, and no telling which is meant
            work["old.ipynb"] = students.solve(blank[first], {"fit_normal": "return 0, 1"})
        if student == 6:  # an upload that broke off
            work[second] = students.as_bytes(work[second])[:40_000]
        for name, content in work.items():
            yield students.canvas_name(student, name, late=student == 7), content


def workshop(*arguments: str, folder: Path = COURSE) -> None:
    print(f"\n$ workshop {' '.join(arguments)}", flush=True)
    subprocess.run([sys.executable, "-m", "workshop", *arguments], cwd=folder, check=True)


def main() -> None:
    shutil.rmtree(COURSE, ignore_errors=True)
    workshop("init", str(COURSE), folder=Path())
    workshop("release", "--assignment", "estimation")
    students.write_zip(COURSE / "submissions.zip", made_up_files(students.released(COURSE)))
    # The made-up code is our own, so it may run unconfined where there is no other way.
    workshop("grade", "submissions.zip", *["--trust-submissions"] * bool(obstacle()))
    workshop("export")

    columns = ["student", "status", "auto_points", "auto_max", "total", "late"]
    table = Table(*columns, title="A made-up class. Totals wait for the written answers' marks.")
    with (COURSE / "grades.csv").open(encoding="utf-8-sig") as file:
        for row in csv.DictReader(file):
            table.add_row(*(row[column] for column in columns))
    Console().print("", table)
    print(f"Grades:        {COURSE}/grades.csv")
    print(f"Class report:  {COURSE}/reports/estimation.html")
    print(f"Feedback:      {COURSE}/feedback/student_08_1008/estimation/feedback.html")
    print(f"Student files: {COURSE}/release/estimation/")


if __name__ == "__main__":
    main()
