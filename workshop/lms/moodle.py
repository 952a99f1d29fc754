"""Moodle's file names, Name_id_assignsubmission_file, and its grading worksheet.

The id is a participant's, and holds for one assignment. In group work it is the group's.
"""

import re
from functools import cached_property

from helpers.tables import find_row, simplified
from workshop.lms.labels import Label, own_path
from workshop.lms.sheets import Outgoing, Person, Row, Sheet, as_csv

# Students who are in no group share "Default group", which has no id.
NAME = re.compile(r"(?P<name>.*?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+_?(?P<file>.*)")
IDENTIFIER = re.compile(r"[^\W\d_]{2,}(?:[^\d]*)(\d+)")  # "Participant 123", in any language


def read_name(path: str) -> Label | None:
    if found := NAME.fullmatch(path.partition("/")[0]):
        name, number = found["name"], found["id"] or ""
        prefix = f"{name.replace('_', ' ')}_{number}_assignsubmission_file_" if number else ""
        return Label(name, own_path(path, found["file"]), "moodle", number, reply_prefix=prefix)
    return None


def is_a_remark(label: Label, data: bytes) -> bool:
    """Tell whether a file is online text that can't stand for a notebook: no link, and no code."""
    is_online_text = label.lms == "moodle" and label.file == "onlinetext.html"
    return is_online_text and not re.search(rb"https?://|\bdef \w+\(|cell_type", data)


def is_blank(online_text: bytes) -> bool:
    return not re.sub(rb"<(?!img)[^<>]*>|&nbsp;", b"", online_text).strip()


class Worksheet(Sheet):
    lms = "moodle"
    expected = "Moodle's identifiers, such as 'Participant 123'"

    def find_header(self, lines: list[str]) -> tuple[int, str] | None:
        if english := find_row(lines, lambda cells: "identifier" in cells and len(cells) > 2):
            return english
        # Moodle translates its headers, so look for the first student instead.
        first = find_row(
            lines, lambda c: sum(map(bool, c)) > 3 and bool(IDENTIFIER.fullmatch(c[0]))
        )
        above = [i for i, line in enumerate(lines[: first[0]]) if simplified(line)] if first else []
        return (above[-1], first[1]) if first and above else None

    def people(self, grades: list[Outgoing]) -> list[Person]:
        group, people = self._group_column(grades), []
        for row in self.rows[1:]:
            if found := IDENTIFIER.search(row[self.column("identifier", otherwise=0)]):
                cells = zip(self.header, row, strict=True)
                ids = [cell for name, cell in cells if name in ("emailaddress", "idnumber")]
                ids.append(found[0])  # "Participant 123"
                team = "" if group is None else row[group]
                people.append(Person(row, row[self._name_column], found[1], ids, team))
        return people

    def may_match_by_id(self, person: Person, grade: Outgoing) -> bool:
        """A group's id may be some participant's too. So the name must be theirs as well."""
        name, ours = simplified(person.name), simplified(grade.lms_name)
        is_blind = "identifier" in self.header and "fullname" not in self.header
        if ours in simplified(person.row[self.column("identifier", otherwise=0)]):  # "Participant"
            return True
        if person.group:  # older versions give each member a folder, "Team A-Name_id"
            return simplified(person.group) in ours if is_blind else name in ours
        is_garbled = not person.name.isprintable()  # by a spreadsheet's encoding
        shares_a_word = any(simplified(word) in ours for word in person.name.split())
        return is_blind or is_garbled or shares_a_word

    def titles(self) -> dict[int, str]:
        return dict(enumerate(name.strip() for name in self.rows[0]))

    def own_columns(self, assignment: str) -> list[int]:
        return [i for i, name in enumerate(self.header) if name == "grade"]

    def maximum(self, row: Row, column: int) -> str:
        # In any language, the maximum stands right after the grade.
        return (row + [""])[self.column("maximumgrade", otherwise=column + 1)]

    def advice(self, column: int, matches: list[tuple[Person, Outgoing | None]]) -> list[str]:
        return [
            "Import this before you upload the feedback. After that, Moodle skips rows unless you "
            'tick "Allow updating records that have been modified more recently in Moodle".'
        ]

    def as_bytes(self) -> bytes:
        return as_csv(self.rows)

    @cached_property
    def _name_column(self) -> int:
        return self.column("fullname", otherwise=1)

    def _group_column(self, grades: list[Outgoing]) -> int | None:
        """In another language, it is the column that holds the names on the submissions."""
        if "identifier" in self.header:
            return self.header.index("group") if "group" in self.header else None
        names = {simplified(grade.lms_name) for grade in grades if grade.lms == self.lms} - {""}
        holding_names = (
            column
            for column in range(self._name_column + 1, len(self.header))
            if any(simplified(row[column]) in names for row in self.rows[1:])
        )
        return next(holding_names, None)
