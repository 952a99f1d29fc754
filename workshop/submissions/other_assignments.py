"""Keeping the work for one assignment out of the inboxes of another."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from workshop import WorkshopError
from workshop.submissions.archives import Unreadable
from workshop.submissions.download import Download, Files
from workshop.submissions.recognise import Catalogue, read_notebooks


def only_for(assignment: str, download: Download, source: Path, catalogue: Catalogue) -> Download:
    """Leave out the folders that are for another assignment. Refuse a download that all is.

    What came through an LMS stays: that student handed in the wrong file, and a person must know.
    """
    elsewhere: Counter[str] = Counter()
    students, remarks, has_own = dict(download.students), list(download.remarks), False
    for (lms, name), files in download.students.items():
        if lms and has_own:
            continue
        owners = _owners(files, assignment, catalogue)
        has_own |= assignment in owners
        elsewhere.update(owners - {""})
        if owners and not lms and owners.isdisjoint({assignment, ""}):
            del students[lms, name]
            others = " and ".join(sorted(owners))
            remarks.append(f"Not graded, as its notebooks are for {others}: {name}")
    if elsewhere and not has_own:
        ((likely, _),) = elsewhere.most_common(1)
        raise WorkshopError(
            f"{source} was not graded. It holds no work for {assignment}, and seems to be for "
            f"{likely}. Use --assignment {likely}, or give another download."
        )
    return replace(download, students=students, remarks=remarks)


def _owners(files: Files, assignment: str, catalogue: Catalogue) -> set[str]:
    """Return the assignments that these notebooks are for. "" stands for an unknown one."""
    owners = set()
    for name, cells in read_notebooks(files):
        if isinstance(cells, Unreadable):
            owners.add("")
        elif catalogue.recognise(name, cells, assignment):
            return {assignment}
        else:
            owners.add(catalogue.other_assignment(name, cells, assignment))
    return owners
