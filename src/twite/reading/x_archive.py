"""What an X archive keeps apart from its tweets: whose they are, and the whole text of long ones."""

import re
from collections import defaultdict
from contextlib import suppress
from datetime import datetime
from typing import Any

from twite.reading.json_values import Value, json_values
from twite.reading.platforms.raw import at
from twite.reading.rows import Row, Rows
from twite.reading.sources import Source
from twite.reading.text import Text
from twite.reading.times import iso_time

_ADDRESSEES = re.compile(r"(?:@\w+ )*")


def completed(rows: Rows, source: Source) -> Rows:
    author = next((at(each, "account.username") for each in _values(source.beside("account.js"))), None)
    notes = defaultdict(list)
    for each in _values(source.beside("note-tweet.js")):
        if isinstance(at(each, "noteTweet.core.text"), str):
            notes[_minute(at(each, "noteTweet.createdAt"))].append(at(each, "noteTweet.core"))
    for row in rows:
        tweet = row.record.get("tweet", row.record) if isinstance(row, Row) else None
        if isinstance(tweet, dict):
            tweet.setdefault("user", {"screen_name": author})
            if notes and isinstance(tweet.get("full_text"), str):
                _lengthen(tweet, notes)
        yield row


def _lengthen(tweet: dict[str, Any], notes: dict[int | None, list[Any]]) -> None:
    """A note has no tweet id, so it is known by its time and by starting with all that the tweet has."""
    text, minute = tweet["full_text"], _minute(tweet.get("created_at"))
    if "…" not in text or minute is None:
        return
    body = _ADDRESSEES.sub("", text, count=1)
    opening = _compared(body.rpartition("…")[0])
    for note in (note for step in (0, -1, 1) for note in notes.get(minute + step, ())):
        whole = note["text"].replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
        rest = _ADDRESSEES.sub("", whole, count=1)
        if opening and _compared(rest).startswith(opening):
            tweet["full_text"] = text.removesuffix(body) + rest
            return


def _compared(text: str) -> str:
    """A tweet has its links shortened, and a note need not."""
    return "".join(word for word in text.split() if "://" not in word)


def _minute(time: Any) -> int | None:
    with suppress(ValueError):
        return int(datetime.fromisoformat(iso_time(time)).timestamp() // 60)
    return None


def _values(source: Source | None) -> list[Any]:
    if source is None:
        return []
    with source.open() as file:
        return [
            each.value
            for each in json_values(Text(source.unpacked(file), source), of_any_section=True)
            if isinstance(each, Value)
        ]
