"""`workshop init`"""

from pathlib import Path

from workshop.commands.terminal import say
from workshop.publishing.new_course import init


def run(folder: Path) -> None:
    init(folder)
    say(f"Made a course in {folder}. Next: change to it, and run `workshop release`.")
