"""From batches of posts to their records. The workers do all of it."""

from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from functools import lru_cache, partial
from typing import NamedTuple

from twite.linker import Linker
from twite.linking.batch import batches_of
from twite.records import LinkedPost, Post
from twite.run.engine import Engine, local_engine
from twite.run.pseudonyms import Pseudonyms
from twite.run.recipe import Recipe, linker_from
from twite.run.repeats import RememberingLinker
from twite.writing.record_lines import read_record_lines, record_line

# Enough that a worker seldom waits for its next job.
_POSTS_A_JOB, _CHARACTERS_A_JOB = 512, 120_000


class Linked(NamedTuple):
    """A batch as JSON Lines, and how many `posts`, `mentions` and `links` it has."""

    lines: bytes
    counts: Counter[str]


def batches_for(linker: Linker, posts: Iterable[Post | None]) -> Iterator[list[Post]]:
    """A `None` marks a pause in the input, and gives an empty batch."""
    if linker.links_posts_apart:
        return batches_of(posts, _POSTS_A_JOB, _CHARACTERS_A_JOB)
    return linker.batches(posts)


def link_batches(
    engine: Engine, recipe: Recipe, batches: Iterable[list[Post]], pseudonyms: Pseudonyms | None = None
) -> Generator[Linked, None, None]:
    return engine.map(partial(_link, recipe, pseudonyms), (batch or None for batch in batches), _size_of)


def link_posts(linker: Linker, posts: Iterable[Post], workers: int) -> Iterator[LinkedPost]:
    """As `linker.link_many`, on several cores, and without the kept columns."""
    recipe = Recipe.of(linker)
    with local_engine(workers if recipe.can_travel else 1) as engine:
        for linked in link_batches(engine, recipe, batches_for(linker, posts)):
            yield from read_record_lines(linked.lines.splitlines(), ())


def _size_of(batch: list[Post]) -> int:
    return sum(len(post.text) for post in batch)


def _link(recipe: Recipe, pseudonyms: Pseudonyms | None, batch: list[Post]) -> Linked:
    posts = _remembering(recipe).link_batch(batch)
    mentions = [mention for post in posts for mention in post.mentions]
    counts = Counter(posts=len(posts), links=sum(mention.linked for mention in mentions))
    return Linked(b"".join(map(record_line, map(pseudonyms.of_post, posts) if pseudonyms else posts)), counts)


@lru_cache(1)
def _remembering(recipe: Recipe) -> RememberingLinker:
    return RememberingLinker(linker_from(recipe))
