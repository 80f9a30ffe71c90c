"""A post's fields, taken from the chosen columns of a record."""

import ast
import json
import re
from contextlib import suppress
from typing import Any

import msgspec

from twite.reading.columns import Choice, Columns, words_of
from twite.reading.looks import is_filled
from twite.reading.platforms.markup import plain_text, unescaped
from twite.reading.platforms.raw import NO_POST, PRIVATE_VISIBILITIES, RawPost, at, items
from twite.reading.rows import Record
from twite.reading.tools import Tool
from twite.records import ROUNDED_ID

_ACCOUNT_COLUMNS = ("mentions", "reply_to", "mentionedUsers", "entities.mentions", "entities.user_mentions")
_NAMING_COLUMNS = {*_ACCOUNT_COLUMNS, "display_names"}
_LONGEST_LITERAL = 50_000
_ADDRESS_OF_A_TWEET = re.compile(r"https?://(?:\w+\.)?(?:twitter|x)\.com/.*/status(?:es)?/(\d+)")
_PLATFORM = re.compile(
    r"(?:https?://)?(?:\w+\.)?(x|twitter|bsky|bluesky|mastodon|reddit|youtube|tiktok|facebook|instagram"
    r"|threads|telegram|linkedin)(?:\.\w+(?:/|$)|$)",
    re.IGNORECASE,
)
_OTHER_NAMES = {"twitter": "x", "bsky": "bluesky"}
_HAS_CLOCK = re.compile(r"\d:\d\d")
_OFFSET = re.compile(r"[+-]\d\d:?\d\d|[A-Z]{3,4}")


def from_columns(record: Record, columns: Columns, is_table: bool) -> RawPost:
    tool = columns.tool
    text = _text(record, columns.text, tool) if tool else _value(record, columns.text)
    # A network also has edges that are no posts, such as who follows whom.
    if tool and tool.repeats_posts and not text:
        return NO_POST
    author = unwritten(_value(record, columns.author))
    time, time_column = _time(record, columns.time)
    return RawPost(
        columns,
        record.get("source_platform") or (tool and tool.platform) or _platform(record, columns.platform),
        record,
        "" if text is None and is_table else text,
        _id(record, columns.id) if tool else _value(record, columns.id),
        None if tool and author in tool.blanks else author,
        record.get("created_at_raw") if time is None else time,
        _value(record, columns.lang),
        bool(columns.retweet) and any(_marks_a_retweet(name, at(record, name)) for name in columns.retweet),
        () if _NAMING_COLUMNS.isdisjoint(record) else _accounts(record),
        bool(tool and tool.is_private)
        or (
            bool(columns.private) and any(_marks_private(name, at(record, name)) for name in columns.private)
        ),
        bool(tool and tool.times_are_utc) or "utc" in words_of(time_column),
    )


def unwritten(cell: Any) -> Any:
    """twint and pandas write records into a cell as Python literals, and other tools as JSON."""
    if isinstance(cell, str) and cell.startswith(("[{", "{'", '{"')) and len(cell) < _LONGEST_LITERAL:
        with suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            return msgspec.json.decode(cell) if cell.lstrip("[{").startswith('"') else ast.literal_eval(cell)
    return cell


def _value(record: Record, choice: Choice) -> Any:
    """The first that is filled, else the last that is there."""
    found = None
    for (name,) in choice:
        if (value := record[name] if name in record else at(record, name)) is not None:
            found = value
            if len(choice) == 1 or is_filled(value):
                break
    return found


def _text(record: Record, choice: Choice, tool: Tool) -> str:
    texts = []
    for joined in choice:
        parts = (str(value) for name in joined if is_filled(value := at(record, name)))
        kept = dict.fromkeys(_without_markup(part, tool) for part in parts if part.strip() not in tool.blanks)
        texts.append("\n\n".join(kept))
    return max(texts, key=len if tool.takes_longest_text else bool, default="")


def _without_markup(text: str, tool: Tool) -> str:
    if tool.markup == "html":
        return str(plain_text(text))
    if tool.markup == "json":
        with suppress(ValueError):
            text = str(json.loads(text))
    if tool.markup == "twarc":
        text = text.replace("\\n", "\n")
    return text if tool.markup == "none" else unescaped(text)


def _id(record: Record, choice: Choice) -> Any:
    """One that a spreadsheet has rounded gives way to the number in the post's address."""
    ids = [value for (name,) in choice if is_filled(value := at(record, name))]
    if ids and isinstance(ids[0], str) and (ids[0].startswith("http") or ROUNDED_ID.fullmatch(ids[0])):
        return next((found[1] for each in ids if (found := _ADDRESS_OF_A_TWEET.match(str(each)))), ids[0])
    return ids[0] if ids else None


def _time(record: Record, choice: Choice) -> tuple[Any, str]:
    """With the name of its column. A day may have its clock time and its zone in others."""
    for name, *others in choice:
        if is_filled(time := at(record, name)):
            if others and is_filled(clock := at(record, others[0])):
                day = str(time).strip().removesuffix("00:00:00").removesuffix("T")
                zone = str(at(record, others[-1])).strip()
                if not _HAS_CLOCK.search(day):
                    time = (
                        f"{day} {str(clock).strip()} {zone if others[1:] and _OFFSET.fullmatch(zone) else ''}"
                    )
            return time, name
    return None, ""


def _platform(record: Record, names: tuple[str, ...]) -> str | None:
    for name in names:
        if found := _PLATFORM.match(str(at(record, name))):
            return _OTHER_NAMES.get(found[1].lower(), found[1].lower())
    return None


def _marks_a_retweet(name: str, value: object) -> bool:
    """A column named just "retweet" may be a count."""
    word = str(value).strip().lower()
    is_set = is_filled(value) and word not in ("false", "no", "0", "0.0")
    return word in ("true", "yes") or (is_set and name.lower() != "retweet")


def _marks_private(name: str, value: object) -> bool:
    word = str(value).strip().lower()
    return word in PRIVATE_VISIBILITIES or (
        word == "true" and not words_of(name).isdisjoint(("protected", "private"))
    )


def _accounts(record: Record) -> list[Any]:
    listed = {name: unwritten(record[name]) for name in _ACCOUNT_COLUMNS if name in record}
    named = record["display_names"].items() if isinstance(record.get("display_names"), dict) else ()
    return [
        *items(listed, *listed),
        *({"handle": handle.lstrip("@"), "name": name} for handle, name in named),
    ]
