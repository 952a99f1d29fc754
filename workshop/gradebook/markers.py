"""Each marker's secret, and what they have typed but not yet given as a mark."""

import secrets

from workshop.course.outline import Question
from workshop.gradebook.store import Gradebook
from workshop.gradebook.tables import DRAFTS, MARKERS, place


def secrets_of(gradebook: Gradebook, names: list[str], renew: bool) -> dict[str, str]:
    """A link stays the same from day to day, so that an open page outlives a restart."""
    if renew:
        gradebook.db.execute(MARKERS.delete())
    known = {row.name: row.secret for row in gradebook.db.execute(MARKERS.select())}
    for name in set(names) - known.keys():
        known[name] = secrets.token_hex(16)
        gradebook.db.execute(MARKERS.insert().values(name=name, secret=known[name]))
    gradebook.db.commit()
    return {name: known[name] for name in names}


def drafts(gradebook: Gradebook, marker: str, question: Question) -> dict[str, dict]:
    rows = gradebook.db.execute(DRAFTS.select().filter_by(marker=marker, **place(question)))
    return {row.student: row.draft for row in rows}


def keep_draft(
    gradebook: Gradebook, marker: str, question: Question, student: str, draft: dict | None
) -> None:
    """None forgets it."""
    keys = {"marker": marker, "student": student, **place(question)}
    gradebook.db.execute(DRAFTS.delete().filter_by(**keys))
    if draft is not None:
        gradebook.db.execute(DRAFTS.insert().values(**keys, draft=draft))
