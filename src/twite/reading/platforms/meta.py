"""The posts and comments in an account's own export from Facebook, Instagram or Threads."""

from contextlib import suppress
from typing import Any

from twite.reading.platforms.raw import NO_POST, RawPost, at, first, items
from twite.reading.rows import Record

TELLING_FIELDS = {"timestamp", "creation_timestamp", "media", "string_map_data", "timestamp_ms"}
_FIELDS_OF_FACEBOOK = {"timestamp", "title", "data", "attachments", "tags"}


def read(record: Record) -> RawPost | None:
    if "sender_name" in record and "timestamp_ms" in record:
        text, author = _repaired(record.get("content", "")), _repaired(record["sender_name"])
        return RawPost(
            "Meta's messages", "facebook", record, text, None, author, record["timestamp_ms"], is_private=True
        )
    if isinstance(labelled := record.get("string_map_data"), dict):
        if "Comment" not in labelled:
            return NO_POST
        return _instagram(
            record,
            at(labelled, "Comment.value"),
            first(labelled, "Time.timestamp", "Comment creation time.timestamp"),
        )
    if time := first(record, "creation_timestamp", "media.0.creation_timestamp"):
        is_own = "text" not in record and ("uri" in record or "media" in record)
        return _instagram(record, first(record, "title", "media.0.title") or "", time) if is_own else None
    return _facebook(record) if is_facebook_post(record) else None


def is_facebook_post(record: Record) -> bool:
    if not isinstance(record.get("timestamp"), int):
        return False
    has_parts = any(isinstance(record.get(name), list) for name in ("data", "attachments"))
    has_words = any(first(each, "post", "comment.comment") for each in items(record, "data"))
    return has_words or (has_parts and _FIELDS_OF_FACEBOOK.issuperset(record))


def _facebook(record: Record) -> RawPost:
    """The `title` is Facebook's own ("Ada shared a link"). A photo's words may be only with the photo."""
    parts = items(record, "data")
    attached = [each for attachment in items(record, "attachments") for each in items(attachment, "data")]
    texts = (first(each, "post", "comment.comment", "media.description") for each in parts + attached)
    authors = (at(each, "comment.author") for each in parts)
    text, author = next(filter(None, texts), ""), next(filter(None, authors), None)
    return RawPost(
        "a Facebook export", "facebook", record, _repaired(text), None, _repaired(author), record["timestamp"]
    )


def _instagram(record: Record, text: Any, time: Any) -> RawPost:
    return RawPost("an Instagram export", "instagram", record, _repaired(text), time=time)


def _repaired(text: Any) -> Any:
    """Meta writes each byte of UTF-8 as a character of its own, so that "é" comes as "Ã©"."""
    with suppress(UnicodeError, AttributeError):
        return text.encode("latin-1").decode()
    return text
