"""A batch of posts, with the analysis that taggers and methods share."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np

from twite.base.arrays import Floats, Ints, unit_rows
from twite.errors import TwiteError
from twite.kb.respelling import Respeller
from twite.kb.store import KnowledgeBase
from twite.linking.collection import NO_COLLECTION
from twite.linking.collection_index import CollectionIndex
from twite.linking.matches import find_matches
from twite.linking.profiles import Matches
from twite.records import Post
from twite.text.pieces import RunningTopics
from twite.text.tokenizer import Tokenizer
from twite.text.tokens import Role

# Enough to spread the fixed cost of a batch, and few enough to stay in the processor's cache.
BATCH_POSTS = 256
BATCH_CHARACTERS = 160 * BATCH_POSTS


class Batch:
    def __init__(
        self,
        posts: Sequence[Post],
        kb: KnowledgeBase,
        tokenize: Tokenizer,
        collection: CollectionIndex | None = None,
        respeller: Respeller | None = None,
    ) -> None:
        self.collection = collection or CollectionIndex(NO_COLLECTION, kb)
        self.respeller = respeller or Respeller(kb)
        self.language = tokenize.language
        self.posts = posts
        self.kb = kb
        self.tokens = tokenize([post.text for post in posts])
        self._tokenize = tokenize

    @cached_property
    def matches(self) -> Matches:
        return find_matches(self.kb, self.tokens)

    @cached_property
    def _topic_totals(self) -> RunningTopics:
        # A word's topic is that of its first two pieces; punctuation and addresses have none.
        pieces = self.tokens.ids[:, :2] * (self.tokens.role <= Role.TAG_REST)[:, None]
        return RunningTopics(self._tokenize.topic_vectors, pieces)

    def topic_between(self, start: Ints, end: Ints) -> Floats:
        """The sum of the topics of each run of tokens, with `end` excluded."""
        totals = self._topic_totals
        topics: Floats = (totals.before(end) - totals.before(start)).astype(np.float64)
        return topics

    @cached_property
    def topics(self) -> Floats:
        """By post, the direction of its topic."""
        return unit_rows(self.topic_between(self.tokens.bounds[:-1], self.tokens.bounds[1:]))

    def halves(self) -> list[tuple[int, "Batch"]]:
        """Each with the number of its first post."""
        middle = len(self.posts) // 2
        parts = ((0, self.posts[:middle]), (middle, self.posts[middle:]))
        return [
            (first, Batch(posts, self.kb, self._tokenize, self.collection, self.respeller))
            for first, posts in parts
        ]


def batches_of(
    posts: Iterable[Post | None], size: int = BATCH_POSTS, most_characters: int = BATCH_CHARACTERS
) -> Iterator[list[Post]]:
    """A `None` marks a pause in the input: it ends the batch, and is passed on as an empty one."""
    batch: list[Post] = []
    characters = 0
    try:
        for post in posts:
            if post is not None:
                batch.append(post)
                characters += len(post.text)
            if batch and (post is None or len(batch) >= size or characters >= most_characters):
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
