"""Which of a student's files counts for which notebook. Nothing runs here."""

import shutil
import zipfile

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell
from support import as_json, edit_source, hand_in, inbox_with, labelled, solved_stacks, write_source

from sample_class.students import as_bytes, solve
from workshop import WorkshopError
from workshop.course.folders import Course
from workshop.grading.assignment import Assignment
from workshop.grading.repair import repair
from workshop.submissions.choose import choose, may_be
from workshop.submissions.copies import CopyFinder
from workshop.submissions.download import read_download
from workshop.submissions.originals import collect, collect_submitted
from workshop.submissions.recognise import Catalogue
from workshop.submissions.uploads import read_uploads

MOODLE = "Student 01_7_assignsubmission_file/"


@pytest.fixture
def course(unreleased, tmp_path):
    return Course(shutil.copytree(unreleased, tmp_path / "course"))


def chosen(assignment, inbox):
    """Return the choice for each notebook that was handed in, with the answers of the last copy."""
    uploads = read_uploads(inbox, assignment.name, Catalogue(assignment.course), set())
    found = {}
    for master, copies in CopyFinder(assignment.masters).find(uploads.notebooks).items():
        rebuilt = {copy: repair(master, copy.cells) for copy in copies}
        broken = [file for file in uploads.broken if may_be(file, master, assignment.masters)]
        choice = choose(copies, [copy for copy in copies if not rebuilt[copy].untouched], broken)
        if choice.contenders:
            choice.answers = rebuilt[choice.contenders[-1]].answers
            found[master.name] = choice
    return found


def download(path, day, files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name, (2026, 3, day, 9, 0, 0)), as_bytes(content))
    return path


def take(course, source):
    (inbox,) = collect(course, "stacks", source, read_download(source, []), {}).values()
    return inbox


@pytest.mark.parametrize("form", ["as it is", "without labels", "answers only"])
def test_merged_notebooks_count_as_they_would_apart(course, blanks, form):
    assignment = Assignment(course, "estimation")
    left_out = dict.fromkeys(["fit_normal", "fit_rayleigh", "map_steps"])
    work = {name: solve(notebook, left_out) for name, notebook in blanks.items()}
    cells = [cell for notebook in as_json(work).values() for cell in notebook["cells"]]
    if form == "without labels":
        cells = [{"cell_type": cell["cell_type"], "source": cell["source"]} for cell in cells]
    if form == "answers only":
        cells = [cell for cell in cells if cell["metadata"].get("nbgrader", {}).get("solution")]
    apart = chosen(assignment, inbox_with(assignment, work))
    merged = chosen(assignment, inbox_with(assignment, {"all.ipynb": {"cells": cells}}))
    assert len(apart) == 4 and merged.keys() == apart.keys()
    for name, choice in apart.items():
        assert all(text in merged[name].answers[id] for id, text in choice.answers.items())
        assert form == "answers only" or merged[name].answers == choice.answers


def test_a_function_copied_from_a_broken_notebook_does_not_stand_for_it(course, blanks):
    assignment, (first, second, *_) = Assignment(course, "estimation"), map(solve, blanks.values())
    second["cells"] += [cell for cell in first["cells"] if "def fit_normal" in cell["source"]]
    files = {"3_1_normal.ipynb": as_bytes(first)[:9000], "b.ipynb": second}
    found = chosen(assignment, inbox_with(assignment, files))
    assert found["3_1_normal"].unreadable and not found["3_2_rayleigh"].unreadable


def test_two_notebooks_that_ask_for_one_name_keep_their_own_answers(course):
    for number in (1, 2):
        write_source(
            course.root / f"notebooks/twins/part{number}.ipynb",
            new_markdown_cell(f"# Part {number}"),
            labelled(new_code_cell("answer = 1"), "answer", solution=True),
            labelled(new_code_cell(f"assert answer == 1, {number}"), "test", points=1),
        )
    assignment = Assignment(course, "twins")
    first, second = (as_json(master.released) for master in assignment.masters)
    first["cells"][1]["source"] = "answer = 1"
    merged = {"cells": first["cells"] + second["cells"]}
    for files in [
        {"part1.ipynb": first, "part2.ipynb": second},
        {"a.ipynb": first},
        {"a.ipynb": merged},
    ]:
        found = chosen(assignment, inbox_with(assignment, files))
        assert {name: c.answers for name, c in found.items() if c.answers} == {
            "part1": {"answer": "answer = 1"}
        }


def test_a_copy_kept_for_the_resit_takes_nothing_from_the_original(course, stacks, tmp_path):
    shutil.copytree(course.root / "notebooks/stacks", course.root / "notebooks/a_resit")
    edit_source(course.root / "notebooks/stacks/stacks.ipynb", "Why is", "When is")
    assignment, files = Assignment(course, "stacks"), {"s/a.ipynb": solved_stacks(stacks)}
    assert chosen(assignment, inbox_with(assignment, files))["stacks"].answers["why"]
    with pytest.raises(WorkshopError, match="Add --assignment"):
        Catalogue(course).assignment_of(read_download(hand_in(tmp_path / "class", files), []))
    other = Assignment(course, "estimation")
    assert not chosen(other, inbox_with(other, files))


@pytest.mark.parametrize(
    ("uploads", "expected"),
    [
        ([("mon", 2, "a", "A"), ("wed", 4, "a", "B"), ("fri", 6, "a", "A")], "A"),
        ([("all", 2, "a", "A"), ("all", 4, "b", "B"), ("all", 6, "a", "A")], "A"),
        ([("all", 2, "a", "A"), ("all", 6, "a", "B"), ("all", 2, "a", "A")], "B"),
        ([("mon", 2, "a", "A"), ("fri", 6, "a", "B"), ("copy", 2, "a", "A")], "B"),
        ([("m", 2, "a", "A"), ("t", 3, "a", "A"), ("f", 6, "a", "B"), ("t", 3, "a", "A")], "B"),
        ([("fri", 6, "a", "B"), ("mon", 2, "a", "A")], "B"),
        ([("fri", 6, "a", "C"), ("mon", 2, "a", "A"), ("wed", 4, "b", "B")], "C"),
        ([("mon", 2, "a", "A"), ("fri", 6, "a", "A"), ("wed", 4, "a", "B")], "A"),
        ([("fri", 6, "a", "B"), ("mon", 2, "a", "A"), ("sun", 8, "a", "A")], "A"),
    ],
)  # fmt: skip
def test_the_last_upload_to_moodle_counts(course, stacks, tmp_path, uploads, expected):
    for name, day, file, answer in uploads:
        files = {f"{MOODLE}{file}.ipynb": solved_stacks(stacks, why=answer)}
        inbox = take(course, download(tmp_path / f"{name}.zip", day, files))
    choice = chosen(Assignment(course, "stacks"), inbox)["stacks"]
    assert (choice.answers["why"], len(choice.contenders)) == (expected, 1)


def test_the_time_of_a_copied_folder_decides_nothing(course, stacks, tmp_path):
    first, second = ({f"{MOODLE}a.ipynb": solved_stacks(stacks, why=why)} for why in "AB")
    take(course, hand_in(tmp_path / "copied today", first))
    inbox = take(course, download(tmp_path / "mon.zip", 2, second))
    assert len(chosen(Assignment(course, "stacks"), inbox)["stacks"].contenders) == 2


@pytest.mark.parametrize("folder", ["7", "Student 01 (7)", "Student 01_7"])
def test_a_late_folder_joins_the_students_moodle_uploads(course, stacks, tmp_path, folder):
    take(course, download(tmp_path / "mon.zip", 2, {f"{MOODLE}a.ipynb": stacks}))
    late = hand_in(tmp_path / "late", {f"{folder}/a.ipynb": solved_stacks(stacks)})
    assert take(course, late).student == "Student 01_7"


@pytest.mark.parametrize(
    ("text", "is_broken", "is_document"),
    [
        ("<p>Here is my work.</p>", False, True),
        ("<html><body></body></html>", False, False),
        ("<p>The rest is at https://example.org/a</p>", True, True),
    ],
)
def test_online_text_is_no_broken_notebook(course, stacks, tmp_path, text, is_broken, is_document):
    files = {"Student 01_7_assignsubmission_onlinetext/onlinetext.html": text.encode()}
    inbox = take(course, download(tmp_path / "mon.zip", 2, files | {f"{MOODLE}a.ipynb": stacks}))
    uploads = read_uploads(inbox, "stacks", Catalogue(course), set())
    assert (bool(uploads.broken), bool(uploads.documents)) == (is_broken, is_document)


def test_a_repair_by_hand_outlasts_the_next_download_and_stays_late(course, stacks, tmp_path):
    files = {"student01_LATE_1001_1_a.ipynb": b"{"}
    inbox = take(course, download(tmp_path / "mon.zip", 2, files))
    hand_in(inbox.submitted, {"stacks.ipynb": solved_stacks(stacks, why="Repaired.")})
    inbox = take(course, download(tmp_path / "fri.zip", 6, files))
    choice = chosen(Assignment(course, "stacks"), inbox)["stacks"]
    assert not choice.later_broken and inbox.was_late(choice.contenders[0].file.receipt)


def test_a_file_that_could_not_be_kept_is_not_replaced(course, monkeypatch):
    monkeypatch.setattr("workshop.submissions.archives.LARGEST_FILE", 3)
    folder = hand_in(course.root / "submitted/s/stacks", {"stacks.ipynb": b"too large"})
    collect_submitted(course, "stacks")["s"].place({"stacks.ipynb": b"{}"})
    assert (folder / "stacks.ipynb").read_bytes() == b"too large"
