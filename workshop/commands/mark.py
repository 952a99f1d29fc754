"""`workshop mark`. It takes no lock on the course, so that `workshop grade` can run meanwhile."""

import errno
import logging
import webbrowser
from pathlib import Path
from typing import Any

import waitress

from workshop import WorkshopError
from workshop.commands.opening import NOTHING_GRADED, gradebook_of
from workshop.commands.terminal import say
from workshop.course.folders import Course
from workshop.desk.server import make_app
from workshop.desk.state import Desk
from workshop.gradebook.history import INSTRUCTOR
from workshop.gradebook.markers import secrets_of

LONGEST_NAME = 60


def run(only: str | None, markers: list[str], port: int, browser: bool, new_links: bool) -> None:
    course, markers = Course(Path.cwd()), [" ".join(name.split()) for name in markers]
    if not all(0 < len(name) <= LONGEST_NAME for name in markers):
        raise WorkshopError(f"A marker's name needs 1 to {LONGEST_NAME} characters.")
    if course.gradebook_file and not course.gradebook_file.exists():
        raise WorkshopError(NOTHING_GRADED)
    course.keep_private()
    with gradebook_of(course) as gradebook:
        names = [name for name in course.assignments(only) if name in gradebook.handed_in()]
        if not names:
            raise WorkshopError(NOTHING_GRADED)
        desk = Desk(gradebook, names, {})
        for name in names:  # so that a fault in a source notebook shows here
            desk.assignment(name)
        server = _listen(desk, port)
        desk.links = secrets_of(gradebook, [INSTRUCTOR, *markers], new_links)
        root = f"http://127.0.0.1:{server.effective_port}"
        say(f"Mark at {root}/{desk.links[INSTRUCTOR]}/")
        for name in list(desk.links)[1:]:
            say(f"For {name}: {root}/{desk.links[name]}/")
        say("Each link is its marker's secret. Stop with Ctrl-C; all that says Saved is kept.")
        if browser:
            webbrowser.open(f"{root}/{desk.links[INSTRUCTOR]}/")
        server.run()


def _listen(desk: Desk, port: int) -> Any:
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    try:
        return waitress.create_server(make_app(desk), host="127.0.0.1", port=port, threads=8)
    except OSError as error:
        if error.errno != errno.EADDRINUSE:
            raise
        raise WorkshopError(
            f"Port {port} is taken, perhaps by another desk. Choose one with --port."
        ) from None
