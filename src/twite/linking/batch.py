"""A batch of posts, with the analysis that taggers and methods share."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Self

import numpy as np

from twite.base.arrays import Floats, Ints
from twite.errors import TwiteError
from twite.kb.store import KnowledgeBase
from twite.linking.matches import Matches, find_matches
from twite.records import Post
from twite.text.pieces import TOPIC_WIDTH
from twite.text.tokens import Tokenizer
from twite.text.word_ids import topic_of_tokens, word_ids

# Enough to spread the fixed cost of a batch, and few enough to stay in the processor's cache.
BATCH_POSTS = 256
_CHARACTERS_A_POST = 160


class Batch:
    def __init__(self, posts: Sequence[Post], matches: Matches) -> None:
        self.posts = posts
        self.matches = matches
        self.kb = matches.kb
        self.tokens = matches.tokens
        self.word_ids: Ints = word_ids(self.tokens.words)
        # Whole numbers, so that a running total carries no rounding from one post to the next.
        self._topic_totals = np.zeros((len(self.tokens) + 1, TOPIC_WIDTH), np.int32)
        np.cumsum(topic_of_tokens(self.word_ids, self.tokens), axis=0, out=self._topic_totals[1:])

    def topic_between(self, start: Ints, end: Ints) -> Floats:
        """The sum of the topics of each run of tokens, with `end` excluded."""
        topics: Floats = (self._topic_totals[end] - self._topic_totals[start]).astype(np.float64)
        return topics

    @classmethod
    def of(cls, posts: Sequence[Post], kb: KnowledgeBase, tokenize: Tokenizer) -> Self:
        return cls(posts, find_matches(kb, tokenize([post.text for post in posts])))


def batches_of(posts: Iterable[Post | None], size: int = BATCH_POSTS) -> Iterator[list[Post]]:
    """A `None` marks a pause in the input: it ends the batch, and is passed on as an empty one."""
    batch: list[Post] = []
    characters = 0
    try:
        for post in posts:
            if post is not None:
                batch.append(post)
                characters += len(post.text)
            if batch and (post is None or len(batch) >= size or characters >= size * _CHARACTERS_A_POST):
                yield batch
                batch, characters = [], 0
            if post is None:
                yield []
    except TwiteError:
        # The posts before a bad one still get their results.
        yield batch
        raise
    if batch:
        yield batch
