"""Mastodon's API statuses, and the activities in an archive's outbox."""

import re
from typing import Any
from urllib.parse import urlsplit

from twite.reading.platforms.markup import plain_text, unescaped
from twite.reading.platforms.raw import NO_POST, PRIVATE_VISIBILITIES, RawPost, at, first, handle_of, items

TELLING_FIELDS = {"content", "object"}


def read(record: dict[str, Any]) -> RawPost | None:
    if "content" in record and (isinstance(record.get("account"), dict) or "reblog" in record):
        original = record["reblog"] if isinstance(record.get("reblog"), dict) else record
        return RawPost(
            "Mastodon",
            "mastodon",
            record,
            _text(original),
            record.get("id"),
            first(record, "account.acct", "account.username"),
            record.get("created_at"),
            original.get("language"),
            original is not record,
            is_private=any(each.get("visibility") in PRIVATE_VISIBILITIES for each in (record, original)),
        )
    if "object" not in record or not ("actor" in record or record.get("type") in ("Create", "Announce")):
        return None
    note = record["object"]
    # An archive holds only the address of a boosted post.
    if not isinstance(note, dict) or "content" not in note:
        return NO_POST
    lists = [each[name] for each in (record, note) for name in ("to", "cc") if each.get(name) is not None]
    audience = [name for each in lists for name in (each if each and isinstance(each, list) else [each])]
    languages = note.get("contentMap")
    return RawPost(
        "a Mastodon outbox",
        "mastodon",
        note,
        _text(note),
        note.get("id"),
        _address(at(record, "actor") or note.get("attributedTo"), note.get("url")),
        note.get("published") or record.get("published"),
        next(iter(languages), None) if isinstance(languages, dict) else None,
        record.get("type") == "Announce",
        is_private=bool(audience) and not any(str(each).endswith("Public") for each in audience),
    )


def _text(status: Any) -> Any:
    """A content warning is the post's first words."""
    text, warning = (
        plain_text(status.get("content"), items(status, "mentions", "tag")),
        first(status, "spoiler_text", "summary"),
    )
    return (
        f"{unescaped(warning)}\n\n{text}".strip()
        if isinstance(warning, str) and isinstance(text, str)
        else text
    )


def _address(actor: Any, post_address: Any) -> Any:
    """https://example.social/users/ada is ada@example.social.

    Newer accounts have a number there, and their name only in the post's address.
    """
    if not isinstance(actor, str) or "/users/" not in actor:
        return handle_of(actor)
    name = actor.rpartition("/")[2]
    if name.isdecimal() and (named := re.search(r"/@([^/]+)/", str(post_address))):
        name = named[1]
    return f"{name}@{urlsplit(actor).netloc}"
