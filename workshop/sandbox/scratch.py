"""A runner's own folders: one to work in, and a home."""

import contextlib
import errno
import os
import shutil
import subprocess
from collections.abc import Iterable, Mapping
from pathlib import Path

WORK, HOME = "work", "home"
# A name that no file can have, or that clashes with a folder's. Any other error is the machine's.
BAD_NAME = {errno.ENAMETOOLONG, errno.EINVAL, errno.EILSEQ, errno.EEXIST, errno.ENOTDIR}
BAD_NAME |= {errno.EISDIR}


def fill(scratch: Path, files: Mapping[str, bytes], data_folders: Iterable[Path]) -> None:
    """Write the files. Where two names clash, the earlier one stays."""
    (scratch / WORK).mkdir()
    (scratch / HOME / "tmp").mkdir(parents=True)
    for name, data in files.items():
        try:
            _write(scratch / WORK, name, data)
        except OSError as error:
            if error.errno not in BAD_NAME:
                raise
    for folder in data_folders:  # so that ~/data means the same there as here
        if Path.home() in folder.parents:
            link = scratch / HOME / folder.relative_to(Path.home())
            if not link.exists():
                link.parent.mkdir(parents=True, exist_ok=True)
                link.symlink_to(folder, target_is_directory=True)


def remove(folder: Path) -> None:
    with contextlib.suppress(RecursionError):
        shutil.rmtree(folder, ignore_errors=True)
    if folder.exists() and os.name == "posix":  # nested too deep for Python, or made unreadable
        for command in (["chmod", "-R", "u+rwx"], ["rm", "-rf"]):
            subprocess.run([*command, str(folder)], capture_output=True)


def _write(folder: Path, name: str, data: bytes) -> None:
    path = Path(os.path.normpath(folder / name))
    if "\0" in name or folder not in path.parents or len(path.parts) > 100:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("xb") as file:
        file.write(data)
    if data.startswith((b"#!", b"\x7fELF")) or path.suffix == ".sh":
        path.chmod(0o755)
