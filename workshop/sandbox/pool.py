"""Starting runners and talking to them, from the trusted side."""

import contextlib
import json
import os
import pickle
import shutil
import socket
import subprocess
import sys
import sysconfig
import tempfile
import threading
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import IO, Any, Literal, Self

from workshop import WorkshopError
from workshop.sandbox import confine
from workshop.sandbox.warden import Limits, Warden

Confinement = Literal["full", "container", "none"]
LONGEST_REPLY = 32 * 2**20
CAN_FORK = sys.platform == "linux"  # on macOS, a fork of a process with NumPy loaded may crash
# Of the instructor's environment, only what Python needs in order to start.
PASSED_ON = """HOME USERPROFILE SYSTEMROOT LD_LIBRARY_PATH PYTHONPATH MPLCONFIGDIR XDG_CACHE_HOME
    OPENBLAS_CORETYPE"""
EXHAUSTED = {
    "time": "it used up its CPU time. Is there an endless loop?",
    "waiting": "it kept waiting for too long.",
    "memory": "it ran out of memory.",
    "disk": "it wrote too much to disk.",
    "output": "its output was too large.",
    "": "it ended the Python process.",
}
HOW_TO_GO_ON = (
    "Grade on a Linux machine that can, or add --trust-submissions to run the students' code "
    "unconfined, with all your rights. The grades are the same."
)


class RunnerLost(Exception):
    """The runner died or broke the protocol. The message says why, as far as we know."""


class Runner:
    """One notebook's process. Whatever it sends back may be forged."""

    def __init__(self, requests: IO[bytes], replies: IO[bytes], warden: Warden | None) -> None:
        self._requests, self._replies, self.warden = requests, replies, warden
        self.statement = 0  # the one that the last cell reached
        self.stuck: set[str] = set()

    def ask(self, action: str, **arguments: Any) -> Any:
        self.statement, exhausted = 0, ""
        if self.warden:
            self.warden.new_step()
        with contextlib.suppress(OSError, ValueError, RecursionError):
            self._requests.write(pickle.dumps((action, arguments)))
            self._requests.flush()
            while line := self._replies.readline(LONGEST_REPLY):
                exhausted = "output" if len(line) == LONGEST_REPLY else ""
                match json.loads(line):
                    case {"done": result}:
                        return result
                    case {"statement": int(number)}:
                        self.statement = number
                    case {"stuck": str(function)} if len(self.stuck) < 100:
                        self.stuck.add(function[:200])
                    case {"exhausted": "time" | "memory" as exhausted}:
                        break
                    case _:
                        break
        raise RunnerLost(EXHAUSTED[(self.warden and self.warden.exhausted) or exhausted])


class Sandbox:
    """Hands out runners. Enter it early: the warm process loads while the caller does."""

    def __init__(self, confinement: Confinement) -> None:
        if confinement == "full" and (obstacle := confine.obstacle()):
            raise WorkshopError(f"Student code can't be confined here: {obstacle}.\n{HOW_TO_GO_ON}")
        self.confinement = confinement
        self.limits = Limits()
        self.secrets: list[Path] = []
        self._wardens: set[Warden] = set()
        self._lock = threading.Lock()
        self._closed = False

    @classmethod
    def for_own_code(cls) -> Self:
        """Confine if we can, so that the author sees what students' code will meet."""
        return cls("none" if confine.obstacle() else "full")

    def __enter__(self) -> Self:
        self._root = Path(tempfile.mkdtemp(prefix="workshop-")).resolve()
        if self.confinement == "container":
            self._root.chmod(0o711)
        if CAN_FORK:
            self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
            with theirs:
                arguments = [
                    "workshop.sandbox.untrusted.warm",
                    str(theirs.fileno()),
                    str(self._root),
                ]
                self._warm = self._python(arguments, subprocess.DEVNULL, pass_fds=[theirs.fileno()])
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._lock:
            self._closed, wardens = True, list(self._wardens)
        for warden in wardens:
            warden.end()
        if CAN_FORK:
            self._control.close()
            self._warm.kill()
            self._warm.wait()
        _remove(self._root)

    @contextlib.contextmanager
    def runner(
        self, files: dict[str, bytes], imports: list[str], stuck: set[str]
    ) -> Iterator[Runner]:
        """Start a runner in a new folder that holds `files`. Nothing of it outlives the block."""
        with contextlib.ExitStack() as cleanup:
            if self._closed:
                raise KeyboardInterrupt
            scratch = Path(tempfile.mkdtemp(dir=self._root))
            cleanup.callback(_remove, scratch)
            for name, data in files.items():
                with contextlib.suppress(OSError, ValueError):  # a name that no file can have
                    if (scratch / name).resolve().is_relative_to(scratch):
                        (scratch / name).parent.mkdir(parents=True, exist_ok=True)
                        (scratch / name).write_bytes(data)
            start = self._fork if CAN_FORK else self._spawn
            runner, pid, listener = start(scratch, imports, cleanup)
            try:
                runner.ask(
                    "start", scratch=str(scratch), seconds=self.limits.seconds, stuck=[*stuck]
                )
            except RunnerLost:
                raise WorkshopError("Python failed to start for a student's notebook.") from None
            runner.warden = Warden(pid, scratch, self.limits, listener)
            cleanup.callback(runner.warden.end)
            with self._lock:
                if self._closed:
                    raise KeyboardInterrupt
                self._wardens.add(runner.warden)
            cleanup.callback(self._wardens.discard, runner.warden)
            yield runner

    def _fork(
        self, scratch: Path, imports: list[str], cleanup: contextlib.ExitStack
    ) -> tuple[Runner, int, int | None]:
        job = asdict(self.limits) | {"confinement": self.confinement, "imports": imports}
        job |= {"scratch": str(scratch), "secrets": [*map(str, self.secrets), str(self._root)]}
        ours, theirs = socket.socketpair()
        cleanup.enter_context(ours)
        with theirs, contextlib.suppress(OSError):
            socket.send_fds(self._control, [json.dumps(job).encode()], [theirs.fileno()])
        greeting, listeners, _, _ = socket.recv_fds(ours, 4096, 1)
        match json.loads(greeting or "{}"):
            case {"pid": int(pid)}:
                replies = cleanup.enter_context(ours.makefile("rb"))
                requests = ours.makefile("wb")
                cleanup.callback(_close, requests)
                return Runner(requests, replies, None), pid, listeners[0] if listeners else None
            case {"error": cause}:
                raise WorkshopError(
                    f"Student code can't be confined here: {cause}.\n{HOW_TO_GO_ON}"
                )
        raise WorkshopError("The process that starts students' notebooks has died. Try again.")

    def _spawn(
        self, scratch: Path, imports: list[str], cleanup: contextlib.ExitStack
    ) -> tuple[Runner, int, int | None]:
        process = self._python(["workshop.sandbox.untrusted.runner"], subprocess.PIPE)
        assert process.stdin and process.stdout
        threading.Thread(target=process.wait, daemon=True).start()  # leave no zombie
        cleanup.callback(_close, process.stdin)
        return Runner(process.stdin, cleanup.enter_context(process.stdout), None), process.pid, None

    def _python(self, arguments: list[str], pipes: int, **options: Any) -> subprocess.Popen:
        environment = {name: os.environ[name] for name in PASSED_ON.split() if name in os.environ}
        environment |= {
            "PATH": sysconfig.get_path("scripts") + os.pathsep + os.defpath,
            "IPYTHONDIR": str(self._root / "ipython"),
            "PYTHONHASHSEED": "0",
            "PYTHONUTF8": "1",
            **dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1"),
            # Keep freed memory, instead of faulting it in again for each array.
            "MALLOC_MMAP_THRESHOLD_": str(32 * 2**20),
            "MALLOC_TRIM_THRESHOLD_": str(256 * 2**20),
        }
        return subprocess.Popen(
            [sys.executable, "-P", "-m", *arguments],
            env=environment,
            cwd=self._root,
            stdin=pipes,
            stdout=pipes,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # so that it survives a killed grader, and cleans up
            **options,
        )


def _close(requests: IO[bytes]) -> None:
    with contextlib.suppress(OSError):  # a dead runner leaves a broken pipe
        requests.close()


def _remove(folder: Path) -> None:
    with contextlib.suppress(RecursionError):
        shutil.rmtree(folder, ignore_errors=True)
    if folder.exists() and os.name == "posix":  # nested too deep for Python, or made unreadable
        for command in (["chmod", "-R", "u+rwx"], ["rm", "-rf"]):
            subprocess.run([*command, str(folder)], capture_output=True)
