"""Word pieces, and the topic vectors that place a post or an entity by its pieces."""

from collections.abc import Sequence
from functools import cache
from itertools import chain
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

from twite.base import packaged
from twite.base.arrays import Array, Floats, Ints, bounds_of

PADDING = 0
PIECE_COUNT = 30_522
TOPIC_WIDTH = 96
# In a language's folder of models.
WORD_PIECES, TOPIC_VECTORS = "word-pieces.txt", "topic-vectors.npy"


@cache
def piece_tokenizer(folder: Path) -> Tokenizer:
    tokenizer = Tokenizer(models.WordPiece.from_file(str(folder / WORD_PIECES), unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer(lowercase=True)
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    return tokenizer


def pieces_of_texts(texts: Sequence[str]) -> tuple[Ints, Ints]:
    """The piece ids of all the texts end to end, and the bounds of each text."""
    ids = [
        text.ids for text in piece_tokenizer(packaged.DATA).encode_batch_fast(texts, add_special_tokens=False)
    ]
    return np.fromiter(chain.from_iterable(ids), np.int64), bounds_of([len(text) for text in ids])


@cache
def topic_vectors(folder: Path) -> Ints:
    """A vector for each piece. Telling pieces have long ones, and padding has zeros."""
    vectors: Ints = np.load(folder / TOPIC_VECTORS)
    return vectors


def topics_of_texts(texts: Sequence[str]) -> Array:
    return quantised(sums_of_groups(topic_vectors(packaged.DATA), *pieces_of_texts(texts)))


def sums_of_groups(vectors: Array, rows: Ints, bounds: Ints) -> Floats:
    """The sum of each group's rows of `vectors`, adding the nth row of every group at once."""
    sizes = np.diff(bounds)
    sums = np.zeros((len(sizes), TOPIC_WIDTH), np.float32)
    for nth in range(int(sizes.max(initial=0))):
        groups = np.flatnonzero(sizes > nth)
        sums[groups] += vectors[rows[bounds[groups] + nth]]
    return sums


class RunningTopics:
    """The totals of the topics of words, each of which is a pair of pieces.

    They are whole numbers, so that they carry no rounding from one post to the next. They run within
    blocks, all blocks in step, which is several times faster than `cumsum` down the rows.
    """

    _BLOCK = 32  # so many pairs of bytes cannot overflow 16 bits

    def __init__(self, vectors: Ints, pairs: Ints) -> None:
        padded = np.pad(pairs, ((1, -(len(pairs) + 1) % self._BLOCK), (0, 0)), constant_values=PADDING)
        left, right = padded.reshape(-1, self._BLOCK, 2).T
        self._within = np.add(vectors.take(left, 0), vectors.take(right, 0), dtype=np.int16)
        for nth in range(1, self._BLOCK):
            self._within[nth] += self._within[nth - 1]
        self._before_block = self._within[-1].cumsum(axis=0, dtype=np.int32) - self._within[-1]

    def before(self, words: Ints) -> Ints:
        block, nth = np.divmod(words, self._BLOCK)
        totals: Ints = self._before_block.take(block, 0) + self._within[nth, block]
        return totals


def quantised(vectors: Floats) -> Array:
    """Only a topic's direction matters, so each is scaled to fill the range of a byte."""
    largest = np.maximum(np.abs(vectors).max(axis=1, keepdims=True), 1e-6)
    scaled: Array = np.round(vectors * (127 / largest)).astype(np.int8)
    return scaled
