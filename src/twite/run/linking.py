"""What a worker does with a piece of the input: it parses, links and serialises its posts."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from twite.linker import Linker
from twite.records import LinkedPost, Post
from twite.run.context import Sample, unpacked_collection
from twite.run.engine import local_engine
from twite.run.feeding import Parsed, Piece, batches_for, batches_in, size_of
from twite.run.parts import write_part
from twite.run.pseudonyms import Pseudonyms
from twite.run.recipe import Recipe, linker_from
from twite.run.repeats import RememberingLinker
from twite.writing.record_lines import read_record_lines, record_line


class Linked(NamedTuple):
    """What a piece holds, and its JSON Lines or their file. A part of Parquet has neither."""

    counts: Counter[str]
    lines: bytes = b""
    file: str | None = None


@dataclass(frozen=True)
class Task:
    """What all pieces of a run share. With a `folder`, the workers write there, which spares the pipe."""

    recipe: Recipe
    collection: bytes | None = None
    pseudonyms: Pseudonyms | None = None
    kept: tuple[str, ...] = ()
    folder: str | None = None
    as_parquet: bool = False

    def __call__(self, job: tuple[int, Piece]) -> Linked:
        number, piece = job
        counts = Counter[str]()
        lines = (self._lines(batch, counts) for batch in batches_in(piece))
        if self.folder is None:
            return Linked(counts, b"".join(lines))
        if self.as_parquet:
            write_part(self.folder, number, lines, self.kept)
            return Linked(counts)
        with open(path := os.path.join(self.folder, f"{number}.jsonl"), "wb") as file:
            file.writelines(lines)
        return Linked(counts, file=path)

    def _lines(self, batch: list[Post], counts: Counter[str]) -> bytes:
        linker = linker_from(self.recipe)
        posts = _remembering(self.recipe, self.collection).link_batch(batch)
        mentions = [mention for post in posts for mention in post.mentions]
        # Most handles are private people's, which no KB has.
        names = [mention for mention in mentions if mention.form not in ("handle", "reply")]
        counts.update(
            posts=len(posts),
            links=sum(mention.linked for mention in mentions),
            names=len(names),
            unlinked_names=sum(not mention.linked for mention in names),
            without_model=sum(not linker.has_model_for(post.lang or "") for post in posts),
        )
        return b"".join(map(record_line, map(self.pseudonyms.of_post, posts) if self.pseudonyms else posts))


def size_of_job(job: tuple[int, Piece]) -> int:
    return size_of(job[1])


def link_posts(linker: Linker, posts: Sequence[Post], workers: int) -> Iterator[LinkedPost]:
    """As `twite link` would link a file of these posts, but without the kept columns."""
    recipe = Recipe.of(linker)
    jobs = enumerate(Parsed([batch]) for batch in batches_for(linker, posts))
    with local_engine(workers if recipe.can_travel else 1) as engine:
        (sample := Sample(engine)).fill(posts)
        for _, linked in engine.map(Task(recipe, sample.learned(recipe)), jobs, size_of_job):
            yield from read_record_lines(linked.lines.splitlines(), ())


@lru_cache(1)
def _remembering(recipe: Recipe, collection: bytes | None) -> RememberingLinker:
    linker = linker_from(recipe)
    return RememberingLinker(
        linker.with_collection(unpacked_collection(collection)) if collection else linker
    )
