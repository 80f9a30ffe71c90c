"""Cutting files of JSON Lines and Parquet into parts, without parsing them."""

import io
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import IO, TYPE_CHECKING, NamedTuple

from twite.base.files import COMPRESSED_ENDINGS
from twite.errors import TwiteError
from twite.reading.parts import Reject, Tally, read_part
from twite.reading.plans import Plan
from twite.reading.reader import PostReader
from twite.reading.sources import Source
from twite.records import Post

if TYPE_CHECKING:
    import pyarrow as pa

# Enough that a worker seldom waits for its next job.
POSTS_A_JOB = 900
_FIRST_BLOCK, _LARGEST_BLOCK, _LONGEST_SEARCH = 16_000, 4_000_000, 8_000_000
# Each job costs the first process time, so a file with enough for all cores has larger ones, in bytes.
_FEWEST_JOBS, _LARGEST_JOB = 64, 1_000_000
# On a cluster: about this many parts, within these sizes in bytes.
_PARTS, _SMALLEST_PART, _LARGEST_PART = 256, 250_000, 32_000_000
# A cluster is not kept waiting for one worker that has more than this share of the input.
_LARGEST_SHARE = 1 / 8
_BYTES_A_POST = 250


class CannotCutError(TwiteError):
    """The input is odd or damaged in a way that only one reader, going from its start, can judge."""

    def __str__(self) -> str:
        # Users see it only in the second pass.
        return "the input has changed or become unreadable since it was first read"


class RowRange(NamedTuple):
    """Of Parquet, counted from the start of these row groups."""

    groups: range
    start: int
    stop: int


# What a worker reads for itself: a range of bytes, of rows, or with `None` the whole file. Lines of a
# compressed file can be reached only from its start, so they are sent as bytes.
Content = range | RowRange | None | bytes


@dataclass
class Part:
    """It ends at `position` among the bytes of all inputs."""

    source: Source
    plan: Plan
    is_one_of_many: bool
    content: Content
    position: int
    is_first: bool
    first_row: int = 1
    lines_read: int = 0

    def items(self, tally: Tally) -> Iterator[Post | Reject]:
        """A reject's line is counted from the start of the part."""
        for block in self._blocks():
            yield from read_part(
                self.source,
                self.plan,
                block,
                tally,
                first_line=self.lines_read + 1,
                first_row=self.first_row + tally.rows,
                is_one_of_many=self.is_one_of_many,
            )
            if isinstance(block, bytes):
                self.lines_read += block.count(b"\n") + block.count(b"\r") - block.count(b"\r\n")
            else:
                self.lines_read = tally.rows

    def _blocks(self) -> Iterator["bytes | pa.RecordBatch | None"]:
        if isinstance(self.content, RowRange):
            yield from _walk_in(self.source, self.content.groups).between(
                self.content.start, self.content.stop
            )
        elif isinstance(self.content, range):
            with self.source.open() as file:
                stream = self.source.unpacked(file)
                start, end = (_record_start(stream, at) for at in (self.content.start, self.content.stop))
                stream.seek(start)
                yield stream.read(end - start)
        else:
            yield self.content


def part_size(sources: Sequence[Source]) -> int:
    """On a cluster. It depends on the input alone, so that a run can go on with other workers."""
    total = sum(_LARGEST_PART * 20 if source.is_stream else source.size for source in sources)
    return min(max(total // _PARTS, _SMALLEST_PART), _LARGEST_PART)


def parts_of(reader: PostReader, *, on_cluster: bool) -> Iterator[Part]:
    """Raises `CannotCutError`. Workers read for themselves wherever they can."""
    sources, before = reader.sources, 0
    size = part_size(sources) if on_cluster else 0
    largest = max(size, _LARGEST_SHARE * sum(source.size for source in sources)) if on_cluster else -1
    if not all(reader.plan_of(source).can_be_cut or source.size <= largest for source in sources):
        raise CannotCutError
    for source in sources:
        plan = reader.plan_of(source)
        for number, (content, share) in enumerate(_cut(source, plan, size, largest)):
            yield Part(source, plan, len(sources) > 1, content, before + int(share * source.size), not number)
        before += source.size


def _cut(source: Source, plan: Plan, size: int, largest: float) -> Iterator[tuple[Content, float]]:
    """Each content, and the share of the file that is done with it. A `size` of 0 is for one machine."""
    total = source.size
    posts = _posts_a_job(total, size)
    is_packed = bool(source.member) or source.path.lower().endswith(COMPRESSED_ENDINGS)
    if total <= largest and (total <= size or is_packed or not plan.can_be_cut):
        yield None, 1
        return
    with source.open() as file:
        if plan.format == "parquet":
            yield from _cut_rows(file, total, size, largest)
        elif (stream := source.unpacked(file)) is file and not is_packed:
            size = size or _bytes_for(posts, stream.read(_FIRST_BLOCK))
            for start in range(0, total, size):
                yield range(start, min(start + size, total)), min((start + size) / total, 1)
        else:
            yield from ((block, file.tell() / total) for block in _line_blocks(stream, posts))


def _posts_a_job(total: int, size: int) -> int:
    block = min(size, _LARGEST_BLOCK) or min(total // _FEWEST_JOBS, _LARGEST_JOB)
    return POSTS_A_JOB * max(block // (_BYTES_A_POST * POSTS_A_JOB), 1)


def _cut_rows(file: IO[bytes], total: int, size: int, largest: float) -> Iterator[tuple[RowRange, float]]:
    import pyarrow.parquet as pq

    try:
        about = pq.read_metadata(file)
    except (OSError, ValueError) as error:
        raise CannotCutError from error
    bytes_a_row = total / max(about.num_rows, 1)
    posts = _posts_a_job(about.num_rows * _BYTES_A_POST, size)
    first = taken = done = 0
    for end in range(1, about.num_row_groups + 1):
        taken += about.row_group(end - 1).num_rows
        if taken >= max(size / max(bytes_a_row, _BYTES_A_POST), POSTS_A_JOB) or end == about.num_row_groups:
            step = taken if taken * bytes_a_row <= largest else posts
            for start in range(0, taken, max(step, 1)):
                stop = min(start + step, taken)
                yield RowRange(range(first, end), start, stop), (done + stop) / about.num_rows
            first, taken, done = end, 0, done + taken


class _RowWalk:
    """Row groups can be entered only at their start, so a worker keeps its place for its next part."""

    def __init__(self, source: Source, groups: range) -> None:
        self._source, self._groups = source, groups
        self._batches, self._place = self._from_start(), 0

    def between(self, start: int, stop: int) -> Iterator["pa.RecordBatch"]:
        """The batches that begin there."""
        if self._place > start:
            self._batches, self._place = self._from_start(), 0
        while self._place < stop:
            place, batch = self._place, next(self._batches, None)
            if batch is None:
                raise CannotCutError
            self._place += len(batch)
            if place >= start:
                yield batch

    def _from_start(self) -> Iterator["pa.RecordBatch"]:
        import pyarrow as pa
        import pyarrow.parquet as pq

        with self._source.open() as file, suppress(pa.ArrowException, OSError):
            table = pq.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
            yield from table.iter_batches(POSTS_A_JOB, list(self._groups), use_threads=False)


_walk_in = lru_cache(1)(_RowWalk)


def _line_blocks(stream: io.BufferedReader, lines: int) -> Iterator[bytes]:
    size = _FIRST_BLOCK * lines // POSTS_A_JOB
    try:
        while block := stream.read(size):
            block += _up_to_a_record(stream)
            size = _bytes_for(lines, block[-_FIRST_BLOCK:])
            yield block
    except Exception as error:  # each decompressor has errors of its own
        raise CannotCutError from error


def _bytes_for(lines: int, sample: bytes) -> int:
    return min(len(sample) * lines // (sample.count(b"\n") + 1), _LARGEST_BLOCK) + 1


def _record_start(stream: io.BufferedReader, offset: int) -> int:
    stream.seek(offset)
    return offset and offset + len(_up_to_a_record(stream))


def _up_to_a_record(stream: io.BufferedReader) -> bytes:
    """As far as a line that opens an object after one that closes an object, or the end."""
    passed = bytearray()
    while line := stream.readline(_LONGEST_SEARCH):
        passed += line
        if len(passed) >= _LONGEST_SEARCH:
            raise CannotCutError
        if passed[-100:].rstrip().endswith(b"}") and stream.peek(1).startswith(b"{"):
            break
    return bytes(passed)
