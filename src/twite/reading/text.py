"""The text of a file, a bounded piece at a time, so that no line can exhaust memory."""

import io
from collections import deque
from collections.abc import Callable, Iterator

from twite.errors import TwiteError
from twite.reading.decoding import BLOCK, decoded, is_decoded
from twite.reading.rows import BAD_BYTE, LONGEST_RECORD, TOO_LONG, Line
from twite.reading.sources import Source

ENCODING_IS = "the encoding is "


class Text:
    """`encoding` is the one other than UTF-8 that has been met so far, and `tell` hears of it.

    `size` counts the characters that have been read.
    """

    def __init__(
        self,
        stream: io.BufferedIOBase,
        source: Source | None,
        encoding: str | None = None,
        tell: Callable[[str], None] = lambda _: None,
    ) -> None:
        self.damage: str | None = None
        self.encoding: str | None = None
        self.size = 0
        self._tell = tell
        self._texts = decoded(self._blocks(stream), source, encoding, self._met)
        self._pieces: deque[str] = deque()
        self._unfinished, self._is_new = "", True

    def opening(self) -> list[str]:
        """The first lines that are not blank, as many as have arrived. They are still to be read."""
        while all(map(str.isspace, self._pieces)) and self._read():
            pass
        return [piece for piece in (*self._pieces, self._unfinished) if piece.strip()]

    def piece(self) -> str:
        """A line with its ending, or part of a long one. Empty at the end."""
        while not self._pieces:
            if not self._read():
                return ""
        return self._pieces.popleft()

    def lines(self) -> Iterator[Line]:
        number = 0
        while piece := self.piece():
            number += 1
            pieces, size = [piece], len(piece)
            while not piece.endswith(("\n", "\r")) and (piece := self.piece()):
                size += len(piece)
                if size <= LONGEST_RECORD:
                    pieces.append(piece)
            # Files that were joined end to end have a byte-order mark inside.
            line = "".join(pieces).removeprefix("\ufeff")
            yield Line(
                number, line, TOO_LONG if size > LONGEST_RECORD else None if is_decoded(line) else BAD_BYTE
            )
        if self.damage:
            yield Line(number + 1, "", self.damage)

    def _read(self) -> bool:
        try:
            text = next(self._texts, None)
        except UnicodeError as error:
            raise TwiteError(f"this is not text in {self.encoding} ({error})") from error
        if text and self._is_new:
            text, self._is_new = text.removeprefix("\ufeff"), False
        lines = io.StringIO(self._unfinished + (text or ""), newline="").readlines()
        last = lines[-1] if lines and text is not None else "\n"
        # A carriage return may yet be followed by its line feed.
        is_unfinished = last.endswith("\r") or (not last.endswith("\n") and len(last) < BLOCK)
        self._unfinished = lines.pop() if is_unfinished else ""
        self._pieces += lines
        self.size += len(text or "")
        return text is not None or bool(lines)

    def _met(self, encoding: str) -> None:
        self.encoding = encoding
        self._tell(ENCODING_IS + encoding)

    def _blocks(self, stream: io.BufferedIOBase) -> Iterator[bytes]:
        try:
            while block := stream.read1(BLOCK):
                yield block
        except Exception as error:  # each decompressor has errors of its own
            if getattr(error, "errno", None):
                raise
            self.damage = f"the file is cut short or damaged, and the rest of it is lost ({error})"
