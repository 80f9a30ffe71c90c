"""The input as jobs for the workers, and the first pass over it, where one is needed."""

import tempfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

import msgspec

from twite.linker import Linker
from twite.linking.batch import batches_of
from twite.reading.parts import Reject, Tally
from twite.reading.reader import PostReader
from twite.reading.text import ENCODING_IS
from twite.records import Post
from twite.run.context import Sample, packed_sample
from twite.run.cutting import POSTS_A_JOB, CannotCutError, Part, part_size, parts_of
from twite.run.engine import Engine
from twite.run.pauses import with_pauses
from twite.run.progress import Progress
from twite.run.recipe import is_pipe

_CHARACTERS_A_BATCH = 200_000
# Below this many bytes, a first pass would cost more than the workers' parsing saves.
_SMALLEST_CUT = 100_000
_MOST_BATCHES_A_JOB = 20


class Parsed(NamedTuple):
    """Posts that this process has read, in the batches that the method wants."""

    batches: list[list[Post]]
    position: int = 0


Piece = Part | Parsed


def batches_for(linker: Linker, posts: Iterable[Post | None]) -> Iterator[list[Post]]:
    """A `None` marks a pause in the input, and gives an empty batch."""
    if linker.links_posts_apart:
        return batches_of(posts, POSTS_A_JOB, _CHARACTERS_A_BATCH)
    return linker.batches(posts)


def batches_in(piece: Piece) -> Iterable[list[Post]]:
    if isinstance(piece, Parsed):
        return piece.batches
    posts = (item for item in piece.items(Tally()) if isinstance(item, Post))
    return batches_of(posts, 2 * POSTS_A_JOB, 2 * _CHARACTERS_A_BATCH)


def size_of(piece: Piece) -> int:
    """In characters, roughly."""
    if isinstance(piece, Part):
        return _CHARACTERS_A_BATCH
    return sum(len(post.text) for batch in piece.batches for post in batch)


def checksum_after(piece: Piece, so_far: int) -> int:
    """Of the posts, since a pipe has no checksum of its own, or of where a file was cut."""
    return zlib.crc32(
        msgspec.json.encode(piece.first_row if isinstance(piece, Part) else piece.batches), so_far
    )


@dataclass(frozen=True)
class Feed:
    """`given` are the posts of --text."""

    reader: PostReader
    given: list[Post]
    linker: Linker
    engine: Engine
    progress: Progress
    on_cluster: bool = False

    def pieces(
        self, on_reject: Callable[[Reject], object], sample: Sample | None, *, is_live: bool = False
    ) -> Iterator[Piece | None]:
        """The sample is filled when this returns. With `is_live`, a `None` marks each pause in the input."""
        reader, sources = self.reader, self.reader.sources
        is_large = not any(map(is_pipe, sources)) and sum(each.size for each in sources) >= _SMALLEST_CUT
        if is_large and self.linker.links_posts_apart:
            try:
                return self._parts(self._survey(on_reject, sample))
            except CannotCutError:
                pass
        posts: Iterable[Post] = self.given or reader.posts(on_reject)
        if sample:
            sample.fill(self.progress.of_reading(posts, reader))
            reader = reader.again()
            posts = self.given or reader.posts(lambda _: None)
        return self._parsed(with_pauses(posts) if is_live else posts, reader)

    def _parsed(self, posts: Iterable[Post | None], reader: PostReader) -> Iterator[Parsed | None]:
        wanted = 1 + part_size(reader.sources) // _CHARACTERS_A_BATCH if self.on_cluster else 1
        batches = batches_for(self.linker, posts)
        while taken := list(islice(batches, min(wanted, _MOST_BATCHES_A_JOB))):
            yield Parsed(taken, reader.bytes_read) if any(taken) else None

    def _parts(self, first_rows: list[int]) -> Iterator[Part]:
        # Whatever has been added to a file since the survey is left.
        for part, first_row in zip(
            parts_of(self.reader, on_cluster=self.on_cluster), first_rows, strict=False
        ):
            yield replace(part, first_row=first_row)

    def _survey(self, on_reject: Callable[[Reject], object], sample: Sample | None) -> list[int]:
        """The workers parse every part, to count its rows. Nothing is told unless all goes well."""
        total, first_rows = Tally(), []
        lines, rows, is_told = 0, 0, False
        parts = parts_of(self.reader, on_cluster=self.on_cluster)
        jobs = ((part, sample.highest_mark if sample else None) for part in parts)
        with tempfile.TemporaryFile() as rejects:
            for (part, _), seen in self.engine.map(_surveyed, jobs):
                if part.is_first:
                    lines, rows, is_told = 0, 0, False
                first_rows.append(rows + 1)
                for reject in seen.rejects:
                    reject.line, reject.row = reject.line + lines, reject.row + rows
                    rejects.write(msgspec.json.encode(reject) + b"\n")
                lines, rows = lines + seen.lines, rows + seen.tally.rows
                total.counts.update(seen.tally.counts)
                total.rows, total.filled = total.rows + seen.tally.rows, total.filled | seen.tally.filled
                if not is_told and (is_told := bool(seen.tally.remarks)):
                    total.remarks += seen.tally.remarks
                # The ordinary reader says what is wrong with an input that opens with no post.
                if total.counts["rejected"] and not total.counts["posts_read"]:
                    raise CannotCutError
                if sample:
                    sample.add(seen.sample)
                self.progress.show("reading", total.counts["posts_read"], part.position)
            self.reader.add(total)
            rejects.seek(0)
            for line in rejects:
                on_reject(msgspec.json.decode(line, type=Reject))
        self.reader.check_end()
        return first_rows


class _Surveyed(NamedTuple):
    tally: Tally
    lines: int
    rejects: list[Reject]
    sample: tuple[int, bytes]


def _surveyed(job: tuple[Part, int | None]) -> _Surveyed:
    (part, highest_mark), tally, rejects = job, Tally(), []

    def posts() -> Iterator[Post]:
        for item in part.items(tally):
            if isinstance(item, Reject):
                rejects.append(item)
            else:
                yield item

    sample = packed_sample(posts(), highest_mark)
    # An encoding is told from the whole file, and may hang on the lines before.
    if part.content is not None and any(remark.startswith(ENCODING_IS) for _, remark in tally.remarks):
        raise CannotCutError
    return _Surveyed(tally, part.lines_read, rejects, sample)
