import http.server
import io
import json
import threading
from functools import partial

import nbformat
import numpy as np
import pandas as pd
import pytest
from support import ROOT, TRIPS, workshop

import helpers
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
    found, packaged = (json.loads(file.read_text())["rides_per_second"] for file in files)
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
    workshop(course, "data", tmp_path / "june.csv", "--most", "5000")
    workshop(course, "release", "--assignment", "estimation")
    notebook = nbformat.read(course / "release/estimation/3_0_background.ipynb", 4)
    run_notebook(notebook, tmp_path)
    assert "We have **5,000** rides. Source: `june.csv`" in nbformat.writes(notebook)
    assert not (course / "notebooks/stacks/ride_histogram.json").exists()
