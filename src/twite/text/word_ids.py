"""A word as a fixed row of ids: four word pieces, then hashes of its letters and shape."""

import re
import zlib
from functools import lru_cache
from pathlib import Path

from twite.text.pieces import PIECE_COUNT, piece_tokenizer

PIECE_SLOTS, HASH_SLOTS = 4, 3
HASH_BUCKETS = 1 << 13
_LONGEST_WORD = 40
_STRETCHED = re.compile(r"(.)\1\1+")
_SHAPES = str.maketrans(
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789", "X" * 26 + "x" * 26 + "9" * 10
)


class WordIds:
    def __init__(self, models: Path) -> None:
        pieces = piece_tokenizer(models).model
        self._pieces_of, self._id_of = pieces.tokenize, pieces.token_to_id

    def __call__(self, text: str, key: str) -> list[int]:
        """A sign has no key."""
        text = text[:_LONGEST_WORD].encode(errors="replace").decode()
        spelling = _shortened(key[:_LONGEST_WORD]) if key else text[:1]
        whole = self._id_of(spelling)
        pieces = [piece.id for piece in self._pieces_of(spelling)] if whole is None else [whole]
        # Repeating the pieces to fill the slots makes their sum a mean.
        pieces = (
            [*pieces[:3], pieces[-1]] if len(pieces) > PIECE_SLOTS else (pieces * PIECE_SLOTS)[:PIECE_SLOTS]
        )
        shape = _shape_id(text.translate(_SHAPES))
        return [*pieces, _cue_id(f"<{spelling[:3]}"), _cue_id(f"{spelling[-3:]}>"), shape]


@lru_cache(4096)
def _shape_id(shape: str) -> int:
    return _cue_id(f"{_shortened(shape)[:6]} {min(len(shape), 5)}")


def _cue_id(cue: str) -> int:
    return PIECE_COUNT + zlib.crc32(cue.encode()) % HASH_BUCKETS


def _shortened(text: str) -> str:
    return _STRETCHED.sub(_twice, text)


def _twice(run: re.Match[str]) -> str:
    return run[0][:2]
