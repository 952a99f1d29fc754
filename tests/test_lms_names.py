"""Whose file is this?"""

import pytest

from sample_class.students import write_zip
from workshop import WorkshopError
from workshop.submissions.download import read_download, read_label


@pytest.mark.parametrize(
    ("path", "lms", "id", "file", "late"),
    [
        ("student01_12_345_3_1_normal.ipynb", "canvas", "12", "3_1_normal.ipynb", False),
        ("student_10_LATE_1010_5010_a-1.ipynb", "canvas", "1010", "a-1.ipynb", True),
        ("student_10_1010_5010_3_1_normal.ipynb", "canvas", "1010", "3_1_normal.ipynb", False),
        ("学生_ë_1001_50001_123456789_hw.zip", "canvas", "1001", "123456789_hw.zip", False),
        ("student01_12_link.html", "canvas", "12", "student01_12_link.html", False),
        ("LATE_anon_Ab3xZ_77_a.ipynb", "canvas", "Ab3xZ", "a.ipynb", True),
        ("Student 01_88_assignsubmission_file/hw/a.ipynb", "moodle", "88", "hw/a.ipynb", False),
        ("Student 01_88_assignsubmission_file_/a.ipynb", "moodle", "88", "a.ipynb", False),
        (
            "Participant_88_assignsubmission_file_a_1_2_b.ipynb",
            "moodle",
            "88",
            "a_1_2_b.ipynb",
            False,
        ),
        ("HW_s1_attempt_2026-03-29-12-05-00_a.ipynb", "blackboard", "HW_s1", "a.ipynb", False),
        (
            "12-34 - Student 01 - Mar 29, 2018 1205 PM - a - b.ipynb",
            "brightspace",
            "12",
            "a - b.ipynb",
            False,
        ),
        ("12-34 - Student 01 - Mar 29, 2018 926 PM/a.ipynb", "brightspace", "12", "a.ipynb", False),
        (
            "12-34 - Student 01- Mar 29, 2018 926 PM - a.ipynb",
            "brightspace",
            "12",
            "a.ipynb",
            False,
        ),
        (
            "12-34 - Stu-Dent- 29 March, 2018 0926PM - a.ipynb",
            "brightspace",
            "12",
            "a.ipynb",
            False,
        ),
        ("Default group_assignsubmission_file/a.ipynb", "moodle", "", "a.ipynb", False),
        ("student_01/hw_3_1_normal.ipynb", "", "", "hw_3_1_normal.ipynb", False),
    ],
)
def test_a_name_is_read(path, lms, id, file, late):
    label = read_label(path)
    assert (label.lms, label.id, label.file, label.late) == (lms, id, file, late)


@pytest.mark.parametrize(
    ("names", "senders"),
    [
        (["submissions/s_1_11_a.ipynb", "submissions/t_2_22_a.ipynb"], ["1", "2"]),
        (["week 3/student_01/a.ipynb", "week 3/student_02/a.ipynb"], ["student_01", "student_02"]),
        ([f"student_{n}_1{n}_5{n}_a.ipynb" for n in (99, 100)], ["1100", "199"]),
        (["student_100_1100_500_a.ipynb", "student_100_1100_501_b.ipynb"], ["1100"]),
        (["student_100_500_2026_a.ipynb", "student_100_501_2026_b.ipynb"], ["100"]),
        ([f"student_10{n}_500{n}_2027_a.ipynb" for n in (1, 2, 3)], ["101", "102", "103"]),
        ([f"student_10{n}_500{n}_314{n}_a.ipynb" for n in (1, 2, 3)], ["101", "102", "103"]),
        (
            [f"student_10{n}_50{n}{m}_2027_{m}.ipynb" for n in (1, 2, 3) for m in (1, 2)],
            ["101", "102", "103"],
        ),
        (["team_1_101_5001_3_1_normal.ipynb", "team_2_102_5002_3_1_normal.ipynb"], ["101", "102"]),
        (["student_01/hw_3_1_normal.ipynb"], ["student_01"]),
        (["student_01.zip", "student_02\\a.ipynb"], ["student_01", "student_02"]),
        (["notes.txt", "student_01/a.ipynb"], ["student_01"]),
        (["A/s_1_11_a.ipynb", "A/t_2_22_a.ipynb", "B/u_3_33_a.ipynb"], ["1", "2", "3"]),
        (["x/A/s_1_11_a.ipynb", "x/A/t_2_22_a.ipynb", "u_3_33_a.ipynb"], ["1", "2", "3"]),
        ([f"{n}/S_{n}_assignsubmission_file/a.ipynb" for n in (7, 8)], ["7", "8"]),
        ([f"{s}/x/HW_{s}1_attempt_2026-03-29-12-05-00_a.ipynb" for s in "ab"], ["a1", "b1"]),
        ([f"student_0{n}/hw_2027_1_a.ipynb" for n in (1, 2)], ["student_01", "student_02"]),
    ],
)
def test_a_download_is_sorted_by_student(tmp_path, names, senders):
    download = read_download(
        write_zip(tmp_path / "class.zip", [(name, b"") for name in names]), ["3_1_normal"]
    )
    assert [key for _, key in download.students] == senders


@pytest.mark.parametrize(
    "names",
    [
        ["first_3_1_normal.ipynb", "second_3_1_normal.ipynb"],
        ["first_3_1_normal.ipynb"],
        ["first_31415_3_1_normal.ipynb", "second_27182_3_1_normal.ipynb"],
        ["first_2027_1_hw.ipynb", "second_2027_1_hw.ipynb"],
        ["first_3_1_normal.zip", "second_3_1_normal.zip"],
        ["student01_1001_5001_a.ipynb", "homework.ipynb"],
        ["student_01/a.ipynb", "3_1_normal.ipynb"],
    ],
)
def test_work_that_has_no_clear_owner_stops_the_download(tmp_path, names):
    path = write_zip(tmp_path / "class.zip", [(name, b"") for name in names])
    with pytest.raises(WorkshopError, match=f"Nothing shows whose these files are: .*{names[-1]}"):
        read_download(path, ["3_1_normal"])
