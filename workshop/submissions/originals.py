"""Keeping every file that a student ever handed in, byte for byte, in originals/.

Nothing there is overwritten, so a later upload can't destroy an earlier one. The files that
count are then placed in nbgrader's submitted/, under their proper names.
"""

import contextlib
import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from nbgrader.utils import parse_utc

from workshop import WorkshopError
from workshop.course.folders import Course
from workshop.files import digest, safe_name, write
from workshop.lms.labels import Label
from workshop.submissions.archives import (
    Allowance,
    Entry,
    Unreadable,
    folder_entries,
    notebooks_first,
)
from workshop.submissions.download import Download

FORMAT = 3
BY_HAND = "submitted"  # the source of what was put straight into submitted/
# Canvas hands feedback back under the name of the student's own file. It can be any of these.
REPLY_SUFFIXES = [".html", ".zip", ".ipynb"]
RECEIPTS = "receipts.json"


@dataclass(frozen=True)
class Receipt:
    label: Label
    source: str  # the zip or folder that it came from
    batch: int  # how many deliveries came before it
    digest: str
    problem: str = ""  # why the file couldn't be kept


@dataclass(frozen=True)
class Delivery:
    """What one download held for one student."""

    time: str  # of its newest file
    files: list[str]  # a fingerprint of each
    zipped: bool = False  # a folder's times may be those of copying it. Format 2 lacks this


class Inbox:
    """All that one student has handed in for one assignment."""

    def __init__(self, course: Course, assignment: str, student: str) -> None:
        self.student = student
        self.folder = course.root / "originals" / assignment / student
        self.submitted = course.folder("submitted", assignment, student)
        stored: dict[str, Any] = {"format": FORMAT, "files": [], "placed": {}}
        if (self.folder / RECEIPTS).exists():
            stored = json.loads((self.folder / RECEIPTS).read_bytes())
        if stored["format"] > FORMAT:
            raise WorkshopError(f"A newer workshop wrote {self.folder}. Upgrade this one.")
        self.receipts = [Receipt(**r | {"label": Label(**r["label"])}) for r in stored["files"]]
        self._placed: dict[str, list[str]] = stored["placed"]  # what we put in submitted/
        # Format 1 lacks these two. The latest delivery is kept for each LMS, folder or plain zip.
        self._downloads: list[str] = stored.get("downloads", [])
        self._latest = {way: Delivery(**last) for way, last in stored.get("latest", {}).items()}

    @property
    def sender(self) -> Label:
        """Return the label that best says who the student is in the LMS, and how to reply."""

        def usefulness(receipt: Receipt) -> tuple:
            label = receipt.label
            endings = [label.file.lower().endswith(suffix) for suffix in reversed(REPLY_SUFFIXES)]
            return bool(label.reply_prefix), bool(label.lms), receipt.batch, endings

        best = max(reversed(self.receipts), key=usefulness, default=None)
        return best.label if best else Label(self.student, "")

    @property
    def contents(self) -> str:
        """Return a fingerprint of the files' contents. Handing one in again doesn't change it."""
        return digest(sorted({receipt.digest for receipt in self.receipts}))

    @property
    def timestamp(self) -> datetime | None:
        """Return the time that `nbgrader collect` noted, if it did."""
        stamps = [
            r for r in self.receipts if r.label.file.endswith("timestamp.txt") and not r.label.lms
        ]
        with contextlib.suppress(IndexError, ValueError, OverflowError, OSError):
            return parse_utc(self.path(stamps[-1]).read_text().strip())
        return None

    def was_late(self, receipt: Receipt) -> bool:
        """A file that an assistant chose or repaired is as late as the upload behind it."""
        if receipt.label.lms:
            return receipt.label.late
        uploads = [r for r in self.receipts if r.label.lms and r.batch < receipt.batch]
        same = [r for r in uploads if r.digest == receipt.digest]
        last = [r for r in uploads if r.batch == uploads[-1].batch]
        return any(upload.label.late for upload in same[:1] or last)

    def path(self, receipt: Receipt) -> Path:
        return self.folder / receipt.digest[:12] / safe_name(receipt.label.file.split("/")[-1])

    def receive(self, source: str, files: list[tuple[Label, Entry]], download: str = "") -> None:
        """Keep the files that are new. Grading an old download again changes nothing.

        A file that we have seen before counts again if the student went back to it: it is in a
        later download, and wasn't in the one before. Moodle's names hold no attempt, so the
        files' times tell an older download that is graded for the first time.
        """
        if not files:
            return
        way, time = files[0][0].lms or source, max(entry.modified for _, entry in files)
        last = self._latest.get(way)
        is_later = last is not None and (
            time > last.time or (time == last.time and download not in self._downloads)
        )
        seen, delivered = {_fingerprint(receipt) for receipt in self.receipts}, []
        is_older = way == "moodle" and last is not None and time < last.time
        kept_before = len(self.receipts)
        for receipt, data in self._read(source, files):
            delivered.append(this := _fingerprint(receipt))
            went_back = last and is_later and this not in last.files and not receipt.label.attempt
            if this not in seen or went_back:
                self._keep(receipt, data)
        has_news = not seen.issuperset(delivered)
        if last and is_older and has_news:
            self._move_back(kept_before, last)
        elif last is None or is_later or has_news:
            self._latest[way] = Delivery(time, delivered, source.lower().endswith(".zip"))
        if download not in self._downloads:
            self._downloads.append(download)
        elif not (is_later or has_news):
            return
        self._save()

    def receive_submitted(self) -> None:
        """Take in what `nbgrader collect`, or a person, put into submitted/."""
        if new := self.new_in_submitted():
            for receipt, data in new:
                self._keep(receipt, data)
            self._save()

    def choose(self, name: str, data: bytes) -> None:
        """Make this the latest copy of a notebook, as putting it into submitted/ would."""
        self.receive_submitted()
        entry = Entry(name, len(data), lambda: data)
        for receipt, _ in self._read(BY_HAND, [(Label(self.student, name), entry)]):
            self._keep(receipt, data)
        self._save()

    def new_in_submitted(self) -> list[tuple[Receipt, bytes]]:
        entries = notebooks_first(folder_entries(self.submitted))
        found = self._read(BY_HAND, [(Label(self.student, entry.path), entry) for entry in entries])
        return [(receipt, data) for receipt, data in found if self._is_new_by_hand(receipt)]

    def place(self, notebooks: dict[str, bytes]) -> None:
        """Put the notebooks that count into submitted/, for the stock commands."""
        kept = {receipt.digest for receipt in self.receipts if not receipt.problem}
        wanted = {name: [digest(data)] for name, data in notebooks.items()}
        # Killed midway, either version may lie there. Neither must pass for a new upload.
        self._placed |= {name: self._placed.get(name, []) + new for name, new in wanted.items()}
        self._save()
        for name, data in notebooks.items():
            path = self.submitted / name
            there = digest(path.read_bytes()) if path.is_file() else ""
            # Never replace a file of which originals/ has no copy.
            if there not in wanted[name] and (not there or there in {*kept, *self._placed[name]}):
                write(path, data)
        self._placed |= wanted
        self._save()

    def _read(
        self, source: str, files: list[tuple[Label, Entry]]
    ) -> Iterator[tuple[Receipt, bytes]]:
        batch = max((receipt.batch for receipt in self.receipts), default=0) + 1
        allowance = Allowance()
        for label, entry in files:
            try:
                data = allowance.read(entry)
                yield Receipt(label, source, batch, digest(data)), data
            except Unreadable as problem:
                yield Receipt(label, source, batch, digest(entry.size), str(problem)), b""
            if allowance.exhausted:
                return

    def _keep(self, receipt: Receipt, data: bytes) -> None:
        if not receipt.problem:
            write(self.path(receipt), data)
        self.receipts.append(receipt)

    def _move_back(self, start: int, newer: Delivery) -> None:
        """Put the receipts from `start` on before a newer delivery.

        If its time can't be trusted they go beside it, so that a person chooses between the two.
        """
        others, moved = self.receipts[:start], self.receipts[start:]
        batches = {_fingerprint(receipt): receipt.batch for receipt in others}
        its_batches = [batches[file] for file in newer.files]
        batch = min(its_batches) if newer.zipped else max(its_batches)
        if newer.zipped:
            others = [replace(r, batch=r.batch + 1) if r.batch >= batch else r for r in others]
        moved = [replace(receipt, batch=batch) for receipt in moved]
        self.receipts = sorted(others + moved, key=lambda receipt: receipt.batch)

    def _is_new_by_hand(self, new: Receipt) -> bool:
        if new.digest in self._placed.get(new.label.file, []):
            return False
        earlier = [receipt for receipt in self.receipts if receipt.label == new.label]
        by_hand = [receipt for receipt in earlier if receipt.source == BY_HAND]
        if new.label.file in self._placed:  # ours was replaced, perhaps by an earlier version
            return not any(r.digest == new.digest and r.batch == new.batch - 1 for r in by_hand)
        if by_hand:
            return by_hand[-1].digest != new.digest
        return all(receipt.digest != new.digest for receipt in earlier)

    def _save(self) -> None:
        stored = {
            "format": FORMAT,
            "files": [asdict(receipt) for receipt in self.receipts],
            "placed": self._placed,
            "downloads": self._downloads,
            "latest": {way: asdict(last) for way, last in self._latest.items()},
        }
        write(self.folder / RECEIPTS, json.dumps(stored, indent=1))


def _fingerprint(receipt: Receipt) -> str:
    return digest(receipt.label, receipt.digest)


def open_inboxes(course: Course, assignment: str) -> dict[str, Inbox]:
    """Return the inbox of each student who has handed in this assignment."""
    kept = (course.root / "originals" / assignment).glob(f"*/{RECEIPTS}")
    students = {path.parent.name for path in kept}
    marker = "\0student"
    above = Path(str(course.folder("submitted", assignment, marker)).partition(marker)[0])
    for folder in above.glob("[!.]*"):
        if course.folder("submitted", assignment, folder.name).is_dir():
            students.add(folder.name)
    return {student: Inbox(course, assignment, student) for student in sorted(students)}


def collect_submitted(course: Course, assignment: str) -> dict[str, Inbox]:
    """Return the inboxes that hold anything, with what is new in submitted/."""
    inboxes = open_inboxes(course, assignment)
    for inbox in inboxes.values():
        inbox.receive_submitted()
    return {student: inbox for student, inbox in inboxes.items() if inbox.receipts}


def folder_names(inboxes: dict[str, Inbox], roster: dict[str, str]) -> dict[str, str]:
    """Map the names that a folder may have to the students whom an LMS or the gradebook knows."""
    names = roster | {student: student for student in roster.values()}
    for student, inbox in inboxes.items():
        if (label := inbox.sender).id:
            names |= dict.fromkeys([label.id, f"{label.name} ({label.id})", student], student)
    return names


def collect(
    course: Course, assignment: str, source: Path, download: Download, roster: dict[str, str]
) -> dict[str, Inbox]:
    """Add a download to the inboxes. `roster` maps the gradebook's LMS ids to its students."""
    inboxes = collect_submitted(course, assignment)
    senders = {student: inbox.sender for student, inbox in inboxes.items()}
    known = {(label.lms, label.id): student for student, label in senders.items() if label.id}
    known |= {("", name): student for name, student in folder_names(inboxes, roster).items()}
    # A folder that was graded under its own name stays apart, or it would replace later work.
    known |= {("", student): student for student, inbox in inboxes.items() if inbox.receipts}
    others = tuple(f"{name}/" for name in course.assignments() if name != assignment)
    for (lms, key), files in download.students.items():
        name = safe_name("_".join(filter(None, [files[0][0].name, files[0][0].id])))
        on_roster = roster.get(key) if lms != "moodle" else None  # Moodle's ids aren't user ids
        student = known.get((lms, key)) or on_roster or name
        if own := [(label, e) for label, e in files if lms or not label.file.startswith(others)]:
            if student not in inboxes:
                inboxes[student] = Inbox(course, assignment, student)
            inboxes[student].receive(str(source.resolve()), own, download.fingerprint)
    return inboxes
