"""The judge: it scores a notebook's tests, and keeps the hidden ones secret.

A student's code can print, raise, store or report whatever it is given. Three rules keep that out
of their feedback:

1. All that is shown, and every file for the next notebook, comes from the visible pass. That is
   over before any hidden input reaches its runner.
2. A hidden pass has a history of its own, which no visible pass reads.
3. Only `_add_hidden_scores` takes anything from a hidden pass.
"""

import contextlib
import re
import sys
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from workshop.course.master import Kind, Master
from workshop.course.python_source import bound_names
from workshop.course.run_settings import refuse_unusable_settings
from workshop.grading import scoring
from workshop.grading.assignment import Assignment
from workshop.grading.notebook_run import NotebookRun, Pass, Plan, is_demonstration
from workshop.grading.preloading import bytecode_of_questions, modules_to_load
from workshop.grading.rebuilt import Part
from workshop.grading.restarts import History, OutOfTime, Steps, TimeBudget, until_done
from workshop.grading.results import CellScore
from workshop.grading.test_cells import read_test_cells
from workshop.sandbox.connection import RunnerLost
from workshop.sandbox.pool import Job, Sandbox
from workshop.sandbox.warden import Limits


class Judge:
    """Judges the notebooks of one assignment. Several threads may share it."""

    def __init__(
        self,
        assignment: Assignment,
        sandbox: Sandbox,
        secrets: Iterable[Path] = (),
        limits: Limits | None = None,
    ) -> None:
        """`secrets` are what students' code must not read, beyond the course itself."""
        masters, settings = assignment.masters, assignment.settings
        refuse_unusable_settings(assignment.course, settings)
        self.assignment, self.sandbox = assignment, sandbox
        with contextlib.chdir(masters[0].path.parent):  # the questions may read the course's data
            self.tests = read_test_cells(masters)
        self._questions = {name: sys.modules[name] for name in sys.modules.keys() & {"questions"}}
        self._bytecode = bytecode_of_questions(masters[0].path.parent)
        self._job = Job(
            limits or Limits(settings.seconds, settings.memory_mb * 2**20),
            (*assignment.course.secrets, *secrets),
            settings.data_folders,
            settings.variables,
            modules_to_load(assignment),
        )

    def judge(
        self, master: Master, parts: list[Part], files: dict[str, bytes], student: str = ""
    ) -> NotebookRun:
        sys.modules |= self._questions  # pickle finds a case's functions there, by their names
        plan = Plan(master, parts, self.tests, self.assignment.settings.ignored_stderr)
        files, has_set_up = files | self._bytecode, bool(master.of_kind(Kind.SET_UP))
        job = replace(self._job, files=files, keep_helpers=has_set_up, student=student)
        passes = _Passes(self.sandbox, job, keep_files=master is not self.assignment.masters[-1])
        run = passes.score(plan)
        if run.points < master.automatic_points and _missed_a_demonstration(plan, run):
            run = passes.score(replace(plan, demonstrations=True))
        return run


class _Passes:
    """The visible and the hidden passes through one notebook."""

    def __init__(self, sandbox: Sandbox, job: Job, keep_files: bool) -> None:
        self._sandbox, self._job, self._keep_files = sandbox, job, keep_files
        self._visible_history, self._hidden_history = History(), History()
        self._budget = TimeBudget(job.limits)

    def score(self, plan: Plan) -> NotebookRun:
        visible, passed_at_once = self._visible_pass(plan)
        waiting = _waiting_for_hidden_part(plan, visible)
        hidden = passed_at_once
        if any(part.test and part.test.id not in hidden.scores for part in waiting):
            hidden = self._hidden_pass(replace(plan, draws=False), waiting)  # nobody would see it
            if _may_need_a_figure(plan, visible, hidden):
                hidden = self._hidden_pass(plan, waiting)
            hidden.scores |= passed_at_once.scores
        _add_hidden_scores(visible, hidden, waiting)

        for test in plan.master.of_kind(Kind.TEST):
            visible.scores.setdefault(test.id, CellScore(0))  # it never ran
        for history in (self._visible_history, self._hidden_history):  # these words are all ours
            visible.notes += history.notes
            if visible.points < plan.master.automatic_points:
                visible.doubts += history.doubts
        return visible

    def _visible_pass(self, plan: Plan) -> tuple[NotebookRun, NotebookRun]:
        """Also return the hidden checks that passed afterwards, which saves most students a run."""
        visible, passed = NotebookRun(), NotebookRun()

        def work(steps: Steps) -> None:
            nonlocal visible
            this = Pass(plan, steps, hidden=False)
            visible = this.run
            this.run_cells()
            if self._keep_files:
                this.fetch_files()

            # The visible pass is over: losing the runner now must not start it again.
            history = History(stuck=self._hidden_history.stuck)
            trial = Pass(replace(plan, demonstrations=False), replace(steps, history=history), True)
            with contextlib.suppress(RunnerLost, OutOfTime):
                this.locate_slips(replace(steps, history=History()))
                for part in _waiting_for_hidden_part(plan, visible):
                    if (test := part.test) and plan.tests[test].only_checks:
                        trial.run_test(part)
                        # A later cell may have broken the answer, so a failure isn't final.
                        if trial.run.scores[test.id].points == test.points:
                            passed.scores[test.id] = trial.run.scores[test.id]

        until_done(work, self._sandbox, self._job, self._visible_history, self._budget)
        return visible, passed

    def _hidden_pass(self, plan: Plan, waiting: list[Part]) -> NotebookRun:
        """Run the hidden tests in their places, as nbgrader does."""
        self._hidden_history.stopped |= self._visible_history.stopped
        self._hidden_history.stuck |= self._visible_history.stuck
        decided = [p for p in plan.parts if p.test and plan.tests[p.test].only_checks]
        parts = [p for p in plan.parts if plan.demonstrations or p in waiting or p not in decided]
        hidden = NotebookRun()

        def work(steps: Steps) -> None:
            nonlocal hidden
            this = Pass(replace(plan, parts=parts), steps, hidden=True)
            hidden = this.run
            this.run_cells()

        until_done(work, self._sandbox, self._job, self._hidden_history, self._budget)
        return hidden


def _waiting_for_hidden_part(plan: Plan, visible: NotebookRun) -> list[Part]:
    """A failed visible check is final. An instructor's own test is scored whole, as in nbgrader."""
    return [
        part
        for part in plan.parts
        if part.test and part.test.has_hidden_test and part in visible.shown
        if not visible.failed_in_view.get(part.test)
    ]


def _may_need_a_figure(plan: Plan, visible: NotebookRun, hidden: NotebookRun) -> bool:
    """Tell whether a test lost points below a figure. Only drawing sets some of its parts."""
    shown = [visible.shown.get(part, []) for part in plan.parts]
    first = next((i for i, each in enumerate(shown) if "<Figure" in str(each)), len(shown))
    below = [part.test.id for part in plan.parts[first:] if part.test]
    return any(
        (hidden.scores[id].points or 0) < (visible.scores[id].points or 0)
        for id in below
        if id in hidden.scores and id in visible.scores
    )


def _add_hidden_scores(visible: NotebookRun, hidden: NotebookRun, waiting: list[Part]) -> None:
    """Take the points, and the name of a mistake. The rest is marked as for the instructor only."""
    for part in waiting:
        assert part.test
        score = visible.scores[part.test.id] = hidden.scores.get(part.test.id, CellScore(0))
        visible.shown[part].append(scoring.hidden_part(part.test, score, visible.shown[part]))
    visible.failures += hidden.failures
    visible.doubts += [replace(doubt, secret=True) for doubt in hidden.doubts]


def _missed_a_demonstration(plan: Plan, run: NotebookRun) -> bool:
    """Tell whether some code lacked a name that a skipped cell would have set."""
    skipped = [bound_names(part.source) for part in plan.parts if is_demonstration(part)]
    messages = "\n".join(failure.error.message for failure in run.failures)
    return not set().union(*skipped).isdisjoint(re.findall(r"name '(\w+)' is not def", messages))
