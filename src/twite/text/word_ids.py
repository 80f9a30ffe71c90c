"""A word as a fixed row of ids: four word pieces, then hashes of its letters and shape."""

import re
import zlib
from pathlib import Path

from twite.text.pieces import PIECE_COUNT, piece_tokenizer

PIECE_SLOTS, HASH_SLOTS = 4, 3
HASH_BUCKETS = 1 << 13
_LONGEST_WORD = 40
_STRETCHED = re.compile(r"(.)\1{2,}")
_SHAPES = str.maketrans(
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789", "X" * 26 + "x" * 26 + "9" * 10
)


class WordIds:
    def __init__(self, models: Path) -> None:
        self._pieces_of = piece_tokenizer(models).model.tokenize

    def __call__(self, text: str, key: str) -> list[int]:
        """A sign has no key."""
        text = text[:_LONGEST_WORD].encode(errors="replace").decode()
        spelling = _shortened(key[:_LONGEST_WORD]) if key else text[:1]
        pieces = [piece.id for piece in self._pieces_of(spelling)]
        # Repeating the pieces to fill the slots makes their sum a mean.
        pieces = (
            [*pieces[:3], pieces[-1]] if len(pieces) > PIECE_SLOTS else (pieces * PIECE_SLOTS)[:PIECE_SLOTS]
        )
        shape = _shortened(text.translate(_SHAPES))[:6]
        cues = (f"<{spelling[:3]}", f"{spelling[-3:]}>", f"{shape} {min(len(text), 5)}")
        return pieces + [PIECE_COUNT + zlib.crc32(cue.encode()) % HASH_BUCKETS for cue in cues]


def _shortened(text: str) -> str:
    return _STRETCHED.sub(_twice, text)


def _twice(run: re.Match[str]) -> str:
    return run[0][:2]
