"""Bluesky's post views, feed items, repository records, and the events of Jetstream and Tap."""

from typing import Any

from twite.reading.platforms.raw import NO_POST, RawPost, at, first

_POST = "app.bsky.feed.post"
TELLING_FIELDS = {"did", "post", "uri", "$type", "record", "identity"}


def read(record: dict[str, Any]) -> RawPost | None:
    if (event := _event_in(record)) is not None:
        commit = event.get("commit", event)
        post = at(commit, "record")
        # An edit would count its post twice.
        if (
            at(commit, "collection") != _POST
            or post is None
            or first(commit, "operation", "action") == "update"
        ):
            return NO_POST
        return _raw(record, post, f"at://{event['did']}/{_POST}/{at(commit, 'rkey')}", event["did"])
    if record.get("$type") in ("message", "error") and "text" not in record:
        return NO_POST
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


def _event_in(record: dict[str, Any]) -> dict[str, Any] | None:
    """Jetstream's version 2 has it under `payload`, and Tap under the name of its type."""
    wrapper = "payload" if record.get("$type") == "message" else record.get("type")
    if wrapper in ("payload", "record", "identity") and at(record, f"{wrapper}.did"):
        return dict(record[wrapper])
    is_event = "did" in record and any(name in record for name in ("time_us", "commit", "collection"))
    return record if is_event and "text" not in record else None


def _raw(record: Any, post: Any, address: str | None, author: Any) -> RawPost:
    time, lang = first(post, "createdAt", "created_at"), at(post, "langs.0")
    return RawPost("Bluesky", "bluesky", record, at(post, "text"), address, author, time, lang)
