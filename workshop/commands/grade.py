"""`workshop grade`: from a download to scores, feedback and a report, as the instructor sees it."""

from collections import Counter
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from workshop import WorkshopError
from workshop.commands.terminal import say
from workshop.course.folders import Course
from workshop.course.master import Kind, Master
from workshop.gradebook.grades import Standing, read_standings
from workshop.gradebook.store import Record
from workshop.grading.batch import grade_class
from workshop.grading.results import REVIEW, UNREADABLE
from workshop.grading.soundness import solution_problems
from workshop.grading.student import Examiner
from workshop.reports.class_report import write_report
from workshop.reports.feedback import pack_feedback, write_feedback
from workshop.sandbox.pool import Sandbox
from workshop.submissions.download import read_download
from workshop.submissions.originals import Inbox, collect, open_inboxes
from workshop.submissions.recognise import Catalogue


def grade(
    course: Course, sandbox: Sandbox, source: Path | None, only: str | None, jobs: int, force: bool
) -> None:
    with Record(course) as record:
        for assignment, inboxes in _inboxes(course, record, source, only).items():
            sandbox.secrets += [source.resolve()] if source else []
            examiner = Examiner(course, assignment, sandbox)
            columns = BarColumn(), MofNCompleteColumn(), TimeRemainingColumn(), TextColumn("left")
            with Progress(
                TextColumn("Grading"), *columns, console=Console(stderr=True), transient=True
            ) as bar:
                task = bar.add_task("", total=None)

                def progress(done: int, total: int, task: int = task) -> None:
                    bar.update(task, completed=done, total=total)  # type: ignore[arg-type]

                count = grade_class(examiner, record, list(inboxes.values()), jobs, force, progress)
            standings = read_standings(record, assignment, examiner.masters)
            statuses = Counter(standing.status for standing in standings).most_common()
            say(f"{assignment}: {', '.join(f'{n} {status}' for status, n in statuses)}.")
            if count < len(inboxes):
                say(f"{len(inboxes) - count} had not changed since the last run.")
            write_pages(course, examiner.masters, standings, only_stale=not force)
            if count:
                _test_the_tests(examiner, standings)
            _say_what_is_next(standings)


def write_pages(
    course: Course, masters: list[Master], standings: list[Standing], only_stale: bool = False
) -> None:
    write_feedback(course, masters, standings, only_stale)
    say("Feedback:", pack_feedback(course, standings))
    say("Class report:", write_report(course, masters, standings))


def _inboxes(
    course: Course, record: Record, source: Path | None, only: str | None
) -> dict[str, dict[str, Inbox]]:
    assignments = course.assignments(only)
    if source is None or source.resolve() == course.folder("submitted", ".").resolve():
        found = {name: boxes for name in assignments if (boxes := open_inboxes(course, name))}
        if not found:
            raise WorkshopError(
                "Nothing has been handed in. Name a zip or a folder: `workshop grade SOURCE`."
            )
        return found
    if course.root.is_relative_to(source.resolve()):
        raise WorkshopError(
            f"{source} holds the course itself. Name the submissions' own zip or folder."
        )
    download = read_download(source)
    assignment = only or Catalogue(course).assignment_of(download)
    for stray in download.strays:
        say(f"Not graded, as it belongs to no student: {stray}")
    return {assignment: collect(course, assignment, source, download, record.roster())}


def _test_the_tests(examiner: Examiner, standings: list[Standing]) -> None:
    """A test that nobody passes may be wrong, or may need what this machine lacks."""
    for master in examiner.masters:
        notebooks = [each.result.notebooks.get(master.name) for each in standings]
        findings = [notebook.findings for notebook in notebooks if notebook and notebook.file]
        tests = master.of_kind(Kind.TEST) if findings else []
        hard = [t for t in tests if all(f[t.id].score != t.points for f in findings if t.id in f)]
        if hard and (problems := solution_problems(examiner, master)):
            lines = ["\nDon't use these grades yet. Your own solution fails too:", *problems]
            say("\n".join([*lines, "Mend that, and run `workshop grade` again."]))


def _say_what_is_next(standings: list[Standing]) -> None:
    if doubtful := [each for each in standings if each.status in (REVIEW, UNREADABLE)]:
        say("\nThese need a person. Once you agree with the points: `workshop settle STUDENT`.")
        for standing in doubtful:
            say(f"  {standing.student}: {standing.holdup()}")
    if unmarked := sum(len(standing.unmarked) for standing in standings):
        say(f"\nNext: `workshop mark` for the {unmarked} answers to mark, then `workshop export`.")
    else:
        say("\nNext: `workshop export`.")
