"""Late penalties, by nbgrader's own plug-in, due date and extensions."""

from nbgrader import api
from nbgrader.preprocessors import AssignLatePenalties

from workshop import WorkshopError
from workshop.course.folders import QUIET
from workshop.gradebook.store import Gradebook
from workshop.grading.assignment import Assignment


def update_penalties(gradebook: Gradebook, assignment: Assignment, students: set[str]) -> None:
    """Work them out anew, as a mark, the due date or an extension may have changed."""
    handed_in = api.SubmittedAssignment
    submissions = gradebook.db.query(handed_in).join(api.Assignment)
    submissions = submissions.filter(
        api.Assignment.name == assignment.name, handed_in.timestamp.is_not(None)
    )
    step = AssignLatePenalties(config=assignment.course.config, log=QUIET)
    step.init_plugin()
    gradebook.db.expire_all()  # a notebook's score is a query
    for submission in (each for each in submissions if each.student_id in students):
        if (seconds := submission.total_seconds_late) or submission.late_submission_penalty:
            for notebook in submission.notebooks:
                _update(notebook, step, submission.student_id, seconds)
    gradebook.db.commit()


def _update(
    notebook: api.SubmittedNotebook, step: AssignLatePenalties, student: str, seconds: float
) -> None:
    if not seconds:
        notebook.late_submission_penalty = None
        return
    try:
        penalty = step.plugin_inst.late_submission_penalty(student, notebook.score, seconds)
    except Exception as error:
        raise WorkshopError(f"c.AssignLatePenalties.plugin_class fails: {error!r}") from None
    if penalty is not None:
        notebook.late_submission_penalty = min(max(0, penalty), notebook.score)
