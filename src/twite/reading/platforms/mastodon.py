"""Mastodon's API statuses, and the activities in an archive's outbox."""

import re
from html.parser import HTMLParser
from typing import Any
from urllib.parse import urlsplit

from twite.reading.platforms.raw import NO_POST, PRIVATE_VISIBILITIES, RawPost, at, first, items

TELLING_FIELDS = {"content", "object"}
_BLOCKS = ("p", "blockquote", "pre", "ul", "ol", "h1", "h2", "h3")


class _PlainText(HTMLParser):
    """A mention shows only "@ada", so its server is added: any other Ada is someone else."""

    def __init__(self, mentioned: list[Any]) -> None:
        super().__init__()
        self.parts: list[str] = []
        self._accounts = {
            str(first(each, "url", "href")): str(first(each, "acct", "name")) for each in mentioned
        }
        self._address, self._link_starts = "", 0

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in ("br", "li"):
            self.parts.append("\n")
        elif tag == "a":
            self._address, self._link_starts = dict(attrs).get("href") or "", len(self.parts)

    def handle_endtag(self, tag: str) -> None:
        if tag in _BLOCKS:
            self.parts.append("\n\n")
        elif tag == "a" and self._address:
            if re.fullmatch(r"@[\w.-]+", "".join(self.parts[self._link_starts :])):
                server = self._accounts.get(self._address, "").lstrip("@").partition("@")[2]
                self.parts.append(f"@{server or urlsplit(self._address).netloc}".removesuffix("@"))
            self._address = ""

    def handle_data(self, data: str) -> None:
        self.parts.append(data)


def read(record: dict[str, Any]) -> RawPost | None:
    if "content" in record and (isinstance(record.get("account"), dict) or "reblog" in record):
        original = record["reblog"] if isinstance(record.get("reblog"), dict) else record
        return RawPost(
            "Mastodon",
            "mastodon",
            record,
            _plain(original.get("content"), items(original, "mentions")),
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
        _plain(note["content"], items(note, "tag")),
        note.get("id"),
        _address(at(record, "actor") or note.get("attributedTo")),
        note.get("published") or record.get("published"),
        next(iter(languages), None) if isinstance(languages, dict) else None,
        record.get("type") == "Announce",
        is_private=bool(audience) and not any(str(each).endswith("Public") for each in audience),
    )


def _plain(html: Any, mentioned: list[Any]) -> Any:
    if not isinstance(html, str):
        return html
    parser = _PlainText(mentioned)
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
