"""The ride durations that the notebooks work on."""

import json
from importlib.resources import files
from pathlib import Path

import numpy as np

HISTOGRAM_FILE = "ride_histogram.json"


def load_durations(source: str | Path | None = None) -> np.ndarray:
    """Return taxi ride durations in minutes.

    With no `source` these are the course's own rides. Otherwise `source` is the path or URL of
    a TLC trip file (Parquet or CSV), or of a CSV file with a `duration` column in minutes.
    """
    if source is not None:
        from helpers.trips import read_durations  # pandas is slow to import

        return read_durations(source)
    rides_per_second = _histogram()["rides_per_second"]
    seconds = np.repeat(np.arange(len(rides_per_second)), rides_per_second)
    # RandomState, unlike default_rng, promises the same order in every NumPy version.
    return np.random.RandomState(2019).permutation(seconds) / 60


def data_origin() -> str:
    """Say where the course's own rides come from."""
    return _histogram()["origin"]


def train_test_split(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Split `x` 80/20, exactly as notebook 3.0 does by hand."""
    order = np.random.RandomState(0).permutation(len(x))
    cut = int(0.8 * len(x))
    return x[order[:cut]], x[order[cut:]]


def _histogram() -> dict:
    # A course that was rebuilt on other rides keeps its histogram beside its notebooks.
    own = Path(HISTOGRAM_FILE)
    return json.loads((own if own.exists() else files("helpers") / HISTOGRAM_FILE).read_bytes())
