"""Reading CSV files as people and spreadsheets really save them."""

import csv
import re
from collections.abc import Callable, Iterable
from itertools import islice

LINES_ABOVE_HEADER = 50


def simplified(name: str) -> str:
    """Return a column's name without its letter case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", name.casefold())


def find_row(lines: Iterable[str], wanted: Callable[[list[str]], bool]) -> tuple[int, str] | None:
    """Find the first line whose simplified cells are `wanted`: its index and its separator."""
    for index, line in enumerate(islice(lines, LINES_ABOVE_HEADER)):
        if "\0" in line:  # UTF-16, or not text at all
            return None
        for separator in sorted(",;\t|", key=line.count, reverse=True):
            cells = next(csv.reader([line[:10_000].strip("\r\n")], delimiter=separator), [])
            if wanted([simplified(cell) for cell in cells]):
                return index, separator
    return None
