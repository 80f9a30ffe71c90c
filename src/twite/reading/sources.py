"""A file to read: one on disk, a member of a zip archive, or standard input."""

import io
import os
import sys
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from pathlib import Path
from typing import IO, Any, NamedTuple

from twite.base.files import STANDARD_INPUT, stamp_of
from twite.errors import TwiteError, cannot_read

FORMAT_BY_ENDING = {
    **dict.fromkeys((".json", ".jsonl", ".ndjson", ".js"), "json"),
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".xlsx": "xlsx",
    ".xlsm": "xlsx",
    ".parquet": "parquet",
}


class Source(NamedTuple):
    """A file, or a `member` of the zip archive at `path`."""

    path: str
    member: str | None = None

    @property
    def name(self) -> str:
        name = f"{self.path}/{self.member}" if self.member else self.path
        return "standard input" if name == STANDARD_INPUT else name.encode(errors="replace").decode()

    @property
    def own_path(self) -> Path:
        """From the root of its disk or its archive."""
        return Path("/", self.member) if self.member else Path(os.path.abspath(self.path))

    @property
    def is_stream(self) -> bool:
        """Whether it can be read only once."""
        return self.path == STANDARD_INPUT or not os.path.isfile(self.path) or self.path.startswith("/dev/fd")

    @property
    def size(self) -> int:
        if self.member is None:
            return os.path.getsize(self.path)
        return _archive(self.path).getinfo(self.member).file_size

    def beside(self, name: str | Path) -> "Source | None":
        """The file of this name in the same folder, or at this path from the root."""
        path = self.own_path.parent / name
        if self.member is None:
            return Source(str(path)) if self.path != STANDARD_INPUT and os.path.isfile(path) else None
        member = path.as_posix()[1:]
        return Source(self.path, member) if member in members_of(self.path) else None

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with ExitStack() as stack:
            try:
                if self.member is not None:
                    file = stack.enter_context(_archive(self.path).open(self.member))
                elif self.path == STANDARD_INPUT:
                    # Left open: closing it would wait for a thread that is reading it.
                    file = os.fdopen(sys.stdin.fileno(), "rb", closefd=False)
                else:
                    file = stack.enter_context(open(self.path, "rb"))
            except (OSError, zipfile.BadZipFile, RuntimeError) as error:
                raise cannot_read(self.name, error) from error
            yield file

    def unpacked(self, file: IO[bytes]) -> io.BufferedReader:
        """What `open` gave, without any compression."""
        from xopen import xopen

        try:
            stream: Any = xopen(file, "rb", threads=0)
            stream.peek(4)
        except Exception as error:  # each decompressor has errors of its own
            raise TwiteError(
                f"{self.name} is damaged, or not compressed as its name says ({error})"
            ) from error
        return stream  # type: ignore[no-any-return]


def members_of(path: str) -> frozenset[str]:
    try:
        return _opened(os.path.abspath(path), stamp_of(path))[1]
    except (OSError, zipfile.BadZipFile) as error:
        raise cannot_read(path, error) from error


def _archive(path: str) -> zipfile.ZipFile:
    return _opened(os.path.abspath(path), stamp_of(path))[0]


@lru_cache(1)
def _opened(path: str, stamp: tuple[int, int]) -> tuple[zipfile.ZipFile, frozenset[str]]:
    """Once, since opening reads the list of all its files."""
    archive = zipfile.ZipFile(path)
    return archive, frozenset(member.filename for member in archive.infolist() if not member.is_dir())
