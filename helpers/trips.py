"""Rides from the trip files of the NYC Taxi & Limousine Commission (TLC)."""

import io
import re
import shutil
import warnings
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import urlopen

import numpy as np
import pandas as pd
import pyarrow.parquet
from pandas.tseries.api import guess_datetime_format

from helpers.tables import find_row, simplified

SHORTEST_SECONDS, LONGEST_SECONDS = 6, 3600
STANDARD_RATE = 1
MOST_ODD_DATES = 20_000  # that are spelt unlike the first. Each is slow to read
# Zones 104 and 105, harbour islands that no road reaches, are left out.
# fmt: off
MANHATTAN_ZONES = [
    4, 12, 13, 24, 41, 42, 43, 45, 48, 50, 68, 74, 75, 79, 87, 88, 90, 100, 103, 107, 113,
    114, 116, 120, 125, 127, 128, 137, 140, 141, 142, 143, 144, 148, 151, 152, 153, 158, 161, 162,
    163, 164, 166, 170, 186, 194, 202, 209, 211, 224, 229, 230, 231, 232, 233, 234, 236, 237, 238,
    239, 243, 244, 246, 249, 261, 262, 263,
]
# fmt: on
# The name in the TLC's yellow taxi files, and a pattern for its simplified spellings.
TRIP_COLUMNS = {
    "tpep_pickup_datetime": "([tl]pep)?pickupdatetime",
    "tpep_dropoff_datetime": "([tl]pep)?dropoffdatetime",
    "PULocationID": "(pu|pickup)locationid",
    "DOLocationID": "(do|dropoff)locationid",
    "RatecodeID": "ratecodeid",
    "trip_distance": "tripdistance",
}
COLUMNS = TRIP_COLUMNS | {"duration": "duration(in)?(min|mins|minutes)?"}


def read_rides(source: str | Path) -> pd.DataFrame:
    """Return each ride's `minutes` and, from a trip file, its `miles` and a number for its `route`.

    `source` is a path or a URL. Raises ValueError, naming the cause.
    """
    try:
        with TemporaryDirectory() as folder:
            table = _read(_local_copy(source, Path(folder)))
        _count_incomplete(source, table)
        rides = _clean_trips(table) if "duration" not in table else _own_durations(table)
    except (ValueError, OSError) as error:
        raise ValueError(f"{source}: {error}") from None
    return rides


def _count_incomplete(source: str | Path, table: pd.DataFrame) -> None:
    if count := table.isna().any(axis="columns").sum():
        message = f"{source}: left out {count:,} of {len(table):,} trips, for an empty value."
        warnings.warn(message, stacklevel=4)


def _local_copy(source: str | Path, folder: Path) -> Path:
    if not re.match("(https?|file)://", str(source)):
        return Path(source).expanduser()
    with urlopen(str(source), timeout=60) as response, (folder / "trips").open("wb") as copy:
        shutil.copyfileobj(response, copy)
    return folder / "trips"


def _read(path: Path) -> pd.DataFrame:
    with path.open("rb") as file:
        start = file.read(100_000)
    if start.startswith(b"PAR1"):
        names = _needed_columns(pyarrow.parquet.read_schema(path).names)
        return pd.read_parquet(path, columns=list(names)).rename(columns=names)

    lines = io.StringIO(start.decode("utf-8-sig", "replace"), newline="").readlines()
    found = find_row(lines, lambda cells: any(map(_standard_name, cells)))
    if found is None:
        raise ValueError(
            "found no `duration` column and no TLC trip columns. "
            "The file must be Parquet, or CSV saved as UTF-8."
        )
    header, separator = found
    read = partial(
        pd.read_csv,
        path,
        encoding="utf-8-sig",
        encoding_errors="replace",
        skiprows=header,
        skip_blank_lines=False,
        skipinitialspace=True,
        index_col=False,
        dtype=str,
    )
    columns = list(read(sep=separator, nrows=0))
    names = _needed_columns(columns)
    # In a file of one column, a comma is a decimal mark.
    table = read(sep=separator if columns[1:] else ";", usecols=[*{columns[0], *names}])
    table.index += header + 2  # line numbers, for messages
    ending = table[columns[0]].dropna().tail()
    _refuse(ending, ending.str.match(r"(?i)(total|sum|average|mean)\b"), "a ride: delete that row")
    return table.dropna(how="all")[list(names)].rename(columns=names)


def _standard_name(column: str) -> str | None:
    spelling = simplified(column)
    return next((name for name, form in COLUMNS.items() if re.fullmatch(form, spelling)), None)


def _needed_columns(columns: list[str]) -> dict[str, str]:
    """Map the file's names of the columns that we need to the standard names."""
    own_name = {_standard_name(column): column for column in reversed(columns)}
    missing = [name for name in TRIP_COLUMNS if name not in own_name]
    if not missing:
        return {own_name[name]: name for name in TRIP_COLUMNS}
    if "duration" in own_name:
        return {own_name["duration"]: "duration"}
    raise ValueError(f"missing the column {', '.join(missing)} (or a `duration` in minutes).")


def _own_durations(table: pd.DataFrame) -> pd.DataFrame:
    table = table.dropna()
    minutes = _numbers(table["duration"])
    _refuse(table["duration"], ~np.isfinite(minutes) | (minutes <= 0), "a positive duration")
    if minutes.empty:
        raise ValueError("no ride left: the `duration` column is empty.")
    return pd.DataFrame({"minutes": minutes, "miles": np.nan, "route": np.nan})


def _clean_trips(table: pd.DataFrame) -> pd.DataFrame:
    seconds = _seconds(table["tpep_pickup_datetime"], table["tpep_dropoff_datetime"])
    start, end = _numbers(table["PULocationID"]), _numbers(table["DOLocationID"])
    miles = _numbers(table["trip_distance"])
    rules = {
        "start in Manhattan": start.isin(MANHATTAN_ZONES),
        "end in Manhattan": end.isin(MANHATTAN_ZONES),
        "have rate code 1": _numbers(table["RatecodeID"]) == STANDARD_RATE,
        "have a distance above 0": miles > 0,
        "last between 6 s and an hour": (seconds > SHORTEST_SECONDS) & (seconds < LONGEST_SECONDS),
    }
    kept = np.logical_and.reduce(list(rules.values()))
    if not kept.any():
        counts = ", ".join(f"{passed.sum():,} {rule}" for rule, passed in rules.items())
        raise ValueError(f"no ride left after cleaning. Of {len(table):,} rides, {counts}.")
    rides = {"minutes": seconds / 60, "miles": miles, "route": 1000 * start + end}
    return pd.DataFrame(rides)[kept]


def _numbers(column: pd.Series) -> pd.Series:
    if pd.api.types.is_numeric_dtype(column):
        return column.astype(float)
    with_comma = column.str.contains(",", regex=False, na=False)
    if with_comma.any() and column[with_comma].str.fullmatch(r"[1-9]\d{0,2},\d{3}").all():
        _refuse(column, with_comma, "clear: is the comma a decimal mark? Write it with a point")
    numbers = pd.to_numeric(column.str.strip().str.replace(",", "."), errors="coerce").astype(float)
    _refuse(column, numbers.isna() & column.notna(), "a number")
    return numbers


def _seconds(pickup: pd.Series, dropoff: pd.Series) -> pd.Series:
    if pd.api.types.is_datetime64_any_dtype(pickup):
        return (dropoff - pickup).dt.total_seconds()
    text = pd.concat([pickup, dropoff]).rename("pick-up or drop-off time").str.strip()
    readings = [_times(text, "ISO8601")]
    if readings[0].isna().sum() > text.isna().sum():
        # 01/02/2019 reads two ways. That matters only if the durations then differ.
        readings = [_times_in_order(text, day_first) for day_first in (False, True)]
    fewest_unread = min(times.isna().sum() for times in readings)
    readings = [times for times in readings if times.isna().sum() == fewest_unread]
    _refuse(text, readings[0].isna() & text.notna(), "a date and time")
    if len(text) > 20 and not readings[0].dt.second.any():
        raise ValueError("the times have lost their seconds, as happens in a spreadsheet.")
    spans = [(t.iloc[len(pickup) :] - t.iloc[: len(pickup)]).dt.total_seconds() for t in readings]
    _refuse(pickup, (spans[0] - spans[-1]).abs() > 0, "clear: day or month first? Write YYYY-MM-DD")
    return spans[0]


def _times_in_order(text: pd.Series, day_first: bool) -> pd.Series:
    """Leave out the dates that only read the other way round: pandas would switch for those."""
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        forms = (guess_datetime_format(each, dayfirst=day_first) for each in text.dropna()[:1000])
        times = _times(text, next(filter(None, forms), "mixed"), day_first)
    if times.isna().sum() > text.isna().sum():
        odd = times.isna() & (times.isna().cumsum() <= MOST_ODD_DATES)
        times = times.mask(odd, _times(text.where(odd), "mixed", day_first).array)
    first = text.str.extract(r"^(\d\d?)[-./]\d\d?[-./]", expand=False).astype(float)
    return times.where(first.isna() | (first == (times.dt.day if day_first else times.dt.month)))


def _times(text: pd.Series, form: str, day_first: bool = False) -> pd.Series:
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # about guessed formats
        return pd.to_datetime(text, format=form, dayfirst=day_first, errors="coerce", utc=True)


def _refuse(column: pd.Series, bad: pd.Series, expected: str) -> None:
    if bad.any():
        line, value = next(iter(column[bad.to_numpy()].items()))
        raise ValueError(f"line {line}, {column.name}: {value!r} is not {expected}.")
