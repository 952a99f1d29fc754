"""A marked derivation in words. It shows only formulas that the student wrote."""

from itertools import groupby

from helpers.checks.derivations.claims import differentiated_by
from helpers.checks.derivations.formulas import latex
from helpers.checks.derivations.marking import (
    DEFINITION,
    FOLLOWS,
    RIGHT,
    UNREAD,
    UNTRIED,
    WRONG,
    Marked,
    Step,
    solved_for,
    wrong_steps,
)
from helpers.checks.derivations.milestones import Milestone, Progress
from helpers.checks.derivations.spelling import restore_backslashes

# The worst first.
SIGNS = {WRONG: "✗", UNREAD: "?", FOLLOWS: "↳", RIGHT: "✓", DEFINITION: "≔", UNTRIED: "·"}
RELATIONS = {"∝": r"\propto", "<": r"\lt", ">": r"\gt"}


def advice(
    milestones: dict[str, Milestone], marked: list[Marked], reached: dict[str, Progress], key: str
) -> str:
    """Return one or two sentences on a milestone or, without a `key`, on the whole."""
    wrong = wrong_steps(marked)
    if key:
        label = "Milestone reached" if reached[key].earned else "Milestone"
        said = f"{label}: {milestones[key].description}{_why_not(reached[key])}."
        is_first = key == next(iter(milestones))
        if is_first and wrong and reached[key].earned:
            return f"{said} But another line is wrong: see the table."
        if not is_first and not reached[key].earned:
            return f"{said} The first milestone's check shows each line."
        return said
    if wrong:
        return _first_wrong(wrong[0])
    if all(each.earned for each in reached.values()):
        return "Every milestone is reached."
    if unread := [each.line for each in marked if each.mark == UNREAD]:
        return f"Nothing is wrong so far, but line {unread[0]} can't be read."
    return "Nothing is wrong so far."


def typeset(
    milestones: dict[str, Milestone],
    marked: list[Marked],
    reached: dict[str, Progress],
    text: str,
    with_slip: bool,
) -> str:
    rows = ["| Line | | As it was read |", "|--:|:-:|:--|"]
    for line, group in groupby(marked, lambda each: each.line):
        statements = list(group)
        mark = min((each.mark for each in statements), key=list(SIGNS).index)
        formulas = r" \quad ".join(filter(None, map(_formula, statements)))
        notes = dict.fromkeys(filter(None, map(_note, statements)))
        shown = [rf"$\displaystyle {formulas}$"] if formulas else []
        rows.append(f"| {line} | {SIGNS[mark]} | {'&emsp;'.join([*shown, *notes])} |")
    paragraphs = ["\n".join(rows)]
    wrong = wrong_steps(marked)
    if wrong and with_slip:
        paragraphs.append(_first_wrong(wrong[0]))
    if restore_backslashes(text) != text:
        paragraphs.append(
            'Put an `r` before the string, as in `r"""`, or Python changes its backslashes.'
        )
    listed = [
        f"- {'✓' if each.earned else '✗' if each.lost_at or each.is_twice else '○'} "
        f"{milestones[key].description}{_why_not(each)}"
        for key, each in reached.items()
    ]
    count = sum(each.earned for each in reached.values())
    return "\n\n".join(
        [*paragraphs, f"**{count} of {len(reached)} milestones:**", "\n".join(listed)]
    )


def _first_wrong(step: Step) -> str:
    start = f"**Line {step.line} is the first wrong one"
    if step.claim.relation in "<>":
        return f"{start}.** That inequality doesn't hold. Try it on a few numbers."
    if step.claim.side.is_zero and step.parameter in step.beliefs.problem.without_a_root:
        return f"{start}.** A maximum needn't lie where the derivative is 0. Sketch the curve."
    if step.slip is None:
        return f"{start}.** {_what_next(step)}"
    end = "" if step.slip.advice.endswith("?") else "."
    if step.slip.term is None:
        return f"{start}:** {step.slip.advice}{end}"
    return rf"{start},** in $\displaystyle {latex(step.slip.term)}$: {step.slip.advice}{end}"


def _what_next(step: Step) -> str:
    """Advise on a line that is more than one slip from a right one."""
    claim, problem = step.claim, step.beliefs.problem
    if solved_for(claim, problem):
        return "That isn't the estimate. Derive it from the lines before, in smaller steps."
    if claim.at_estimate and not claim.is_about_a_quantity:
        return "It doesn't hold at the estimate. Work it out again, in smaller steps."
    if differentiated_by(claim.head, problem):
        return "That isn't the derivative. Take one term at a time, and mind the chain rule."
    return "Its two sides differ. Work it out again, in smaller steps."


def _why_not(progress: Progress) -> str:
    if progress.lost_at:
        return f" (lost at line {progress.lost_at.line})"
    if progress.is_twice:
        return " (two different answers: delete one)"
    if progress.earned and progress.follows:
        return f" (it follows from line {progress.follows}, so it will change when you mend that)"
    return "" if progress.earned else " (still to reach)"


def _formula(statement: Marked) -> str:
    if not statement.steps:
        return ""
    first, *rest = ("" if side is None else latex(side) for side in statement.sides)
    pairs = zip(statement.relations, rest, strict=True)
    return " ".join(
        [first, *(f"{RELATIONS.get(sign, sign)} {side}" for sign, side in pairs)]
    ).strip()


def _note(statement: Marked) -> str:
    if statement.problem:
        return f"*Not read.* {statement.problem.replace('|', '¦')}"
    if statement.mark == FOLLOWS:
        return f"*follows from line {next(s.follows for s in statement.steps if s.follows)}*"
    return {DEFINITION: "*your definition*", UNTRIED: "*not checked*"}.get(statement.mark, "")
