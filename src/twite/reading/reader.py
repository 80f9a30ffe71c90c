"""The posts of any number of files, with an account of whatever was not a post."""

import json
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import lru_cache, partial
from typing import IO, Any

import msgspec

from twite.errors import TwiteError, cannot_read
from twite.reading.columns import NO_COLUMN
from twite.reading.files import Rows, open_rows
from twite.reading.folders import find_sources
from twite.reading.options import ReadOptions, read_options, split_names
from twite.reading.parsing import FAULTS, Plan, post_of, raw_post
from twite.reading.rows import Row, Unreadable
from twite.reading.sources import Source
from twite.records import Post

__all__ = ["PostReader", "Reject", "read_posts", "split_names"]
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
        self.counts: Counter[str] = Counter()
        self.remarks: list[str] = []
        self.never_filled = set(options.keep)
        self.never_found = {role for role, name in options.columns.items() if name != NO_COLUMN}
        self.options, self._tell = options, tell
        self._bytes_before = 0
        self._file: IO[bytes] | None = None
        # The first file stays open, since a pipe cannot be opened twice. Any other is tried now, so that
        # a run does not fail hours later on columns that cannot be told.
        kept = list(options.keep)
        for source in self.sources[1:]:
            if not source.is_stream:
                with self._opened(source, lambda _: None) as (plan, _):
                    kept += plan.kept_before
        self._stack = ExitStack()
        self._first = [self._enter(source) for source in self.sources[:1]]
        kept += (name for plan, _ in self._first for name in plan.kept_before)
        self.options = replace(options, keep=tuple(dict.fromkeys(kept)))

    @property
    def bytes_read(self) -> int:
        with suppress(OSError, ValueError):
            return self._bytes_before + (self._file.tell() if self._file else 0)
        return self._bytes_before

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
            plan, rows = self._first.pop() if self._first else self._enter(source)
            plan, name, is_told = plan._replace(options=self.options), source.name, plan.is_plain_text
            with self._stack:
                for number, row in enumerate(rows, 1):
                    if item := self._item(row, plan, name, number):
                        if not is_told and isinstance(row, Row) and (is_told := isinstance(item, Post)):
                            self._remark(name, str(raw_post(row.record, plan).origin))
                        yield item
            self._bytes_before += 0 if source.is_stream else source.size

    def _enter(self, source: Source) -> tuple[Plan, Rows]:
        return self._stack.enter_context(self._opened(source, partial(self._remark, source.name)))

    @contextmanager
    def _opened(self, source: Source, tell: Callable[[str], None]) -> Iterator[tuple[Plan, Rows]]:
        with source.open() as self._file:
            try:
                with open_rows(source, self._file, self.options, tell) as opened:
                    yield opened
            except TwiteError as error:
                raise TwiteError(f"{source.name}: {str(error).removeprefix(source.name).strip()}") from error
            except (OSError, EOFError, RecursionError) as error:
                raise cannot_read(source.name, error) from error

    def _item(self, row: Row | Unreadable, plan: Plan, name: str, number: int) -> Post | Reject | None:
        if isinstance(row, Unreadable):
            return Reject(name, row.line, number, _shown(row.reason), _shown(row.written))
        try:
            post = post_of(row.record, plan, self.counts)
        except FAULTS as error:
            return Reject(name, row.line, number, _shown(str(error)), _shown(row.record))
        if post is None:
            return None
        if self.never_found:
            time = post.created_at or post.created_at_raw
            self.never_found = {role for role in self.never_found if not getattr(post, role, time)}
        if self.never_filled:
            self.never_filled -= {name for name, value in post.kept.items() if value is not None}
        post.row, post.file = post.row or number, post.file or (name if len(self.sources) > 1 else None)
        post.id = post.id or (f"{name}:{number}" if post.file else str(number))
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


def read_posts(
    paths: Paths, *, format: str | None = None, on_reject: Callable[[Reject], object] = refuse, **options: Any
) -> Iterator[Post]:
    """Stream the posts of files, folders or zip archives, or of standard input for "-".

    Args:
        paths: One path, or several.
        format: "csv", "tsv", "xlsx", "parquet", "jsonl", "json" or "text". By default, as the file shows.
        on_reject: Called with each record that is no post. By default such a record raises `TwiteError`.
        options: As for `twite link`: `text_column`, `id_column`, `author_column`, `time_column`,
            `lang_column`, `header`, `sheet`, `date_order`, `keep`, `lang` and `include_private`.
    """
    names = [paths] if isinstance(paths, str | os.PathLike) else paths
    return PostReader([os.fspath(name) for name in names], read_options(format, **options)).posts(on_reject)
