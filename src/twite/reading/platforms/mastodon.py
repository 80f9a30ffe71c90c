"""Mastodon's API statuses, and the activities in an archive's outbox."""

from html.parser import HTMLParser
from typing import Any
from urllib.parse import urlsplit

from twite.reading.platforms.found import NO_POST, Found, at, first

TELLING_FIELDS = {"content", "object"}
_BLOCKS = ("p", "blockquote", "pre", "ul", "ol", "h1", "h2", "h3")


class _PlainText(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []

    def handle_starttag(self, tag: str, attrs: object) -> None:
        if tag in ("br", "li"):
            self.parts.append("\n")

    def handle_endtag(self, tag: str) -> None:
        if tag in _BLOCKS:
            self.parts.append("\n\n")

    def handle_data(self, data: str) -> None:
        self.parts.append(data)


def read(record: dict[str, Any]) -> Found | None:
    if "content" in record and (isinstance(record.get("account"), dict) or "reblog" in record):
        original = record["reblog"] if isinstance(record.get("reblog"), dict) else record
        return Found(
            "Mastodon",
            record,
            _plain(original.get("content")),
            record.get("id"),
            first(record, "account.acct", "account.username"),
            record.get("created_at"),
            original.get("language"),
            original is not record,
        )
    if "object" not in record or not ("actor" in record or record.get("type") in ("Create", "Announce")):
        return None
    note = record["object"]
    # An archive holds only the address of a boosted post.
    if not isinstance(note, dict) or "content" not in note:
        return NO_POST
    languages = note.get("contentMap")
    return Found(
        "a Mastodon outbox",
        note,
        _plain(note["content"]),
        note.get("id"),
        _address(at(record, "actor") or note.get("attributedTo")),
        note.get("published") or record.get("published"),
        next(iter(languages), None) if isinstance(languages, dict) else None,
        record.get("type") == "Announce",
    )


def _plain(html: Any) -> Any:
    if not isinstance(html, str):
        return html
    parser = _PlainText()
    try:
        parser.feed(html)
        parser.close()
    except AssertionError as error:  # how the parser refuses a broken declaration
        raise ValueError(f"the content is not HTML ({error})") from error
    return "".join(parser.parts).strip()


def _address(actor: Any) -> Any:
    """https://example.social/users/ada is ada@example.social."""
    if not isinstance(actor, str) or "/users/" not in actor:
        return actor
    return f"{actor.rpartition('/')[2]}@{urlsplit(actor).netloc}"
