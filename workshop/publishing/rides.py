"""Turning trip files into the histogram that `helpers.load_durations()` expands."""

import json
from pathlib import Path

import numpy as np

from helpers.trips import LONGEST_SECONDS, SHORTEST_SECONDS, read_durations
from workshop import WorkshopError
from workshop.files import write

FEWEST_RIDES = 3000  # the notebooks take slices of up to 2,000 training rides


def ride_histogram(sources: list[str], origin: str, most: int) -> tuple[str, int, int]:
    """Return the histogram as JSON, with how many rides it holds and how many were found."""
    counts = np.zeros(LONGEST_SECONDS, dtype=int)
    for source in sources:
        try:
            seconds = np.rint(60 * read_durations(source))
        except ValueError as error:
            raise WorkshopError(str(error)) from None
        kept = seconds[(seconds > SHORTEST_SECONDS) & (seconds < LONGEST_SECONDS)]
        counts += np.bincount(kept.astype(int), minlength=LONGEST_SECONDS)
    found = int(counts.sum())
    if min(found, most) < FEWEST_RIDES:
        raise WorkshopError(
            f"Only {min(found, most):,} rides are left, and the notebooks need {FEWEST_RIDES:,}. "
            f"A ride counts if it lasts between {SHORTEST_SECONDS} s and an hour."
        )
    if found > most:  # on millions of rides, SciPy's fit in exercise 3.3 would take minutes
        counts = np.random.default_rng(0).multivariate_hypergeometric(counts, most)
    stored = {"origin": origin, "rides_per_second": counts.tolist()}
    return json.dumps(stored) + "\n", int(counts.sum()), found


def write_histograms(paths: list[Path], histogram: str) -> None:
    """Write over an earlier histogram, and over nothing else."""
    for path in paths:
        if path.exists() and b'"rides_per_second"' not in path.read_bytes():
            raise WorkshopError(
                f"{path} is in the way: it isn't a histogram of rides. Move it first."
            )
    for path in paths:
        write(path, histogram)
