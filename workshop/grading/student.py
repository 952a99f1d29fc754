"""Taking one student from their inbox to their result."""

from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from workshop import HELPERS
from workshop.course.folders import Course
from workshop.course.master import Kind, Master, read_masters
from workshop.files import digest, files_in
from workshop.grading import autograded
from workshop.grading.repair import Repaired
from workshop.grading.results import Finding, NotebookResult, Result
from workshop.sandbox.pool import Sandbox
from workshop.sandbox.warden import Limits
from workshop.submissions.choose import Candidate, Choice, choose
from workshop.submissions.originals import Inbox
from workshop.submissions.recognise import Catalogue

if TYPE_CHECKING:
    from workshop.grading.judge import Judge, Judged


class Examiner:
    """Examines submissions for one assignment. Several threads may share it."""

    def __init__(self, course: Course, assignment: str, sandbox: Sandbox) -> None:
        self.course, self.assignment, self.sandbox = course, assignment, sandbox
        self.masters = read_masters(course, assignment)
        self.catalogue = Catalogue(course)
        self.files = course.support_files(assignment)
        self._editable = course.config.Autograde.get("exclude_overwriting", {}).get(assignment, [])
        sandbox.limits = _limits(course)
        steps = ["source", "release", "submitted", "autograded", "feedback", "solution"]
        sandbox.secrets += [course.root, *(course.folder(step, ".") for step in steps)]
        sandbox.secrets.append(Path(course.directory.db_url.removeprefix("sqlite:///")).absolute())

        code = [*files_in(HELPERS).values(), *files_in(Path(__file__).parent).values()]
        shared = digest(
            sandbox.limits, self._editable, list(self.files), *self.files.values(), *code
        )
        self._keys = {
            m: digest(shared, [(c.full, c.answer_names) for c in m.cells]) for m in self.masters
        }

    @cached_property
    def judge(self) -> "Judge":
        from workshop.grading.judge import Judge  # slow to import, and often nothing has changed

        return Judge(self.sandbox, self.masters, self.files)

    def is_current(self, inbox: Inbox, result: Result) -> bool:
        return result.key == self._key(inbox) and all(
            autograded.written_for(self._path(inbox, name), notebook.key)
            for name, notebook in result.notebooks.items()
            if notebook.file
        )

    def examine(self, inbox: Inbox, earlier: Result) -> Result:
        """Grade a student. What `earlier` found is kept for notebooks that haven't changed."""
        choice = choose(inbox, self.assignment, self.masters, self.catalogue, set(self.files))
        sender = inbox.sender
        result = Result(self._key(inbox), {}, choice.notes, choice.doubts, choice.unreadable)
        result.lms, result.lms_id, result.reply_prefix = sender.lms, sender.id, sender.reply_prefix
        counted = {}
        for master in (master for master in self.masters if master.graded_cells):
            contenders = choice.contenders.get(master.name, [])
            path = self._path(inbox, master.name)
            if not contenders:
                blank = {cell.id: Finding(0, attempted=False) for cell in master.graded_cells}
                result.notebooks[master.name] = NotebookResult(findings=blank)
                continue
            seen = [(c.file.name, c.file.receipt.label, digest(c.file.data)) for c in contenders]
            key = digest(self._keys[master], seen, *(file.data for file in choice.extras))
            notebook = earlier.notebooks.get(master.name, NotebookResult())
            if notebook.key != key or not autograded.written_for(path, key):
                notebook = self._examine_notebook(master, contenders, choice, path, key)
            result.notebooks[master.name] = notebook
            winner = next(c for c in contenders if digest(c.file.data) == notebook.file)
            counted[path.name] = winner.file.data
        inbox.place(counted)
        return result

    def judge_readings(self, master: Master, repaired: Repaired, extras: dict) -> "Judged":
        """Judge the notebook as Run All reads it. Doubt it only if another reading does better."""
        own = {name: data for name, data in extras.items() if name in self._editable}
        judged = self.judge.judge(master, repaired.parts, extras | self.files | own)
        possible = sum(test.points or 0 for test in master.of_kind(Kind.TEST))
        for name, reading in repaired.other_readings if judged.score < possible else []:
            score = self.judge.judge(master, reading, extras | self.files | own).score
            if score > judged.score:
                judged.doubts.append(
                    f"{name} is defined more than once. As the notebook runs it scores "
                    f"{judged.score:g}, but with another of its definitions, {score:g}"
                )
        return judged

    def _examine_notebook(
        self, master: Master, contenders: list[Candidate], choice: Choice, path: Path, key: str
    ) -> NotebookResult:
        judged = {
            each: self.judge_readings(master, each.repaired, choice.files_beside(each.file))
            for each in contenders
        }
        best = max(contenders, key=lambda c: (judged[c].score, len(c.repaired.answers), c.whole))
        answers, file = best.repaired.answers, best.file
        result = NotebookResult(key, digest(file.data), file.name, file.receipt.label.late)
        result.answers = {grade_id: digest(text.strip()) for grade_id, text in answers.items()}
        result.notes = best.repaired.notes + judged[best].notes
        result.doubts = list(dict.fromkeys(judged[best].doubts))
        if PurePosixPath(file.name).name != path.name:
            result.notes.insert(0, f"read from {file.name}")
        for cell in master.graded_cells:
            needs_mark = cell.kind is Kind.TASK or cell.id in answers
            unmarked = Finding(None) if needs_mark else Finding(0, attempted=False)
            result.findings[cell.id] = judged[best].findings.get(cell.id, unmarked)

        marked = {cell.id for cell in master.graded_cells}
        for other in contenders:
            differing = {k for k, text in other.repaired.answers.items() if answers.get(k) != text}
            if differing & marked or (differing and judged[other].score != judged[best].score):
                result.doubts.append(
                    f"two worked copies, and nothing shows which is the later. {file.name} was "
                    f"graded, with {judged[best].score:g} automatic points; {other.file.name} "
                    f"has {judged[other].score:g}"
                )
        autograded.write_notebook(path, master, best.repaired.parts, judged[best].shown, key)
        return result

    def _key(self, inbox: Inbox) -> str:
        return digest(list(self._keys.values()), inbox.receipts)

    def _path(self, inbox: Inbox, notebook: str) -> Path:
        return (
            self.course.folder("autograded", self.assignment, inbox.student) / f"{notebook}.ipynb"
        )


def _limits(course: Course) -> Limits:
    config, default = course.config, Limits()
    seconds = config.Execute.get(
        "timeout", config.ExecutePreprocessor.get("timeout", default.seconds)
    )
    memory = config.Workshop.get("memory_mb", default.memory // 2**20) * 2**20
    return Limits(seconds if seconds and seconds > 0 else 3600, memory)  # nbgrader's "no limit"
