"""As on macOS and Windows, where one student's notebooks may share a process."""

import json
import math

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import psutil
import pytest

from workshop.sandbox import pool
from workshop.sandbox.protocol import CellRan, RunCell
from workshop.sandbox.untrusted.reuse import Snapshot
from workshop.sandbox.warden import Limits

IMPORTS = "import os, random, warnings, numpy as np, matplotlib.pyplot as plt, json\n"
ALL_THAT_IT_SEES = """print(json.dumps([
    os.getpid(), dir(), os.listdir(), os.environ.get("MINE"),
    np.geterr(), np.get_printoptions()["precision"], np.random.rand(), random.random(),
    len(warnings.filters), plt.rcParams["font.size"], plt.get_fignums(), len(In),
]))"""
ORDINARY_CHANGES = """%matplotlib inline
mine = open("mine.txt", "w"); os.environ["MINE"] = "1"; os.chdir("..")
np.seterr(all="raise"); np.set_printoptions(precision=1); warnings.simplefilter("error")
plt.rcParams["font.size"] = 30; plt.figure()"""


@pytest.mark.slow
def test_a_process_is_used_again_only_by_its_student_and_only_as_new(monkeypatch):
    monkeypatch.setattr(pool, "CAN_FORK", False)

    def run(student, then="pass"):
        with sandbox.runner(pool.Job(Limits(), (), (), {}, [], student=student)) as runner:
            (printed,) = runner.ask(RunCell(IMPORTS + ALL_THAT_IT_SEES), CellRan).outputs
            runner.ask(RunCell(then), CellRan)
            assert not runner.errors
        pid, *seen = json.loads(printed["text"])
        return pid, seen

    with pool.Sandbox("none") as sandbox:
        first, as_new = run("student_01", ORDINARY_CHANGES)
        other, _ = run("student_02")
        assert other != first
        assert run("student_01", "plt.xlabel = 'x'") == (first, as_new)
        assert not psutil.pid_exists(first)
        third, seen = run("student_01")
        assert seen == as_new
        sandbox.dismiss("student_02")
        assert (psutil.pid_exists(other), psutil.pid_exists(third)) == (False, True)
    assert not psutil.pid_exists(third)


@pytest.mark.parametrize(
    ("cell", "holds"),
    [
        ("import numpy.linalg as la, questions\nfrom matplotlib import pyplot", True),
        ("import sys", False),
        ("def f():\n    from logging import basicConfig", False),
        ("import random", False),  # the folder has a module of that name
        ("%run other.py", False),
        ("!sleep 9 &", False),
        ("get_ipython().showtraceback = None", False),
    ],
)
def test_only_code_whose_effects_we_know_leaves_a_process_as_new(tmp_path, cell, holds):
    (tmp_path / "random.py").touch()
    assert Snapshot().still_holds([cell], tmp_path) == holds


@pytest.mark.parametrize(
    ("owner", "name"), [(plt, "title"), (math, "pi"), (np, "float"), (pd.DataFrame, "mean")]
)
def test_a_changed_library_is_noticed(tmp_path, monkeypatch, owner, name):
    snapshot = Snapshot()
    assert snapshot.still_holds([], tmp_path)
    monkeypatch.setattr(owner, name, 3, raising=False)
    assert not snapshot.still_holds([], tmp_path)


def test_a_changed_option_is_noticed(tmp_path):
    snapshot = Snapshot()
    with pd.option_context("display.precision", 1):
        assert not snapshot.still_holds([], tmp_path)
    assert snapshot.still_holds([], tmp_path)
