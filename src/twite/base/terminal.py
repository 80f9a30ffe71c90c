"""Output to a terminal, which would obey the control characters in a post."""

import io
import re
from typing import Any, BinaryIO

# In UTF-8: all controls but tabs and line ends, and the marks that turn the direction of text.
_CONTROL = re.compile(
    rb"[\0-\x08\x0b\x0c\x0e-\x1f\x7f]|\r(?!\n)|\xc2[\x80-\x9f]|\xe2\x80[\xaa-\xae]|\xe2\x81[\xa6-\xa9]"
)


class _Escaping(io.BufferedWriter):
    def write(self, content: Any) -> int:
        # JSON and Turtle read this form back as the character itself.
        super().write(_CONTROL.sub(lambda found: b"\\u%04x" % ord(found[0].decode()), content))
        self.flush()
        return len(content)


def safe_for_terminal(file: BinaryIO) -> BinaryIO:
    """The file itself, unless it is a terminal."""
    return _Escaping(file.raw if isinstance(file, io.BufferedWriter) else file) if file.isatty() else file
