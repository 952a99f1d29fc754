"""The rides that the notebooks work on. They are stored only as counts."""

import json
from importlib.resources import files
from pathlib import Path

import numpy as np

HISTOGRAM_FILE = "ride_histogram.json"
OWN_HISTOGRAM_FILE = "own_ride_histogram.json"  # where a set-up cell puts the course's own
# The tables in that file. The last two have a row of counts, one for each minute, for each route
# and for each tenth of a mile.
DURATIONS, ROUTES, DISTANCES = "rides_per_second", "rides_per_route", "rides_per_distance"


def load_durations(source: str | Path | None = None) -> np.ndarray:
    """Return taxi ride durations in minutes.

    With no `source` these are the course's own rides. Otherwise `source` is the path or URL of
    a TLC trip file (Parquet or CSV), or of a CSV file with a `duration` column in minutes.
    """
    if source is not None:
        from helpers.trips import read_rides  # pandas is slow to import

        return read_rides(source)["minutes"].to_numpy(float, copy=True)
    return _shuffler().permutation(_expanded(_file_with(DURATIONS)[DURATIONS])) / 60


def load_routes() -> list[np.ndarray]:
    """Return the durations of each busy route's rides, in whole minutes. The busiest is first."""
    shuffler = _shuffler()
    return [shuffler.permutation(_expanded(counts)) for counts in _file_with(ROUTES)[ROUTES]]


def load_distances() -> tuple[np.ndarray, np.ndarray]:
    """Return each ride's distance, to a tenth of a mile, and its duration, to a minute."""
    rows = _file_with(DISTANCES)[DISTANCES]
    miles = _expanded([sum(counts) for counts in rows]) / 10
    minutes = np.concatenate([_expanded(counts) for counts in rows])
    order = _shuffler().permutation(len(miles))
    return miles[order], minutes[order]


def data_origin(table: str = DURATIONS) -> str:
    """Say where the course's own rides come from."""
    return _file_with(table)["origin"]


def train_test_split(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Split `x` 80/20, exactly as notebook 3.0 does by hand."""
    order = np.random.RandomState(0).permutation(len(x))
    cut = int(0.8 * len(x))
    return x[order[:cut]], x[order[cut:]]


def _expanded(counts: list[int]) -> np.ndarray:
    return np.repeat(np.arange(len(counts), dtype=float), np.array(counts, int))


def _shuffler() -> np.random.RandomState:
    # RandomState, unlike default_rng, promises the same order in every NumPy version.
    return np.random.RandomState(2019)


def _file_with(table: str) -> dict:
    """A course that was rebuilt on other rides keeps its own file, which may lack some tables."""
    packaged = files("helpers")
    places = [Path(HISTOGRAM_FILE), packaged / OWN_HISTOGRAM_FILE, packaged / HISTOGRAM_FILE]
    stored = (json.loads(place.read_bytes()) for place in places if place.is_file())
    return next(each for each in stored if table in each)
