"""Sorting a class's download, a zip or a folder, by student."""

import contextlib
import io
from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path

from workshop import WorkshopError
from workshop.files import digest
from workshop.lms import blackboard, brightspace, canvas, moodle
from workshop.lms.labels import Label
from workshop.submissions import archives
from workshop.submissions.archives import Entry, Unreadable

WHAT_TO_GIVE = "Give the zip from your LMS, or a folder of <student>/*.ipynb."
WORK_SUFFIXES = (".ipynb", ".zip")
Files = list[tuple[Label, Entry]]


@dataclass
class Download:
    # Each student's files, under the key (LMS, id), or ("", folder name).
    students: dict[tuple[str, str], Files]
    strays: list[str]  # files that belong to no student, and are no notebooks
    fingerprint: str  # the same only for the same download
    remarks: list[str] = field(default_factory=list)  # how it was read, if that may surprise


def read_download(source: Path, notebooks: list[str]) -> Download:
    """`notebooks` are the names of the course's own."""
    try:
        entries = (
            archives.folder_entries(source) if source.is_dir() else archives.zip_entries(source)
        )
    except Unreadable as problem:
        raise WorkshopError(f"{source} {problem}. {WHAT_TO_GIVE}") from None
    _check_size(source, entries)
    entries = [inner for entry in _unwrapped(entries, source) for inner in _as_folder(entry)]
    entries = _unwrapped(entries, source)

    names = _own_names([entry.path for entry in entries], notebooks)
    labels, by_student, strays = _labels(entries, names, notebooks), defaultdict(list), []
    for entry in archives.notebooks_first(entries):
        if label := labels.get(names[entry.path]):
            by_student[label.lms, label.id or label.name].append((label, entry))
        else:
            strays.append(entry.path)
    unclaimed = [path for path in strays if path.lower().endswith(WORK_SUFFIXES)]
    if unclaimed or not by_student:
        first = ", ".join((unclaimed or strays)[:3])
        cause = f"Nothing shows whose these files are: {first}" if first else "It is empty"
        raise WorkshopError(f"{source} was not graded. {cause}. {WHAT_TO_GIVE}")
    listing = [(entry.path, entry.size, entry.modified) for entry in entries]
    return Download(dict(sorted(by_student.items())), strays, digest(listing))


def read_label(path: str) -> Label | None:
    """Read one path by itself. The rest of its download may show that it means something else."""
    folder, _, rest = path.partition("/")
    return (
        moodle.read_name(path)
        or brightspace.read_name(path)
        or blackboard.read_name(path)
        or (Label(folder, rest) if rest else canvas.read_name(path))
    )


def _own_names(paths: list[str], notebooks: list[str]) -> dict[str, str]:
    """Map each path to its end from the name that an LMS gave, in whatever folders that lies."""
    names, other_files = {}, defaultdict(list)
    for path in paths:
        parts = path.split("/")
        ends = ("/".join(parts[depth:]) for depth in range(len(parts)))
        named = (e for e in ends if (label := read_label(e)) and label.lms not in ("", "canvas"))
        name = next(named, None)
        names[path] = name or path
        if name is None and len(parts) > 1:
            other_files["/".join(parts[:-1])].append(parts[-1])
    for folder in _canvas_folders(other_files, notebooks):
        names |= {f"{folder}/{file}": file for file in other_files[folder]}
    return names


def _canvas_folders(files: dict[str, list[str]], notebooks: list[str]) -> list[str]:
    """Find the folders that hold Canvas's files.

    A student's own hw_3_1_a.ipynb looks like one. So the folder, or one beside it, must hold
    those of several users.
    """
    found = {}
    for folder, names in files.items():
        work = [name for name in names if name.lower().endswith(WORK_SUFFIXES)]
        if labels := canvas.read_names(work, notebooks):
            found[folder] = list(labels.values())
    parents = {f.rpartition("/")[0] for f, labels in found.items() if canvas.is_a_class(labels)}
    return [folder for folder in found if folder.rpartition("/")[0] in parents]


def _labels(entries: list[Entry], names: dict[str, str], notebooks: list[str]) -> dict[str, Label]:
    labels = {name: label for name in names.values() if (label := read_label(name))}
    like_canvas = [path for path, label in labels.items() if label.lms == "canvas"]
    for path in like_canvas:
        del labels[path]
    labels |= canvas.read_names(like_canvas, notebooks)

    receipts = {label.id: "" for label in labels.values() if label.lms == "blackboard"}
    for entry in entries:
        if (label := labels.get(names[entry.path])) and label.file == blackboard.RECEIPT:
            with contextlib.suppress(Unreadable):
                receipts[label.id] = entry.read()[:1000].decode(errors="replace")
    usernames = blackboard.usernames(receipts)
    return {
        path: replace(label, id=usernames[label.id]) if label.lms == "blackboard" else label
        for path, label in labels.items()
    }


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
    labels = [label for entry in inner if (label := read_label(entry.path))]
    senders = {label.id or label.name for label in labels if label.lms or source.is_file()}
    named_as_class = tops.pop().lower() in ("submissions", "submitted", source.stem.lower())
    outer = read_label(entries[0].path)
    is_class = len(labels) > len(inner) / 2 and (len(senders) > 1 or named_as_class)
    return _unwrapped(inner, source) if is_class and not (outer and outer.lms) else entries


def _as_folder(entry: Entry) -> list[Entry]:
    """Read a loose student_01.zip as that student's folder, and a loose class zip as a class."""
    if not entry.path.lower().endswith(".zip") or read_label(entry.path):
        return [entry]
    try:
        inside = archives.zip_entries(io.BytesIO(entry.read()))
    except Unreadable:
        inside = []
    labels = [read_label(inner.path) for inner in inside]
    if len({label.id for label in labels if label and label.lms and len(label.id) > 1}) > 1:
        return inside
    return [replace(entry, path=f"{entry.path[:-4]}/{entry.path}")]
