"""nbgrader's gradebook. Each student's scores and result are stored in one transaction."""

import json
from dataclasses import asdict
from datetime import datetime
from typing import Any, Self

import sqlalchemy as sql
from nbgrader import api, utils
from sqlalchemy.orm import selectinload

from workshop import WorkshopError
from workshop.course.folders import Course
from workshop.course.master import Kind, Master
from workshop.grading.results import Result

FORMAT = 1
# nbgrader ignores a table that it doesn't know.
RESULTS = sql.Table(
    "workshop_result",
    sql.MetaData(),
    sql.Column("assignment", sql.String(128), primary_key=True),
    sql.Column("student", sql.String(128), primary_key=True),
    sql.Column("format", sql.Integer, nullable=False),
    sql.Column("result", sql.Text, nullable=False),
)
# Without these, finding one student's grades reads everyone's.
INDEXES = [
    sql.Index("workshop_grade", api.Grade.__table__.c.notebook_id),
    sql.Index("workshop_comment", api.Comment.__table__.c.notebook_id),
    sql.Index("workshop_notebook", api.SubmittedNotebook.__table__.c.assignment_id),
]


class Record:
    def __init__(self, course: Course) -> None:
        try:
            self.gradebook = api.Gradebook(course.directory.db_url, course.directory.course_id)
            for addition in [RESULTS, *INDEXES]:
                addition.create(self.gradebook.engine, checkfirst=True)  # type: ignore[attr-defined]
            self.db = self.gradebook.db()
            self.db.query(api.Assignment).first()
        except sql.exc.DatabaseError as error:
            raise WorkshopError(
                f"The gradebook can't be opened: {error.orig}. "
                "If an old nbgrader wrote it, back it up and run `nbgrader db upgrade`."
            ) from None
        self.db.expire_on_commit = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.gradebook.close()

    def roster(self) -> dict[str, str]:
        """Map the LMS ids that the gradebook knows to its students."""
        rows = self.db.execute(sql.select(api.Student.lms_user_id, api.Student.id))
        return {lms_id: student for lms_id, student in rows if lms_id}

    def results(self, assignment: str) -> dict[str, Result]:
        """Return our results for the submissions that the gradebook still has."""
        submitted = sql.select(api.SubmittedAssignment.student_id).join(api.Assignment)
        rows = self.db.execute(
            RESULTS.select().where(
                RESULTS.c.assignment == assignment,
                RESULTS.c.student.in_(submitted.where(api.Assignment.name == assignment)),
            )
        ).all()
        if any(row.format > FORMAT for row in rows):
            raise WorkshopError("A newer workshop wrote this gradebook. Upgrade this one.")
        return {row.student: Result.from_json(json.loads(row.result)) for row in rows}

    def update_questions(self, name: str, masters: list[Master]) -> None:
        """Bring the gradebook's questions in line with the notebooks, keeping every mark.

        nbgrader's own SaveCells refuses to add or remove a cell once anyone has handed in.
        """
        assignment = self.gradebook.update_or_create_assignment(name)
        notebooks = {notebook.name: notebook for notebook in assignment.notebooks}
        for master in masters:
            notebook = notebooks.pop(master.name, None)
            notebook = notebook or api.Notebook(name=master.name, assignment=assignment)
            self.db.add(notebook)
            notebook.kernelspec = json.dumps(master.source.metadata.get("kernelspec", {}))
            self._update_cells(notebook, _cell_rows(master))
        for gone in notebooks.values():
            self._update_cells(gone, {})
            for row in [*gone.submissions, gone]:
                self.db.delete(row)
        self.db.commit()
        self.db.expire_all()

    def save(
        self,
        assignment: str,
        masters: list[Master],
        student: str,
        result: Result,
        earlier: Result,
        timestamp: datetime | None,
    ) -> None:
        """Store the scores. Marks and comments stay, and are flagged only if the work changed."""
        submission = self._submission(assignment, student, result)
        submission.timestamp = timestamp or submission.timestamp
        rows = {row.notebook_id: row for row in submission.notebooks}
        by_name = {master.name: master for master in masters}
        for notebook in submission.assignment.notebooks:
            row = rows.get(notebook.id) or api.SubmittedNotebook(
                notebook=notebook, assignment=submission
            )
            self.db.add(row)
            if notebook.name in result.notebooks:
                self._save_notebook(row, by_name[notebook.name], result, earlier)
                row.flagged = bool(row.flagged or result.notebooks[notebook.name].doubts)
        result.settled = earlier.settled
        self.save_result(assignment, student, result)

    def save_result(self, assignment: str, student: str, result: Result) -> None:
        keys = {"assignment": assignment, "student": student}
        self.db.execute(RESULTS.delete().filter_by(**keys))
        self.db.execute(
            RESULTS.insert().values(**keys, format=FORMAT, result=json.dumps(asdict(result)))
        )
        self.db.commit()

    def _submission(self, name: str, student_id: str, result: Result) -> api.SubmittedAssignment:
        assignment = self.db.query(api.Assignment).filter_by(name=name).one()
        student = self.db.get(api.Student, student_id) or api.Student(id=student_id)
        if result.lms_id and result.lms != "moodle":  # Moodle's id holds for one assignment only
            student.lms_user_id = result.lms_id
        self.db.add(student)
        notebooks = selectinload(api.SubmittedAssignment.notebooks)
        submission = (
            self.db.query(api.SubmittedAssignment)
            .filter_by(assignment_id=assignment.id, student_id=student_id)
            .options(
                notebooks.selectinload(api.SubmittedNotebook.grades),
                notebooks.selectinload(api.SubmittedNotebook.comments),
            )
            .one_or_none()
        )
        self._assignment = assignment  # while we hold it, its cells stay loaded
        submission = submission or api.SubmittedAssignment(assignment=assignment, student=student)
        self.db.add(submission)
        return submission

    def _save_notebook(self, row: Any, master: Master, result: Result, earlier: Result) -> None:
        new, old = result.notebooks[master.name], earlier.notebooks.get(master.name)
        grades = {grade.cell_id: grade for grade in row.grades}
        comments = {comment.cell_id: comment for comment in row.comments}
        kinds = {cell.id: cell.kind for cell in master.cells}
        code = [cell.id for cell in master.of_kind(Kind.ANSWER) if cell.is_code]

        def changed(name: str) -> bool:
            basis = {Kind.ANSWER: [name], Kind.TEST: code}.get(kinds[name], list(kinds))
            if old is None or old.file == new.file:
                return False
            return any(old.answers.get(each) != new.answers.get(each) for each in basis)

        for cell in row.notebook.grade_cells + row.notebook.task_cells:
            grade = grades.get(cell.id) or api.Grade(cell_id=cell.id, notebook=row)
            grade.auto_score = new.findings[cell.name].score
            if grade.manual_score is None:
                grade.needs_manual_grade = grade.auto_score is None
            elif changed(cell.name):
                grade.needs_manual_grade = True
            self.db.add(grade)
        for cell in row.notebook.solution_cells + row.notebook.task_cells:
            comment = comments.get(cell.id) or api.Comment(cell_id=cell.id, notebook=row)
            is_blank = kinds[cell.name] is Kind.ANSWER and cell.name not in new.answers
            comment.auto_comment = "No response." if is_blank else None
            self.db.add(comment)

    def _update_cells(self, notebook: api.Notebook, wanted: dict[tuple[type, str], dict]) -> None:
        existing = {(type(c), c.name): c for c in [*notebook._base_cells, *notebook.source_cells]}
        for (table, name), columns in wanted.items():
            cell = existing.pop((table, name), None) or table(
                name=name, notebook=notebook, **columns
            )
            self.db.add(cell)
            for column, value in columns.items():
                setattr(cell, column, value)
        for cell in existing.values():
            grades, comments = (getattr(cell, part, None) or [] for part in ("grades", "comments"))
            marked = [g for g in grades if g.manual_score is not None or g.extra_credit]
            if marked or any(comment.manual_comment for comment in comments):
                problem = (
                    f"The cell {cell.name} is no longer in {notebook.name}, but has marks or "
                    "comments. Put it back under that id, or first clear them in `workshop mark`."
                )
                self.db.rollback()
                raise WorkshopError(problem)
            for row in [*grades, *comments, cell]:
                self.db.delete(row)


def _cell_rows(master: Master) -> dict[tuple[type, str], dict]:
    """Return the rows that nbgrader keeps for a notebook's cells."""
    rows: dict[tuple[type, str], dict] = {}
    for cell in master.cells:
        full, locked = cell.full, utils.is_locked(cell.full)
        if cell.points is not None:
            table = api.TaskCell if cell.kind is Kind.TASK else api.GradeCell
            rows[table, cell.id] = {"max_score": cell.points, "cell_type": full.cell_type}
        if cell.kind is Kind.ANSWER:
            rows[api.SolutionCell, cell.id] = {}
        if locked or cell.kind is not Kind.PROVIDED:
            rows[api.SourceCell, cell.id] = {
                "cell_type": full.cell_type,
                "locked": locked,
                "source": full.source,
                "checksum": full.metadata.nbgrader.get("checksum"),
            }
    return rows
