"""Telling by its content which of the course's notebooks a file is."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from helpers.tables import simplified
from workshop import WorkshopError
from workshop.course.folders import Course
from workshop.submissions.archives import Allowance, Unreadable, unpacked
from workshop.submissions.download import WORK_SUFFIXES, Download, Files
from workshop.submissions.notebook_file import Cell, read_cells, squeezed

STUDENTS_SAMPLED = 15
# A notebook of another assignment, such as the resit's, has to fit this much better to win.
CLEARLY_BETTER = 1.25


@dataclass(frozen=True)
class Match:
    notebook: str
    whole: bool  # and not just a few pasted cells


class Catalogue:
    """The telling features of every source notebook: its cells, cell ids and function names."""

    def __init__(self, course: Course) -> None:
        self._features: dict[tuple[str, str], set[str]] = {}
        self._owners = defaultdict(list)
        for assignment in course.assignments():
            for path in course.notebooks(assignment):
                try:
                    features = _features(read_cells(path.name, path.read_bytes()) or [])
                except Unreadable:
                    continue  # a broken draft of another assignment must not stop this one
                self._features[assignment, path.stem] = features
                for feature in features:
                    self._owners[feature].append((assignment, path.stem))

    @property
    def notebooks(self) -> list[str]:
        return sorted({notebook for _, notebook in self._features})

    @property
    def assignments(self) -> list[str]:
        return sorted({assignment for assignment, _ in self._features})

    def recognise(self, name: str, cells: list[Cell], assignment: str) -> Match | None:
        """Find which of an assignment's notebooks this is. The file's name only breaks ties."""
        features = _features(cells)
        scores = {owner: 0.5 * names_notebook(name, owner[1]) for owner in self._features}
        shared = {owner: len(features & self._features[owner]) + scores[owner] for owner in scores}
        for feature in sorted(features & self._owners.keys()):
            for owner in self._owners[feature]:
                scores[owner] += 1 / len(self._owners[feature]) ** 2
        own = [owner for owner in scores if owner[0] == assignment]
        if not own:
            return None
        best, overall = max(own, key=scores.__getitem__), max(scores, key=scores.__getitem__)
        if shared[overall] > CLEARLY_BETTER * shared[best]:
            return None
        share = len(features & self._features[best]) / max(1, len(self._features[best]))
        return Match(best[1], whole=share > 0.15) if scores[best] >= 0.5 or share > 0.5 else None

    def other_assignment(self, name: str, cells: list[Cell], assignment: str) -> str:
        """Return the other assignment that this notebook surely belongs to, or ""."""
        owners = [{owner for owner, _ in self._owners.get(each, [])} for each in _features(cells)]
        for other in self.assignments:
            # With anything that only `assignment` has, its answers may have been pasted in.
            is_mixed = any(assignment in each and other not in each for each in owners)
            if other != assignment and not is_mixed and self.recognise(name, cells, other):
                return other
        return ""

    def notebooks_in(self, files: Files) -> set[tuple[str, str]]:
        """Return the assignment and the name of each of the course's notebooks among these."""
        return {
            (assignment, match.notebook)
            for name, cells in read_notebooks(files)
            if not isinstance(cells, Unreadable)
            for assignment in self.assignments
            if (match := self.recognise(name, cells, assignment))
        }

    def assignment_of(self, download: Download) -> str:
        """Return the one assignment that most students in a download handed in."""
        choices = self.assignments
        found = ({a for a, _ in self.notebooks_in(files)} for files in download.students.values())
        votes = list(islice(filter(None, found), STUDENTS_SAMPLED)) if len(choices) > 1 else []
        counts = Counter(assignment for vote in votes for assignment in vote)
        likely = [name for name in choices if counts[name] > len(votes) / 2 or len(choices) == 1]
        if len(likely) != 1:
            raise WorkshopError(
                "The files don't show which assignment to grade. "
                f"Add --assignment with one of: {', '.join(choices)}."
            )
        return likely[0]


def read_notebooks(files: Files) -> Iterator[tuple[str, list[Cell] | Unreadable]]:
    """Yield the cells of each notebook in one student's files, or why it can't be read."""
    allowance = Allowance()
    for name, data in (file for _, entry in files for file in unpacked(entry, allowance)):
        try:
            if isinstance(data, Unreadable):
                raise data
            if cells := read_cells(name, data):
                yield name, cells
        except Unreadable as problem:
            if name.lower().endswith(WORK_SUFFIXES):
                yield name, problem


def names_notebook(file_name: str, notebook: str) -> bool:
    """Tell whether a name such as "Copy of 3-1 Normal (1).pdf" mentions a notebook."""
    return simplified(notebook) in simplified(file_name.rpartition("/")[2])


def _features(cells: list[Cell]) -> set[str]:
    features = set()
    for cell in cells:
        features |= {squeezed(cell.source[:2000]), cell.grade_id and f"id {cell.grade_id}"}
        features.update(re.findall(r"\n((?:def|class) \w+)", f"\n{cell.source}"))
    return features - {""}
