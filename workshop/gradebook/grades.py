"""Each student's grade, and whether it may go out. Export, feedback and the report all ask here."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

import sqlalchemy as sql
from nbgrader import api

from workshop import WorkshopError
from workshop.course.master import Kind, MasterCell
from workshop.course.outline import Key
from workshop.files import digest
from workshop.gradebook import history
from workshop.gradebook.lateness import update_penalties
from workshop.gradebook.marks import read_marks
from workshop.gradebook.questions import have_changed
from workshop.gradebook.rubrics import Item, rubric_of
from workshop.gradebook.store import Gradebook
from workshop.gradebook.tables import RESULTS, cell_rows
from workshop.grading.assignment import Assignment
from workshop.grading.doubts import UNREADABLE_FILE
from workshop.grading.results import StudentResult
from workshop.submissions.originals import Inbox, open_inboxes

GRADED, REVIEW, UNREADABLE = "graded", "review", "unreadable"
MISSING, OUTDATED = "missing", "outdated"


@dataclass
class StudentGrade:
    student: str
    assignment: str
    questions: dict[Key, MasterCell]
    status: str = MISSING
    result: StudentResult = field(default_factory=StudentResult)
    # A mark is left out until a person has given or confirmed it.
    points: dict[Key, float] = field(default_factory=dict)
    out_of_range: dict[Key, float] = field(default_factory=dict)
    overridden: set[Key] = field(default_factory=set)
    comments: dict[Key, str] = field(default_factory=dict)
    rulings: dict[Key, str] = field(default_factory=dict)  # dropped, or full points for everyone
    rubric_items: dict[Key, dict[Item, bool]] = field(default_factory=dict)  # and if it has them
    shows_rubric: bool = False  # to the student
    aliases: tuple[str, ...] = ()  # other ids by which an LMS may know the student
    late: bool = False
    penalty: float = 0

    @cached_property
    def fingerprint(self) -> str:
        """Of all that a page says about this grade."""
        marks = sorted(self.points.items()), sorted(self.overridden), sorted(self.comments.items())
        rubric = self.rubric_items, self.shows_rubric, self.rulings
        return digest(
            self.student, self.result, self.status, marks, rubric, self.late, self.penalty
        )

    def earned(self, *kinds: Kind) -> float | None:
        """Add up the points of these kinds of cell, or of all. None if any is still open."""
        keys = self._keys(kinds)
        if self.status not in (GRADED, REVIEW) or not self.points.keys() >= set(keys):
            return None
        return sum(self.points[key] for key in keys)

    def points_for(self, key: Key) -> float | None:
        """Return one cell's points. A notebook that couldn't be read has none, and not 0."""
        notebook = self.result.notebooks.get(key[0])
        is_unread = self.status == UNREADABLE and not (notebook and notebook.file)
        return None if is_unread else self.points.get(key)

    def possible(self, *kinds: Kind) -> float:
        return sum(self.questions[key].points or 0 for key in self._keys(kinds))

    def total(self, auto_only: bool = False) -> float | None:
        """Return the grade that may go out, or None."""
        earned = self.earned(Kind.TEST) if auto_only else self.earned()
        return None if earned is None or self.status != GRADED else max(0, earned - self.penalty)

    def holdup(self, auto_only: bool = False) -> str:
        """Say why there is no total, or return "" if there is one."""
        if self.status in (REVIEW, UNREADABLE):
            return f"{self.status}: {'; '.join(doubt.detail for doubt in self.result.open_doubts)}"
        if self.status != GRADED:
            return self.status
        return f"to mark: {', '.join(self.unmarked)}" if self.total(auto_only) is None else ""

    @property
    def unmarked(self) -> list[str]:
        is_open = self.status not in (MISSING, OUTDATED)
        return [key[1] for key in self._keys(()) if is_open and key not in self.points]

    def remarks(self, for_student: bool) -> list[str]:
        doubts = [doubt for doubt in self.result.all_doubts if not (for_student and doubt.secret)]
        notes = self.result.all_notes
        remarks = [doubt.detail for doubt in doubts if set(doubt.detail.split("; ")) - set(notes)]
        if self.penalty:
            remarks.append(f"late penalty: {self.penalty:g}")
        return remarks + notes

    def _keys(self, kinds: tuple[Kind, ...]) -> list[Key]:
        counted = [key for key in self.questions if self.rulings.get(key) != history.DROPPED]
        return [key for key in counted if not kinds or self.questions[key].kind in kinds]


def question_names(questions: dict[Key, MasterCell]) -> dict[Key, str]:
    """Name each question by its cell, and by its notebook too where that isn't enough."""
    uses = Counter(cell for _, cell in questions)
    return {key: key[1] if uses[key[1]] == 1 else "/".join(key) for key in questions}


def read_grades(
    gradebook: Gradebook, assignment: Assignment, collected: dict[str, Inbox] | None = None
) -> list[StudentGrade]:
    """Return a grade for each student who has handed in. Inboxes just `collected` save time."""
    name, results = assignment.name, gradebook.results(assignment.name)
    by_stock = set(gradebook.graded_by_stock(name))
    outdated = _outdated(gradebook, assignment, results, by_stock, collected)
    rulings = {key: change.kind for key, change in history.rulings(gradebook, name).items()}
    update_penalties(gradebook, assignment, results.keys() - outdated, rulings)

    questions = {(m.name, cell.id): cell for m in assignment.masters for cell in m.graded_cells}
    grades = {s: StudentGrade(s, name, questions) for s in sorted({*results, *by_stock, *outdated})}
    for student, grade in grades.items():
        grade.result, grade.rulings = results.get(student, grade.result), rulings
        grade.status = OUTDATED if student in outdated else status_of(grade.result)
        grade.late = any(notebook.late for notebook in grade.result.notebooks.values())
    current = {student: grade for student, grade in grades.items() if student not in outdated}
    _read_marks(gradebook, name, current)
    _read_rubric_items(gradebook, assignment, current)
    _read_submissions(gradebook, name, current)
    return list(grades.values())


def refuse_unfit(grades: list[StudentGrade]) -> None:
    """Stop if the grades of an assignment need mending, and not just waiting for."""
    refuse_outdated(grades)
    lines = [
        f"  {grade.student}: {mark:g} of {grade.questions[key].points:g} for {key[1]} in {key[0]}"
        for grade in grades
        for key, mark in grade.out_of_range.items()
    ]
    if lines:  # typed in the stock formgrader
        advice = "Correct them in `workshop mark`."
        raise WorkshopError("\n".join(["Some marks are out of range:", *lines, advice]))


def refuse_outdated(grades: list[StudentGrade]) -> None:
    if count := sum(grade.status == OUTDATED for grade in grades):
        raise WorkshopError(
            f"{count} of the {len(grades)} grades of {grades[0].assignment} are out of date: the "
            "work, the tests, the settings or the installed packages have changed since. "
            "Run `workshop grade` first."
        )


def absentees(gradebook: Gradebook, grades: list[StudentGrade]) -> list[StudentGrade]:
    """Return the students whom the gradebook knows, but who didn't hand this assignment in."""
    present = {grade.student for grade in grades}
    # Moodle gives a student a new id for each assignment, so theirs say nothing about this one.
    from_moodle = sql.select(RESULTS.c.student).where(RESULTS.c.result.contains('"lms": "moodle"'))
    known = gradebook.db.execute(
        sql.select(api.Student.id, api.Student.lms_user_id, api.Student.email)
        .where(api.Student.id.not_in(from_moodle))
        .order_by(api.Student.id)
    )
    return [
        absent(student, grades[0], tuple(filter(None, aliases)))
        for student, *aliases in known
        if student not in present
    ]


def absent(student: str, like: StudentGrade, aliases: tuple[str, ...] = ()) -> StudentGrade:
    return StudentGrade(
        student, like.assignment, like.questions, rulings=like.rulings, aliases=aliases
    )


def _outdated(
    gradebook: Gradebook,
    assignment: Assignment,
    results: dict[str, StudentResult],
    by_stock: set[str],
    collected: dict[str, Inbox] | None,
) -> set[str]:
    """Return the students whose scores don't come from today's work, tests and installation."""
    course, name = assignment.course, assignment.name
    inboxes = open_inboxes(course, name) if collected is None else collected
    questions_changed, outdated = have_changed(gradebook, assignment), set()
    for student in {*results, *by_stock, *inboxes}:
        inbox = inboxes.get(student) or Inbox(course, name, student)
        if student in by_stock and not inbox.receipts:
            is_current = not questions_changed  # that is all we know of what stock nbgrader ran
        elif collected is None and inbox.new_in_submitted():
            is_current = False
        elif student in results:
            is_same = results[student].fingerprint == assignment.fingerprint(inbox)
            is_current = is_same and not questions_changed
        else:
            is_current = not inbox.receipts
        if not is_current:
            outdated.add(student)
    return outdated


def status_of(result: StudentResult) -> str:
    causes = {doubt.cause for doubt in result.open_doubts}
    return UNREADABLE if UNREADABLE_FILE in causes else REVIEW if causes else GRADED


def _read_marks(gradebook: Gradebook, assignment: str, grades: dict[str, StudentGrade]) -> None:
    row, text = api.Grade, api.Comment.manual_comment
    columns = row.auto_score, row.manual_score, row.extra_credit, row.needs_manual_grade
    database = gradebook.db.connection()  # the session would wrap each of a large class's rows
    marks = database.execute(cell_rows(row, assignment, *columns)).all()
    for student, notebook, cell, auto, manual, extra, is_open in marks:
        if student not in grades:
            continue
        grade, key = grades[student], (notebook, cell)
        given = auto if manual is None else manual
        most = grade.questions[key].points or 0
        if key in grade.rulings:
            if grade.rulings[key] == history.FULL_POINTS:
                grade.points[key] = most + (extra or 0)
            continue
        if manual is not None and not 0 <= manual <= most:
            grade.out_of_range[key] = manual
        elif given is not None and not is_open:
            grade.points[key] = given + (extra or 0)
        if manual is not None:
            grade.overridden.add(key)
    comments = database.execute(cell_rows(api.Comment, assignment, text).where(text != ""))
    for student, notebook, cell, comment in comments:
        if student in grades:
            grades[student].comments[notebook, cell] = comment


def _read_rubric_items(
    gradebook: Gradebook, assignment: Assignment, grades: dict[str, StudentGrade]
) -> None:
    is_shown = bool(history.in_force(gradebook, assignment.name, history.RUBRIC_SHOWN))
    for change in history.in_force(gradebook, assignment.name, history.FIRST_RUBRIC):
        if question := assignment.question(change.notebook, change.cell):
            items, key = rubric_of(gradebook, question).items, question.keys[0]
            for student, mark in read_marks(gradebook, question).items():
                grade = grades.get(student)
                # Points that were just typed say nothing of the items, unless they are 0.
                is_itemised = mark.change and (mark.ticked or not mark.points)
                if grade and is_itemised and key in grade.overridden & grade.points.keys():
                    grade.rubric_items[key] = {item: item.id in mark.ticked for item in items}
                    grade.shows_rubric = is_shown


def _read_submissions(
    gradebook: Gradebook, assignment: str, grades: dict[str, StudentGrade]
) -> None:
    handed_in = api.SubmittedAssignment
    rows = gradebook.db.execute(
        sql.select(api.Student.id, api.Student.lms_user_id, api.Student.email)
        .add_columns(handed_in.timestamp, handed_in.extension, api.Assignment.duedate)
        .add_columns(handed_in.late_submission_penalty)
        .select_from(sql.join(handed_in, api.Student).join(api.Assignment))
        .where(api.Assignment.name == assignment)
    )
    for student, lms_id, email, timestamp, extension, due, penalty in rows:
        if grade := grades.get(student):
            grade.aliases, grade.penalty = tuple(filter(None, [lms_id, email])), penalty
            grade.late |= bool(
                due and timestamp and timestamp > (due + extension if extension else due)
            )
