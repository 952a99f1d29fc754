"""The `workshop` command. Each command imports what it needs, so that --help answers at once."""

import atexit
import gc
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from workshop import WorkshopError
from workshop.commands.terminal import say

if TYPE_CHECKING:
    from workshop.course.folders import Course
    from workshop.course.master import Master
    from workshop.gradebook.grades import Standing
    from workshop.gradebook.store import Record

app = typer.Typer(
    help="Release, grade and publish a course of notebooks. Run it in the course's folder.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
Assignment = Annotated[str | None, Option(help="Only this assignment.")]
Student = Annotated[str, Argument(help="As in grades.csv, or the id in the LMS.")]


@app.command()
def init(folder: Path) -> None:
    """Make a new course, with the notebooks and nbgrader's configuration."""
    from workshop.publishing.new_course import init

    init(folder)
    say(f"Made a course in {folder}. Next: change to it, and run `workshop release`.")


@app.command()
def data(
    sources: Annotated[list[str], Argument(help="Paths or URLs of trip files.")],
    origin: Annotated[str, Option(help="How notebook 3.0 credits the rides.")] = "",
    most: Annotated[int, Option(help="Keep a random sample of at most this many.")] = 120_000,
    output: Annotated[Path | None, Option(help="Write the histogram only here.")] = None,
    assignment: Assignment = None,
) -> None:
    """Rebuild the course on other rides."""
    from helpers.data import HISTOGRAM_FILE
    from workshop.files import write
    from workshop.publishing.rides import ride_histogram

    origin = origin or ", ".join(f"`{Path(source).name}`" for source in sources) + "."
    histogram, kept, found = ride_histogram(sources, origin, most)
    if output:
        paths = [output]
    else:
        with _course() as course:
            names = [name for name in course.assignments(assignment) if course.uses_rides(name)]
            paths = [course.folder("source", name) / HISTOGRAM_FILE for name in names]
    if not paths:
        raise WorkshopError(
            "No notebook there calls helpers.load_durations(). Nothing was written."
        )
    for path in paths:
        write(path, histogram)
        say(f"Wrote {kept:,} of the {found:,} clean rides to", path)
    say("Next: `workshop release`.")


@app.command()
def release(assignment: Assignment = None) -> None:
    """Write the student versions, and a zip of each assignment."""
    from workshop.sandbox.pool import Sandbox

    with Sandbox.for_own_code() as sandbox, _course() as course:
        from workshop.publishing.release import release

        for name in course.assignments(assignment):
            say(
                f"{name}: the solution scores full marks, and the blank zero. Hand out",
                release(course, name, sandbox),
            )


@app.command()
def solutions(assignment: Assignment = None) -> None:
    """Write the executed solutions, without hidden tests, to solutions/."""
    from workshop.publishing.solutions import write_solutions

    with _course() as course:
        for name in course.assignments(assignment):
            write_solutions(course, name)
            say(f"Wrote solutions/{name}")


@app.command()
def grade(
    source: Annotated[
        Path | None,
        Argument(
            exists=True, help="An LMS zip, or a folder of <student>/*.ipynb. Leave out to regrade."
        ),
    ] = None,
    assignment: Assignment = None,
    jobs: Annotated[int, Option(min=1, help="Students at once.")] = min(8, os.cpu_count() or 1),
    force: Annotated[bool, Option("--force", help="Also run what has not changed.")] = False,
    trust: Annotated[
        bool, Option("--trust-submissions", help="Run their code unconfined.")
    ] = False,
) -> None:
    """Grade a class, and write the feedback and the class report."""
    from workshop.sandbox.pool import Sandbox

    with Sandbox("none" if trust else "full") as sandbox, _course() as course:
        from workshop.commands.grade import grade

        grade(course, sandbox, source, assignment, jobs, force)


@app.command()
def mark(
    assignment: Assignment = None,
    port: int = 8890,
    browser: Annotated[bool, Option(help="Open the page.")] = True,
) -> None:
    """Mark the written answers in nbgrader's formgrader."""
    from workshop.desk.formgrader import serve

    with _graded(assignment) as (course, _, masters, graded):
        masters = {name: masters[name] for name in graded}
    serve(course, masters, port, browser)


@app.command()
def override(student: Student, question: str, points: float, assignment: Assignment = None) -> None:
    """Set a student's points for one question."""
    from workshop.gradebook import decisions

    with _graded(assignment) as (_, record, _, graded):
        decisions.override(record, decisions.find_student(graded, student), question, points)
    say(f"{student} has {points:g} for {question}.")


@app.command()
def settle(student: Student, assignment: Assignment = None) -> None:
    """Accept the points of a student who is held for review, or as unreadable."""
    from workshop.gradebook import decisions

    with _graded(assignment) as (_, record, _, graded):
        decisions.settle(record, decisions.find_student(graded, student))
    say(f"{student} is now graded.")


@app.command()
def feedback(assignment: Assignment = None) -> None:
    """Write the feedback and the class report again, after marking."""
    from workshop.commands.export import refuse_impossible_marks
    from workshop.commands.grade import write_pages

    with _graded(assignment) as (course, record, masters, graded):
        refuse_impossible_marks(record, graded)
        for name, standings in graded.items():
            write_pages(course, masters[name], standings)


@app.command()
def export(
    assignment: Assignment = None,
    canvas: Annotated[Path | None, Option(exists=True, help="Canvas's gradebook, as CSV.")] = None,
    moodle: Annotated[Path | None, Option(exists=True, help="Moodle's grading worksheet.")] = None,
    column: Annotated[str | None, Option(help="The LMS's column to fill.")] = None,
    auto_only: Annotated[bool, Option("--auto-only", help="Only the automatic points.")] = False,
) -> None:
    """Write grades.csv, and fill in a copy of the LMS's gradebook."""
    from workshop.commands.export import export

    sheets = {lms: path for lms, path in [("canvas", canvas), ("moodle", moodle)] if path}
    with _graded(assignment) as (course, record, _, graded):
        export(course, record, graded, sheets, column, auto_only)


@app.command()
def site(
    named: Annotated[
        list[str] | None, Argument(help="With --solutions: for these assignments only.")
    ] = None,
    solutions: Annotated[bool, Option("--solutions", help="Publish the worked answers.")] = False,
    assignment: Assignment = None,
) -> None:
    """Build the course website in build/site."""
    from workshop.publishing.site import build_site

    if named and not solutions:
        raise WorkshopError("Name assignments after --solutions, or use --assignment.")
    with _course() as course:
        shown = course.assignments(assignment)
        answers = [course.assignments(name)[0] for name in named or shown] if solutions else []
        folder = build_site(course, shown, answers)
    published = f"the answers to {', '.join(answers)}" if answers else "no answers"
    say(f"Built the site with {published}:", folder)


@app.command()
def gradescope(assignment: Assignment = None) -> None:
    """Build a Gradescope autograder zip for each assignment."""
    from workshop.publishing.gradescope import build

    with _course() as course:
        for name in course.assignments(assignment):
            say(f"{name}: upload to Gradescope, and never to students:", build(course, name))


@contextmanager
def _course() -> Iterator["Course"]:
    from workshop.course.folders import Course

    course = Course(Path.cwd())
    with course.locked():
        yield course


@contextmanager
def _graded(
    only: str | None,
) -> Iterator[tuple["Course", "Record", dict[str, list["Master"]], dict[str, list["Standing"]]]]:
    from workshop.course.master import read_masters
    from workshop.gradebook.grades import read_graded
    from workshop.gradebook.store import Record

    with _course() as course, Record(course) as record:
        handed_in = [each.name for each in record.gradebook.assignments if each.num_submissions]
        names = [name for name in course.assignments(only) if name in handed_in]
        masters = {name: read_masters(course, name) for name in names}
        yield course, record, masters, read_graded(record, masters)


def main() -> None:
    # jsonschema imports this if it can, and spends over a second on a grammar that we never use.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    gc.set_threshold(100_000)  # or collecting takes a fifth of the time of the imports
    atexit.register(gc.freeze)  # and as long again on the way out
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        app()
    except WorkshopError as error:
        say(f"Error: {error}", file=sys.stderr)
        sys.exit(1)
    except OSError as error:
        say(f"Error: {error}. Mend that, and run the same command again.", file=sys.stderr)
        sys.exit(1)
