"""Each word as a fixed row of ids: four word pieces, then hashes of its letters and shape."""

import re
import zlib
from collections.abc import Sequence
from functools import lru_cache
from struct import Struct

import numpy as np

from twite.base.arrays import Ints
from twite.text.pieces import PIECE_COUNT, piece_tokenizer, topic_vectors
from twite.text.tokens import Role, Tokens, Word

PIECE_SLOTS, HASH_SLOTS = 4, 3
HASH_BUCKETS = 1 << 13
_ROW = Struct(f"<{PIECE_SLOTS + HASH_SLOTS}i")
_LONGEST_WORD = 40
_STAND_INS: dict[int, Word] = {
    Role.HANDLE: Word("@", "", Role.HANDLE),
    Role.CASHTAG: Word("$", "", Role.CASHTAG),
    Role.ADDRESS: Word("url", "url", Role.ADDRESS),
}
_STRETCHED = re.compile(r"(.)\1{2,}")
_SHAPES = str.maketrans(
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789", "X" * 26 + "x" * 26 + "9" * 10
)


def word_ids(words: Sequence[Word]) -> Ints:
    return np.frombuffer(b"".join(map(_row, words)), "<i4").reshape(-1, PIECE_SLOTS + HASH_SLOTS)


def topic_of_tokens(ids: Ints, tokens: Tokens) -> Ints:
    """A word's topic is that of its first two pieces; punctuation and addresses have none."""
    is_word = tokens.role <= Role.TAG_REST
    vectors = topic_vectors()
    topics: Ints = vectors[ids[:, 0] * is_word].astype(np.int32) + vectors[ids[:, 1] * is_word]
    return topics


@lru_cache(60_000)
def _row(word: Word) -> bytes:
    text, key, role = _STAND_INS.get(word.role, word)
    text = text[:_LONGEST_WORD].encode(errors="replace").decode()
    spelling = _STRETCHED.sub(r"\1\1", key[:_LONGEST_WORD]) if key and role != Role.SYMBOL else text[:1]
    pieces = [piece.id for piece in piece_tokenizer().model.tokenize(spelling)]
    # Repeating the pieces to fill the slots makes their sum a mean.
    pieces = [*pieces[:3], pieces[-1]] if len(pieces) > PIECE_SLOTS else (pieces * PIECE_SLOTS)[:PIECE_SLOTS]
    shape = _STRETCHED.sub(r"\1\1", text.translate(_SHAPES))[:6]
    cues = (f"<{spelling[:3]}", f"{spelling[-3:]}>", f"{shape} {min(len(text), 5)}")
    return _ROW.pack(*pieces, *(PIECE_COUNT + zlib.crc32(cue.encode()) % HASH_BUCKETS for cue in cues))
