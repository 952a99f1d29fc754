"""What two texts share, word by word."""

import re
from difflib import SequenceMatcher

MOST_WORDS = 3000  # comparing takes time as their square
Pieces = list[tuple[str, bool]]  # each with whether the other text has it too


def compare(first: str, second: str, shortest: int = 1) -> tuple[Pieces, Pieces]:
    """Fewer than `shortest` words in a row don't count as shared."""
    a, b = (re.findall(r"\s*\S+", text) for text in (first, second))
    bare_a, bare_b = ([word.strip() for word in words[:MOST_WORDS]] for words in (a, b))
    blocks = SequenceMatcher(None, bare_a, bare_b, autojunk=False).get_matching_blocks()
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
