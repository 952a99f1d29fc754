"""`workshop data`"""

import warnings
from pathlib import Path

from helpers.data import HISTOGRAM_FILE
from workshop import WorkshopError
from workshop.commands.opening import course_here
from workshop.commands.terminal import say
from workshop.publishing.rides import ride_histogram, write_histograms


def run(sources: list[str], origin: str, most: int, output: Path | None, only: str | None) -> None:
    origin = origin or ", ".join(f"`{Path(source).name}`" for source in sources) + "."
    with warnings.catch_warnings(record=True) as remarks:
        histogram, kept, found = ride_histogram(sources, origin, most)
    for remark in remarks:
        say(str(remark.message))
    if output:
        paths = [output]
    else:
        with course_here() as course:
            names = [name for name in course.assignments(only) if course.uses_rides(name)]
            paths = [course.folder("source", name) / HISTOGRAM_FILE for name in names]
    if not paths:
        raise WorkshopError(
            "No notebook there calls helpers.load_durations(). Nothing was written."
        )
    write_histograms(paths, histogram)
    for path in paths:
        say(f"Wrote {kept:,} of the {found:,} clean rides to", path)
    say("Next: `workshop release`.")
