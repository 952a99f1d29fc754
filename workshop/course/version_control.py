"""Keeping students' work and grades out of git, whatever the course's own .gitignore says."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterable
from pathlib import Path


def keep_out_of_git(root: Path, paths: Iterable[Path], patterns: Iterable[str] = ()) -> None:
    """List what git doesn't ignore yet in .git/info/exclude. The `patterns` are under `root`."""
    if not shutil.which("git"):
        return
    places = _git(root, "rev-parse", "--show-toplevel", "--git-path", "info/exclude").splitlines()
    if len(places) != 2:  # the course is in no repository
        return
    top, exclude = Path(places[0]).resolve(), root / places[1]
    rules = {}
    for path in (path.resolve() for path in paths):
        if top in path.parents:
            name = path.relative_to(top).as_posix() + ("" if path.is_file() else "/")
            rules[name] = _escaped(name)
    for pattern in patterns:
        folder = (root / "_").relative_to(top).as_posix().removesuffix("_")
        rules[folder + pattern] = _escaped(folder) + pattern
    ignored = _git(top, "check-ignore", "--no-index", "-z", "--stdin", stdin="\0".join(rules))
    if missing := [rule for name, rule in rules.items() if name not in ignored.split("\0")]:
        exclude.parent.mkdir(exist_ok=True)
        with exclude.open("ab") as file:
            lines = ["", "# Students' work and grades", *(f"/{rule}" for rule in missing), ""]
            file.write(os.fsencode("\n".join(lines)))


def _escaped(name: str) -> str:
    return re.sub(r"[\\*?\[ ]", r"\\\g<0>", name).replace("\n", "?")


def _git(folder: Path, *arguments: str, stdin: str = "") -> str:
    command = ["git", *arguments]
    done = subprocess.run(command, cwd=folder, input=os.fsencode(stdin), capture_output=True)
    return os.fsdecode(done.stdout)
