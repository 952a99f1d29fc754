"""Every command's time: python -m benchmarks.commands

With arguments, only the commands for a class: first how many notebooks each student hands in,
and then the sizes of the classes.
"""

import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measure import ENVIRONMENT, FOLDER, Cost, class_zip, copy_of, released_course, run
from helpers.trips import MANHATTAN_ZONES
from workshop.course.master import read_notebook
from workshop.publishing.notebook_runs import run_notebook

LOADING = """
import time, numpy, scipy.stats, matplotlib.pyplot
started = time.perf_counter()
import helpers
helpers.load_durations()
print(time.perf_counter() - started)
"""


def report(name: str, folder: Path, command: str, memory: bool = False) -> None:
    print(f"{name:44}{run(folder, command, memory=memory)}", flush=True)


def made_up_month(path: Path, rides: int = 7_000_000) -> None:
    """Write a trip file with the TLC's column types, and as many columns as theirs."""
    random = np.random.default_rng(0)
    start = pd.Timestamp("2019-01-01") + pd.to_timedelta(
        random.integers(2_600_000, size=rides), "s"
    )
    zones = [*MANHATTAN_ZONES, 1, 132, 138]
    columns = {
        "tpep_pickup_datetime": start,
        "tpep_dropoff_datetime": start
        + pd.to_timedelta(random.gamma(2.6, 270, rides).round(), "s"),
        "PULocationID": random.choice(zones, rides),
        "DOLocationID": random.choice(zones, rides),
        "RatecodeID": random.choice([1.0] * 30 + [2.0, np.nan], rides),
        "trip_distance": random.exponential(2, rides).round(2),
    }
    others = {f"other_{number}": columns["trip_distance"] for number in range(13)}
    pd.DataFrame(columns | others).to_parquet(path)


def time_notebooks() -> None:
    """Run each solved notebook in a new kernel, whose start counts too."""
    for path in sorted(FOLDER.glob("tools/solutions/*/*.ipynb")):
        notebook, started = read_notebook(path), time.perf_counter()
        run_notebook(notebook, path.parent)
        print(f"{path.name:44}{Cost(time.perf_counter() - started, 0)}")


def time_class(course: Path, size: int, notebooks: int) -> None:
    folder, download = (
        copy_of(course, f"class-of-{size}"),
        class_zip(course, range(1, size + 1), notebooks),
    )
    late = class_zip(course, range(size + 1, size + 2))
    rows = [f"student_{number:02},{1000 + number},A," for number in range(1, size + 1)]
    header = ["Student,ID,Section,Estimation (1)", "Points Possible,,,100"]
    (folder / "canvas.csv").write_text("\n".join(header + rows))
    report(f"{size} students: grade", folder, f"workshop grade '{download}'", memory=True)
    if len(list((folder / "autograded").iterdir())) != size:
        raise SystemExit(f"Not all of the {size} students were graded.")
    report(f"{size} students: grade again, unchanged", folder, f"workshop grade '{download}'")
    report(f"{size} students: grade one late student", folder, f"workshop grade '{late}'")
    report(f"{size} students: feedback", folder, "workshop feedback")
    report(f"{size} students: export", folder, "workshop export --canvas canvas.csv --auto-only")


def time_tools(course: Path) -> None:
    report("workshop --help", course, "workshop --help")
    report("workshop init", FOLDER, "workshop init tools")
    for command in ["release", "site", "site", "solutions", "gradescope"]:
        report(f"workshop {command}", FOLDER / "tools", f"workshop {command}")
    beyond = subprocess.check_output([sys.executable, "-c", LOADING], env=ENVIRONMENT, text=True)
    print(f"{'import helpers and load_durations()':44}{Cost(float(beyond), 0)}")
    made_up_month(FOLDER / "month.parquet")
    report(
        "workshop data, 7 million rides", FOLDER / "tools", "workshop data ../month.parquet", True
    )


def main(notebooks: int = 4, *sizes: int) -> None:
    course = released_course()
    if not sizes:
        time_tools(course)
        time_notebooks()
    for size in sizes or (30, 300):
        time_class(course, size, notebooks)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
