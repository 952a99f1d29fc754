"""What grading found, beyond the scores. It is stored in the gradebook, beside them."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

from workshop.files import digest

GRADED, REVIEW, UNREADABLE, MISSING = "graded", "review", "unreadable", "missing"


@dataclass
class Finding:
    """The outcome of one graded cell."""

    score: float | None  # None while a person has yet to mark it
    attempted: bool = True
    mistake: str = ""  # its name
    behaviour: str = ""  # how an unexplained wrong answer behaves; for the instructor only


@dataclass
class NotebookResult:
    key: str = ""  # a fingerprint of all that it was computed from
    file: str = ""  # a fingerprint of the submitted file; empty if there was none
    file_name: str = ""
    late: bool = False
    findings: dict[str, Finding] = field(default_factory=dict)
    answers: dict[str, str] = field(default_factory=dict)  # a fingerprint for each worked answer
    notes: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)

    @property
    def score(self) -> float:
        return sum(finding.score or 0 for finding in self.findings.values())


@dataclass
class Result:
    """One student's result for one assignment."""

    key: str = ""
    notebooks: dict[str, NotebookResult] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    unreadable: bool = False
    lms: str = ""
    lms_id: str = ""
    reply_prefix: str = ""
    settled: str = ""  # the `question` that a person has settled

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        notebooks = {}
        for name, notebook in stored["notebooks"].items():
            findings = {cell: Finding(**found) for cell, found in notebook["findings"].items()}
            notebooks[name] = NotebookResult(**notebook | {"findings": findings})
        return replace(cls(**stored), notebooks=notebooks)

    @property
    def all_doubts(self) -> list[str]:
        return self.doubts + [f"{n}: {d}" for n, nb in self.notebooks.items() for d in nb.doubts]

    @property
    def all_notes(self) -> list[str]:
        return self.notes + [f"{n}: {t}" for n, nb in self.notebooks.items() for t in nb.notes]

    @property
    def question(self) -> str:
        """A fingerprint of what a person is asked to decide. New work raises a new question."""
        files = [notebook.file for notebook in self.notebooks.values()]
        return digest(files, self.all_doubts, self.unreadable and self.notes)

    @property
    def status(self) -> str:
        if self.settled == self.question:
            return GRADED
        if self.unreadable:
            return UNREADABLE
        if self.all_doubts:
            return REVIEW
        return GRADED if any(notebook.file for notebook in self.notebooks.values()) else MISSING
