"""Writing and deleting only the files that we made.

A folder keeps a list of those, each with a fingerprint. A file that isn't listed, or that has
changed since, is a person's. One of those in the way stops the command.
"""

import hashlib
import json
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from workshop import WorkshopError
from workshop.files import write

LIST = ".workshop-files"


class OwnFiles:
    def __init__(self, folder: Path, made_before: Callable[[], Iterable[Path]]) -> None:
        """`made_before` finds our files in a folder that has no list yet."""
        self._folder, self._list = folder, folder / LIST
        self._known: dict[str, set[str]] = {}
        self._changed = False
        if self._list.exists():
            for line in self._list.read_text("utf-8").splitlines():
                if line.endswith('"]'):  # and not cut short by a full disk
                    name, fingerprint = json.loads(line)
                    self._known.setdefault(name, set()).add(fingerprint)
        else:
            for path in list(made_before()):
                self._add(path, _fingerprint(path))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._changed:
            pairs = sorted([name, each] for name, known in self._known.items() for each in known)
            write(self._list, "".join(f"{json.dumps(pair)}\n" for pair in pairs))

    def holds(self, path: Path) -> bool:
        """Tell whether this file is there, just as we wrote it."""
        return path.is_file() and _fingerprint(path) in self._known.get(self._name(path), ())

    def listed_in(self, folder: Path) -> list[Path]:
        prefix = self._name(folder) + "/"
        return [folder / n.removeprefix(prefix) for n in self._known if n.startswith(prefix)]

    def refuse_if_in_the_way(self, path: Path, data: bytes | None = None) -> None:
        """Stop unless the place is free, or holds a file of ours, or holds `data` already."""
        if path.exists() and not self.holds(path) and (path.is_dir() or path.read_bytes() != data):
            was_ours = self._name(path) in self._known
            why = (
                "has changed since workshop wrote it" if was_ours else "wasn't written by workshop"
            )
            raise WorkshopError(
                f"{path} is in the way: it {why}, so it stays as it is. "
                "Move it or delete it, and run the same command again."
            )

    def write(self, path: Path, data: bytes | str) -> None:
        data = data if isinstance(data, bytes) else data.encode(errors="replace")
        with self.writing(path, data) as partial:
            partial.write_bytes(data)
            if data.startswith(b"#!"):
                partial.chmod(0o755)

    @contextmanager
    def writing(self, path: Path, data: bytes | None = None) -> Iterator[Path]:
        """Give a file to fill, which then takes the place of `path`."""
        self.refuse_if_in_the_way(path, data)
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(".partial")
        yield partial
        fingerprint = _fingerprint(partial)
        self._add(path, fingerprint)  # killed now, either version passes for ours
        partial.replace(path)
        self._known[self._name(path)] = {fingerprint}

    def fill(self, folder: Path, files: dict[str, bytes]) -> None:
        """Write all of these files or none, and delete any others of ours in the folder."""
        for name, data in files.items():
            self.refuse_if_in_the_way(folder / name, data)
        for path in set(self.listed_in(folder)) - {folder / name for name in files}:
            if self.holds(path):
                path.unlink()
            del self._known[self._name(path)]
            self._changed = True
        for name, data in files.items():
            self.write(folder / name, data)

    def _add(self, path: Path, fingerprint: str) -> None:
        self._known.setdefault(self._name(path), set()).add(fingerprint)
        self._changed = True
        self._folder.mkdir(parents=True, exist_ok=True)
        with self._list.open("a", encoding="utf-8") as file:
            file.write(json.dumps([self._name(path), fingerprint]) + "\n")

    def _name(self, path: Path) -> str:
        return Path(os.path.relpath(path, self._folder)).as_posix()


def _fingerprint(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]
