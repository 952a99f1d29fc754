"""The warm process: it imports the libraries once, and forks a runner for each notebook.

A fork can read all of its parent's memory, so nothing secret is ever sent here.
"""

import contextlib
import gc
import importlib
import json
import os
import shutil
import signal
import socket
import sys
import time
from pathlib import Path
from typing import Any

from workshop.sandbox import confine
from workshop.sandbox.untrusted import runner


def main(control: socket.socket, scratch_root: str) -> None:
    shell = runner.warm_shell()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # the kernel then reaps the runners
    with contextlib.suppress(OSError):
        confine.prctl(confine.PR_SET_CHILD_SUBREAPER, 1)  # and whatever they leave behind
    groups: list[int] = []
    tried: set[str] = set()
    try:
        while True:
            message, descriptors, _, _ = socket.recv_fds(control, 2**16, 1)
            if not message:  # the grader has ended, or was killed
                return
            job = json.loads(message)
            for module in sorted(set(job["imports"]) - tried):
                tried.add(module)
                with contextlib.suppress(Exception):
                    importlib.import_module(module)
            readable = confine.readable_paths(tuple(job["secrets"]))
            gc.freeze()  # or each fork's first collection copies the whole heap
            with socket.socket(fileno=descriptors[0]) as channel:
                if (pid := os.fork()) == 0:
                    control.close()
                    _become_runner(shell, channel, job, readable)
            groups = [*_signal_groups(groups, 0), pid]
    finally:
        deadline = time.monotonic() + 5
        while (groups := _signal_groups(groups, signal.SIGKILL)) and time.monotonic() < deadline:
            time.sleep(0.01)
        shutil.rmtree(scratch_root, ignore_errors=True)


def _become_runner(shell: Any, channel: socket.socket, job: dict, readable: list) -> None:
    try:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        os.setsid()
        scratch, listener = Path(job["scratch"]), None
        try:
            confine.limit_resources(job["memory"], job["disk"])
            if job["confinement"] == "full":
                listener = confine.confine(scratch, readable)
            elif job["confinement"] == "container":
                listener = confine.become_nobody(scratch, readable, job["tasks"])
            confine.prctl(confine.PR_SET_PDEATHSIG, signal.SIGKILL)
        except OSError as error:
            channel.send(json.dumps({"error": str(error)}).encode())
            return
        listeners = [] if listener is None else [listener]
        socket.send_fds(channel, [json.dumps({"pid": os.getpid()}).encode()], listeners)
        for descriptor in listeners:
            os.close(descriptor)
        runner.serve(shell, channel.makefile("rb"), channel.makefile("wb"))
    finally:
        os._exit(0)


def _signal_groups(groups: list[int], number: int) -> list[int]:
    """Signal each process group, and return those that still exist."""
    alive = []
    for group in groups:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(group, number)
            alive.append(group)
    return alive


if __name__ == "__main__":
    main(socket.socket(fileno=int(sys.argv[1])), sys.argv[2])
