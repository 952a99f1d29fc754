"""Questions and their checks. Nothing here knows the subject of the course."""

from helpers.checks.questions import (
    NOT_ATTEMPTED,
    NOT_YET,
    RIGHT,
    Case,
    Question,
    Verdict,
    question,
    solved,
    summary,
)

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
