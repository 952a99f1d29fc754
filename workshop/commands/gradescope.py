"""`workshop gradescope`"""

from workshop.commands.opening import course_here
from workshop.commands.terminal import say
from workshop.publishing.gradescope import build


def run(only: str | None) -> None:
    with course_here() as course:
        for name in course.assignments(only):
            say(f"{name}: upload to Gradescope, and never to students:", build(course, name))
