"""`workshop site`"""

from workshop import WorkshopError
from workshop.commands.opening import course_here
from workshop.commands.terminal import say
from workshop.publishing.site import build_site


def run(named: list[str], solutions: bool, only: str | None) -> None:
    if named and not solutions:
        raise WorkshopError("Name assignments after --solutions, or use --assignment.")
    with course_here() as course:
        shown = course.assignments(only)
        answers = [course.assignments(name)[0] for name in named or shown] if solutions else []
        folder = build_site(course, shown, answers)
    published = f"the answers to {', '.join(answers)}" if answers else "no answers"
    say(f"Built the site with {published}:", folder)
