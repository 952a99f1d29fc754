"""`workshop solutions`"""

from workshop.commands.opening import course_here
from workshop.commands.terminal import say
from workshop.publishing.solutions import write_solutions


def run(only: str | None) -> None:
    with course_here() as course:
        for name in course.assignments(only):
            write_solutions(course, name)
            say("Wrote", course.solutions / name)
