"""Printing text that may come from students, such as the names of their files."""

import re
import sys
from pathlib import Path
from typing import TextIO


def say(*parts: str | Path, file: TextIO | None = None) -> None:
    """Print without the control characters that could command the terminal."""
    stream = file or sys.stdout
    text = " ".join(_relative(part) if isinstance(part, Path) else part for part in parts)
    text = re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", "?", text)
    print(text.encode(stream.encoding, "replace").decode(stream.encoding), file=stream, flush=True)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def say_unguarded_checks(tests: list[str]) -> None:
    for test in tests:
        say(
            f"Note: a check in {test} uses the notebook's own variables, or stands inside other "
            "code. So it runs beside the student's code, which can read or fool it."
        )


def _relative(path: Path) -> str:
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
