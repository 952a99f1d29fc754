"""Late penalties, by nbgrader's own plug-in, due date and extensions."""

from nbgrader import api
from nbgrader.preprocessors import AssignLatePenalties

from workshop import WorkshopError
from workshop.course.folders import QUIET
from workshop.course.outline import Key
from workshop.gradebook.history import FULL_POINTS
from workshop.gradebook.store import Gradebook
from workshop.grading.assignment import Assignment


def update_penalties(
    gradebook: Gradebook, assignment: Assignment, students: set[str], rulings: dict[Key, str]
) -> None:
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
                _update(notebook, step, seconds, _score(notebook, rulings))
    gradebook.db.commit()


def _score(notebook: api.SubmittedNotebook, rulings: dict[Key, str]) -> float:
    score = notebook.score
    for grade in notebook.grades if rulings else []:
        if ruling := rulings.get((notebook.name, grade.name)):
            full = grade.max_score + (grade.extra_credit or 0)
            score += (full if ruling == FULL_POINTS else 0) - grade.score
    return score


def _update(
    notebook: api.SubmittedNotebook, step: AssignLatePenalties, seconds: float, score: float
) -> None:
    student = notebook.assignment.student_id
    if not seconds:
        notebook.late_submission_penalty = None
        return
    try:
        penalty = step.plugin_inst.late_submission_penalty(student, score, seconds)
    except Exception as error:
        raise WorkshopError(f"c.AssignLatePenalties.plugin_class fails: {error!r}") from None
    if penalty is not None:
        notebook.late_submission_penalty = min(max(0, penalty), score)
