"""Putting similar answers next to each other."""

import re
import zlib

import numpy as np

BUCKETS = 256  # that the words are sorted into
STEPS = 8  # towards the direction in which the texts differ most


def similar_first(texts: list[str]) -> list[int]:
    """Return the texts' positions. Split them where their words differ most, and then each half."""
    vectors = np.zeros((len(texts), BUCKETS), np.float32)
    for row, text in zip(vectors, texts, strict=True):
        words = set(re.findall(r"\w+", text.lower()))
        row[[zlib.crc32(word.encode(errors="replace")) % BUCKETS for word in words]] = 1
    vectors /= np.maximum(1, np.linalg.norm(vectors, axis=1, keepdims=True))
    return _split(vectors, np.arange(len(texts)))


def _split(vectors: np.ndarray, positions: np.ndarray) -> list[int]:
    if len(positions) < 3:
        return positions.tolist()
    centred = vectors[positions] - vectors[positions].mean(axis=0)
    direction = centred[np.argmax((centred**2).sum(axis=1))]
    for _ in range(STEPS):
        direction = centred.T @ (centred @ direction)
        direction /= np.linalg.norm(direction) or 1
    along = centred @ direction
    order = np.argsort(along, kind="stable")
    least = max(1, len(positions) // 8)  # on each side, so that the splitting ends soon
    cut = least + np.argmax(np.diff(along[order])[least - 1 : len(positions) - least])
    return _split(vectors, positions[order[:cut]]) + _split(vectors, positions[order[cut:]])
