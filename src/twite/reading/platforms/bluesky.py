"""Bluesky's post views, feed items, repository records and Jetstream events."""

from typing import Any

from twite.reading.platforms.found import NO_POST, Found, at, first

_POST = "app.bsky.feed.post"
TELLING_FIELDS = {"did", "post", "uri", "$type"}


def read(record: dict[str, Any]) -> Found | None:
    if "did" in record and ("time_us" in record or "commit" in record):
        post = at(record, "commit.record")
        if at(record, "commit.collection") != _POST or post is None:
            return NO_POST
        address = f"at://{record['did']}/{_POST}/{at(record, 'commit.rkey')}"
        return _found(record, post, address, record["did"], is_repost=False)
    view = record["post"] if isinstance(record.get("post"), dict) else record
    if not str(view.get("uri")).startswith("at://"):
        return _found(record, record, None, None, is_repost=False) if record.get("$type") == _POST else None
    if view.get("notFound") or view.get("blocked"):
        return NO_POST
    if not isinstance(post := first(view, "record", "value"), dict):
        return None
    if post.get("$type", _POST) != _POST:
        return NO_POST
    author = first(view, "author.handle", "author.did") or view["uri"].split("/")[2]
    is_repost = str(at(record, "reason.$type")).endswith("#reasonRepost")
    return _found(view, post, view["uri"], at(record, "reason.by.handle") if is_repost else author, is_repost)


def _found(record: Any, post: Any, address: str | None, author: Any, is_repost: bool) -> Found:
    time, lang = first(post, "createdAt", "created_at"), at(post, "langs.0")
    return Found("Bluesky", record, at(post, "text"), address, author, time, lang, is_repost)
