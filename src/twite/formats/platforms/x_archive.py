"""What an X archive keeps apart from its tweets: whose they are, and the whole text of long ones."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from twite.formats.platforms.found import at
from twite.formats.reading.entries import Entry
from twite.formats.reading.json_values import json_values
from twite.formats.reading.sources import Source
from twite.formats.reading.text import Text
from twite.formats.reading.times import iso_time

_ADDRESSEES = re.compile(r"(?:@\w+ )*")
_COMPARED_CHARACTERS = 20


def completed(entries: Iterable[Entry], source: Source) -> Iterator[Entry]:
    author = next((at(each, "account.username") for each in _values(source.beside("account.js"))), None)
    notes = defaultdict(list)
    for each in _values(source.beside("note-tweet.js")):
        if isinstance(at(each, "noteTweet.core.text"), str):
            notes[_minute(at(each, "noteTweet.createdAt"))].append(at(each, "noteTweet.core"))
    for entry in entries:
        tweet = entry.value.get("tweet", entry.value) if isinstance(entry.value, dict) else None
        if isinstance(tweet, dict):
            tweet.setdefault("user", {"screen_name": author})
            if notes and isinstance(tweet.get("full_text"), str):
                _lengthen(tweet, notes.get(_minute(tweet.get("created_at")), []))
        yield entry


def _lengthen(tweet: dict[str, Any], notes: list[Any]) -> None:
    """A note has no tweet id, so it is known by its time and its opening."""
    text = tweet["full_text"]
    body = _ADDRESSEES.sub("", text, count=1)
    for note in notes:
        whole = note["text"].replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
        rest = _ADDRESSEES.sub("", whole, count=1)
        if "…" in text and rest[:_COMPARED_CHARACTERS] == body[:_COMPARED_CHARACTERS]:
            tweet["full_text"] = text.removesuffix(body) + rest


def _minute(time: Any) -> str | None:
    with suppress(ValueError):
        return iso_time(time, None)[:16]
    return None


def _values(source: Source | None) -> list[Any]:
    if source is None:
        return []
    with source.open() as file:
        return [entry.value for entry in json_values(Text(file)) if not entry.fault]
