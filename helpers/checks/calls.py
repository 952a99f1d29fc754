"""Calling a student's function once, and noting what it did."""

import base64
import copy
import dis
import io
import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from types import CodeType, FunctionType
from typing import Any

import matplotlib.pyplot as plt
import numpy as np

from helpers.display import png
from helpers.plain import plain

LONGEST_TEXT = 1000
DOING_NOTHING = {"RESUME", "NOP", "LOAD_CONST", "RETURN_CONST", "RETURN_VALUE"}


@dataclass
class Outcome:
    value: Any = None  # plain values only
    error: str = ""
    printed: str = ""
    blank: bool = False  # the function is still the stub
    drew: bool = False
    outside_data: str = ""  # a variable of the notebook's that the function reads
    picture: str = ""  # a PNG file in base 64


class Beginning(io.StringIO):
    """Keeps only the start of what is printed."""

    def write(self, text: str) -> int:
        super().write(text[: max(0, LONGEST_TEXT - self.tell())])
        return len(text)


def call(answer: Callable[..., Any], arguments: Sequence[Any], picture: bool = False) -> Outcome:
    """Call `answer` on a copy of `arguments`. With `picture`, also draw the figure it made."""
    outcome, printed = Outcome(), Beginning()
    # nbgrader fails a cell that writes to stderr, and a warning is not a wrong answer.
    with (
        warnings.catch_warnings(action="ignore"),
        redirect_stdout(printed),
        redirect_stderr(printed),
        _own_figures() as new_figures,
    ):
        try:
            result = answer(*copy.deepcopy(arguments))
            outcome.value = plain(result)
            outcome.blank = result is None and _does_nothing(answer)
            figures = [result.figure] if isinstance(result, plt.Axes) else new_figures()
            outcome.drew = bool(figures)
            if picture and figures:
                outcome.picture = base64.b64encode(png(figures[-1])).decode()
        except NotImplementedError:
            outcome.blank = True
        except (Exception, SystemExit) as error:
            outcome.error = _explain(error, answer)
    outcome.printed = printed.getvalue()
    outcome.outside_data = _outside_data(answer)
    return outcome


@contextmanager
def _own_figures() -> Iterator[Callable[[], list[Any]]]:
    """Give the call a clean sheet, keep plt.show() from taking it away, and tidy up after."""
    earlier, real_show = set(plt.get_fignums()), plt.show
    if earlier:
        plt.figure()
    plt.show = lambda *args, **kwargs: None

    def new_figures() -> list[Any]:
        figures = [plt.figure(n) for n in plt.get_fignums() if n not in earlier]
        return [figure for figure in figures if figure.axes]

    try:
        yield new_figures
    finally:
        plt.show = real_show
        for number in set(plt.get_fignums()) - earlier:
            plt.close(number)


def _does_nothing(answer: Callable[..., Any]) -> bool:
    code = getattr(answer, "__code__", None)
    return code is not None and {op.opname for op in dis.get_instructions(code)} <= DOING_NOTHING


def _outside_data(answer: Callable[..., Any]) -> str:
    """Find a variable of the notebook that is read in place of an argument, such as `train`."""
    if not isinstance(answer, FunctionType):
        return ""
    look_alikes = {"n", *answer.__code__.co_varnames[: answer.__code__.co_argcount]}
    for name in _globals_read(answer.__code__):
        if type(answer.__globals__.get(name)) is np.ndarray or name.lower() in look_alikes:
            return name
    return ""


def _globals_read(code: CodeType) -> Iterator[str]:
    yield from (op.argval for op in dis.get_instructions(code) if op.opname == "LOAD_GLOBAL")
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _globals_read(constant)


def _explain(error: BaseException, answer: Callable[..., Any]) -> str:
    cell = getattr(getattr(answer, "__code__", None), "co_filename", None)
    own = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == cell]
    place = f"\nline {own[-1].lineno}: {own[-1].line}" if own else ""
    return f"{type(error).__name__}: {error}"[:LONGEST_TEXT] + place[:LONGEST_TEXT]
