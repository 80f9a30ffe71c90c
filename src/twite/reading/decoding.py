"""From bytes to text. chardet names the encoding, and is asked only about bytes that are not UTF-8."""

import codecs
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial

from twite.errors import TwiteError
from twite.reading.sources import Source

BLOCK = 1 << 16
_BEYOND_ASCII = re.compile(r"[^\0-\x7f]+")
_UNDECODED_BYTE = re.compile("[\udc80-\udcff]")
# What Windows and Excel write, in any country.
_ENCODINGS = (
    "utf-16 utf-16-le utf-16-be utf-32 utf-32-le utf-32-be cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256 "
    "cp1257 cp874 cp932 cp949 gb18030 mac-roman"
)
_MOST_EVIDENCE, _ENOUGH_FOR_BIG5 = 200_000, 1000


def is_decoded(text: str) -> bool:
    """A bad byte passes through as half a character, so that only its own record is rejected."""
    return text.isascii() or not _UNDECODED_BYTE.search(text)


def decoded(
    blocks: Iterable[bytes], source: Source | None, encoding: str | None, tell: Callable[[str], None]
) -> Iterator[str]:
    """Each block that is UTF-8 is read so, since chardet takes one bad byte for a sign of another encoding.

    `tell` gets the name of any other encoding, once it is met.
    """
    utf8 = codecs.getincrementaldecoder("utf-8")("surrogateescape")
    other, decodes_all = None, encoding is not None
    if encoding and not codecs.lookup(encoding).name.startswith("utf-8"):
        other = codecs.getincrementaldecoder(encoding)("replace")
        tell(encoding)
    for block in blocks:
        if other and decodes_all:
            yield other.decode(block)
            continue
        held, text = utf8.getstate()[0], utf8.decode(block)
        if decodes_all or _is_mostly_utf8(text):
            yield text
            continue
        if other is None:
            tell(encoding := _detected(source, held + block))
            other = codecs.getincrementaldecoder(encoding)("replace")
            decodes_all = "a".encode(encoding) != b"a"
        utf8.reset()
        yield other.decode(held + block)
    yield utf8.decode(b"", final=True) + (other.decode(b"", final=True) if other else "")


def _is_mostly_utf8(text: str) -> bool:
    if 4 * text.count("\0") > len(text):
        return False
    if is_decoded(text):
        return True
    runs = _BEYOND_ASCII.findall(text)
    return 2 * sum(map(is_decoded, runs)) >= len(runs)


def _detected(source: Source | None, block: bytes) -> str:
    import chardet

    evidence = block if source is None or source.is_stream else _lines_in_doubt(source) or block
    # Two accents in a short list of names pass for Big5 too easily.
    choices = f"{_ENCODINGS} {'big5' * (len(evidence) > _ENOUGH_FOR_BIG5)}".split()
    name = chardet.detect(evidence, include_encodings=choices, max_bytes=len(evidence))["encoding"]
    if name is None:
        raise TwiteError("this is not text in any encoding that Twite can tell; name one with --encoding")
    return name


def _lines_in_doubt(source: Source) -> bytes:
    """From the whole file, since one accent says little."""
    evidence = bytearray()
    # Any damage is told when the reading gets there.
    with source.open() as file, suppress(Exception):
        for line in iter(partial(source.unpacked(file).readline, BLOCK), b""):
            if b"\0" in line or not is_decoded(line.decode(errors="surrogateescape")):
                evidence += line
            if len(evidence) > _MOST_EVIDENCE:
                break
    return bytes(evidence)
