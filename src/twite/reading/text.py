"""The text of a file, a bounded piece at a time, so that no line can exhaust memory."""

import io
from collections import deque
from collections.abc import Iterator
from typing import IO

from twite.reading.entries import LONGEST_RECORD, TOO_LONG, Entry, is_utf8
from twite.reading.lines import NOT_UTF8

_PIECE = 1 << 16


class Text:
    def __init__(self, stream: IO[bytes]) -> None:
        # Bad bytes pass through the decoder, so that only their own record is rejected.
        self._stream = io.TextIOWrapper(stream, "utf-8-sig", "surrogateescape", newline="")
        self._stream._CHUNK_SIZE = _PIECE  # type: ignore[attr-defined]  # by default, one tweet's worth
        self._seen: deque[str] = deque()
        self.damage: str | None = None

    def opening(self) -> str:
        """The start of the first line that is not blank. It is still to be read."""
        while (piece := self._read()).isspace():
            self._seen.append(piece)
        self._seen.append(piece)
        return piece

    def piece(self) -> str:
        """A line with its ending, or part of a long one. Empty at the end."""
        return self._seen.popleft() if self._seen else self._read()

    def lines(self) -> Iterator[Entry]:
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
            yield Entry(
                number, line, TOO_LONG if size > LONGEST_RECORD else None if is_utf8(line) else NOT_UTF8
            )

    def _read(self) -> str:
        try:
            return "" if self.damage else self._stream.readline(_PIECE)
        except Exception as error:  # each decompressor has errors of its own
            if getattr(error, "errno", None):
                raise
            self.damage = f"the file is cut short or damaged, and the rest of it is lost ({error})"
            return ""
