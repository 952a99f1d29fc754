"""Grading a class: several students at once, each recorded as soon as they are done."""

import contextlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import replace
from datetime import datetime

from nbgrader.utils import parse_utc

from workshop import WorkshopError
from workshop.course.master import Kind
from workshop.files import digest
from workshop.gradebook.store import Record
from workshop.grading import autograded
from workshop.grading.results import Finding, NotebookResult, Result
from workshop.grading.student import Examiner
from workshop.submissions.originals import Inbox


def grade_class(
    examiner: Examiner,
    record: Record,
    inboxes: list[Inbox],
    jobs: int,
    force: bool,
    progress: Callable[[int, int], None],
) -> int:
    """Grade the students for whom something has changed, and return how many they are."""
    assignment, masters = examiner.assignment, examiner.masters
    record.update_questions(assignment, masters)
    results = record.results(assignment)
    earlier = {box: results.get(box.student, Result()) for box in inboxes}
    due = [box for box in inboxes if force or not examiner.is_current(box, earlier[box])]
    if not due:
        return 0
    for inbox in due:
        if inbox.student not in results and (stock := _stock_result(examiner, inbox)).notebooks:
            earlier[inbox] = stock
            record.save_result(assignment, inbox.student, stock)
    examiner.judge  # noqa: B018 - load the questions before the threads start

    def examine(inbox: Inbox) -> Result:
        try:
            return examiner.examine(inbox, Result() if force else earlier[inbox])
        except (WorkshopError, OSError):  # ours or the machine's, and no fault of this student's
            raise
        except Exception as error:
            return _after_failure(examiner, earlier[inbox], error)

    pool = ThreadPoolExecutor(jobs)
    try:
        progress(0, len(due))
        futures = {pool.submit(examine, inbox): inbox for inbox in due}
        for count, future in enumerate(as_completed(futures), 1):
            inbox = futures.pop(future)
            result = future.result()
            record.save(
                assignment, masters, inbox.student, result, earlier[inbox], _timestamp(inbox)
            )
            progress(count, len(due))
    except BaseException:
        pool.shutdown(wait=False, cancel_futures=True)
        examiner.sandbox.close()
        raise
    finally:
        pool.shutdown()
    return len(due)


def _stock_result(examiner: Examiner, inbox: Inbox) -> Result:
    """Note which answers stock nbgrader graded, so that marks on changed ones get flagged."""
    result, folder = (
        Result(),
        examiner.course.folder("autograded", examiner.assignment, inbox.student),
    )
    for master in examiner.masters:
        if cells := autograded.read_labelled_cells(folder / f"{master.name}.ipynb", ""):
            answers = {
                slot.id: digest(text)
                for slot in master.of_kind(Kind.ANSWER)
                if (text := cells.get(slot.id, {}).get("source", "").strip())
                and text != slot.released.source.strip()
            }
            result.notebooks[master.name] = NotebookResult(file="stock", answers=answers)
    return result


def _after_failure(examiner: Examiner, earlier: Result, error: Exception) -> Result:
    """One student's file must never stop the class. Keep their earlier scores, and ask a person."""
    notebooks = {}
    for master in (master for master in examiner.masters if master.graded_cells):
        old = earlier.notebooks.get(master.name, NotebookResult())
        findings = {cell.id: old.findings.get(cell.id, Finding(0)) for cell in master.graded_cells}
        notebooks[master.name] = replace(old, findings=findings)
    doubt = f"the grader failed on this submission ({type(error).__name__}: {error})"[:300]
    return replace(earlier, key="", notebooks=notebooks, doubts=[doubt])


def _timestamp(inbox: Inbox) -> datetime | None:
    """Return the time that `nbgrader collect` noted, if it did."""
    stamps = [
        r for r in inbox.receipts if r.label.file.endswith("timestamp.txt") and not r.label.lms
    ]
    with contextlib.suppress(IndexError, ValueError, OverflowError, OSError):
        return parse_utc(inbox.path(stamps[-1]).read_text().strip())
    return None
