"""Listing the files in folders and zips, within limits. Nothing is ever extracted by its name."""

import io
import re
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from pathlib import Path

MB = 2**20
LARGEST_FILE = 100 * MB
MOST_STUDENT_BYTES = 300 * MB
MOST_STUDENT_FILES = 2000
DEEPEST_NESTING = 4
MOST_CLASS_FILES = 200_000
MOST_CLASS_BYTES = 50 * 1024 * MB
SYSTEM_FILE = re.compile(
    r"(^|/)(__MACOSX|\.ipynb_checkpoints|__pycache__|\.git|\.venv|\.virtual_documents)/"
    r"|(^|/)(\.DS_Store|\.partial|Thumbs\.db|desktop\.ini|\._[^/]*)$"
)


class Unreadable(Exception):
    """A file can't be used. The message says why, and follows the file's name in a note."""


@dataclass(frozen=True)
class Entry:
    path: str  # with / between its parts; it is only ever used as text
    size: int
    opener: Callable[[], bytes]
    modified: str = ""  # in local time, which is all that a zip holds; later times sort later

    def read(self) -> bytes:
        if self.size > LARGEST_FILE:
            raise Unreadable(f"is larger than the limit of {LARGEST_FILE // MB} MB")
        try:
            return self.opener()
        except Unreadable:
            raise
        except Exception as error:  # each compression method has errors of its own
            raise Unreadable(f"can't be read ({error})") from None


@dataclass
class Allowance:
    """What one student may still hand in."""

    files: int = MOST_STUDENT_FILES
    size: int = MOST_STUDENT_BYTES

    def read(self, entry: Entry) -> bytes:
        self.files -= 1
        self.size -= entry.size if entry.size <= LARGEST_FILE else 0
        if self.exhausted:
            limit = f"{MOST_STUDENT_FILES:,} files or {MOST_STUDENT_BYTES // MB} MB"
            raise Unreadable(f"takes the submission past the limit of {limit}")
        return entry.read()

    @property
    def exhausted(self) -> bool:
        return self.files < 0 or self.size < 0


def folder_entries(folder: Path) -> list[Entry]:
    entries = []
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder).as_posix().encode(errors="replace").decode()
        if path.is_symlink():  # it could point at the solutions
            entries.append(Entry(name, 0, _refuse_link))
        elif path.is_file():
            info = path.stat()
            modified = datetime.fromtimestamp(info.st_mtime).isoformat()
            entries.append(Entry(name, info.st_size, path.read_bytes, modified))
    return [entry for entry in entries if not SYSTEM_FILE.search(entry.path)]


def zip_entries(file: Path | io.BytesIO) -> list[Entry]:
    try:
        archive = zipfile.ZipFile(file)
    except (zipfile.BadZipFile, ValueError, NotImplementedError, OSError) as error:
        raise Unreadable(f"is not a zip that can be opened ({error})") from None
    entries = []
    for info in archive.infolist():
        name = info.filename
        if not info.flag_bits & 0x800:  # macOS writes UTF-8 without saying so
            name = name.encode("cp437", "replace").decode(errors="replace")
        name = "/".join(part for part in re.split(r"[/\\]", name) if part not in ("", ".", ".."))
        if name and not info.filename.endswith(("/", "\\")) and not SYSTEM_FILE.search(name):
            modified = "{}-{:02}-{:02}T{:02}:{:02}:{:02}".format(*info.date_time)
            opener = partial(_read_member, archive, info)
            entries.append(Entry(name, info.file_size, opener, modified))
    return entries


def unpacked(
    entry: Entry, allowance: Allowance, depth: int = 0
) -> Iterator[tuple[str, bytes | Unreadable]]:
    """Yield a student's file or, if it is a zip, all that it holds."""
    try:
        data = allowance.read(entry)
        suffix = Path(entry.path).suffix.lower()
        if suffix != ".zip" and not (data.startswith(b"PK\x03\x04") and suffix in ("", ".ipynb")):
            yield entry.path, data
            return
        if depth == DEEPEST_NESTING:
            raise Unreadable(f"is a zip nested more than {DEEPEST_NESTING} deep")
        for inner in notebooks_first(zip_entries(io.BytesIO(data))):
            yield from unpacked(
                replace(inner, path=f"{entry.path}/{inner.path}"), allowance, depth + 1
            )
            if allowance.exhausted:
                return
    except Unreadable as problem:
        yield entry.path, problem


def notebooks_first(entries: list[Entry]) -> list[Entry]:
    """Order files so that a heap of others can't push the notebooks past a limit."""
    return sorted(entries, key=lambda entry: not entry.path.lower().endswith(".ipynb"))


def _read_member(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Unreadable("is compressed by an unusual method: zip it again with the usual one")
    with archive.open(info) as member:
        return member.read(info.file_size + 1)  # never more than it declared


def _refuse_link() -> bytes:
    raise Unreadable("is a link, and not a file")
