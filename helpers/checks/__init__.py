"""Questions and their checks. Nothing here knows the subject of the course."""

from helpers.checks.concepts import Concept
from helpers.checks.derivations.derivation import Derivation, likelihood
from helpers.checks.derivations.milestones import Milestone
from helpers.checks.messages import solved, summary
from helpers.checks.notebook import reserve
from helpers.checks.questions import Question, question
from helpers.checks.verdicts import NOT_ATTEMPTED, NOT_YET, RIGHT, Case, Verdict

__all__ = [
    "NOT_ATTEMPTED",
    "NOT_YET",
    "RIGHT",
    "Case",
    "Concept",
    "Derivation",
    "Milestone",
    "Question",
    "Verdict",
    "likelihood",
    "question",
    "reserve",
    "solved",
    "summary",
]
