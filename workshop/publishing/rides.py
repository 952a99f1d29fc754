"""Turning trip files into the tables of counts that `helpers.data` expands."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

from helpers.data import DISTANCES, DURATIONS, ROUTES
from helpers.trips import LONGEST_SECONDS, SHORTEST_SECONDS, read_rides
from workshop import WorkshopError
from workshop.files import write

FEWEST_RIDES = 3000  # the notebooks take slices of up to 2,000 training rides
BUSY_ROUTE, FEWEST_ON_A_ROUTE = 50, 15  # rides. Notebook 3.7 sees ten, and holds out the rest
FEWEST_ROUTES = 60
LONGEST_MILES = 20  # within Manhattan, more is a faulty meter
LOADERS = {DURATIONS: "load_durations()", ROUTES: "load_routes()", DISTANCES: "load_distances()"}
NEEDS = {
    ROUTES: f"{FEWEST_ROUTES} routes of {FEWEST_ON_A_ROUTE} rides or more",
    DISTANCES: f"{FEWEST_RIDES:,} rides with a distance",
}


def sample_of_rides(sources: list[str], most: int) -> tuple[pd.DataFrame, int]:
    """Return a random sample of at most `most` clean rides, and how many were found."""
    samples, found, random = [], 0, np.random.default_rng(0)
    for source in sources:
        try:
            rides = read_rides(source)
        except ValueError as error:
            raise WorkshopError(str(error)) from None
        rides["seconds"] = np.rint(60 * rides["minutes"])
        rides = rides[rides["seconds"].between(SHORTEST_SECONDS, LONGEST_SECONDS, "neither")]
        found += len(rides)
        # On millions of rides, SciPy's fit in exercise 3.3 would take minutes.
        samples.append(rides.assign(lot=random.random(len(rides))).nsmallest(most, "lot"))
    sample = pd.concat(samples).nsmallest(most, "lot")
    if len(sample) < FEWEST_RIDES:
        raise WorkshopError(
            f"Only {len(sample):,} rides are left, and the notebooks need {FEWEST_RIDES:,}. "
            f"A ride counts if it lasts between {SHORTEST_SECONDS} s and an hour."
        )
    return sample, found


def tables_of(rides: pd.DataFrame) -> dict[str, list]:
    """Count the rides. A table that they are too few for is left out."""
    tables = {DURATIONS: _counts(rides["seconds"], LONGEST_SECONDS)}

    # The routes lose their names, so that no count can be traced to a place.
    routes = [_counts(minutes) for _, minutes in rides.groupby("route")["minutes"]]
    routes.sort(key=lambda counts: (sum(counts), counts), reverse=True)
    busy = sum(sum(counts) >= BUSY_ROUTE for counts in routes)
    routes = routes[: max(busy, FEWEST_ROUTES)]
    if len(routes) >= FEWEST_ROUTES and sum(routes[-1]) >= FEWEST_ON_A_ROUTE:
        tables[ROUTES] = routes

    measured = rides[rides["miles"] <= LONGEST_MILES]
    if len(measured) >= FEWEST_RIDES:
        tenths = np.rint(10 * measured["miles"].to_numpy())
        rows = range(int(tenths.max()) + 1)
        tables[DISTANCES] = [_counts(measured["minutes"][tenths == row]) for row in rows]
    return tables


def tables_used_by(notebooks: list[Path]) -> set[str]:
    text = b"".join(path.read_bytes() for path in notebooks)
    return {table for table, call in LOADERS.items() if call.encode() in text}


def write_histograms(paths: list[Path], origin: str, tables: dict[str, list]) -> None:
    """Write over an earlier histogram, and over nothing else."""
    for path in paths:
        if path.exists() and f'"{DURATIONS}"'.encode() not in path.read_bytes():
            raise WorkshopError(
                f"{path} is in the way: it isn't a histogram of rides. Move it first."
            )
    for path in paths:
        write(path, json.dumps({"origin": origin, **tables}, separators=(",", ":")) + "\n")


def _counts(values: pd.Series, length: int = 0) -> list:
    """Count how many of the values round to 0, to 1, and so on."""
    return np.bincount(np.rint(values).astype(int), minlength=length).tolist()
