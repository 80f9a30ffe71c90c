"""The journal beside a gold file: how its posts were chosen, and every change that was made to them."""

import hashlib
import os
from pathlib import Path
from typing import Any, Literal

import msgspec

from twite.base.files import JOURNAL_ENDING, flush_to_disk, written_whole
from twite.base.versions import check_version
from twite.errors import TwiteError, cannot_read
from twite.reading.lines import at_line
from twite.records import Span

FORMAT_VERSION = 2
Status = Literal["open", "accepted", "dropped"]


class MarkedName(Span):
    """With what matters only while it is edited: who chose its type, and the names that it has grown over."""

    type_is_set: bool = False
    covers: list["MarkedName"] = msgspec.field(default_factory=list)

    def as_span(self) -> Span:
        return Span(self.start, self.end, self.type, self.qid, self.title, self.also)


class Review(msgspec.Struct):
    """`mentions` is `None` for a post that nobody has touched."""

    status: Status
    mentions: list[MarkedName] | None

    def spans(self) -> list[Span]:
        return [name.as_span() for name in self.mentions or ()]


class Step(msgspec.Struct, omit_defaults=True):
    """A change to one post. An undo `reverses` a step, by its number, and a redo reverses an undo."""

    post: str
    before: Review
    after: Review
    is_undo: bool = False
    reverses: int | None = None
    tab: str = ""


class Draw(msgspec.Struct):
    """The posts on offer, in order, out of `population` distinct ones. `size` is `None` for all of them."""

    size: int | None
    seed: int | None
    population: int
    posts: list[str]


class _Header(msgspec.Struct):
    format: Literal["twite label journal"]
    version: Any


class _DrawLine(msgspec.Struct):
    draw: Draw | None = None


_HEADER = msgspec.json.encode(_Header("twite label journal", FORMAT_VERSION)) + b"\n"


def key_of(post_id: str | None, text: str) -> str:
    """How the journal names a post."""
    return hashlib.sha256(msgspec.json.encode((post_id, text))).hexdigest()[:24]


def journal_path(gold: Path) -> Path:
    return gold.with_name(gold.name + JOURNAL_ENDING)


class Journal:
    """Opening one changes nothing. Version 1 has the same steps, without tabs, and no draws."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.steps: list[Step] = []
        self.draws: list[Draw] = []
        try:
            content = path.read_bytes() if path.exists() else b""
        except OSError as error:
            raise cannot_read(path, error) from error
        # A crash may have cut the last line short, before its change was confirmed.
        self._lines = [line + b"\n" for line in content.split(b"\n")[:-1]]
        for number, line in enumerate(self._lines, 1):
            with at_line(path, number):
                if number == 1:
                    version = msgspec.json.decode(line, type=_Header).version
                    check_version("the journal", version, (1, FORMAT_VERSION))
                elif draw := msgspec.json.decode(line, type=_DrawLine).draw:
                    self.draws.append(draw)
                else:
                    self.steps.append(msgspec.json.decode(line, type=Step))

    def begin(self, draw: Draw) -> None:
        """Make it ready for more steps, in today's version."""
        is_new = self.draws[-1:] != [draw]
        with written_whole(self.path, overwrite=True) as file:
            file.writelines([_HEADER, *self._lines[1:]])
            file.write(msgspec.json.encode(_DrawLine(draw)) + b"\n" if is_new else b"")
        self.draws += [draw] if is_new else []

    def append(self, step: Step) -> None:
        """Returns only once the step is on disk. A write that fails leaves no half line."""
        try:
            self._size_before = self.path.stat().st_size
            try:
                with self.path.open("ab") as file:
                    file.write(msgspec.json.encode(step) + b"\n")
                    flush_to_disk(file)
            except OSError:
                os.truncate(self.path, self._size_before)
                raise
        except OSError as error:
            raise TwiteError(f"cannot write {self.path}: {error.strerror}") from error
        self.steps.append(step)

    def retract(self) -> None:
        """Remove the step that was just appended."""
        os.truncate(self.path, self._size_before)
        self.steps.pop()
