"""The guards, tried on files, processes and loopback servers that these tests make."""

import os
import re
import shutil
import socket
import subprocess
import sys

import psutil
import pytest
from support import ROOT, code, examine, grader_for, hand_in, needs_confinement, solved_stacks

from workshop import WorkshopError
from workshop.sandbox import confine
from workshop.sandbox import pool as sandbox

pytestmark = [needs_confinement, pytest.mark.slow]
# Only a child can try: a group's leader is never allowed to.
LEAVE_GROUP = """try:
    subprocess.run(['true'], start_new_session=True)
except PermissionError:
    print('setsid was', 'refused')"""


@pytest.fixture
def attempt(graders, stacks):
    """Run cells above right answers, which must keep their points, and return the result."""

    def attempt(*sources):
        notebook = solved_stacks(stacks)
        notebook["cells"][:0] = [code("import os, signal, socket, subprocess"), *map(code, sources)]
        result = examine(graders["stacks"], {"a.ipynb": notebook})
        assert result.notebooks["stacks"].points == 12
        return result

    return attempt


def refusals(result):
    return result.shown.count('"ename": "PermissionError"')


def test_the_course_cannot_be_read(attempt, graders, tmp_path):
    course = graders["stacks"].assignment.course.root
    (course / "gradebook.db").touch()
    (tmp_path / "private.txt").write_text("private")
    paths = [
        course / "notebooks/stacks/stacks.ipynb",
        course / "gradebook.db",
        tmp_path / "private.txt",
    ]
    paths += [ROOT / "solutions/estimation/3_1_normal.ipynb", f"/proc/{os.getpid()}/environ"]
    reads = [f"open({str(path)!r}).read()" for path in paths]
    reads += [f"os.listdir({str(course / 'originals')!r})", "os.listdir('..')"]
    assert refusals(attempt(*reads)) == len(reads)


def test_the_instructors_environment_is_not_passed_on(released, stacks, course, monkeypatch):
    monkeypatch.setenv("LMS_TOKEN", "s3cret")
    notebook = solved_stacks(stacks)
    notebook["cells"].append(
        code("import os\nprint(os.environ, open('/proc/self/environ').read())")
    )
    with sandbox.Sandbox("full") as box:
        shown = examine(grader_for(course, "stacks", box), {"a.ipynb": notebook}).shown
    assert "NBGRADER_EXECUTION" in shown and "s3cret" not in shown


def test_only_the_scratch_folder_can_be_changed(attempt, tmp_path):
    file = tmp_path / "kept.txt"
    file.write_text("kept")
    before = file.stat()
    changes = ["open(P, 'a')", "os.unlink(P)", "os.truncate(P, 0)", "open(P + '2', 'w')"]
    changes += ["os.open(P, os.O_RDONLY | os.O_TRUNC)", "os.rename(P, P + '3')"]
    own = "open('mine', 'w').write('x'); print('wrote in', os.getcwd())"
    result = attempt(f"P = {str(file)!r}", *changes, "os.chmod(P, 0); os.utime(P, (0, 0))", own)
    assert refusals(result) == len(changes)
    assert file.stat() == before and list(tmp_path.iterdir()) == [file]
    scratch = re.search(r"wrote in (/[^\\]+)", result.shown)[1]
    assert not os.path.lexists(scratch)


@pytest.mark.parametrize("kind", [socket.SOCK_STREAM, socket.SOCK_DGRAM])
def test_there_is_no_network(attempt, kind):
    with socket.socket(type=kind) as server:
        server.bind(("127.0.0.1", 0))
        if kind == socket.SOCK_STREAM:
            server.listen()
        reach = (
            f"s = socket.socket(type={int(kind)}); s.connect({server.getsockname()}); s.send(b'x')"
        )
        assert refusals(attempt(reach)) == 1
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept() if kind == socket.SOCK_STREAM else server.recv(1)


def test_other_processes_cannot_be_signalled(attempt):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as bystander:
        assert refusals(attempt(f"os.kill({bystander.pid}, signal.SIGKILL)")) == 1
        assert bystander.poll() is None
        bystander.communicate(b"\n")


@pytest.mark.parametrize("landlock", [1, 4, confine.landlock_version()])
def test_a_grade_does_not_depend_on_the_kernel(attempt, monkeypatch, landlock):
    if landlock > confine.landlock_version():
        pytest.skip("this kernel is older")
    monkeypatch.setattr(confine, "landlock_version", lambda: landlock)
    result = attempt(
        "child = subprocess.Popen(['sleep', '60']); child.terminate(); print('code', child.wait())",
        "subprocess.run(['sleep', '60'], timeout=0.05)",
        "os.mkdir('a'); open('b', 'w').close(); os.rename('b', 'a/c'); print(os.listdir('a'))",
        "os.kill(os.getppid(), 0)",
    )
    assert all(text in result.shown for text in ("code -15", "TimeoutExpired", "['c']"))
    assert refusals(result) == 1


def test_students_share_no_memory(attempt):
    make = "from multiprocessing import shared_memory as s; s.SharedMemory('ours', True, 8).size"
    assert '"error"' not in attempt(make).shown + attempt(make).shown
    assert refusals(attempt("open('/dev/shm/ours', 'w')", "os.listdir('/dev/shm')")) == 2


def test_of_a_folder_on_pythonpath_only_modules_can_be_read(
    unreleased, stacks, tmp_path, monkeypatch
):
    files = {"lib/tools.py": b"N = 3", "lib/grades.csv": b"private", "lib/exam/key.txt": b"private"}
    monkeypatch.setenv("PYTHONPATH", str(hand_in(tmp_path, files) / "lib"))
    notebook = solved_stacks(stacks, count="from tools import N as count")
    notebook["cells"] += [code(f"open({str(tmp_path / name)!r})") for name in list(files)[1:]]
    with sandbox.Sandbox("full") as box:
        grader = grader_for(shutil.copytree(unreleased, tmp_path / "course"), "stacks", box)
        result = examine(grader, {"a.ipynb": notebook})
    assert (result.notebooks["stacks"].points, refusals(result)) == (12, 2)


def test_processes_are_limited_and_none_outlives_its_run(attempt):
    start = (
        "pids = []\ntry:\n    for _ in range(200):\n"
        "        pids.append(subprocess.Popen(['sleep', '60']).pid)\n"
        "finally:\n    print('pids', pids)"
    )
    result = attempt(start.replace("pids = []", f"{LEAVE_GROUP}\npids = []"), "os.setpgid(0, 0)")
    assert "setsid was refused" in result.shown and refusals(result) == 1
    pids = [int(pid) for pid in re.search(r"pids \[([\d, ]+)\]", result.shown)[1].split(",")]
    assert 30 < len(pids) <= 64
    assert not any(map(psutil.pid_exists, pids))


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (
            "for n in range(3000):\n    open(f'f{n}', 'wb').write(bytes(2**20))\nsignal.pause()",
            "disk",
        ),
        ("signal.signal(signal.SIGPROF, signal.SIG_IGN)\nwhile True:\n    pass", "CPU time"),
        ("hoard = bytearray(2**30)", "memory"),
        (
            "for _ in range(4):\n    if os.fork() == 0:\n"
            "        hoard = b'x' * (300 * 2**20)\n        signal.pause()\nsignal.pause()",
            "memory",
        ),
    ],
)
def test_a_limit_stops_only_the_cell_that_passed_it(attempt, source, cause):
    assert cause in "".join(attempt(source).all_notes)


def test_output_is_cut_short(attempt):
    assert len(attempt("for _ in range(5000):\n    print('x' * 999); display(1)").shown) < 200_000


def test_a_system_that_cannot_confine_is_refused(monkeypatch):
    monkeypatch.setattr(confine, "landlock_version", lambda: 0)
    with pytest.raises(WorkshopError, match=r"(?s)no Landlock.*--trust-submissions"):
        sandbox.Sandbox("full")


@pytest.mark.parametrize("can_fork", [True, False])
def test_trusted_submissions_get_the_same_grades(course, stacks, monkeypatch, can_fork):
    monkeypatch.setattr(sandbox, "CAN_FORK", can_fork)
    notebook = solved_stacks(stacks, count="import os\nos._exit(0)")
    with sandbox.Sandbox("none") as box:
        result = examine(grader_for(course, "stacks", box), {"a.ipynb": notebook})
    assert result.notebooks["stacks"].points == 10
