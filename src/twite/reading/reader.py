"""The posts of any number of files, with an account of whatever was not a post."""

import json
import os
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, suppress
from functools import lru_cache, partial
from itertools import islice
from typing import IO, Any

import msgspec

from twite.errors import TwiteError, UsageError, cannot_read
from twite.reading import INPUT_FORMATS
from twite.reading.columns import NO_COLUMN, ROLES
from twite.reading.entries import Entry
from twite.reading.fields import to_post
from twite.reading.files import OpenFile, ReadOptions
from twite.reading.platforms import NO_POST
from twite.reading.sources import Source, find_sources
from twite.reading.times import DateOrder
from twite.records import Post

# Twitter's marks for a post of only links, tags or emoji.
_NO_LANGUAGE = {"und", "zxx", "qme", "qam", "qct", "qht", "qst", "art"}
# If this many records open the input and none is a post, the fault is the file's or an option's.
_HOPELESS = 1000
_LONGEST_SHOWN = 100_000
_MOST_REMARKS = 20
Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]


class Reject(msgspec.Struct):
    """A record that is no post. `record` is its text, or the start of a very long one."""

    file: str
    line: int
    row: int
    reason: str
    record: str

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}: {self.reason}"


def refuse(reject: Reject) -> None:
    raise TwiteError(str(reject))


class PostReader:
    def __init__(
        self, paths: Iterable[str], options: ReadOptions, tell: Callable[[str], None] = lambda _: None
    ) -> None:
        self.sources, self.passed_over = find_sources(paths)
        self.options = options
        self.counts: Counter[str] = Counter()
        self.remarks: list[str] = []
        self.never_filled = set(options.keep)
        self.never_found = {role for role, name in options.columns.items() if name != NO_COLUMN}
        self._tell = tell
        self._bytes_before = 0
        self._file: IO[bytes] | None = None

    @property
    def bytes_read(self) -> int:
        with suppress(OSError, ValueError):
            return self._bytes_before + (self._file.tell() if self._file else 0)
        return self._bytes_before

    def check(self) -> None:
        """Fail now, not hours into a run, on a later file whose columns cannot be told."""
        for source in self.sources[1:]:
            if not source.is_stream:
                with closing(self._entries(source, lambda _: None)) as entries:
                    list(islice(entries, 1))

    def posts(self, on_reject: Callable[[Reject], object] = refuse) -> Iterator[Post]:
        # Rejects wait for the first post, since an input without any gets one message instead.
        held: list[Reject] | None = []
        for item in self._items():
            if isinstance(item, Reject):
                self.counts["rejected"] += 1
                if held is None or on_reject is refuse:
                    on_reject(item)
                elif len(held) < _HOPELESS:
                    held.append(msgspec.structs.replace(item, record=item.record[:10_000]))
                else:
                    break
                continue
            for reject in held or ():
                on_reject(reject)
            held = None
            if self._is_wanted(item):
                yield item
        if held:
            raise TwiteError(
                f"{held[0]}"
                + (f" (and none of the next {len(held) - 1:,} records is a post)" if held[1:] else "")
            )
        if self.counts["unmarked_language"] and self.counts["unmarked_language"] == self.counts["posts_read"]:
            raise TwiteError("the input marks no post's language, so --lang kept none; see --lang-column")

    def _items(self) -> Iterator[Post | Reject]:
        for source in self.sources:
            name = source.name
            tell = partial(self._remark, name)
            origin = ""
            for row, (entry, order) in enumerate(self._entries(source, tell), 1):
                if entry.value is NO_POST:
                    self.counts["other_events"] += 1
                    continue
                if not origin and not entry.fault and entry.value.origin:
                    tell(origin := str(entry.value.origin))
                yield self._item(entry, name, row, order)
            self._bytes_before += 0 if source.is_stream else source.size

    def _entries(
        self, source: Source, tell: Callable[[str], None]
    ) -> Generator[tuple[Entry, DateOrder | None], None, None]:
        with source.open() as self._file:
            try:
                file = OpenFile(source, self._file, self.options, tell)
                for entry in file:
                    yield entry, file.date_order
            except TwiteError as error:
                raise TwiteError(f"{source.name}: {error}") from error
            except (OSError, EOFError, RecursionError) as error:
                raise cannot_read(source.name, error) from error

    def _item(self, entry: Entry, name: str, row: int, order: DateOrder | None) -> Post | Reject:
        if entry.fault:
            return Reject(name, entry.line, row, _shown(entry.fault), _shown(entry.value))
        try:
            post = to_post(entry.value, self.options.keep + self.options.keep_if_present, order, self.counts)
        except (TwiteError, ValueError, msgspec.ValidationError, RecursionError) as error:
            return Reject(
                name, entry.line, row, _shown(str(error)), _shown(entry.value.record or entry.value.text)
            )
        post.row, post.file = row, name if len(self.sources) > 1 else None
        post.id = post.id or (f"{name}:{row}" if post.file else str(row))
        if self.never_found:
            self.never_found = {role for role in self.never_found if getattr(entry.value, role) is None}
        if self.never_filled:
            self.never_filled -= {name for name, value in post.kept.items() if value is not None}
        return post

    def _is_wanted(self, post: Post) -> bool:
        self.counts["posts_read"] += 1
        tag, language = _language(post.lang)
        if not self.options.lang:
            self.counts["not_english"] += language != "en" and language not in _NO_LANGUAGE
            return True
        is_wanted = language in self.options.lang or tag in self.options.lang
        self.counts["other_language" if post.lang else "unmarked_language"] += not is_wanted
        return is_wanted

    def _remark(self, name: str, remark: str) -> None:
        """Each choice is told once, however many files share it."""
        if remark not in self.remarks and len(self.remarks) < _MOST_REMARKS:
            self.remarks.append(remark)
            self._tell(f"Reading {name}: {remark}")


@lru_cache(1024)
def _language(marked: str | None) -> tuple[str, str]:
    """Its whole tag, as in "pt-br", and its language."""
    tag = (marked or "und").lower().replace("_", "-")
    return tag, "en" if tag in ("eng", "english") else tag.partition("-")[0]


def _shown(value: Any) -> str:
    with suppress(RecursionError):
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
        return text[:_LONGEST_SHOWN].rstrip("\r\n").encode(errors="backslashreplace").decode()
    return ""


def read_options(
    format: str | None = None,
    *,
    header: bool | None = None,
    sheet: str | int | None = None,
    date_order: DateOrder | None = None,
    keep: str | Iterable[str] = (),
    lang: str | Iterable[str] = (),
    **columns: str | int | None,
) -> ReadOptions:
    if format not in (None, *INPUT_FORMATS):
        raise UsageError(f"unknown format {format!r}; use one of {', '.join(INPUT_FORMATS)}")
    if date_order not in (None, "dmy", "mdy"):
        raise UsageError(f"unknown date order {date_order!r}; use dmy or mdy")
    asked = {role: str(name) for role in ROLES if (name := columns.pop(f"{role}_column", None)) is not None}
    if columns:
        raise UsageError(f"unknown option {next(iter(columns))!r}")
    languages = tuple(name.lower() for name in split_names(lang))
    return ReadOptions(
        format,
        asked,
        header,
        None if sheet is None else str(sheet),
        date_order,
        split_names(keep),
        (),
        languages,
    )


def split_names(names: str | Iterable[str]) -> tuple[str, ...]:
    """Each once, whether they come as a list or with commas."""
    parts = (
        part.strip() for name in ([names] if isinstance(names, str) else names) for part in name.split(",")
    )
    return tuple(dict.fromkeys(filter(None, parts)))


def read_posts(
    paths: Paths, *, format: str | None = None, on_reject: Callable[[Reject], object] = refuse, **options: Any
) -> Iterator[Post]:
    """Stream the posts of files, folders or zip archives, or of standard input for "-".

    Args:
        paths: One path, or several.
        format: "csv", "tsv", "xlsx", "parquet", "jsonl", "json" or "text". By default, as the file shows.
        on_reject: Called with each record that is no post. By default such a record raises `TwiteError`.
        options: As for `twite link`: `text_column`, `id_column`, `author_column`, `time_column`,
            `lang_column`, `header`, `sheet`, `date_order`, `keep` and `lang`.
    """
    names = (
        [os.fspath(paths)] if isinstance(paths, str | os.PathLike) else [os.fspath(path) for path in paths]
    )
    return PostReader(names, read_options(format, **options)).posts(on_reject)
