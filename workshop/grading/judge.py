"""The trusted side: it has a runner work through a notebook, and gives the verdicts.

Hidden tests must not leak through anything that the student's code prints, raises or stores. So
all that feedback shows is produced before any hidden input reaches the runner.
"""

import builtins
import contextlib
import json
import pickle
import re
from dataclasses import dataclass, field, fields, replace
from functools import partial
from typing import Any

from helpers.checks import NOT_YET, RIGHT, Case, Verdict
from helpers.checks.calls import LONGEST_TEXT, Outcome
from workshop import outputs
from workshop.course.master import Kind, Master, MasterCell
from workshop.course.python_source import bound_names, imported_modules
from workshop.grading import scoring as findings
from workshop.grading.checks import Check, read_checks
from workshop.grading.repair import Part
from workshop.grading.results import Finding
from workshop.sandbox.pool import EXHAUSTED, Runner, RunnerLost, Sandbox

MOST_RESTARTS = 12
MOST_SHOWN = 20_000_000  # characters of output kept of one notebook
LIMITS_PER_NOTEBOOK = 20  # all of a notebook's runs may use this many times a cell's CPU limit


class _OutOfTime(Exception):
    """The notebook as a whole has used up its time."""


@dataclass
class Judged:
    findings: dict[str, Finding] = field(default_factory=dict)  # for each test cell
    shown: dict[Part, list[outputs.Output]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)

    @property
    def score(self) -> float:
        return sum(finding.score or 0 for finding in self.findings.values())


class Judge:
    """Judges the notebooks of one assignment. Several threads may share it."""

    def __init__(self, sandbox: Sandbox, masters: list[Master], files: dict[str, bytes]) -> None:
        self.sandbox = sandbox
        with contextlib.chdir(masters[0].path.parent):  # the questions may read the course's data
            self.checks = read_checks(masters)
        self.own_modules = {re.split(r"[/.]", name)[0] for name in files}
        given = [cell.released.source for m in masters for cell in m.cells if cell.is_code]
        wanted = {module for source in given for module in imported_modules(source)}
        self.imports = sorted(m for m in wanted if m.split(".")[0] not in self.own_modules)
        self.builtins_kept = {
            master: sorted(
                set(dir(builtins)).difference(
                    *(bound_names(cell.solution) for cell in master.cells if cell.is_code)
                )
                - {"_", *(name for name in dir(builtins) if name.startswith("__"))}
            )
            for master in masters
        }

    def judge(self, master: Master, parts: list[Part], files: dict[str, bytes]) -> Judged:
        hearing = _Hearing(self, master, parts, files)
        judged = hearing.hold(in_full=False)
        possible = sum(test.points or 0 for test in master.of_kind(Kind.TEST))
        if judged.score < possible and hearing.missed_a_demonstration():
            judged = hearing.hold(in_full=True)
        if judged.score < possible:
            judged.doubts += hearing.doubts
        return judged


class _Hearing:
    """One notebook's runs. A step that kills its runner is left out of the next run."""

    def __init__(self, judge: Judge, master: Master, parts: list[Part], files: dict) -> None:
        self.judge, self.master, self.files = judge, master, files
        self.parts = [p for p in parts if p.is_code and (p.source.strip() or _test(p))]
        self.step: object = None
        self.undecided: dict[MasterCell, Part] = {}  # tests whose hidden part is still to come
        self.in_full = self.is_closed = False
        self.room = MOST_SHOWN
        self.fatal: dict[object, tuple[str, int]] = {}  # the step: why, and at which statement
        self.stuck: set[str] = set()
        self.errors: list[str] = []
        self.doubts: list[str] = []
        self.cpu_seconds = 0.0

    def hold(self, in_full: bool) -> Judged:
        self.in_full = in_full
        judged = self._persist(self._open_run)
        if self.undecided:
            closed = self._persist(self._closed_run)
            for test, part in self.undecided.items():
                _add_hidden_part(judged, part, test, closed.findings.get(test.id, Finding(0)))
        for test in self.master.of_kind(Kind.TEST):
            judged.findings.setdefault(test.id, Finding(0))
        causes = dict.fromkeys(why for why, _ in self.fatal.values())
        judged.notes += [f"some code was stopped: {why}" for why in causes]
        return judged

    def missed_a_demonstration(self) -> bool:
        """Tell whether some code lacked a name that a skipped cell would have set."""
        skipped = [bound_names(part.source) for part in self.parts if _is_demonstration(part)]
        lacking = re.findall(r"name '(\w+)' is not defined", "\n".join(self.errors))
        return not set().union(*skipped).isdisjoint(lacking)

    def _persist(self, run: Any) -> Judged:
        sandbox, judged = self.judge.sandbox, Judged()
        for _ in range(MOST_RESTARTS):
            judged = Judged()
            with sandbox.runner(self.files, self.judge.imports, self.stuck) as runner:
                try:
                    if "helpers" in self.judge.own_modules:  # the assignment's own, not ours
                        runner.ask("forget", package="helpers")
                    run(runner, judged)
                    return judged
                except RunnerLost as loss:
                    self.fatal[self.step] = str(loss), runner.statement
                    if str(loss) == EXHAUSTED["waiting"]:
                        self.doubts.append("its code waited until the clock ran out")
                        self.cpu_seconds += 5 * sandbox.limits.seconds
                except _OutOfTime:
                    break
                finally:
                    self.stuck |= runner.stuck
                    self.cpu_seconds += runner.warden.cpu_seconds if runner.warden else 0
        self.doubts.append("its code had to be stopped so often that some tests never ran")
        return judged

    def _begin(self, runner: Runner, step: object) -> None:
        self.step = step
        used = self.cpu_seconds + (runner.warden.cpu_seconds if runner.warden else 0)
        if used > LIMITS_PER_NOTEBOOK * self.judge.sandbox.limits.seconds:
            raise _OutOfTime

    def _open_run(self, runner: Runner, judged: Judged) -> None:
        """Run all that the student could run, and only then the hidden inputs of the checks."""
        self.is_closed, self.undecided, self.room = False, {}, MOST_SHOWN
        for part in self.parts:
            test = _test(part)
            if test is None or test not in self.judge.checks:
                judged.shown[part] = self._run(runner, part, part.source)
                if test:
                    judged.findings[test.id] = findings.of_own_test(test, judged.shown[part])
                if test and test.has_hidden_test:
                    self.undecided[test] = part
                continue
            judged.shown[part] = []
            finding = self._check(runner, test, judged.shown[part])
            if finding.score == test.points:
                self.undecided[test] = part
            else:
                judged.findings[test.id] = finding
            if self.in_full:  # demonstrations wait for their checks
                self._run(runner, part, part.source)

        # A failure here may be a later cell's doing, so the closed run has the last word on it.
        for test in [test for test in self.undecided if test in self.judge.checks]:
            if (finding := self._check(runner, test, None)).score == test.points:
                _add_hidden_part(judged, self.undecided.pop(test), test, finding)

    def _closed_run(self, runner: Runner, judged: Judged) -> None:
        """Run the hidden tests in their places, as nbgrader does, and keep only the findings."""
        self.is_closed, self.room = True, MOST_SHOWN
        for part in self.parts:
            test = _test(part)
            if test and test not in self.judge.checks:
                judged.findings[test.id] = findings.of_own_test(
                    test, self._run(runner, part, test.full.source)
                )
                continue
            if test and test in self.undecided:
                judged.findings[test.id] = self._check(runner, test, None)
            if test is None or self.in_full:
                self._run(runner, part, part.source)

    def _check(self, runner: Runner, test: MasterCell, shown: list | None) -> Finding:
        """Judge a cell's visible checks, adding to `shown`, or else its hidden ones."""
        for check in self.judge.checks[test]:
            if check.hidden == (shown is None):
                verdict = self._verdict(runner, check, shown)
                if verdict.state != RIGHT:
                    return findings.of_failed_check(verdict, check.hidden)
        return Finding(test.points)

    def _run(self, runner: Runner, part: Part, source: str) -> list[outputs.Output]:
        is_set_up = part.origin is not None and part.origin.kind is Kind.SET_UP
        if is_set_up or (_is_demonstration(part) and not self.in_full):
            return []
        self._begin(runner, (part, source))
        why, stop_at = self.fatal.get(self.step, ("", None))
        reply = [] if stop_at == 0 else runner.ask(
            "run",
            source=source,
            stop_at=stop_at,
            by_student=part.by_student,
            carry_on=part.from_provided,
            builtins_kept=self.judge.builtins_kept[self.master] if _test(part) else [],
        )  # fmt: skip
        if not isinstance(reply, list):
            raise RunnerLost(EXHAUSTED[""])
        shown = [safe for output in reply[:300] if (safe := outputs.harmless(output))]
        shown += [outputs.error("Stopped", why)] if why else []
        errors = [output for output in shown if output["output_type"] == "error"]
        self.errors += [output["evalue"][:200] for output in errors[:10]]
        if any(output["ename"] == "TimeLimit" for output in errors):
            self.fatal[self.step] = EXHAUSTED["time"], runner.statement  # don't pay for it twice
        self.room -= len(json.dumps(shown))
        return shown if self.room > 0 or _test(part) else []

    def _verdict(self, runner: Runner, check: Check, shown: list | None) -> Verdict:
        """Give a check's verdict. If it is visible, add it and the figure to `shown`."""
        self._begin(runner, (id(check), self.is_closed))
        pictures: list[str] = []
        if self.step in self.fatal:
            verdict = Verdict(NOT_YET, f"Your function was stopped: {self.fatal[self.step][0]}")
        else:
            call_on = partial(self._call, runner, check, pictures)
            try:
                verdict = check.question.verdict(call_on, check.cases)
            except (RunnerLost, _OutOfTime):
                raise
            except Exception as error:
                self.doubts.append(
                    f"the judge of {check.question.name} failed: {type(error).__name__}"
                )
                verdict = Verdict(NOT_YET, "The check couldn't make sense of the result.")
        if shown is not None:
            words = outputs.display({"text/markdown": check.question.explain(verdict)})
            drawn = [outputs.harmless(outputs.display({"image/png": p})) for p in pictures if p]
            shown += [words, *filter(None, drawn)]
        return verdict

    def _call(self, runner: Runner, check: Check, pictures: list[str], case: Case) -> Outcome:
        reply = runner.ask(
            "call",
            name=check.answer_name,
            arguments=pickle.dumps(list(case.values())),
            picture=not check.hidden and not pictures,
        )
        outcome = read_outcome(reply)
        pictures.append(outcome.picture)
        self.errors.append(outcome.error)
        if outcome.error.startswith("TimeLimit"):
            self.fatal[self.step] = EXHAUSTED["time"], 0
        return outcome


def read_outcome(reply: object) -> Outcome:
    """Read the runner's account of a call, which may be anything at all."""
    types = {each.name: each.type for each in fields(Outcome) if each.name != "value"}
    if not isinstance(reply, dict) or reply.keys() != {"value", *types}:
        raise RunnerLost(EXHAUSTED[""])
    if any(type(reply[name]) is not kind for name, kind in types.items()):
        raise RunnerLost(EXHAUSTED[""])
    texts = {name: reply[name][: 2 * LONGEST_TEXT] for name in ("error", "printed", "outside_data")}
    return replace(Outcome(**reply), **texts)


def _test(part: Part) -> MasterCell | None:
    return part.origin if part.origin and part.origin.kind is Kind.TEST else None


def _is_demonstration(part: Part) -> bool:
    return bool(
        part.origin and part.origin.kind is Kind.PROVIDED and part.origin.tagged("demonstration")
    )


def _add_hidden_part(judged: Judged, part: Part, test: MasterCell, finding: Finding) -> None:
    judged.findings[test.id] = finding
    if test.has_hidden_test:
        judged.shown[part].append(findings.hidden_part(test, finding, judged.shown[part]))
