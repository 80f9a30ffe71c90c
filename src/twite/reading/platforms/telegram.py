"""Telegram Desktop's export of one chat, or of a whole account."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timezone
from typing import Any

from twite.reading.platforms.raw import NO_POST, RawPost, at
from twite.reading.rows import Record, Row, Rows, Unreadable
from twite.reading.text import Text

TELLING_FIELDS = {"from_id", "text_entities", "date_unixtime", "chat"}
_OPENS_AN_EXPORT = re.compile(
    r'\s*\{\s*(?:"about"\s*:\s*"Here is the data|(?:"\w+"\s*:\s*(?:"(?:[^"\\]|\\.)*+"|[\w-]+)\s*,\s*)*+'
    r'(?:"(?:personal_information|contacts|chats|left_chats)"\s*:\s*\{'
    r'|"messages"\s*:\s*\[\s*\{[^\[\]]*?"type"\s*:\s*"(?:message|service)"))'
)
_CHATS = ("", "chats.list.item", "left_chats.list.item")


def is_export(opening: str) -> bool:
    return bool(_OPENS_AN_EXPORT.match(opening))


def rows(text: Text) -> Rows:
    """Each message with its `chat`. Nothing else is kept, so contacts and sessions can reach no output."""
    import ijson

    lines = _Lines(text)
    chat: Record = {}
    message, began = None, 0
    try:
        for path, event, value in ijson.parse(lines, multiple_values=True, use_float=True):
            above, _, name = path.rpartition(".")
            is_message = (
                path.endswith("messages.item") and path[: -len("messages.item")].rstrip(".") in _CHATS
            )
            if is_message and event == "start_map":
                message, began = ijson.ObjectBuilder(), lines.number
            if message is not None:
                message.event(event, value)
                if is_message and event == "end_map":
                    yield Row(began, message.value | {"chat": chat})
                    message = None
            elif path in _CHATS and event == "start_map":
                chat = {"is_one_of_many": bool(path)}
            elif above in _CHATS and name in ("name", "type", "id"):
                chat[name] = value
    except (ijson.JSONError, UnicodeError):
        yield Unreadable(lines.number, "", "the export is cut short or damaged, and the rest of it is lost")


def read(record: Record) -> RawPost | None:
    chat = record.get("chat")
    if record.get("type") not in ("message", "service") or "date" not in record:
        return NO_POST if at(chat, "is_one_of_many") is not None else None
    if record["type"] == "service":
        return NO_POST
    text = record.get("text", "")
    if isinstance(text, list):
        text = "".join(str(at(part, "text") or "" if isinstance(part, dict) else part) for part in text)
    return RawPost(
        "Telegram",
        "telegram",
        record,
        text,
        # Each chat counts its messages from 1.
        f"{at(chat, 'id')}/{record.get('id')}" if at(chat, "is_one_of_many") else record.get("id"),
        record.get("from") or record.get("from_id") or at(chat, "name"),
        _time(record),
        retweet="forwarded_from" in record,
        is_private=chat is not None and not str(at(chat, "type")).startswith("public_"),
    )


def _time(message: Record) -> Any:
    """`date` is in the zone of the computer that exported it, which the Unix time gives away."""
    with suppress(KeyError, ValueError, TypeError, OverflowError, OSError):
        local = datetime.fromisoformat(message["date"])
        offset = local.replace(tzinfo=UTC) - datetime.fromtimestamp(int(message["date_unixtime"]), UTC)
        return local.replace(tzinfo=timezone(offset))
    return message["date"]


class _Lines:
    """The text as the file of UTF-8 that ijson wants, a line at a time so that messages know their line."""

    def __init__(self, text: Text) -> None:
        self._text, self.number, self._has_ended = text, 0, True

    def read(self, size: int) -> bytes:
        piece = self._text.piece() if size else ""
        if piece:
            self.number, self._has_ended = self.number + self._has_ended, piece.endswith(("\n", "\r"))
        return piece.encode(errors="replace")
