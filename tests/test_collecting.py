import io
import zipfile

import pytest
from support import examine, grades, hand_in, solved_stacks, workshop

from sample_class.students import as_bytes, write_zip
from workshop import WorkshopError
from workshop.submissions import archives
from workshop.submissions.download import read_download


def test_each_lms_download_is_graded_by_its_latest_attempt(course, tmp_path, stacks):
    right, wrong = solved_stacks(stacks), solved_stacks(stacks, count="count = 0")
    receipt = b"Name: Student 03 (student_03)\nAssignment: Home work"
    files = {
        "student_01_1001_900_a.ipynb": wrong,
        "student_01_LATE_1001_1000_a-1.ipynb": right,
        "Zoë 李_7_assignsubmission_file/a.zip": write_zip(
            io.BytesIO(), [("b.ipynb", right)]
        ).getvalue(),
        "Home_work_student_03_attempt_2026-03-02-09-00-00_a.ipynb": right,
        "Home_work_student_03_attempt_2026-03-01-23-00-00_a.ipynb": wrong,
        "Home_work_student_03_attempt_2026-03-01-23-00-00.txt": receipt,
        "44-9 - Student 04 - Mar 29, 2026 926 PM - a.ipynb": right,
        "44-9 - Student 04 - Mar 29, 2026 1205 PM - a.ipynb": wrong,
        "bob[1]/a.ipynb": right,
        "=1+1/a.ipynb": right,
        "../../escaped/a.ipynb": right,
        "student_05_1005_905_a.pdf": b"%PDF",
        "index.html": b"",
    }
    said = workshop(course, "grade", write_zip(tmp_path / "class.zip", files.items()))
    assert "belongs to no student: index.html" in said and "student_05_1005: unreadable" in said
    rows = grades(course)
    assert {student: row["auto_points"] for student, row in rows.items()} == {
        **dict.fromkeys(["student_01_1001", "Zoë 李_7", "student_03", "Student 04_44"], "12"),
        **dict.fromkeys(["bob[1]", "'=1+1", "escaped"], "12"),
        "student_05_1005": "",
    }
    assert [student for student, row in rows.items() if row["late"] == "yes"] == ["student_01_1001"]
    kept = {path.read_bytes() for path in (course / "originals").rglob("*") if path.is_file()}
    assert {as_bytes(content) for content in files.values()} - kept == {b""}
    assert (course / "submitted/student_03/stacks/stacks.ipynb").read_bytes() == as_bytes(right)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["class.zip", "ma leçon"]
    with zipfile.ZipFile(course / "reports/stacks-feedback.zip") as archive:
        replies = {
            "student01_1001_1000_feedback.ipynb",
            "Zoë 李_7_assignsubmission_file_feedback.html",
        }
        assert replies < set(archive.namelist())


def test_an_unclear_assignment_is_asked_for(course, tmp_path, blank, stacks):
    hand_in(tmp_path / "class", {"student_01/a.ipynb": blank, "student_01/b.ipynb": stacks})
    said = workshop(course, "grade", tmp_path / "class", fails=True)
    assert "--assignment with one of: applied, estimation, further, stacks" in said


def test_a_link_is_not_followed(tmp_path):
    (tmp_path / "a.ipynb").symlink_to(__file__)
    with pytest.raises(archives.Unreadable, match="link"):
        archives.folder_entries(tmp_path)[0].read()


def test_limits_are_named_and_spare_the_notebook(graders, stacks):
    nested = b"deep"
    for _ in range(6):
        nested = write_zip(io.BytesIO(), [("z.zip", nested)]).getvalue()
    heap = [(f"data/{n}", b"") for n in range(2500)] + [("a.ipynb", solved_stacks(stacks))]
    huge = write_zip(io.BytesIO(), [("a.ipynb", bytes(101 * 2**20))]).getvalue()
    for content, cause, status in [
        (nested, "nested more than 4 deep", "unreadable"),
        (huge, "larger than the limit of 100 MB", "unreadable"),
        (write_zip(io.BytesIO(), heap).getvalue(), "limit of 2,000 files", "graded"),
    ]:
        result = examine(graders["stacks"], {"work.zip": content})
        assert cause in "".join(result.notes) and result.status == status
        assert len(result.notes) < 20


def test_a_class_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "MOST_CLASS_FILES", 2)
    with pytest.raises(WorkshopError, match="3 files.*limit is 2"):
        read_download(write_zip(tmp_path / "class.zip", [(f"{n}/a", b"") for n in range(3)]), [])
