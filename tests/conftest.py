import os
import shutil

import matplotlib
import pytest
from hypothesis import settings
from playwright.sync_api import sync_playwright
from support import own_assignment, workshop

from sample_class import students
from workshop.course.folders import Course
from workshop.grading.student import Examiner
from workshop.sandbox.pool import Sandbox

matplotlib.use("agg")
settings.register_profile("quick", derandomize=True, deadline=None, database=None, max_examples=60)
settings.register_profile("fuzz", deadline=None, database=None, max_examples=3000)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))


@pytest.fixture(scope="session")
def released(tmp_path_factory):
    """A new course with its assignments released. Tests that change a course use a copy."""
    folder = tmp_path_factory.mktemp("released") / "ma leçon"
    workshop(folder.parent, "init", folder)
    with (folder / "nbgrader_config.py").open("a") as config:
        config.write("c.Execute.timeout = 3\nc.Workshop.memory_mb = 512\n")
    own_assignment(folder / "notebooks" / "stacks")
    workshop(folder, "release")
    return folder


@pytest.fixture
def course(released, tmp_path):
    return shutil.copytree(released, tmp_path / "ma leçon")


@pytest.fixture(scope="session")
def blank(released):
    """The released notebook 3.1."""
    return students.released(released)["3_1_normal.ipynb"]


@pytest.fixture(scope="session")
def stacks(released):
    """The released notebook of an instructor's own assignment."""
    return students.released(released, "stacks")["stacks.ipynb"]


@pytest.fixture(scope="module")
def examiners(released, tmp_path_factory):
    folder = shutil.copytree(released, tmp_path_factory.mktemp("examined") / "course")
    with Sandbox.for_own_code() as sandbox:
        yield {name: Examiner(Course(folder), name, sandbox) for name in ("estimation", "stacks")}


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)
