"""Bluesky's post views, feed items, repository records and Jetstream events."""

from typing import Any

from twite.reading.platforms.raw import NO_POST, RawPost, at, first

_POST = "app.bsky.feed.post"
TELLING_FIELDS = {"did", "post", "uri", "$type"}


def read(record: dict[str, Any]) -> RawPost | None:
    if "did" in record and ("time_us" in record or "commit" in record):
        post = at(record, "commit.record")
        if at(record, "commit.collection") != _POST or post is None:
            return NO_POST
        address = f"at://{record['did']}/{_POST}/{at(record, 'commit.rkey')}"
        return _raw(record, post, address, record["did"])
    view = record["post"] if isinstance(record.get("post"), dict) else record
    if not str(view.get("uri")).startswith("at://"):
        return _raw(record, record, None, None) if record.get("$type") == _POST else None
    if view.get("notFound") or view.get("blocked"):
        return NO_POST
    if not isinstance(post := first(view, "record", "value"), dict):
        return None
    if post.get("$type", _POST) != _POST:
        return NO_POST
    author = first(view, "author.handle", "author.did") or view["uri"].split("/")[2]
    raw = _raw(view, post, view["uri"], author)
    if not str(at(record, "reason.$type")).endswith("#reasonRepost"):
        return raw
    by, time = at(record, "reason.by.handle"), first(record, "reason.indexedAt", "reason.indexed_at")
    return raw._replace(author=by, time=time, retweet=True)


def _raw(record: Any, post: Any, address: str | None, author: Any) -> RawPost:
    time, lang = first(post, "createdAt", "created_at"), at(post, "langs.0")
    return RawPost("Bluesky", "bluesky", record, at(post, "text"), address, author, time, lang)
