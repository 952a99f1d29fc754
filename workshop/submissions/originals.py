"""Keeping every file that a student ever handed in, byte for byte, in originals/.

Nothing there is overwritten, so a later upload can't destroy an earlier one. The files that
count are then placed in nbgrader's submitted/, under their proper names.
"""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path

from workshop import WorkshopError
from workshop.course.folders import Course
from workshop.files import digest, safe_name, write
from workshop.lms.names import Label
from workshop.submissions.archives import (
    Allowance,
    Entry,
    Unreadable,
    folder_entries,
    notebooks_first,
)
from workshop.submissions.download import Download

FORMAT = 1
RECEIPTS = "receipts.json"


@dataclass(frozen=True)
class Receipt:
    label: Label
    source: str  # the zip or folder that it came from
    batch: int  # how many deliveries came before it
    digest: str
    problem: str = ""  # why the file couldn't be kept


class Inbox:
    """All that one student has handed in for one assignment."""

    def __init__(self, course: Course, assignment: str, student: str) -> None:
        self.student = student
        self.folder = course.root / "originals" / assignment / student
        self.submitted = course.folder("submitted", assignment, student)
        self.receipts: list[Receipt] = []
        self._placed: dict[str, list[str]] = {}  # what we ourselves put in submitted/
        if (self.folder / RECEIPTS).exists():
            stored = json.loads((self.folder / RECEIPTS).read_bytes())
            if stored["format"] > FORMAT:
                raise WorkshopError(f"A newer workshop wrote {self.folder}. Upgrade this one.")
            self.receipts = [Receipt(**r | {"label": Label(**r["label"])}) for r in stored["files"]]
            self._placed = stored["placed"]

    @property
    def sender(self) -> Label:
        """Return the label that best says who the student is in the LMS."""
        labels = [Label(self.student, ""), *(receipt.label for receipt in self.receipts)]
        return max(reversed(labels), key=lambda label: (bool(label.reply_prefix), bool(label.lms)))

    def path(self, receipt: Receipt) -> Path:
        return self.folder / receipt.digest[:12] / safe_name(receipt.label.file.split("/")[-1])

    def receive(self, source: str, files: Iterable[tuple[Label, Entry]]) -> None:
        """Keep the files that are new. Grading an old download again changes nothing."""
        batch = max((receipt.batch for receipt in self.receipts), default=0) + 1
        allowance, count = Allowance(), len(self.receipts)
        for label, entry in files:
            try:
                data = allowance.read(entry)
                receipt = Receipt(label, source, batch, digest(data))
            except Unreadable as problem:
                receipt = Receipt(label, source, batch, digest(entry.size), str(problem))
            if self._is_new(receipt):
                if not receipt.problem:
                    write(self.path(receipt), data)
                self.receipts.append(receipt)
            if allowance.exhausted:
                break
        if len(self.receipts) > count:
            self._save()

    def receive_submitted(self) -> None:
        """Take in what `nbgrader collect`, or a person, put into submitted/."""
        entries = notebooks_first(folder_entries(self.submitted))
        self.receive("submitted", ((Label(self.student, entry.path), entry) for entry in entries))

    def place(self, notebooks: dict[str, bytes]) -> None:
        """Put the notebooks that count into submitted/, for the stock commands."""
        wanted = {name: [digest(data)] for name, data in notebooks.items()}
        # Killed midway, either version may lie there. Neither must pass for a new upload.
        self._placed |= {name: self._placed.get(name, []) + new for name, new in wanted.items()}
        self._save()
        for name, data in notebooks.items():
            write(self.submitted / name, data)
        self._placed |= wanted
        self._save()

    def _is_new(self, new: Receipt) -> bool:
        if new.source == "submitted" and new.label.file in self._placed:
            if new.digest in self._placed[new.label.file]:
                return False
            last = self.receipts[-1]
            return (last.source, last.label, last.digest) != (new.source, new.label, new.digest)
        earlier = [receipt for receipt in self.receipts if receipt.label == new.label]
        from_here = [receipt for receipt in earlier if receipt.source == new.source]
        if from_here:  # this file was replaced, perhaps by its own earlier version
            return from_here[-1].digest != new.digest
        return all(receipt.digest != new.digest for receipt in earlier)

    def _save(self) -> None:
        files = [asdict(receipt) for receipt in self.receipts]
        stored = {"format": FORMAT, "files": files, "placed": self._placed}
        write(self.folder / RECEIPTS, json.dumps(stored, indent=1))


def open_inboxes(course: Course, assignment: str) -> dict[str, Inbox]:
    """Return the inbox of each student who has handed in this assignment."""
    students = {
        path.parent.name for path in course.root.glob(f"originals/{assignment}/*/{RECEIPTS}")
    }
    marker = "\0student"
    above = Path(str(course.folder("submitted", assignment, marker)).partition(marker)[0])
    for folder in above.glob("[!.]*"):
        if course.folder("submitted", assignment, folder.name).is_dir():
            students.add(folder.name)
    inboxes = {student: Inbox(course, assignment, student) for student in sorted(students)}
    for inbox in inboxes.values():
        inbox.receive_submitted()
    return inboxes


def collect(
    course: Course, assignment: str, source: Path, download: Download, roster: dict[str, str]
) -> dict[str, Inbox]:
    """Add a download to the inboxes. `roster` maps the gradebook's LMS ids to its students."""
    inboxes = open_inboxes(course, assignment)
    by_id = {box.sender.id: student for student, box in inboxes.items() if box.sender.id}
    others = tuple(f"{name}/" for name in course.assignments() if name != assignment)
    for (lms, key), files in download.students.items():
        name = safe_name("_".join(filter(None, [files[0][0].name, files[0][0].id])))
        on_roster = roster.get(key) if lms != "moodle" else None  # Moodle's ids aren't user ids
        student = by_id.get(key) or on_roster or name
        if student not in inboxes:
            inboxes[student] = Inbox(course, assignment, student)
        own = [(label, entry) for label, entry in files if lms or not label.file.startswith(others)]
        inboxes[student].receive(str(source.resolve()), own)
    return inboxes
