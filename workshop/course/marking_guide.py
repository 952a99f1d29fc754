"""The model answer and the marking guide, as the source notebook has them."""

import re
from typing import NamedTuple

from nbgrader.preprocessors import ClearMarkScheme, ClearSolutions
from traitlets.config import Config

from workshop.course.outline import Question
from workshop.markup.pictures import inline_attachments

NUMBER = r"(?P<points>[-+−]?(?:\d+/[1-9]|\d*[.,]?\d+|½))"
UNIT = r"\s*(?:points?|pts?|marks?)\b\.?"
BULLET = r"\s*(?:[-*+•]\s+|\d+[.)]\s+)?"
# "- 2: why", "2 points for why", "[2] why", "+2 why", "why (2 points)" and "why: 2 marks".
ITEMS = [
    re.compile(BULLET + form, re.IGNORECASE)
    for form in [
        rf"{NUMBER}(?:{UNIT})? (?P<each>each)\b[^:]*:\s*(?P<text>.+)",
        rf"{NUMBER}(?:(?:{UNIT})?\s*(?::|[-–—]\s(?!\d))|{UNIT}(?: for\b)?| for\b)\s*(?P<text>.+)",
        rf"[(\[]{NUMBER}(?:{UNIT})?[)\]]:?\s*(?P<text>.+)",
        rf"(?=[-+−]){NUMBER}\s+(?P<text>.+)",
        rf"(?P<text>.+?)\s*[(\[]{NUMBER}{UNIT}[)\]]\.?",
        rf"(?P<text>.+?)(?::|\s[-–—])\s*{NUMBER}{UNIT}",
    ]
]


BOLD = re.compile(r"(`[^`]*`|\$[^$]*\$)|(?<![\w)])\*\*(.+?)\*\*")  # but not in code or formulas
TOTAL = re.compile(r"\W*(in )?(total|max|maximum|overall)( marks| points| score)?\W*", re.I)
DEDUCTION = re.compile(r"\s*(off|taken? off|deduct(ed)?|lose|penalty)\b( for)?:?", re.I)


class Guide(NamedTuple):
    model_answer: str  # as Markdown
    items: list[tuple[str, float]]  # what earns points, and how many
    remarks: str  # the guide's other lines


def guide_of(question: Question, config: Config) -> Guide:
    scheme, solution = ClearMarkScheme(config=config), ClearSolutions(config=config)
    begin, end = scheme.begin_mark_scheme_delimeter, scheme.end_mark_scheme_delimeter
    region = re.compile(rf"(?m)^.*{re.escape(begin)}.*\n((?:.*\n)*?).*{re.escape(end)}.*\n?")
    markers = solution.begin_solution_delimeter, solution.end_solution_delimeter

    models, guide = [], []
    for cell in [*question.prompt, *question.answers]:
        lines = "".join(region.findall(cell.solution)).splitlines()
        guide += [line.lstrip().lstrip("#") if cell.is_code else line for line in lines]
    for cell in question.answers:
        lines = region.sub("", cell.solution).splitlines()
        text = "\n".join(line for line in lines if not any(word in line for word in markers))
        models.append(
            f"~~~~\n{text}\n~~~~"
            if cell.is_code
            else inline_attachments(text, cell.full.get("attachments"))
        )
    return Guide("\n\n".join(models), *read_items(guide))


def read_items(lines: list[str]) -> tuple[list[tuple[str, float]], str]:
    """Return the lines that give points, and the rest."""
    items: list[tuple[str, float]] = []
    rest, follows_item = [], False
    for line in lines:
        bare = BOLD.sub(lambda found: found[1] or found[2], line).rstrip()
        found = next(filter(None, (form.fullmatch(bare) for form in ITEMS)), None)
        if found and not TOTAL.fullmatch(found["text"]):
            texts = found["text"].split(";") if "each" in found.groupdict() else [found["text"]]
            points = _number(found["points"])
            if fault := DEDUCTION.match(found["text"]):
                texts[0], points = texts[0][fault.end() :], -abs(points)
            items += [(text.strip(), points) for text in texts]
        elif follows_item and re.match(r"\s\s+[^\s*+-]", line):
            items[-1] = (f"{items[-1][0]} {bare.strip()}", items[-1][1])
            continue
        elif not re.fullmatch(r"\W*(marking guide|mark scheme|rubric)\W*", bare, re.IGNORECASE):
            rest.append(line)
        follows_item = bool(found and items)
    return items, "\n".join(rest).strip()


def _number(text: str) -> float:
    top, _, bottom = text.replace("½", "1/2").replace("−", "-").replace(",", ".").partition("/")
    return float(top) / float(bottom or 1)
