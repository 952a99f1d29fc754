"""Blackboard's file names: title_username_attempt_YYYY-MM-DD-HH-MM-SS_file."""

import re
from collections.abc import Mapping

from workshop.lms.labels import Label, own_path

NAME = re.compile(r"(?P<stem>.+?)_attempt_(?P<attempt>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)")
RECEIPT = "Blackboard's receipt"


def read_name(path: str) -> Label | None:
    """The id is still "title_username": see `usernames`."""
    if found := NAME.fullmatch(path.partition("/")[0]):
        file = own_path(path, found["file"]) if found["file"] else RECEIPT
        return Label("", file, "blackboard", found["stem"], found["attempt"])
    return None


def usernames(receipts: Mapping[str, str]) -> dict[str, str]:
    """Map each "title_username" to its user name, given the text of its receipt.

    Both parts may hold underscores. The receipt settles it; else the shared start is the title.
    """
    parts = [stem.split("_") for stem in receipts]
    shared = 0
    while all(len(p) > shared + 1 and p[shared] == parts[0][shared] for p in parts) and parts:
        shared += 1
    found = {}
    for stem, text in receipts.items():
        named = [name for name in re.findall(r"\(([^()\n]+)\)", text) if stem.endswith(f"_{name}")]
        found[stem] = named[0] if named else stem.split("_", shared)[-1]
    return found
