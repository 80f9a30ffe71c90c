"""From a record to a post. Files, `Linker.link`, the service and gold all come through here."""

import math
import re
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from datetime import date
from typing import Any

import msgspec
from msgspec.structs import replace

from twite.errors import TwiteError, UsageError
from twite.reading import platforms
from twite.reading.columns import NO_COLUMN, OWN_COLUMNS, OWN_NAMES, find_column
from twite.reading.fields import from_columns, unwritten
from twite.reading.looks import is_filled
from twite.reading.options import ReadOptions
from twite.reading.plans import Plan, columns_by_name, plan_for_records
from twite.reading.platforms.raw import NO_POST, RawPost, at, display_names, first, handle_of, items
from twite.reading.rows import Record
from twite.reading.times import AmbiguousDateError, iso_time
from twite.records import ROUNDED_ID, Post, Span, is_linked

# What `post_of` raises for a record that is no post.
FAULTS = (TwiteError, ValueError, msgspec.ValidationError, RecursionError)
DEEPEST_KEPT = 100
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")
# Tools wrap long numbers, so that spreadsheets take them for text.
_WRAPPED = re.compile(r"""=?"(.*)"|(?:'|ID: ?)(\d+)'?|\[['"]([\w-]+)['"].*\]""")
_HAS_NO_OFFSET = re.compile(r".*T[\d:.]+")
_RECORD_FORMAT = {*OWN_NAMES.values(), "mentions", "display_names", "retweet"}
_FOR_ONE_RECORD = Plan(ReadOptions(include_private=True))
_EXACT_IN_A_FLOAT = 2**53


def parse_record(record: Mapping[str, Any], number: int) -> Post:
    """One record, read as in a file, but even if it is private. `number` stands in for an id."""
    try:
        fields, plan = {str(name): value for name, value in record.items()}, _FOR_ONE_RECORD
        if not _RECORD_FORMAT.issuperset(fields):
            fields, *others = list(platforms.records_in(fields, "text")) or [{}]
            if others or not isinstance(fields, dict):
                raise TwiteError("this is a list or a page of records; read it with read_posts")
            plan = plan_for_records([fields], plan)
            plan = replace(plan, options=ReadOptions(keep=plan.kept_before, include_private=True))
        post = post_of(fields, plan, Counter())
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
    if "row" in record and is_linked(record):
        post.row, post.file = msgspec.convert(
            (record.get("row"), record.get("file")), tuple[int | None, str | None]
        )
    return post


def raw_post(record: Record, plan: Plan) -> RawPost:
    raw: RawPost | None
    tool = plan.columns and plan.columns.tool
    if tool and tool.whole_record and isinstance(whole := unwritten(record.get(tool.whole_record)), dict):
        raw = platforms.recognise(whole)
        if raw and raw is not NO_POST:
            return _with_asked(raw._replace(record=record), plan)
    if plan.columns and plan.has_fixed_columns:
        return from_columns(record, plan.columns, True)
    if "mentions" in record and is_linked(record):
        return _with_asked(from_columns(record, OWN_COLUMNS, False)._replace(origin="linked posts"), plan)
    # The offsets of marked names hold only for the text as it stands.
    if _spans(record) or (raw := platforms.recognise(record)) is None:
        return from_columns(record, plan.columns_of(record), plan.format == "parquet")
    if raw is not NO_POST and None in (raw.id, raw.author, raw.time):
        # A table of tweets may have some of Twitter's names, and some of its own.
        with suppress(TwiteError):
            other = from_columns(record, columns_by_name(tuple(record)), False)
            missing = (name for name in ("id", "author", "time", "lang") if getattr(raw, name) is None)
            raw = raw._replace(**{name: getattr(other, name) for name in missing})
    return raw if raw is NO_POST else _with_asked(raw, plan)


def _with_asked(raw: RawPost, plan: Plan) -> RawPost:
    asked = plan.options.columns.items()
    named: dict[str, Any] = {
        role: None if path == NO_COLUMN else at(raw.record, path) for role, path in asked
    }
    return raw._replace(**named) if named else raw


def _checked(raw: RawPost, plan: Plan, counts: Counter[str]) -> Post:
    if not isinstance(raw.text, str):
        raise TwiteError("the text is missing" if raw.text is None else "the text is not a string")
    post = Post(
        _whole(raw.text),
        _word(raw.id, "id"),
        _word(handle_of(raw.author), "author"),
        lang=_language(raw.lang),
        mentions=_spans(raw.record),
        retweet=raw.retweet or raw.text.startswith("RT @"),
        platform=_word(raw.platform, "platform"),
    )
    if "@" in post.text:
        names = display_names(raw.accounts, post.text)
        post.display_names = {_whole(handle): _whole(name) for handle, name in names.items()}
    if keep := plan.options.keep + plan.options.keep_if_present:
        post.kept = {name: _plain(_kept(raw.record, name), DEEPEST_KEPT) for name in keep}
    if is_filled(raw.time):
        try:
            order = plan.options.date_order
            post.created_at = iso_time(raw.time, [order] if order else plan.date_orders)
            if raw.is_utc and _HAS_NO_OFFSET.fullmatch(post.created_at):
                post.created_at += "+00:00"
        except ValueError as error:
            post.created_at_raw = _whole(str(raw.time).strip())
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
    if wrapped := _WRAPPED.fullmatch(word):
        word = wrapped[1] or wrapped[2] or wrapped[3] or ""
    return (word[:-2] if word.endswith(".0") and word[:-2].isdecimal() else word) or None


def _language(mark: Any) -> str | None:
    """The first, if there are several."""
    word = _word(at(mark, "0") if isinstance(mark, list) else mark, "language")
    return None if word in (None, "[]") else str(word).partition("|")[0]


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
