"""Where there is no fork: a process of its own, which runs one student's notebooks in turn."""

import contextlib
import gc
import importlib
import os
import sys
from typing import IO

gc.disable()  # until the libraries are loaded, of whose time it would take a fifth

from workshop.sandbox import protocol  # noqa: E402
from workshop.sandbox.untrusted import reuse, runner  # noqa: E402


def main(modules: list[str], requests: IO[bytes], replies: IO[bytes]) -> None:
    shell = runner.new_shell()
    shell.take_over_process(lambda reply: None)
    for module in modules:
        if module.partition(".")[0] in reuse.KNOWN_PACKAGES:
            with contextlib.suppress(Exception):
                dir(importlib.import_module(module))  # this makes `helpers` load its names
    snapshot, first_names = reuse.Snapshot(), dict(shell.user_ns)
    gc.freeze()
    gc.enable()
    while True:
        notebook, cells = runner.Runner(shell, replies, is_forked=False), []
        with reuse.settings_put_back():
            while (request := protocol.read_request(requests)) != protocol.Finish():
                if isinstance(request, protocol.RunCell):
                    cells.append(request.source)
                notebook.send(notebook.answer(request))
            shell.reset()
            shell.user_ns.update(first_names)  # such as __spec__, which multiprocessing needs
        notebook.send(protocol.Finished(snapshot.still_holds(cells, notebook.folder)))


if __name__ == "__main__":
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    for standard in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), standard)
    with contextlib.suppress(EOFError):
        main(sys.argv[1:], *pipes)
