"""An IPython shell that runs cells as a Jupyter kernel does, but in this process."""

import ast
import base64
import builtins
import io
import re
import subprocess
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.error import StdinNotImplementedError, UsageError
from IPython.core.interactiveshell import InteractiveShell

from workshop import outputs

MOST_TEXT = 20_000  # characters kept of one cell's output
MOST_PICTURES = 4_000_000
MOST_OUTPUTS = 100
# These say that we aren't on the student's machine, and not that their answer is wrong.
AWAY_FROM_HOME = (ImportError, OSError, StdinNotImplementedError, UsageError)
INSTALLING = re.compile(r"\b(pip3?|conda|mamba|apt|apt-get)\b.*\binstall\b")


class Result(DisplayHook):
    shell: Any

    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: dict, md_dict: Any = None) -> None:
        self.shell.add(outputs.display(format_dict) | {"output_type": "execute_result"})

    def finish_displayhook(self) -> None:
        self._is_active = False


class Displays(DisplayPublisher):
    def publish(self, data: dict, *args: Any, **kwargs: Any) -> None:
        self.shell.add(outputs.display(data))

    def clear_output(self, wait: bool = False) -> None:
        self.shell.outputs.clear()


class Stream(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, shell: "Shell", name: str) -> None:
        self.shell, self.name = shell, name

    def write(self, text: str) -> int:
        # nbgrader fails a test that writes to stderr. An answer's warning isn't the test's doing.
        by_answer = self.name == "stderr" and self.shell.student_frames(sys._getframe())
        name, kept = "stdout" if by_answer else self.name, text[: self.shell.text_room]
        self.shell.text_room -= len(kept)
        last = self.shell.outputs[-1] if self.shell.outputs else {}
        if last.get("name") == name:
            last["text"] += kept
        elif kept or (text and name == "stderr"):
            self.shell.add({"output_type": "stream", "name": name, "text": kept})
        return len(text)


class RealBuiltins(ast.NodeTransformer):
    """Let a test use Python's own `sum`, even if an answer has defined another."""

    names: frozenset[str] = frozenset()

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if node.id in self.names and isinstance(node.ctx, ast.Load):
            found = ast.Attribute(ast.Name("__builtin__", ast.Load()), node.id, ast.Load())
            return ast.copy_location(found, node)
        return node


class Shell(InteractiveShell):
    display_formatter: Any

    def __init__(self, **settings: Any) -> None:
        self.outputs: list[outputs.Output] = []
        self.text_room, self.picture_room = MOST_TEXT, MOST_PICTURES
        self.student_files: set[str] = set()
        self.before_statement: Callable[[], bool] = lambda: True
        self._by_student = self._carry_on = False
        self._depth = 0
        super().__init__(displayhook_class=Result, display_pub_class=Displays, **settings)
        self._real_builtins = RealBuiltins()
        self.ast_transformers.append(self._real_builtins)
        self.display_formatter.active_types = ["text/plain", "text/markdown", "image/png"]

    def run(
        self, source: str, by_student: bool, carry_on: bool, builtins_kept: list[str]
    ) -> list[outputs.Output]:
        """Run a cell. With `carry_on`, a statement that fails doesn't stop the next."""
        self.outputs, self.text_room, self.picture_room = [], MOST_TEXT, MOST_PICTURES
        self._by_student, self._carry_on = by_student, carry_on
        self._real_builtins.names = frozenset(builtins_kept).intersection(self.user_ns)
        self.run_cell(source, store_history=True)
        return self.outputs

    def add(self, output: outputs.Output) -> None:
        data = output.get("data", {})
        if isinstance(data.get("image/png"), bytes):
            data["image/png"] = base64.b64encode(data["image/png"]).decode()
        for form, text in list(data.items()):
            if form != "image/png":
                data[form] = str(text)[:MOST_TEXT]
            elif len(text) > self.picture_room:
                del data[form]
            else:
                self.picture_room -= len(text)
        decides_score = output["output_type"] in ("error", "execute_result")
        decides_score |= output.get("name") == "stderr"
        if len(self.outputs) < MOST_OUTPUTS * (1 + decides_score) and (
            safe := outputs.harmless(output)
        ):
            self.outputs.append(safe)

    def student_frames(self, frame: FrameType | None) -> list[FrameType]:
        """Return the frames of the student's own code on this stack, innermost first."""
        frames = []
        while frame:
            frames += [frame] if frame.f_code.co_filename in self.student_files else []
            frame = frame.f_back
        return frames

    async def run_code(self, code_obj: Any, result: Any = None, *, async_: bool = False) -> bool:
        if self._by_student:
            self.student_files.add(code_obj.co_filename)
        if self._depth == 0 and not self.before_statement():
            return True
        self._depth += 1
        try:
            failed = await super().run_code(code_obj, result, async_=async_)
        finally:
            self._depth -= 1
        return failed and not self._carry_on

    def showtraceback(self, exc_tuple: Any = None, *args: Any, **kwargs: Any) -> None:
        # IPython's own formatter takes longer than the rest of the notebook.
        error = (exc_tuple or sys.exc_info())[1]
        self._carry_on |= self._by_student and isinstance(error, AWAY_FROM_HOME)
        self.add(outputs.error(type(error).__name__, str(error)[:2000]))

    def showsyntaxerror(self, *args: Any, **kwargs: Any) -> None:
        self.showtraceback()

    def system(self, command: str) -> None:  # type: ignore[override]
        if not INSTALLING.search(command):
            run = subprocess.run(self.var_expand(command, depth=1), shell=True, capture_output=True)
            print((run.stdout + run.stderr).decode(errors="replace"), end="")

    def enable_gui(self, gui: Any = None) -> None:
        pass

    def enable_matplotlib(self, gui: Any = None) -> Any:
        return super().enable_matplotlib("inline")

    def ask_exit(self) -> None:
        pass

    def take_over_process(self) -> None:
        def no_input(prompt: str = "") -> str:
            raise StdinNotImplementedError("Nobody can type an answer during grading.")

        builtins.input = no_input  # type: ignore[assignment]
        sys.stdin = io.StringIO()
        sys.stdout, sys.stderr = Stream(self, "stdout"), Stream(self, "stderr")
