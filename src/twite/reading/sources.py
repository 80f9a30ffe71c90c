"""The files that a path stands for: itself, or what a folder or a zip archive holds."""

import os
import re
import sys
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from twite.base.files import (
    JOURNAL_ENDING,
    REJECTS_ENDING,
    SETTINGS_ENDING,
    STANDARD_INPUT,
    UNFINISHED_ENDING,
    ending_of,
    stamp_of,
)
from twite.errors import TwiteError, cannot_read
from twite.reading.lines import display_name

FORMAT_BY_ENDING = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".xlsx": "xlsx",
    ".xlsm": "xlsx",
    ".parquet": "parquet",
    ".json": "json",
    ".jsonl": "json",
    ".ndjson": "json",
    ".js": "json",
}
_ADVICE_BY_ENDING = {
    **dict.fromkeys((".xls", ".ods", ".numbers"), "save it as .xlsx or CSV"),
    **dict.fromkeys((".tar", ".tgz", ".7z", ".rar"), "unpack it, and name the folder"),
}
_POSTS_OF_AN_ARCHIVE = re.compile(r"(?:.*/)?(?:(?:community-)?tweets?(?:-part\d+)?\.js|outbox\.json)")
_NOT_DATA = re.compile(r"(?:^|/)(?:\.|__MACOSX/|~\$|_SUCCESS|(?i:readme|licen[cs]e)(?:\.\w+)?$)")
_REST_OF_AN_ARCHIVE = re.compile(
    r"assets/|media_attachments/|data/.*(?:\.js$|_media/)|(?:actor|likes|bookmarks)\.json$"
)


class Source(NamedTuple):
    """A file, or a `member` of the zip archive at `path`."""

    path: str
    member: str | None = None

    @property
    def name(self) -> str:
        name = f"{self.path}/{self.member}" if self.member else display_name(self.path)
        return name.encode(errors="replace").decode()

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
        if self.member is None:
            path = Path(self.path).with_name(name)
            return Source(str(path)) if self.path != STANDARD_INPUT and path.is_file() else None
        member = str(PurePosixPath(self.member).with_name(name))
        return Source(self.path, member) if member in _members(self.path) else None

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


def find_sources(paths: Iterable[str]) -> tuple[list[Source], list[str]]:
    """The files to read, in order, and the names of those that a folder or an archive holds in vain."""
    sources: list[Source] = []
    passed_over: list[str] = []
    for path in paths:
        if path != STANDARD_INPUT and not os.path.exists(path):
            raise TwiteError(
                f"there is no file {path}" + ("; to link a text, use --text" if " " in path else "")
            )
        if advice := _ADVICE_BY_ENDING.get(ending_of(path)):
            raise TwiteError(f"Twite does not read {ending_of(path)} files such as {path}; {advice}")
        is_folder = path != STANDARD_INPUT and os.path.isdir(path)
        if not is_folder and not path.lower().endswith(".zip"):
            sources.append(Source(path))
            continue
        names = _files_under(Path(path)) if is_folder else _members(path)
        chosen, others = _choose([name for name in names if not _NOT_DATA.search(name)], is_folder)
        if not chosen:
            raise TwiteError(f"{path} holds no file of posts that Twite reads")
        passed_over += [f"{path}/{name}" for name in others]
        if is_folder:
            found, inner_others = find_sources(os.path.join(path, name) for name in chosen)
            sources += found
            passed_over += inner_others
        else:
            sources += [Source(path, name) for name in chosen]
    return sources, passed_over


def _files_under(folder: Path) -> list[str]:
    """Without Twite's own results, which a second run would otherwise link again."""

    def is_result(path: Path) -> bool:
        is_companion = path.name.endswith((SETTINGS_ENDING, REJECTS_ENDING, UNFINISHED_ENDING))
        return is_companion or any(
            os.path.exists(f"{path}{end}") for end in (SETTINGS_ENDING, JOURNAL_ENDING)
        )

    def refuse(error: OSError) -> None:
        raise cannot_read(error.filename, error)

    names = []
    for parent, folders, files in os.walk(folder, onerror=refuse):
        folders[:] = [name for name in folders if not is_result(Path(parent, name))]
        names += [Path(parent, name) for name in files if not is_result(Path(parent, name))]
    return [path.relative_to(folder).as_posix() for path in names]


def _archive(path: str) -> zipfile.ZipFile:
    """Opened once, since that reads the list of all its files."""
    return _opened(os.path.abspath(path), stamp_of(path))


@lru_cache(1)
def _opened(path: str, stamp: tuple[int, int]) -> zipfile.ZipFile:
    return zipfile.ZipFile(path)


def _members(path: str) -> list[str]:
    try:
        return [member.filename for member in _archive(path).infolist() if not member.is_dir()]
    except (OSError, zipfile.BadZipFile) as error:
        raise cannot_read(path, error) from error


def _choose(names: list[str], takes_zip: bool) -> tuple[list[str], list[str]]:
    """Of an account's archive only the posts are read, and never its private messages."""
    names = sorted(names, key=_natural_order)
    posts = [name for name in names if _POSTS_OF_AN_ARCHIVE.fullmatch(name)]
    roots = {re.sub(r"(?:(?<![^/])data/)?[^/]*$", "", name) for name in posts}
    endings = (FORMAT_BY_ENDING.keys() - {".js"}) | ({".txt", ".zip"} if takes_zip else {".txt"})
    outside = [
        name
        for name in names
        if not any(name.startswith(root) and _REST_OF_AN_ARCHIVE.match(name, len(root)) for root in roots)
    ]
    chosen = {*posts, *(name for name in outside if ending_of(name) in endings)}
    return [name for name in names if name in chosen], [name for name in outside if name not in chosen]


def _natural_order(name: str) -> list[str]:
    """So that tweets.js, tweets-part2.js and tweets-part10.js come in that order."""
    return [re.sub(r"\d+", lambda digits: digits[0].zfill(20), part) for part in re.split(r"[/.]", name)]
