"""The JSON of each platform, and of the tools that collect it. A platform is one module of `_PLATFORMS`."""

from collections.abc import Iterable, Iterator
from typing import Any

from twite.reading.columns import roles_named
from twite.reading.json_values import ENVELOPES, Value
from twite.reading.platforms import bluesky, mastodon, twitter
from twite.reading.platforms.raw import RawPost, at
from twite.reading.rows import Record, Row, Unreadable

_PLATFORMS = (twitter, bluesky, mastodon)
_TELLING_FIELDS = {name for platform in _PLATFORMS for name in platform.TELLING_FIELDS}


def recognise(record: Record) -> RawPost | None:
    """The post in a platform's record, `NO_POST` for its other events, or `None` if it is no platform's."""
    if _TELLING_FIELDS.isdisjoint(record):
        return None
    return next((raw for platform in _PLATFORMS if (raw := platform.read(record))), None)


def unpacked(values: Iterable[Value | Unreadable], text_field: str) -> Iterator[Row | Unreadable]:
    """The records in JSON values, which may be lists or pages of them."""
    for each in values:
        if isinstance(each, Unreadable):
            yield each
            continue
        for record in [each.value] if _has_text(each.value, text_field) else _records(each.value):
            if isinstance(record, dict):
                yield Row(each.line, record)
            else:
                yield Unreadable(
                    each.line, record, 'a record must be an object, such as {"text": "go Astros"}'
                )


def _has_text(value: Any, text_field: str) -> bool:
    """Such a record is a post, whatever lists it holds."""
    return isinstance(value, dict) and (
        isinstance(at(value, text_field), str)
        or "text" in roles_named([name for name, each in value.items() if isinstance(each, str)])
    )


def _records(value: Any) -> Iterator[Any]:
    if isinstance(value, list) and value and all(isinstance(each, dict) for each in value):
        for each in value:
            yield from _records(each)
    elif not isinstance(value, dict) or "text" in value:
        yield value
    elif isinstance(data := value.get("data"), dict) or (isinstance(data, list) and "includes" in value):
        yield from twitter.flattened(value)
    elif envelope := next((name for name in ENVELOPES if isinstance(value.get(name), list)), None):
        yield from ({"text": each} if isinstance(each, str) else each for each in value[envelope])
    else:
        yield value
