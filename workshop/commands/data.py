"""`workshop data`"""

import warnings
from pathlib import Path

from helpers.data import HISTOGRAM_FILE
from workshop import WorkshopError
from workshop.commands.opening import course_here
from workshop.commands.terminal import say
from workshop.publishing import rides


def run(sources: list[str], origin: str, most: int, output: Path | None, only: str | None) -> None:
    origin = origin or ", ".join(f"`{Path(source).name}`" for source in sources) + "."
    with warnings.catch_warnings(record=True) as remarks:
        sample, found = rides.sample_of_rides(sources, most)
    for remark in remarks:
        say(str(remark.message))
    tables = rides.tables_of(sample)
    wanted = {output: set(rides.LOADERS)} if output else _tables_wanted(only)
    if not wanted:
        calls = " or ".join(f"helpers.{call}" for call in rides.LOADERS.values())
        raise WorkshopError(f"No notebook there calls {calls}. Nothing was written.")
    rides.write_histograms(list(wanted), origin, tables)
    for path, used in wanted.items():
        say(f"Wrote {len(sample):,} of the {found:,} clean rides to", path)
        for table in sorted(used - tables.keys()):
            say(
                f"  helpers.{rides.LOADERS[table]} keeps the packaged rides: "
                f"it needs {rides.NEEDS[table]}, from TLC trip files."
            )
    say("Next: `workshop release`.")


def _tables_wanted(only: str | None) -> dict[Path, set[str]]:
    """Return the histogram file of each assignment that loads rides, and the tables it loads."""
    with course_here() as course:
        return {
            course.folder("source", name) / HISTOGRAM_FILE: used
            for name in course.assignments(only)
            if (used := rides.tables_used_by(course.notebooks(name)))
        }
