"""The posts of any number of files, with an account of whatever was not a post."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from typing import IO, Any

import msgspec

from twite.errors import TwiteError
from twite.reading.files import open_rows
from twite.reading.folders import find_sources
from twite.reading.options import ReadOptions, read_options, split_names
from twite.reading.parts import Reject, Tally, posts_in
from twite.reading.plans import Plan
from twite.reading.rows import Rows
from twite.reading.sources import Source
from twite.records import Post

__all__ = ["PostReader", "Reject", "read_posts", "split_names"]
# If this many records open the input and none is a post, the fault is the file's or an option's.
_HOPELESS = 1000
_MOST_REMARKS = 20
Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]


def refuse(reject: Reject) -> None:
    raise TwiteError(str(reject))


class PostReader:
    def __init__(
        self,
        paths: Iterable[str | Source],
        options: ReadOptions,
        tell: Callable[[str], None] = lambda _: None,
    ) -> None:
        self.sources, self.passed_over = find_sources(paths)
        self.tally = Tally()
        self.remarks: list[str] = []
        self._asked, self._tell = options, tell
        self._bytes_before = 0
        self._file: IO[bytes] | None = None
        # Every file is tried now, so that a run does not fail hours later on columns that cannot be told.
        self._plans: dict[Source, Plan] = {}
        for source in self.sources[1:]:
            if not source.is_stream:
                with source.open() as file, open_rows(source, file, options, lambda _: None) as (plan, _):
                    self._plans[source] = plan
        # The first stays open, since a pipe cannot be opened twice.
        self._stack = ExitStack()
        self._first = [self._enter(source) for source in self.sources[:1]]
        kept = (
            name
            for source in self.sources
            if source in self._plans
            for name in self._plans[source].kept_before
        )
        self.options = replace(options, keep=tuple(dict.fromkeys((*options.keep, *kept))))

    def again(self) -> "PostReader":
        """A silent reader of the same files, from their start."""
        return PostReader(self.sources, self._asked)

    def plan_of(self, source: Source) -> Plan:
        """For `read_part`."""
        return msgspec.structs.replace(self._plans[source], options=self.options)

    def add(self, part: Tally) -> None:
        self.counts.update(part.counts)
        self.tally.rows += part.rows
        self.tally.filled |= part.filled
        for name, remark in part.remarks:
            self._remark(name, remark)

    @property
    def counts(self) -> Counter[str]:
        return self.tally.counts

    @property
    def bytes_read(self) -> int:
        with suppress(OSError, ValueError):
            return self._bytes_before + (self._file.tell() if self._file else 0)
        return self._bytes_before

    def files(self) -> Iterator[tuple[Source, Plan, Rows]]:
        """Each file, open until the next is asked for."""
        for source in self.sources:
            rows = self._first.pop() if self._first else self._enter(source)
            with self._stack:
                yield source, self.plan_of(source), rows
            self._bytes_before += 0 if source.is_stream else source.size

    def posts(self, on_reject: Callable[[Reject], object] = refuse) -> Iterator[Post]:
        # Rejects wait for the first post, since an input without any gets one message instead.
        held: list[Reject] = []
        for item in self._items():
            if isinstance(item, Reject) and on_reject is not refuse and not self._has_met_a_post:
                if len(held) == _HOPELESS:
                    break
                held.append(msgspec.structs.replace(item, record=item.record[:10_000]))
                continue
            while held:
                on_reject(held.pop(0))
            if isinstance(item, Reject):
                on_reject(item)
            else:
                yield item
        if held and not self._has_met_a_post:
            raise TwiteError(
                f"{held[0]}"
                + f" (and none of the next {len(held) - 1:,} records is a post)" * (len(held) > 1)
            )
        for reject in held:
            on_reject(reject)
        self.check_end()

    def check_end(self) -> None:
        if self.counts["unmarked_language"] and self.counts["unmarked_language"] == self.counts["posts_read"]:
            raise TwiteError("no post's language can be told, so --lang kept none; add und to keep them")

    @property
    def _has_met_a_post(self) -> bool:
        return bool(self.counts["posts_read"] or self.counts["private"])

    def _items(self) -> Iterator[Post | Reject]:
        for source, plan, rows in self.files():
            tell = partial(self._remark, source.name)
            yield from posts_in(
                rows, source.name, plan, self.tally, tell, is_one_of_many=len(self.sources) > 1
            )

    def _enter(self, source: Source) -> Rows:
        self._file = self._stack.enter_context(source.open())
        opened = open_rows(source, self._file, self._asked, partial(self._remark, source.name))
        self._plans[source], rows = self._stack.enter_context(opened)
        return rows

    def _remark(self, name: str, remark: str) -> None:
        """Each choice is told once, however many files share it."""
        if remark not in self.remarks and len(self.remarks) < _MOST_REMARKS:
            self.remarks.append(remark)
            self._tell(f"Reading {name}: {remark}")


def read_posts(
    paths: Paths, *, format: str | None = None, on_reject: Callable[[Reject], object] = refuse, **options: Any
) -> Iterator[Post]:
    """Stream the posts of files, folders or zip archives, or of standard input for "-".

    Args:
        paths: One path, or several.
        format: "csv", "tsv", "xlsx", "parquet", "jsonl", "json" or "text". By default, as the file shows.
        on_reject: Called with each record that is no post. By default such a record raises `TwiteError`.
        options: As for `twite link`: `text_column`, `id_column`, `author_column`, `time_column`,
            `lang_column`, `header`, `sheet`, `date_order`, `keep`, `lang`, `include_private` and `encoding`.
    """
    names = [paths] if isinstance(paths, str | os.PathLike) else paths
    return PostReader([os.fspath(name) for name in names], read_options(format, **options)).posts(on_reject)
