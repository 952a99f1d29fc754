"""What the name of a file in a download says about it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Label:
    name: str  # of the student, their group or their folder
    file: str  # the path that the student gave the file
    lms: str = ""
    id: str = ""  # the student's or the group's, in the LMS
    attempt: str = ""  # later attempts sort later
    late: bool = False
    reply_prefix: str = ""  # the LMS takes back a file whose name starts like this


def own_path(path: str, after_prefix: str | None) -> str:
    """Return the student's own name for a file. An LMS's prefix may be a folder, or not."""
    first, _, rest = path.partition("/")
    return "/".join(filter(None, [after_prefix, rest])) or first
