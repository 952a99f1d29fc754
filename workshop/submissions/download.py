"""Sorting a class's download, a zip or a folder, by student."""

import io
from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path

from workshop import WorkshopError
from workshop.lms.names import (
    BLACKBOARD,
    Label,
    blackboard_usernames,
    canvas_numbered,
    read_label,
)
from workshop.submissions import archives
from workshop.submissions.archives import Entry, Unreadable


@dataclass
class Download:
    # Each student's files, under the key (LMS, id), or ("", folder name).
    students: dict[tuple[str, str], list[tuple[Label, Entry]]] = field(default_factory=dict)
    strays: list[str] = field(default_factory=list)  # files that belong to no student


def read_download(source: Path) -> Download:
    try:
        entries = (
            archives.folder_entries(source) if source.is_dir() else archives.zip_entries(source)
        )
    except Unreadable as problem:
        raise WorkshopError(
            f"{source} {problem}. Give the zip from your LMS, or a folder of <student>/*.ipynb."
        ) from None
    _check_size(source, entries)
    entries = [inner for entry in _unwrapped(entries, source) for inner in _as_folder(entry)]
    entries = _unwrapped(entries, source)
    usernames, numbered = _usernames(entries), canvas_numbered(entry.path for entry in entries)

    download, by_student = Download(), defaultdict(list)
    for entry in archives.notebooks_first(entries):
        if label := read_label(entry.path, usernames, numbered):
            by_student[label.lms, label.id or label.name].append((label, entry))
        else:
            download.strays.append(entry.path)
    if not by_student:
        found = f" It holds {', '.join(download.strays[:3])}." if download.strays else ""
        raise WorkshopError(
            f"No file in {source} belongs to a student.{found} "
            "Give the zip from your LMS, or a folder of <student>/*.ipynb."
        )
    download.students = dict(sorted(by_student.items()))
    return download


def _check_size(source: Path, entries: list[Entry]) -> None:
    size = sum(entry.size for entry in entries if entry.size <= archives.LARGEST_FILE)
    if len(entries) > archives.MOST_CLASS_FILES or size > archives.MOST_CLASS_BYTES:
        raise WorkshopError(
            f"{source} holds {len(entries):,} files and {size / 2**30:.1f} GB. The limit is "
            f"{archives.MOST_CLASS_FILES:,} files and {archives.MOST_CLASS_BYTES // 2**30} GB: "
            "grade it in parts."
        )


def _unwrapped(entries: list[Entry], source: Path) -> list[Entry]:
    """Take off the outer folder of a download that someone unzipped and zipped again."""
    tops = {entry.path.partition("/")[0] for entry in entries}
    if len(tops) != 1 or not all("/" in entry.path for entry in entries):
        return entries
    inner = [replace(entry, path=entry.path.partition("/")[2]) for entry in entries]
    labels = [label for entry in inner if (label := read_label(entry.path, {}))]
    senders = {label.id or label.name for label in labels if label.lms or source.is_file()}
    named_as_class = tops.pop().lower() in ("submissions", "submitted", source.stem.lower())
    outer = read_label(entries[0].path, {})
    is_class = len(labels) > len(inner) / 2 and (len(senders) > 1 or named_as_class)
    return _unwrapped(inner, source) if is_class and not (outer and outer.lms) else entries


def _as_folder(entry: Entry) -> list[Entry]:
    """Read a loose student_01.zip as that student's folder, and a loose class zip as a class."""
    if not entry.path.lower().endswith(".zip") or read_label(entry.path, {}):
        return [entry]
    try:
        inside = archives.zip_entries(io.BytesIO(entry.read()))
    except Unreadable:
        inside = []
    labels = [read_label(inner.path, {}) for inner in inside]
    if len({label.id for label in labels if label and label.lms and len(label.id) > 1}) > 1:
        return inside
    return [replace(entry, path=f"{entry.path[:-4]}/{entry.path}")]


def _usernames(entries: list[Entry]) -> dict[str, str]:
    receipts: dict[str, str] = {}
    for entry in entries:
        if found := BLACKBOARD.fullmatch(entry.path.partition("/")[0]):
            receipts.setdefault(found["stem"], "")
            if not found["file"]:
                try:
                    receipts[found["stem"]] = entry.read()[:1000].decode(errors="replace")
                except Unreadable:
                    continue
    return blackboard_usernames(receipts)
