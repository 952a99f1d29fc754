"""`workshop mark`"""

from workshop.commands.opening import grades_here
from workshop.commands.terminal import say
from workshop.desk.formgrader import make_server


def run(only: str | None, port: int, browser: bool) -> None:
    with grades_here(only) as graded:
        masters = {assignment.name: assignment.masters for assignment in graded.grades}
    server, address = make_server(graded.course, masters, port, browser)
    say(f"Mark at {address}")
    say("Marks are saved as you type. Stop with Ctrl-C, then run `workshop export`.")
    server.start()
