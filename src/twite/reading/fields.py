"""From a record to a post: taking its fields from the chosen columns, and checking each."""

import ast
import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date
from typing import Any

import msgspec

from twite.errors import TwiteError
from twite.reading.columns import NO_COLUMN, Columns, find_column
from twite.reading.platforms.found import Found, at, display_names, first, handle_of, items
from twite.reading.platforms.twitter import unescaped
from twite.reading.times import AmbiguousDateError, DateOrder, iso_time
from twite.records import Post, Span

DEEPEST_KEPT = 100
_ACCOUNT_COLUMNS = ("mentions", "reply_to", "mentionedUsers", "entities.mentions", "entities.user_mentions")
_RETWEET_COLUMNS = ("retweet", "is_retweet")
_FURTHER_COLUMNS = {*_ACCOUNT_COLUMNS, *_RETWEET_COLUMNS, "display_names"}
_LONGEST_LITERAL = 50_000
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")
_ROUNDED = re.compile(r"\d(?:[.,]\d+)?[eE]\+\d\d")
_MISSING = ("", "nan", "NaN", "NaT", "None", "null", "NULL", "NA", "N/A")
_EXACT_IN_A_FLOAT = 2**53


def from_columns(record: dict[str, Any], columns: Columns, *, is_table: bool) -> Found:
    text = first(record, *columns.text)
    time = (
        _joined_time([at(record, name) for name in columns.time])
        if columns.time[1:]
        else first(record, *columns.time)
    )
    # twarc-csv leaves Twitter's escapes, and adds its own.
    if "author.username" in record and "conversation_id" in record and isinstance(text, str):
        text = unescaped(text.replace("\\n", "\n"))
    has_more = not _FURTHER_COLUMNS.isdisjoint(record)
    return Found(
        columns,
        record,
        "" if text is None and is_table else text,
        first(record, *columns.id),
        handle_of(_unwritten(first(record, *columns.author))),
        time,
        first(record, *columns.lang),
        has_more and str(first(record, *_RETWEET_COLUMNS)).lower() == "true",
        _accounts(record) if has_more else (),
    )


def _accounts(record: dict[str, Any]) -> list[Any]:
    listed = {name: _unwritten(record[name]) for name in _ACCOUNT_COLUMNS if name in record}
    named = record["display_names"].items() if isinstance(record.get("display_names"), dict) else ()
    return [
        *items(listed, *listed),
        *({"handle": handle.lstrip("@"), "name": name} for handle, name in named),
    ]


def completed(found: Found, other: Found) -> Found:
    missing = (name for name in ("id", "author", "time", "lang") if getattr(found, name) is None)
    return found._replace(**{name: getattr(other, name) for name in missing})


def with_asked_fields(found: Found, asked: Mapping[str, str]) -> Found:
    """A platform's post, but for the fields that the user has named."""
    fields: dict[str, Any] = {
        role: None if path == NO_COLUMN else at(found.record, path) for role, path in asked.items()
    }
    fields |= {"author": handle_of(fields["author"])} if "author" in fields else {}
    return found._replace(**fields) if fields else found


def to_post(found: Found, keep: Sequence[str], order: DateOrder | None, counts: Counter[str]) -> Post:
    """Raises `TwiteError` or `ValueError` for a record that is no post."""
    if not isinstance(found.text, str):
        raise TwiteError("the text is missing" if found.text is None else "the text is not a string")
    post = Post(
        _whole(found.text),
        _word(found.id, "id"),
        _word(found.author, "author"),
        lang=_word(at(found.lang, "0") if isinstance(found.lang, list) else found.lang, "language"),
        mentions=_spans(found.record) if "mentions" in found.record else [],
        retweet=found.retweet or found.text.startswith("RT @"),
    )
    if "@" in post.text:
        names = display_names(found.accounts, post.text)
        post.display_names = {_whole(handle): _whole(name) for handle, name in names.items()}
    if keep:
        post.kept = {name: _plain(_kept(found.record, name), DEEPEST_KEPT) for name in keep}
    if found.time is not None and (written := str(found.time).strip()) not in _MISSING:
        try:
            post.created_at = iso_time(found.time, order)
        except ValueError as error:
            post.created_at_raw = _whole(written)
            counts["ambiguous_dates" if isinstance(error, AmbiguousDateError) else "unreadable_times"] += 1
    if post.id and _ROUNDED.fullmatch(post.id):
        counts["rounded_ids"] += 1
    if not post.text.strip():
        counts["empty_texts"] += 1
    return post


def _whole(text: str) -> str:
    """Exports cut texts in the middle of an emoji, and half of one cannot be written as UTF-8."""
    return text if text.isascii() else _HALF_CHARACTER.sub("\ufffd", text)


def _word(value: Any, role: str) -> str | None:
    if value is None or (isinstance(value, str) and value.isalnum()):
        return None if value == "NA" else value  # R's missing value
    if isinstance(value, dict | list):
        # MongoDB writes {"$numberLong": "7"}.
        if (inner := first(value, "$numberLong", "$oid")) is None:
            raise TwiteError(f"the {role} is not a string or a number")
        value = inner
    if isinstance(value, float):
        value = (
            None
            if math.isnan(value)
            else int(value)
            if abs(value) < _EXACT_IN_A_FLOAT and value.is_integer()
            else value
        )
    word = "" if value is None else _whole(str(value).strip())
    return (word[:-2] if word.endswith(".0") and word[:-2].isdecimal() else word) or None


def _joined_time(parts: list[Any]) -> str:
    day, clock, *zone = ("" if part is None else str(part).strip() for part in parts)
    offset = zone[0] if zone and re.fullmatch(r"[+-]\d\d:?\d\d|[A-Z]{3,4}", zone[0]) else ""
    return f"{day.removesuffix('T00:00:00')} {clock} {offset}" if clock else day


def _unwritten(cell: Any) -> Any:
    """twint and pandas write accounts into a cell as Python literals, and twarc as JSON."""
    if isinstance(cell, str) and cell.startswith(("[{", "{'", '{"')) and len(cell) < _LONGEST_LITERAL:
        with suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            return msgspec.json.decode(cell) if cell.lstrip("[{").startswith('"') else ast.literal_eval(cell)
    return cell


def _spans(record: dict[str, Any]) -> list[Span]:
    """Other formats have `mentions` too, but of accounts, with no offsets."""
    spans = [each for each in items(record, "mentions") if isinstance(each, dict) and "start" in each]
    return msgspec.convert(_plain(spans, DEEPEST_KEPT), list[Span], strict=False) if spans else []


def _kept(record: dict[str, Any], name: str) -> Any:
    value = at(record, name)
    return record.get(find_column(name, list(record)) or "") if value is None else value


def _plain(value: Any, depth: int) -> Any:
    """As JSON can hold it."""
    if depth < 0:
        raise TwiteError(f"a kept field is nested more than {DEEPEST_KEPT} levels deep")
    if isinstance(value, dict):
        return {_whole(str(key)): _plain(each, depth - 1) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each, depth - 1) for each in value]
    if value is None or isinstance(value, int | float):
        return value
    return value.isoformat() if isinstance(value, date) else _whole(str(value))
