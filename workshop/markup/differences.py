"""What two texts share, word by word."""

import re
from collections import Counter
from difflib import SequenceMatcher

MOST_WORDS = 3000  # that are compared. The rest count as different
MOST_EQUAL_PAIRS = 20_000
Pieces = list[tuple[str, bool]]  # each with whether the other text has it too


def compare(first: str, second: str, shortest: int = 1) -> tuple[Pieces, Pieces]:
    """Fewer than `shortest` words in a row don't count as shared."""
    a, b = (re.findall(r"\s*\S+", text) for text in (first, second))
    bare_a, bare_b = ([word.strip() for word in words[:MOST_WORDS]] for words in (a, b))
    # Each match is sought among all pairs of equal words. A table of zeros would take minutes, so
    # there `autojunk` lets no match start from a very common word.
    counts = Counter(bare_b)
    is_repetitive = sum(counts[word] for word in bare_a) > MOST_EQUAL_PAIRS
    blocks = SequenceMatcher(None, bare_a, bare_b, autojunk=is_repetitive).get_matching_blocks()
    blocks = [block for block in blocks if block.size >= shortest]
    return _pieces(a, [(m.a, m.size) for m in blocks]), _pieces(b, [(m.b, m.size) for m in blocks])


def _pieces(words: list[str], shared: list[tuple[int, int]]) -> Pieces:
    pieces, done = [], 0
    for start, size in [*shared, (len(words), 0)]:
        pieces += [
            ("".join(words[done:start]), False),
            ("".join(words[start : start + size]), True),
        ]
        done = start + size
    return [piece for piece in pieces if piece[0]]
