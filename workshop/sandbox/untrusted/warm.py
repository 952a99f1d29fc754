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

from workshop.sandbox import confine
from workshop.sandbox.protocol import Ended, RunCell, as_line
from workshop.sandbox.readable import Rule, readable_paths
from workshop.sandbox.untrusted import processes, runner
from workshop.sandbox.untrusted.shell import Shell
from workshop.sandbox.untrusted.warm_ups import warm_up


def main(control: socket.socket, scratch_root: str) -> None:
    processes.adapt_to_confinement()
    shell = runner.new_shell()
    shell.run(RunCell("assert False"))  # IPython loads much for its first cell, and its first error
    for package in ("matplotlib", "scipy"):  # while the grader itself is still starting
        warm_up(package)
    channels: dict[int, socket.socket] = {}  # of the runners that are still alive
    signal.signal(signal.SIGCHLD, lambda *_: _report_ends(channels))
    with contextlib.suppress(OSError):
        confine.prctl(confine.PR_SET_CHILD_SUBREAPER, 1)  # reap what the runners leave behind too
    groups: list[int] = []
    tried: set[str] = set()
    try:
        while True:
            message, descriptors, _, _ = socket.recv_fds(control, 2**16, 1)
            if not message:  # the grader has ended, or was killed
                return
            order, channel = json.loads(message), socket.socket(fileno=descriptors[0])
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCHLD])  # until the runner is listed
            for module in sorted(set(order["imports"]) - tried):
                tried.add(module)
                with contextlib.suppress(Exception):
                    importlib.import_module(module)
                warm_up(module.partition(".")[0])
            readable = readable_paths(tuple(order["secrets"]), tuple(order["data_folders"]))
            gc.freeze()  # or each fork's first collection copies the whole heap
            if (pid := os.fork()) == 0:
                for other in [control, *channels.values()]:
                    other.close()
                _become_runner(shell, channel, order, readable)
            channels[pid] = channel
            signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGCHLD])
            groups = [*_signal_groups(groups, 0), pid]
    finally:
        deadline = time.monotonic() + 5
        while (groups := _signal_groups(groups, signal.SIGKILL)) and time.monotonic() < deadline:
            time.sleep(0.01)
        shutil.rmtree(scratch_root, ignore_errors=True)


def _report_ends(channels: dict[int, socket.socket]) -> None:
    """Tell the grader how each dead runner ended: a kill from outside is no fault of its own."""
    with contextlib.suppress(ChildProcessError):
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            if channel := channels.pop(ended[0], None):
                report = as_line(Ended(os.waitstatus_to_exitcode(ended[1])))
                with channel, contextlib.suppress(OSError):
                    channel.send(report, socket.MSG_DONTWAIT)


def _become_runner(shell: Shell, channel: socket.socket, order: dict, readable: list[Rule]) -> None:
    try:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGCHLD])
        os.setsid()
        try:
            listener = _confine(order, readable)
        except OSError as error:
            channel.send(json.dumps({"error": str(error)}).encode() + b"\n")
            return
        listeners = [] if listener is None else [listener]
        socket.send_fds(channel, [json.dumps({"pid": os.getpid()}).encode() + b"\n"], listeners)
        for descriptor in listeners:
            os.close(descriptor)
        runner.serve(shell, channel.makefile("rb"), channel.makefile("wb"))
    finally:
        os._exit(0)


def _confine(order: dict, readable: list[Rule]) -> int | None:
    scratch, limits, listener = Path(order["scratch"]), order["limits"], None
    confine.limit_resources(limits["memory"], limits["disk"])
    if order["confinement"] == "full":
        listener = confine.confine(scratch, readable, order["landlock"])
    elif order["confinement"] == "container":
        listener = confine.become_nobody(scratch, readable, order["landlock"], limits["tasks"])
    confine.prctl(confine.PR_SET_PDEATHSIG, signal.SIGKILL)
    return listener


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
