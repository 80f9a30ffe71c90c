"""From a record to a post. Files, `Linker.link`, the service and gold all come through here."""

import ast
import math
import re
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from datetime import date
from typing import Any, NamedTuple

import msgspec

from twite.errors import TwiteError, UsageError
from twite.reading import DATE_ORDERS, platforms
from twite.reading.columns import NO_COLUMN, OWN_COLUMNS, Columns, choose_columns, find_column
from twite.reading.options import ReadOptions
from twite.reading.platforms.raw import (
    NO_POST,
    PRIVATE_VISIBILITIES,
    RawPost,
    at,
    display_names,
    first,
    handle_of,
    items,
)
from twite.reading.platforms.twitter import unescaped
from twite.reading.rows import Record
from twite.reading.times import AmbiguousDateError, iso_time
from twite.records import ROUNDED_ID, Post, Span, is_linked, kept_columns

# What `post_of` raises for a record that is no post.
FAULTS = (TwiteError, ValueError, msgspec.ValidationError, RecursionError)
DEEPEST_KEPT = 100
_ACCOUNT_COLUMNS = ("mentions", "reply_to", "mentionedUsers", "entities.mentions", "entities.user_mentions")
_RETWEET_COLUMNS = ("retweet", "is_retweet")
_FURTHER_COLUMNS = {*_ACCOUNT_COLUMNS, *_RETWEET_COLUMNS, "display_names", "visibility"}
_LONGEST_LITERAL = 50_000
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")
_MISSING = ("", "nan", "NaN", "NaT", "None", "null", "NULL", "NA", "N/A")
_EXACT_IN_A_FLOAT = 2**53


class Plan(NamedTuple):
    """What a file's first rows settle for all of them. Without `columns`, each record's own names decide."""

    options: ReadOptions
    columns: Columns | None = None
    date_orders: tuple[str, ...] = DATE_ORDERS
    kept_before: tuple[str, ...] = ()
    is_table: bool = False
    is_plain_text: bool = False


def parse_record(record: Mapping[str, Any], number: int) -> Post:
    """One record, read as in a file, but even if it is private. `number` stands in for an id."""
    try:
        plan = Plan(ReadOptions(keep=kept_columns(record), include_private=True))
        post = post_of({str(name): value for name, value in record.items()}, plan, Counter())
    except FAULTS as error:
        raise UsageError(f"post {number}: {error}") from error
    if post is None:
        raise UsageError(f"post {number}: this is {NO_POST.origin}")
    post.id = post.id or str(number)
    return post


def post_of(record: Record, plan: Plan, counts: Counter[str]) -> Post | None:
    """`None` for a record that is left out, which is counted."""
    raw = raw_post(record, plan)
    if raw is NO_POST or (raw.is_private and not plan.options.include_private):
        counts["other_events" if raw is NO_POST else "private"] += 1
        return None
    post = _checked(raw, plan, counts)
    if is_linked(record):
        post.row, post.file = msgspec.convert(
            (record.get("row"), record.get("file")), tuple[int | None, str | None]
        )
    return post


def raw_post(record: Record, plan: Plan) -> RawPost:
    asked = plan.options.columns
    if plan.columns:
        return _from_columns(record, plan.columns, plan.is_table)
    if is_linked(record):
        raw = _from_columns(record, OWN_COLUMNS, plan.is_table)._replace(is_private=False)
    # The offsets of marked names hold only for the text as it stands.
    elif _spans(record) or not (recognised := platforms.recognise(record)):
        return _from_columns(record, choose_columns(list(record), asked, is_table=False), plan.is_table)
    elif (raw := recognised) is not NO_POST and None in (raw.id, raw.author, raw.time):
        # A table of tweets may have some of Twitter's names, and some of its own.
        with suppress(TwiteError):
            other = _from_columns(record, choose_columns(list(record), {}, is_table=False), False)
            missing = (name for name in ("id", "author", "time", "lang") if getattr(raw, name) is None)
            raw = raw._replace(**{name: getattr(other, name) for name in missing})
    named: dict[str, Any] = {
        role: None if path == NO_COLUMN else at(raw.record, path) for role, path in asked.items()
    }
    return raw._replace(**named) if named and raw is not NO_POST else raw


def _from_columns(record: Record, columns: Columns, is_table: bool) -> RawPost:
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
    return RawPost(
        columns,
        _word(record.get("source_platform"), "platform"),
        record,
        "" if text is None and is_table else text,
        first(record, *columns.id),
        _unwritten(first(record, *columns.author)),
        time or record.get("created_at_raw"),
        first(record, *columns.lang),
        has_more and str(first(record, *_RETWEET_COLUMNS)).lower() == "true",
        _accounts(record) if has_more else (),
        has_more and record.get("visibility") in PRIVATE_VISIBILITIES,
    )


def _accounts(record: Record) -> list[Any]:
    listed = {name: _unwritten(record[name]) for name in _ACCOUNT_COLUMNS if name in record}
    named = record["display_names"].items() if isinstance(record.get("display_names"), dict) else ()
    return [
        *items(listed, *listed),
        *({"handle": handle.lstrip("@"), "name": name} for handle, name in named),
    ]


def _checked(raw: RawPost, plan: Plan, counts: Counter[str]) -> Post:
    if not isinstance(raw.text, str):
        raise TwiteError("the text is missing" if raw.text is None else "the text is not a string")
    post = Post(
        _whole(raw.text),
        _word(raw.id, "id"),
        _word(handle_of(raw.author), "author"),
        lang=_word(at(raw.lang, "0") if isinstance(raw.lang, list) else raw.lang, "language"),
        mentions=_spans(raw.record),
        retweet=raw.retweet or raw.text.startswith("RT @"),
        platform=raw.platform,
    )
    if "@" in post.text:
        names = display_names(raw.accounts, post.text)
        post.display_names = {_whole(handle): _whole(name) for handle, name in names.items()}
    if keep := plan.options.keep + plan.options.keep_if_present:
        post.kept = {name: _plain(_kept(raw.record, name), DEEPEST_KEPT) for name in keep}
    if raw.time is not None and (written := str(raw.time).strip()) not in _MISSING:
        try:
            order = plan.options.date_order
            post.created_at = iso_time(raw.time, [order] if order else plan.date_orders)
        except ValueError as error:
            post.created_at_raw = _whole(written)
            counts["ambiguous_dates" if isinstance(error, AmbiguousDateError) else "unreadable_times"] += 1
    if post.id and ROUNDED_ID.fullmatch(post.id):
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


def _spans(record: Record) -> list[Span]:
    """Other formats have `mentions` too, but of accounts, with no offsets."""
    if "mentions" not in record:
        return []
    spans = [each for each in items(record, "mentions") if isinstance(each, dict) and "start" in each]
    return msgspec.convert(_plain(spans, DEEPEST_KEPT), list[Span], strict=False) if spans else []


def _kept(record: Record, name: str) -> Any:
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
