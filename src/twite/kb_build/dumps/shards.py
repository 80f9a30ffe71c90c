"""Reading a dump in parts, so that each can be parsed, and resumed, on its own."""

import bz2
import gzip
import mmap
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import BinaryIO, NamedTuple, cast

# MediaWiki stores at most 2 MB a page, and dumps break their SQL at about 1 MB a line.
LARGEST_RECORD = 64 << 20
_BLOCK = 1 << 20
_BZ2, _GZIP = b"BZh", b"\x1f\x8b"
# A stream's header and its first block's. Later blocks are not aligned to bytes.
_STREAM_START = b"BZh91AY&SY"
_FARTHEST_STREAM = 64 << 20
_SMALLEST, _LARGEST, _WANTED_SHARDS = 2 << 20, 64 << 20, 32


class Shard(NamedTuple):
    """A file's compressed bytes from `start` up to `end`, which hold whole records."""

    path: Path
    start: int
    end: int

    @property
    def is_last(self) -> bool:
        return self.end == self.path.stat().st_size


def open_dump(path: Path) -> BinaryIO:
    """By its first bytes, since files are often renamed."""
    with path.open("rb") as file:
        magic = file.read(3)
    opener = bz2.open if magic == _BZ2 else gzip.open if magic.startswith(_GZIP) else open
    return cast(BinaryIO, opener(path, "rb"))


def whole(path: Path) -> Shard:
    return Shard(path, 0, path.stat().st_size)


def split(path: Path, opening: bytes) -> list[Shard]:
    """Cut a bz2 file of many streams, without its index, at streams that start with a record's `opening`."""
    size = path.stat().st_size
    step = min(max(size // _WANTED_SHARDS, _SMALLEST), _LARGEST)
    starts = [0]
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        offset = step if content[:3] == _BZ2 else size
        while (
            offset < size and (found := content.find(_STREAM_START, offset, offset + _FARTHEST_STREAM)) >= 0
        ):
            if next(_decompressed(path, found, size), b"").lstrip().startswith(opening):
                starts.append(found)
            offset = found + step
    return [Shard(path, start, end) for start, end in pairwise([*starts, size])]


def blocks(shard: Shard) -> Iterator[bytes]:
    """The shard's bytes, decompressed."""
    with open_dump(shard.path) as stream:
        yield from (
            _decompressed(*shard)
            if isinstance(stream, bz2.BZ2File)
            else iter(lambda: stream.read(_BLOCK), b"")
        )


def whole_lines(shard: Shard) -> Iterator[bytes]:
    """The shard's bytes, in blocks that end where a line does."""
    rest = b""
    for block in blocks(shard):
        complete, newline, rest = (rest + block).rpartition(b"\n")
        if len(rest) > LARGEST_RECORD:
            raise ValueError(f"a line is longer than the limit of {LARGEST_RECORD >> 20} MB")
        yield complete + newline
    yield rest


def lines(shard: Shard) -> Iterator[bytes]:
    return (line for block in whole_lines(shard) for line in block.split(b"\n"))


def _decompressed(path: Path, start: int, end: int) -> Iterator[bytes]:
    """Unlike `bz2.open`, this takes damage after a whole stream as an error, not as the file's end."""
    stream, data = None, b""
    with path.open("rb") as file:
        file.seek(start)
        while True:
            if not data and (stream is None or stream.needs_input):
                data = file.read(min(_BLOCK, end - file.tell()))
                if not data:
                    break
            stream = stream or bz2.BZ2Decompressor()
            if block := stream.decompress(data, _BLOCK):
                yield block
            stream, data = (None, stream.unused_data) if stream.eof else (stream, b"")
    if stream is not None:
        raise EOFError("it ends in the middle of a compressed stream")
