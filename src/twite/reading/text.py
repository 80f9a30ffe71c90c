"""The text of a file, a bounded piece at a time, so that no line can exhaust memory."""

import io
import re
from collections import deque
from collections.abc import Iterator
from typing import IO

from twite.errors import TwiteError
from twite.reading.rows import LONGEST_RECORD, NOT_UTF8, TOO_LONG, Line

_PIECE = 1 << 16
_UNDECODED_BYTE = re.compile("[\udc80-\udcff]")


def is_utf8(text: str) -> bool:
    return text.isascii() or not _UNDECODED_BYTE.search(text)


class Text:
    def __init__(self, stream: IO[bytes]) -> None:
        # Bad bytes pass through the decoder, so that only their own record is rejected.
        self._stream = io.TextIOWrapper(stream, "utf-8-sig", "surrogateescape", newline="")
        self._seen: deque[str] = deque()
        self.damage: str | None = None

    def opening(self) -> str:
        """The start of the first line that is not blank. It is still to be read."""
        while (piece := self._read()).isspace():
            self._seen.append(piece)
        self._seen.append(piece)
        # UTF-16, with or without its mark.
        if 4 * piece.count("\0") > len(piece) or piece.startswith(("\udcff\udcfe", "\udcfe\udcff")):
            raise TwiteError(f"line 1: {NOT_UTF8}")
        return piece

    def piece(self) -> str:
        """A line with its ending, or part of a long one. Empty at the end."""
        return self._seen.popleft() if self._seen else self._read()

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
                number, line, TOO_LONG if size > LONGEST_RECORD else None if is_utf8(line) else NOT_UTF8
            )
        if self.damage:
            yield Line(number + 1, "", self.damage)

    def _read(self) -> str:
        try:
            return "" if self.damage else self._stream.readline(_PIECE)
        except Exception as error:  # each decompressor has errors of its own
            if getattr(error, "errno", None):
                raise
            self.damage = f"the file is cut short or damaged, and the rest of it is lost ({error})"
            return ""
