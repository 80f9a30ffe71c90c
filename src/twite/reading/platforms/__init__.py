"""The JSON of Twitter, Bluesky and Mastodon, and of the tools that collect it."""

from collections.abc import Iterator
from typing import Any

from twite.reading.json_values import ENVELOPES
from twite.reading.platforms import bluesky, mastodon, twitter
from twite.reading.platforms.found import NO_POST, Found

_TELLING_FIELDS = twitter.TELLING_FIELDS | bluesky.TELLING_FIELDS | mastodon.TELLING_FIELDS
_READERS = (twitter.read, bluesky.read, mastodon.read)


def unpack(value: Any) -> Iterator[Any]:
    """The records in a value, which may be a list or a page of them."""
    if isinstance(value, list) and value and all(isinstance(each, dict) for each in value):
        for each in value:
            yield from unpack(each)
    elif not isinstance(value, dict) or "text" in value:
        yield value
    elif isinstance(data := value.get("data"), dict) or (isinstance(data, list) and "includes" in value):
        yield from twitter.flattened(value)
    elif envelope := next((name for name in ENVELOPES if isinstance(value.get(name), list)), None):
        yield from ({"text": each} if isinstance(each, str) else each for each in value[envelope])
    else:
        yield value


def recognise(record: dict[str, Any]) -> Found | None:
    """The post in a platform's record, `NO_POST` for its other events, or `None` if it is no platform's."""
    is_linked = "text" in record and "mentions" in record and "account" not in record
    if is_linked or _TELLING_FIELDS.isdisjoint(record):
        return None
    return next((found for read in _READERS if (found := read(record))), None)


__all__ = ["NO_POST", "Found", "recognise", "unpack"]
