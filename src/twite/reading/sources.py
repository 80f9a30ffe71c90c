"""A file to read: one on disk, a member of a zip archive, or standard input."""

import io
import os
import sys
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from pathlib import Path, PurePosixPath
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

    def beside(self, name: str) -> "Source | None":
        """The file of this name in the same folder."""
        path = self.own_path.with_name(name)
        if not self.has_beside(path):
            return None
        return Source(self.path, path.as_posix()[1:]) if self.member else Source(str(path))

    def has_beside(self, path: Path) -> bool:
        """Whether its disk or its archive has a file or a folder at this path from the root."""
        if self.member is None:
            return self.path != STANDARD_INPUT and os.path.exists(path)
        return path.as_posix()[1:] in _opened(os.path.abspath(self.path), stamp_of(self.path))[1]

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


def members_of(path: str) -> list[str]:
    try:
        return [member.filename for member in _archive(path).infolist() if not member.is_dir()]
    except (OSError, zipfile.BadZipFile) as error:
        raise cannot_read(path, error) from error


def _archive(path: str) -> zipfile.ZipFile:
    return _opened(os.path.abspath(path), stamp_of(path))[0]


@lru_cache(1)
def _opened(path: str, stamp: tuple[int, int]) -> tuple[zipfile.ZipFile, frozenset[str]]:
    """Once, since opening reads the list of all its files. With the paths of its files and folders."""
    archive = zipfile.ZipFile(path)
    paths = map(PurePosixPath, archive.namelist())
    return archive, frozenset(str(each) for path in paths for each in (path, *path.parents))
