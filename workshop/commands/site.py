"""`workshop site`"""

from workshop import WorkshopError
from workshop.commands.opening import course_here
from workshop.commands.terminal import say
from workshop.publishing.site.build import build_site


def run(named: list[str], solutions: bool, only: str | None) -> None:
    if named and not solutions:
        raise WorkshopError("Name assignments after --solutions, or use --assignment.")
    with course_here() as course:
        shown = course.assignments(only)
        answers = [course.assignments(name)[0] for name in named or shown] if solutions else []
        if missing := [name for name in answers if name not in shown]:
            raise WorkshopError(
                f"--assignment {only} leaves {missing[0]} off the site, so its answers can't be "
                "published. Drop --assignment, or name only that one after --solutions."
            )
        folder, notes = build_site(course, shown, answers)
    for note in notes:
        say(f"Note: {note}")
    published = f"the answers to {', '.join(answers)}" if answers else "no answers"
    say(f"Built the site with {published}:", folder)
