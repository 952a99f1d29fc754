"""Whose file is this? The names that learning management systems (LMS) give to downloads."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass

from dateutil import parser as dates

CANVAS_END = r"(?:(?P<attempt>\d+)_(?P<file>.+)|(?:text|link)\.html)"
CANVAS_IDS = rf"(?P<late>_LATE|_late)?_(?P<id>[1-9]\d*)_{CANVAS_END}"
# A name may end in a number of its own, as in student_01_1001_5001_file. A short one is no id.
CANVAS = re.compile(rf"(?P<name>.*?(?:_\d\d?(?=_\d{{3,}}_\d{{3,}}_))?){CANVAS_IDS}")
CANVAS_NUMBERED = re.compile(rf"(?P<name>.*?_\d+){CANVAS_IDS}")
THREE_NUMBERS = re.compile(r"([^/]*?)_(\d+)_(\d{3,})_\d{3,}_[^/]+")
CANVAS_ANONYMOUS = re.compile(rf"(?P<late>LATE_)?(?P<name>anon)_(?P<id>[A-Za-z0-9]+)_{CANVAS_END}")
MOODLE = re.compile(r"(?P<name>.*?)_(?P<id>\d+)_assignsubmission_[a-z]+_?(?P<file>.*)")
BLACKBOARD = re.compile(
    r"(?P<stem>.+?)_attempt_(?P<attempt>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)"
)
BRIGHTSPACE = re.compile(
    r"(?P<id>\d+)-\d+ - (?P<name>.+?) - (?P<day>[^-]*\d{4}) (?P<hour>\d\d?)[_:]?(?P<minute>\d\d)"
    r"\s?(?P<half>[AP]M)?(?: - (?P<file>.+))?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Label:
    """What a file's name says about it."""

    name: str  # of the student, or of their folder
    file: str  # the path that the student gave the file
    lms: str = ""
    id: str = ""  # the student's, in the LMS
    attempt: str = ""  # later attempts sort later
    late: bool = False
    reply_prefix: str = ""  # the LMS takes back a file whose name starts like this


def read_label(
    path: str, usernames: Mapping[str, str], numbered: Container[str] = ()
) -> Label | None:
    """Read a path inside a download, given what the two functions below found in all of it."""
    first, _, rest = path.partition("/")

    def file(found: re.Match[str]) -> str:
        return "/".join(filter(None, [found["file"], rest])) or first

    if found := MOODLE.fullmatch(first):
        name, number = found["name"], found["id"]
        prefix = f"{name.replace('_', ' ')}_{number}_assignsubmission_file_"
        return Label(name, file(found), "moodle", number, reply_prefix=prefix)
    if found := BRIGHTSPACE.fullmatch(first):
        return Label(found["name"], file(found), "brightspace", found["id"], _moment(found))
    if found := BLACKBOARD.fullmatch(first):
        username = usernames.get(found["stem"], found["stem"])
        own_file = file(found) if found["file"] else "Blackboard's receipt"
        return Label("", own_file, "blackboard", username, found["attempt"])
    if rest:
        return Label(first, rest)
    canvas = CANVAS_NUMBERED if path in numbered else CANVAS
    if found := CANVAS_ANONYMOUS.fullmatch(first) or canvas.fullmatch(first):
        attempt = found["attempt"] or ""
        # Canvas takes the first two numbers for the ids, so the name must not look like one.
        name = re.sub(r"_(\d+)", r"\1", found["name"])
        prefix = f"{name}_{found['id']}_{attempt}_" if attempt else ""
        late = bool(found["late"])
        order = attempt and attempt.zfill(20)
        return Label(found["name"], file(found), "canvas", found["id"], order, late, prefix)
    return None


def canvas_numbered(paths: Iterable[str]) -> set[str]:
    """Find the paths name_A_B_C_file in which A ends the name, and is not the user's id.

    Were it the id, several students would share one name, or two files would share the id B.
    """
    by_name = defaultdict(list)
    for found in filter(None, map(THREE_NUMBERS.fullmatch, paths)):
        by_name[found[1]].append(found)
    return {
        found[0]
        for files in by_name.values()
        if len({f[2] for f in files}) > 2 or len({(f[2], f[3]) for f in files}) < len(files)
        for found in files
    }


def blackboard_usernames(receipts: Mapping[str, str]) -> dict[str, str]:
    """Map each stem, "<assignment>_<user name>", to its user name, given its receipt's text.

    Both parts may hold underscores. The receipt settles it; else the shared start is the title.
    """
    parts = [stem.split("_") for stem in receipts]
    shared = 0
    while all(len(p) > shared + 1 and p[shared] == parts[0][shared] for p in parts) and parts:
        shared += 1
    usernames = {}
    for stem, text in receipts.items():
        named = [name for name in re.findall(r"\(([^()\n]+)\)", text) if stem.endswith(f"_{name}")]
        usernames[stem] = named[0] if named else stem.split("_", shared)[-1]
    return usernames


def _moment(found: re.Match[str]) -> str:
    try:
        time = f"{found['hour']}:{found['minute']} {found['half'] or ''}"
        return dates.parse(f"{found['day']} {time}").isoformat()
    except (ValueError, OverflowError):
        return ""  # the attempts then count as equally recent, and a person decides
