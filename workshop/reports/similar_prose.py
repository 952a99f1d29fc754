"""Pairs of students whose own prose is nearly the same.

A phrase is three words in a row. Only rare phrases count, so each is in few pairs, and the work
grows as the class does. Right code and formulas look alike, so they are left out.
"""

import re
from collections import Counter
from itertools import chain, count
from typing import NamedTuple

import numpy as np

from workshop.course.outline import Question
from workshop.gradebook.store import Gradebook
from workshop.gradebook.summaries import summaries
from workshop.grading.assignment import Assignment
from workshop.markup.differences import Pieces, compare
from workshop.markup.safe_html import CODE_OR_MATH

FEWEST_SHARED = 15  # phrases
LEAST_SHARE = 0.5  # of the rare phrases of the answer that has fewer
WORD = re.compile(r"[\u3040-\u9fff]|[^\W\d_]+")  # Chinese and Japanese have no spaces


class Pair(NamedTuple):
    question: Question
    texts: dict[str, str]  # of the two students
    share: float

    def side_by_side(self) -> list[tuple[str, Pieces]]:
        first, second = self.texts.values()
        return list(zip(self.texts, compare(first, second, shortest=3), strict=True))


def similar_pairs(gradebook: Gradebook, assignment: Assignment, students: list[str]) -> list[Pair]:
    """Return the closest first."""
    pairs = []
    for master in assignment.masters:
        questions = [q for q in assignment.questions if q.master is master and q.is_prose]
        if not questions:
            continue
        found = summaries(gradebook, assignment, questions, students)
        gradebook.db.commit()
        given = "\n\n".join(cell.released.source for cell in master.cells if not cell.is_code)
        for question in questions:
            texts = [found[question][student].text for student in students]
            for both, share in alike(texts, given).items():
                pairs.append(Pair(question, {students[i]: texts[i] for i in both}, share))
    return sorted(pairs, key=lambda pair: -pair.share)


def alike(texts: list[str], given: str) -> dict[tuple[int, int], float]:
    """Return the positions of each pair, and its share. Phrases of the `given` text don't count."""
    phrases, owners = _phrases([given, *texts])
    _, starts, sizes = np.unique(phrases, return_index=True, return_counts=True)
    many = min(10, max(4, len(texts) // 20))
    is_rare = np.repeat((sizes <= many) & (owners[starts] > 0), sizes)
    phrases, owners = phrases[is_rare], owners[is_rare] - 1
    shared = Counter[int]()
    for gap in range(1, many):  # those who share a phrase stand next to each other
        is_same = phrases[:-gap] == phrases[gap:]
        shared.update((owners[:-gap][is_same] * len(texts) + owners[gap:][is_same]).tolist())
    rare = np.bincount(owners, minlength=len(texts))
    close = {divmod(pair, len(texts)): n for pair, n in shared.items() if n >= FEWEST_SHARED}
    shares = {(a, b): float(n / min(rare[a], rare[b])) for (a, b), n in sorted(close.items())}
    return {pair: share for pair, share in shares.items() if share >= LEAST_SHARE}


def _phrases(texts: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """Return a number for each phrase of each text, in order, and the position of that text."""
    words = [WORD.findall(CODE_OR_MATH.sub(" ", text).lower()) for text in texts]
    numbers: dict[str, int] = {}
    flat = np.fromiter(map(numbers.setdefault, chain(*words), count()), np.int64)
    owners = np.repeat(np.arange(len(texts)), [len(each) for each in words])
    is_whole = owners[:-2] == owners[2:]
    # In a very large class this may wrap around, which leaves two phrases as unlikely to be equal.
    phrases = ((flat[:-2] * len(flat) + flat[1:-1]) * len(flat) + flat[2:])[is_whole]
    order = np.argsort(phrases, kind="stable")
    phrases, owners = phrases[order], owners[:-2][is_whole][order]
    is_new = np.ones(len(phrases), bool)
    is_new[1:] = (np.diff(phrases) != 0) | (np.diff(owners) != 0)
    return phrases[is_new], owners[is_new]
