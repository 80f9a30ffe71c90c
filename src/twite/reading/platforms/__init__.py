"""The JSON of each platform. One whose records are flat needs no module here, but a row of `tools.toml`."""

from collections.abc import Iterable, Iterator
from typing import Any

from twite.reading.columns import roles_named
from twite.reading.json_values import ENVELOPE, Value
from twite.reading.platforms import bluesky, mastodon, meta, telegram, twitter
from twite.reading.platforms.raw import RawPost, at, items
from twite.reading.rows import Record, Row, Rows, Unreadable
from twite.reading.tools import tool_with

_PLATFORMS = (telegram, twitter, bluesky, mastodon, meta)
_TELLING_FIELDS = {name for platform in _PLATFORMS for name in platform.TELLING_FIELDS}
_NO_OBJECT = 'a record must be an object, such as {"text": "go Astros"}'


def recognise(record: Record) -> RawPost | None:
    """The post in a platform's record, `NO_POST` for its other events, or `None` if it is no platform's."""
    if _TELLING_FIELDS.isdisjoint(record):
        return None
    return next((raw for platform in _PLATFORMS if (raw := platform.read(record))), None)


def unpacked(values: Iterable[Value | Unreadable], text_field: str) -> Rows:
    for each in values:
        if isinstance(each, Unreadable):
            yield each
            continue
        for record in records_in(each.value, text_field):
            yield (
                Row(each.line, record)
                if isinstance(record, dict)
                else Unreadable(each.line, record, _NO_OBJECT)
            )


def records_in(value: Any, text_field: str) -> Iterator[Any]:
    """The records in a JSON value, which may be a list or a page of them, or a thread."""
    inner: Iterable[Any] | None = None
    if isinstance(value, list) and value and all(isinstance(each, dict | list) for each in value):
        inner = value
    elif isinstance(value, dict) and not _has_text(value, text_field):
        inner = _listed_in(value)
    if inner is None:
        yield value
        # Reddit has a comment's replies within it.
        inner = (
            [replies]
            if isinstance(value, dict) and at(replies := value.get("replies"), "kind") == "Listing"
            else []
        )
    for each in inner:
        yield from records_in(each, text_field)


def _has_text(record: Record, text_field: str) -> bool:
    """Such a record is a post, whatever lists it holds."""
    return (
        "text" in record
        or isinstance(at(record, text_field), str)
        or "text" in roles_named([name for name, each in record.items() if isinstance(each, str)])
    )


def _is_a_message(value: Any) -> bool:
    return isinstance(value, dict) and ("sender_name" in value or value.get("type") in ("message", "service"))


def _listed_in(page: Record) -> Iterable[Any] | None:
    data = page.get("data")
    if page.get("kind") == "more":  # Reddit's ids of the comments that it left out
        return []
    if isinstance(data, dict) or (isinstance(data, list) and "includes" in page):
        return twitter.flattened(page)
    if comment := at(page, "snippet.topLevelComment"):  # a thread on YouTube
        return [comment, *items(page, "replies.comments")]
    if isinstance(at(page, "result.posts"), list):  # CrowdTangle
        return items(page, "result.posts")
    if "type" in page or "participants" in page:  # a chat on Telegram or on Meta's platforms
        chat = {"type": page.get("type"), "name": page.get("name")}
        if messages := [each | {"chat": chat} for each in items(page, "messages") if _is_a_message(each)]:
            return messages
    lists = [name for name, each in page.items() if isinstance(each, list) and ENVELOPE.fullmatch(name)]
    # A post may hold its comments. A video that yt-dlp has saved is no post, but its comments are.
    if "id" in page and at(page, "comments.0.author_is_uploader") is None:
        lists = [name for name in lists if name not in ("comments", "children")]
    if not lists or meta.is_facebook_post(page) or tool_with(page):
        return None
    return (
        {"text": each} if isinstance(each, str) else each
        for each in page[max(lists, key=lambda name: bool(page[name]))]
    )
