"""The file of accepted posts, which its owner may edit at any time."""

from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from twite.base.files import stamp_of, written_whole
from twite.errors import TwiteError
from twite.labelling.journal import MarkedName, key_of
from twite.reading.lines import at_line, read_lines
from twite.records import Post, Span


class Accepted(NamedTuple):
    line: bytes
    mentions: list[MarkedName]


class _Line(msgspec.Struct):
    text: str
    id: str | int | None = None
    mentions: list[MarkedName] | None = None


def in_order(text: str, mentions: list[MarkedName]) -> list[MarkedName]:
    """Each once. Raises `TwiteError` if they overlap or lie outside the text."""
    distinct = {msgspec.json.encode(name): name for name in mentions}.values()
    names = sorted(distinct, key=lambda name: name.start)
    Post(text, mentions=list(names))
    for one, other in pairwise(names):
        if one.end > other.start:
            raise TwiteError(f"the mentions at {one.start}-{one.end} and {other.start}-{other.end} overlap")
    return names


class GoldFile:
    """`posts` is as the file last made sense. While it does not, `fault` says why."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.posts: dict[str, Accepted] = {}
        self.fault: str | None = None
        self._stamp_read: tuple[int, int] | None = None
        self.refresh()
        if self.fault:
            raise TwiteError(self.fault)

    def refresh(self) -> None:
        if (stamp := self._stamp()) != self._stamp_read or self.fault:
            try:
                self.posts, self.fault = self._read() if stamp else {}, None
            except TwiteError as error:
                self.fault = str(error)
            self._stamp_read = stamp

    def put(self, post: Post, mentions: list[Span] | None) -> None:
        """With `None`, the post is taken out. Every other line stays as it is."""
        key, posts = key_of(post.id, post.text), dict(self.posts)
        if mentions is None:
            posts.pop(key, None)
        else:
            line = _line_of(post, mentions, msgspec.json.decode(posts[key].line) if key in posts else {})
            posts[key] = Accepted(line, msgspec.json.decode(line, type=_Line).mentions or [])
        if posts != self.posts:
            with written_whole(self.path, overwrite=True) as file:
                file.writelines(each.line + b"\n" for each in posts.values())
            self.posts, self._stamp_read = posts, self._stamp()

    def _read(self) -> dict[str, Accepted]:
        posts: dict[str, Accepted] = {}
        for number, line in read_lines(self.path):
            if line.strip():
                with at_line(self.path, number):
                    read = msgspec.json.decode(line, type=_Line)
                    key = key_of(str(number if read.id is None else read.id), read.text)
                    accepted = Accepted(line.encode(), in_order(read.text, read.mentions or []))
                    if posts.setdefault(key, accepted) != accepted:
                        raise TwiteError("an earlier line has the same post; keep one of them")
        return posts

    def _stamp(self) -> tuple[int, int] | None:
        return stamp_of(self.path) if self.path.exists() else None


def _line_of(post: Post, spans: list[Span], earlier: dict[str, Any]) -> bytes:
    """Fields that were added by hand stay, on the post and on the names that have not moved."""
    added = {(each["start"], each["end"]): each for each in earlier.get("mentions") or ()}
    mentions = []
    for span in spans:
        fields = added.get((span.start, span.end), {}) | msgspec.structs.asdict(span)
        if not span.also:
            del fields["also"]
        mentions.append(fields | {"text": post.text[span.start : span.end]})
    record = msgspec.to_builtins(replace(post, kept={}, platform=None))
    record |= {"source_platform": post.platform} if post.platform else {}
    return msgspec.json.encode(record | earlier | {"mentions": mentions})
