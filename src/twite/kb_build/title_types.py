"""Types for entities that have only a title, learned from the titles of those that have more."""

import re
import zlib

import numpy as np

from twite.base.arrays import Bools, Ints
from twite.kb.kinds import TYPE_NAMES

CUES = 5
_BUCKETS = 1 << 22
_LEAST_CERTAINTY = 0.8
_LEAST_EXAMPLES = 2
# The cues overlap, so each counts for less than it would alone.
_DAMPING = 0.7
_QUALIFIED = re.compile(r"(.+?)(?:(?:, | \()(.+?)\)?)?", re.DOTALL)
_YEAR = re.compile(r"\d{4}(?:[–-]\d+)?")


def title_cues(title: str) -> list[int]:
    """Hashes of a title's first word, last word, qualifier, inner word and shape."""
    parts = _QUALIFIED.fullmatch(_YEAR.sub("0", title))
    name, qualifier = parts.groups("") if parts else ("", "")
    words = name.split() or [""]
    shape = "".join("X" if word[:1].isupper() else "x" if word[:1].islower() else "0" for word in words[:5])
    shape += title[len(name) : len(name) + 1] if qualifier else ""
    cues = (
        f"first {words[0]} {len(words) > 1} {bool(qualifier)}",
        f"last {words[-1]} {len(words) > 1}",
        f"qualifier {qualifier}",
        f"inner {words[-2] if len(words) > 2 else ''}",
        f"shape {shape}",
    )
    return [zlib.crc32(cue.encode()) % _BUCKETS for cue in cues]


def guess_types(cues: Ints, types: Ints, unknown: Bools) -> Ints:
    """Naive Bayes over the cues: a type for each unknown entity, or 0 where it is unclear."""
    width = len(TYPE_NAMES)
    cells = cues[~unknown].astype(np.int64) * width + types[~unknown, None]
    counts = (
        np.bincount(cells.ravel(), minlength=_BUCKETS * width).astype(np.float32).reshape(-1, width)[:, 1:]
    )
    base = (counts.sum(axis=0) + 1) / (counts.sum() + width - 1)
    scores = np.tile(np.log(base), (int(unknown.sum()), 1))
    word_examples = np.zeros(len(scores))
    for position in range(CUES):
        seen = counts[cues[unknown, position]]
        total = seen.sum(axis=1, keepdims=True)
        scores += _DAMPING * np.log((seen + base) / (total + 1) / base)
        if position < 3:
            word_examples += total[:, 0] * (seen.max(axis=1) > 0.6 * total[:, 0])
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    is_clear = (1 / odds.sum(axis=1) >= _LEAST_CERTAINTY) & (word_examples >= _LEAST_EXAMPLES)
    return np.where(is_clear, scores.argmax(axis=1) + 1, 0)
