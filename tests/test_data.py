import http.server
import io
import json
import sys
import threading
from functools import partial

import nbformat
import numpy as np
import pandas as pd
import pytest
from support import ROOT, TRIPS, run, workshop

import helpers
from helpers.trips import MANHATTAN_ZONES
from workshop.course.folders import Course
from workshop.grading.assignment import Assignment
from workshop.publishing.notebook_runs import run_notebook

HEADER = (
    "tpep_pickup_datetime,tpep_dropoff_datetime,trip_distance,RatecodeID,PULocationID,DOLocationID"
)
# Made-up rides. Only the first two pass every rule.
TABLE = f"""{HEADER}
2019-01-15 23:55:30,2019-01-16 00:05:00,1.5,1,48,230
2019-01-02 10:00:00,2019-01-02 10:00:07,0.1,1,4,4
2019-01-02 10:00:00,2019-01-02 10:00:06,0.1,1,4,4
2019-01-02 10:00:00,2019-01-02 11:00:00,9.1,1,4,4
2019-01-02 10:00:00,2019-01-02 10:10:00,0,1,4,4
2019-01-02 10:00:00,2019-01-02 10:10:00,2.5,2,4,4
2019-01-02 10:00:00,2019-01-02 10:10:00,2.5,,4,4
2019-01-02 10:00:00,2019-01-02 10:10:00,2.5,1,132,4
2019-01-02 10:00:00,2019-01-02 10:10:00,2.5,1,4,1
"""
KEPT = [9.5, 7 / 60]
pytestmark = pytest.mark.filterwarnings("ignore:.*for an empty value")


def frame():
    return pd.read_csv(io.StringIO(TABLE), parse_dates=[0, 1])


def load(tmp_path, text):
    (tmp_path / "rides.csv").write_bytes(text.encode())
    return helpers.load_durations(tmp_path / "rides.csv")


def test_the_packaged_rides_come_in_a_fixed_order():
    rides = helpers.load_durations()
    assert (len(rides), len(set(rides))) == (100_180, 2685)
    assert (60 * rides[:3]).round().tolist() == [258, 488, 362]
    assert [len(part) for part in helpers.train_test_split(rides)] == [80_144, 20_036]


@pytest.mark.slow
@pytest.mark.skipif(not TRIPS, reason="the TLC samples are not beside this checkout")
def test_the_packaged_histogram_is_that_of_the_trip_files(tmp_path):
    workshop(tmp_path, "data", *TRIPS, "--output", "found.json")
    files = tmp_path / "found.json", ROOT / "helpers" / "ride_histogram.json"
    found, packaged = (json.loads(file.read_text()) | {"origin": ""} for file in files)
    assert found == packaged


@pytest.mark.parametrize(
    "text",
    [
        TABLE,
        TABLE.replace("tpep", "lpep"),
        TABLE.replace(HEADER, HEADER.upper().replace("_", " ")),
        "\ufeffJanuary's rides\r\n\r\n" + TABLE.replace("\n", "\r\n,,,,,\r\n"),
        TABLE.replace(",", ";").replace(".", ","),
        TABLE.replace(",", "\t"),
        TABLE.replace(",", ", "),
        frame().to_csv(date_format="%d.%m.%Y %H:%M:%S"),
        frame().to_csv(date_format="%m/%d/%Y %I:%M:%S %p"),
        frame().to_csv(date_format="%m/%d/%y %H:%M:%S"),
        frame().to_csv(date_format="%d %b %Y %H:%M:%S"),
        "duration\n9.5\n\n0.11666666666666667\n",
        "Duration (min)\n9,5\n0,11666666666666667\n",
        "id;DURATION\n1;9,5\n2;0,11666666666666667\n",
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, text):
    assert load(tmp_path, text) == pytest.approx(KEPT)


@pytest.mark.parametrize("form", ["%m/%d/%Y %I:%M:%S %p", "%d/%m/%Y %I:%M:%S %p", "%d.%m.%y %X"])
def test_one_clear_date_settles_the_order_of_day_and_month(tmp_path, form):
    trips = frame().iloc[[0, 0]].copy()
    trips.iloc[0, :2] = pd.to_datetime(["2018-03-09 23:44:50", "2018-03-10 00:04:50"])
    assert load(tmp_path, trips.to_csv(date_format=form)) == pytest.approx([20, 9.5])


@pytest.mark.parametrize("text", [TABLE, "id,duration\n" + "1,5\n" * 8 + "2,\n,\n"])
def test_trips_with_an_empty_value_are_counted(tmp_path, text):
    with pytest.warns(UserWarning, match="left out 1 of 9 trips, for an empty value"):
        load(tmp_path, text)


def test_parquet_by_url(tmp_path):
    frame().to_parquet(tmp_path / "rides.parquet")
    handler = partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.handle_request).start()
        found = helpers.load_durations(f"http://127.0.0.1:{server.server_port}/rides.parquet")
    assert found == pytest.approx(KEPT)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (TABLE.replace("RatecodeID", "other"), "missing the column RatecodeID"),
        (TABLE.replace(",1,", ",5,"), "no ride left.*0 have rate code 1"),
        (TABLE.replace("2019-01-16 00:05:00", "noon"), "line 2.*'noon'"),
        (f"{HEADER}\n01/02/2019 23:59:30,02/02/2019 00:05:00,1,1,4,4", "day or month first"),
        (HEADER + "\n1/15/2019 10:00,1/15/2019 10:10,1,1,4,4" * 30, "lost their seconds"),
        ("duration\n", "no ride left"),
        ("duration\n5\n0\n", "line 3.*positive"),
        ("duration\n5\nlong\n", "line 3.*'long' is not a number"),
        ("id,duration\n1,5\nTotal,5\n", "line 3.*'Total' is not a ride"),
        ("duration\n1,234\n", "decimal mark"),
        ("a,b\n1,2\n", "no `duration` column"),
        ("", "no `duration` column"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, text, cause):
    with pytest.raises(ValueError, match=f"rides.csv.*{cause}"):
        load(tmp_path, text)


def test_a_course_is_rebuilt_on_other_rides(course, tmp_path):
    minutes = np.random.default_rng(0).gamma(3, 3, 9000).clip(1, 59)
    pd.DataFrame({"duration": minutes}).to_csv(tmp_path / "june.csv")
    said = workshop(course, "data", tmp_path / "june.csv", "--most", "5000")
    assert "load_routes() keeps the packaged rides" in said
    workshop(course, "release", "--assignment", "estimation")
    notebook = nbformat.read(course / "release/estimation/3_0_background.ipynb", 4)
    run_notebook(notebook, tmp_path)
    assert "We have **5,000** rides. Source: `june.csv`" in nbformat.writes(notebook)
    assert not (course / "notebooks/stacks/ride_histogram.json").exists()


def made_up_trips(path, count, zones):
    random = np.random.default_rng(0)
    start, end = random.choice(MANHATTAN_ZONES[:zones], (2, count))
    miles = (0.5 + (start + end) % 7 / 2 + random.exponential(0.3, count)).round(2)
    miles[0] = 180_000  # the TLC's files have such meters
    seconds = (120 + 60 * miles.clip(0, 9) * random.gamma(8, 0.5, count)).clip(7, 3599).round()
    pickup = pd.Timestamp("2024-06-01") + pd.to_timedelta(np.arange(count) * 61, "s")
    columns = [pickup, pickup + pd.to_timedelta(seconds, "s"), miles, 1, start, end]
    trips = pd.DataFrame(dict(zip(HEADER.split(","), columns, strict=True)))
    trips.to_parquet(path)
    return trips.assign(minutes=seconds / 60)


def test_the_tables_count_the_trips_of_each_route_and_distance(tmp_path, monkeypatch):
    trips = made_up_trips(tmp_path / "june.parquet", 6000, zones=9)
    workshop(tmp_path, "data", "june.parquet", "--output", "ride_histogram.json")
    monkeypatch.chdir(tmp_path)
    routes = trips["minutes"].round().groupby([trips["PULocationID"], trips["DOLocationID"]])
    busy = [sorted(minutes) for _, minutes in routes if len(minutes) >= 50]
    assert sorted(map(sorted, helpers.load_routes())) == sorted(busy) != []
    tenths = np.rint(10 * trips["trip_distance"][1:]) / 10
    pairs = zip(tenths, trips["minutes"][1:].round(), strict=True)
    assert sorted(zip(*helpers.load_distances(), strict=True)) == sorted(pairs)


@pytest.mark.parametrize(("zones", "routes"), [(11, 60), (40, 629)])
def test_thin_routes_give_way_to_the_busiest_and_then_to_the_packaged(
    tmp_path, monkeypatch, zones, routes
):
    made_up_trips(tmp_path / "june.parquet", 4000, zones)
    said = workshop(tmp_path, "data", "june.parquet", "--output", "ride_histogram.json")
    monkeypatch.chdir(tmp_path)
    is_packaged = routes == 629
    assert len(helpers.load_routes()) == routes and len(helpers.load_durations()) == 4000
    assert ("keeps the packaged rides" in said) == is_packaged
    assert ("june" not in helpers.data_origin(helpers.data.ROUTES)) == is_packaged


def test_a_sample_takes_from_every_file_by_its_size(tmp_path, monkeypatch):
    for name, minutes, count in [("a.csv", 5, 9000), ("b.csv", 7, 3000)]:
        (tmp_path / name).write_text("duration\n" + f"{minutes}\n" * count)
    workshop(tmp_path, "data", "a.csv", "b.csv", "--most", 4000, "--output", "ride_histogram.json")
    monkeypatch.chdir(tmp_path)
    rides = helpers.load_durations()
    assert len(rides) == 4000 and np.mean(rides == 7) == pytest.approx(0.25, abs=0.02)


def test_own_tables_travel_in_the_notebook_and_packaged_ones_fill_the_gaps(course, tmp_path):
    made_up_trips(tmp_path / "june.parquet", 4000, zones=40)
    workshop(course, "data", tmp_path / "june.parquet", "--assignment", "applied")
    notebook = Assignment(Course(course), "applied").masters[0].released
    set_up = next(cell.source for cell in notebook.cells if cell.cell_type == "code")
    counts = "print(len(helpers.load_distances()[0]), len(helpers.load_routes()))"
    (tmp_path / "alone.py").write_text(f"{set_up}\n{counts}")
    assert run(tmp_path, sys.executable, "alone.py").split() == ["3999", "629"]
