"""The untrusted side: it runs a student's cells, and calls their functions for the judge.

Requests come from the judge, as pickles. Replies go back as lines of JSON, and are never trusted.
"""

import contextlib
import json
import os
import pickle
import random
import signal
import sys
import tempfile
import time
from collections.abc import Iterator
from types import FrameType
from typing import IO, Any

import matplotlib.pyplot as plt
import numpy as np
import scipy.stats  # noqa: F401 - loaded while the grader itself is still starting
from traitlets.config import Config

from helpers.checks.calls import Outcome, call
from workshop.sandbox.untrusted.shell import Shell

TICK = 0.1  # seconds of CPU time
TICKS_WHEN_STUCK_AGAIN = 5
IGNORED_INTERRUPTS = 3


class TimeLimit(KeyboardInterrupt):
    """Like a kernel's interrupt, this passes through `except Exception`."""


class Runner:
    def __init__(self, shell: Shell, replies: IO[bytes]) -> None:
        self.shell, self.replies = shell, replies
        self.seconds = 0.0
        self.stuck: set[str] = set()  # functions that have already used up the time limit

    def send(self, **message: Any) -> None:
        self.replies.write(json.dumps(message).encode() + b"\n")
        self.replies.flush()

    def start(self, scratch: str, seconds: float, stuck: list[str]) -> None:
        self.seconds, self.stuck = seconds, set(stuck)
        os.chdir(scratch)
        os.environ.update(HOME=scratch, TMPDIR=scratch, NBGRADER_EXECUTION="autograde")
        tempfile.tempdir = scratch
        sys.path.insert(0, scratch)
        sys.dont_write_bytecode = True
        random.seed(0)  # so that grading again gives the same grade
        np.random.seed(0)
        self.shell.take_over_process()

    def forget(self, package: str) -> None:
        for name in [name for name in sys.modules if name.split(".")[0] == package]:
            del sys.modules[name]

    def run(self, stop_at: int | None, **cell: Any) -> list[dict]:
        """Run a cell, or only its statements before the one that ended an earlier runner."""
        statement = -1

        def before_statement() -> bool:
            nonlocal statement
            statement += 1
            self.send(statement=statement)
            return statement != stop_at

        self.shell.before_statement = before_statement
        with self._stopwatch():
            outputs = self.shell.run(**cell)
        if any(output.get("ename") == "MemoryError" for output in outputs):
            self._give_up("memory")  # what it filled would starve the later answers
        return outputs

    def call(self, name: str, arguments: bytes, picture: bool) -> dict:
        if name not in self.shell.user_ns:
            return vars(Outcome(error=f"NameError: name '{name}' is not defined"))
        try:
            with self._stopwatch():
                return vars(call(self.shell.user_ns[name], pickle.loads(arguments), picture))
        except KeyboardInterrupt as error:
            return vars(Outcome(error=f"{type(error).__name__}: {error}"))

    @contextlib.contextmanager
    def _stopwatch(self) -> Iterator[None]:
        """Interrupt code that overruns. This only saves time: the warden enforces the limit."""
        if not hasattr(signal, "setitimer"):
            yield
            return
        started, interrupts = time.process_time(), 0
        ages: dict[FrameType, int] = {}

        def tick(_signal: int, frame: FrameType | None) -> None:
            nonlocal ages, interrupts
            ages = {each: ages.get(each, 0) + 1 for each in self.shell.student_frames(frame)}
            lasting = [f.f_code.co_qualname for f in ages if ages[f] >= TICKS_WHEN_STUCK_AGAIN]
            if time.process_time() - started > self.seconds:
                culprit = next((name for name in lasting if name != "<module>"), "")
                self.stuck.add(culprit)
                self.send(stuck=culprit)
            elif self.stuck.isdisjoint(lasting):
                return
            interrupts += 1
            if interrupts > IGNORED_INTERRUPTS:
                self._give_up("time")
            raise TimeLimit(
                f"stopped at the limit of {self.seconds:g} s. Is there an endless loop?"
            )

        signal.signal(signal.SIGPROF, tick)
        signal.setitimer(signal.ITIMER_PROF, TICK, TICK)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)

    def _give_up(self, resource: str) -> None:
        self.send(exhausted=resource)
        os._exit(1)


def warm_shell() -> Shell:
    """Make the shell, and do once what each notebook would otherwise pay for."""
    config = Config()
    config.HistoryManager.enabled = False
    config.InlineBackend.print_figure_kwargs = {"bbox_inches": None}  # draw once, not twice
    shell = Shell.instance(config=config)
    shell.enable_matplotlib()

    def draw() -> Any:
        _, ax = plt.subplots()
        ax.hist([1, 2], label="x")
        ax.set(xscale="log", xlabel=r"$\sigma$")
        ax.legend()
        return ax

    call(draw, [], picture=True)
    shell.run("pass", False, False, [])
    return shell


def serve(shell: Shell, requests: IO[bytes], replies: IO[bytes]) -> None:
    runner, pid = Runner(shell, replies), os.getpid()
    with contextlib.suppress(EOFError):
        while True:
            action, arguments = pickle.load(requests)
            result = getattr(runner, action)(**arguments)
            if os.getpid() != pid:  # a fork that the student's code left running
                os._exit(0)
            runner.send(done=result)


if __name__ == "__main__":  # where there is no fork, each runner is a process of its own
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    for standard in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), standard)
    serve(warm_shell(), *pipes)
