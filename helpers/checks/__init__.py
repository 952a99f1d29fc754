"""Questions and their checks. Nothing here knows the subject of the course."""

from helpers.checks.messages import solved, summary
from helpers.checks.questions import Question, question
from helpers.checks.verdicts import NOT_ATTEMPTED, NOT_YET, RIGHT, Case, Verdict

__all__ = [
    "NOT_ATTEMPTED",
    "NOT_YET",
    "RIGHT",
    "Case",
    "Question",
    "Verdict",
    "question",
    "solved",
    "summary",
]
