"""The records of a JSON file of any size: one a line, in an array, or simply one after another.

msgspec and `json` parse each record. Finding where it ends is done here, since ijson gives up at the first
broken record, and so would lose all that follow it.
"""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec

from twite.reading.decoding import is_decoded
from twite.reading.rows import BAD_BYTE, LONGEST_RECORD, TOO_LONG, Unreadable
from twite.reading.text import Text

# The fields under which exports list their records. Meta's have a version after their name.
ENVELOPE = re.compile(
    "orderedItems|posts|tweets|statuses|feed|items|results|records|children|comments|data"
    r"|(?:group_)?(?:comments|posts|status_updates)_v\d|ig_reels_media|ig_stories|comments_\w+_comments"
    "|text_post_app_text_posts"
)
_DECODER = json.JSONDecoder(strict=False)
# Stricter: it refuses NaN and half an emoji, which real files have.
_QUICK_DECODER = msgspec.json.Decoder(dict)
# An X archive's files open with the name of their section, and only these hold public posts.
OTHER_SECTION = re.compile(r"window\.(?:YTD\.(?!(?:community_)?tweets?\.)|__THAR)")
_BETWEEN_RECORDS = re.compile(r"(?:[\s,;\ufeff\x1e]+|(window\.[\w.]+)\s*=)*+")
_OPENS_ARRAY = re.compile(r'\[\s*(?:[{"\[\]]|\Z)')
_ENVELOPE = re.compile(rf'"(?:{ENVELOPE.pattern})"\s*:\s*\[')
_LINE_END = re.compile(r"[\r\n]")
_BRACE_OR_NEW_RECORD = re.compile(r'"(?:[^"\\\r\n]|\\.)*+"|[{}]|[\r\n](?=\{)')
_FIRST_KEY = re.compile(r'\{\s*"[^"]{1,100}"')
_READ_AHEAD = 1 << 16
# A value that fails this close to the end of what has been read may just be incomplete.
_LONGEST_TOKEN = 16


class Value(NamedTuple):
    line: int
    value: Any


class _Scanner:
    def __init__(self, text: Text, line: int) -> None:
        self.in_other_section = False
        self._text = text
        self._buffer, self._at, self._line = "", 0, line
        # What stands before the next record on its line, if that is only space.
        self._indent: str | None = ""

    def __iter__(self) -> Iterator[Value | Unreadable]:
        in_array = in_envelope = holds_objects = False
        while True:
            if not in_array:
                yield from self._whole_lines()
            if not (opener := self._next_character()):
                break
            if opener == "]" or (not in_array and _OPENS_ARRAY.match(self._buffer, self._at)):
                self._take(self._at + 1)
                in_array = opener == "["
                if in_envelope and not in_array:
                    # The envelope's other fields are read as an object, and dropped.
                    self._buffer, self._at, in_envelope = '{"":0' + self._buffer[self._at :], 0, False
                    if isinstance(rest := self._decode(), str):
                        yield self._rejected(rest)
                continue
            found = self._decode()
            if isinstance(found, str) and not in_array and self._enter_envelope(found):
                in_array = in_envelope = True
            elif not isinstance(found, Value):
                in_array = in_envelope
                yield self._rejected(found) if isinstance(found, str) else found
            elif isinstance(found.value, str) and in_array and not holds_objects:
                yield Value(found.line, {"text": found.value})
            else:
                holds_objects = True
                yield found
        if in_array or self._text.damage:
            cut_short = "the file ends inside its array, so it may have been cut short"
            yield Unreadable(self._line, "", self._text.damage or cut_short)

    def _whole_lines(self) -> Iterator[Value]:
        """The quick way, for as long as each line is one object."""
        if len(self._buffer) - self._at > 2 or self._buffer[self._at :].strip():
            return
        self._take(len(self._buffer))
        while self._indent == "":
            self._buffer, self._at = self._text.piece(), 0
            try:
                value = _QUICK_DECODER.decode(self._buffer) if self._buffer.endswith("\n") else None
            except (msgspec.DecodeError, ValueError, RecursionError):
                return
            if value is None:
                return
            self._at, self._line = len(self._buffer), self._line + 1
            yield Value(self._line - 1, value)

    def _next_character(self) -> str:
        while True:
            if gap := _BETWEEN_RECORDS.match(self._buffer, self._at):
                self._take(gap.end())
                self.in_other_section = bool(OTHER_SECTION.match(gap[1])) if gap[1] else self.in_other_section
            if self._at < len(self._buffer) or not self._read(1):
                return self._buffer[self._at : self._at + 1]

    def _decode(self) -> Value | Unreadable | str:
        """The next value, or why it is not JSON, in which case nothing is taken."""
        while True:
            try:
                value, end = _DECODER.raw_decode(self._buffer, self._at)
            except RecursionError:
                return "the record is nested too deeply"
            except json.JSONDecodeError as error:
                size = len(self._buffer) - self._at
                is_open = error.pos > len(self._buffer) - _LONGEST_TOKEN or error.msg.startswith(
                    "Unterminated"
                )
                if is_open and size > LONGEST_RECORD:
                    return TOO_LONG
                wanted = min(max(size, _READ_AHEAD), LONGEST_RECORD + 1 - size)
                if not is_open or self._end_of_lone_line() or not self._read(wanted):
                    return self._why_invalid(error)
            except ValueError as error:
                return str(error)
            else:
                line, written = self._line, self._take(end)
                return Value(line, value) if is_decoded(written) else Unreadable(line, written, BAD_BYTE)

    def _why_invalid(self, error: json.JSONDecodeError) -> str:
        """A line is judged alone, so that the reason does not depend on how much has been read after it."""
        try:
            if end := self._end_of_lone_line():
                _DECODER.raw_decode(self._buffer[self._at : end])
        except json.JSONDecodeError as alone:
            error = alone
        return f"this is not valid JSON ({error.msg.removesuffix(' at')})"

    def _enter_envelope(self, fault: str) -> bool:
        """So that a list which is too long, or broken somewhere, is read a record at a time."""
        found = _ENVELOPE.search(self._buffer, self._at, self._at + _READ_AHEAD)
        if found and fault != TOO_LONG:
            # A page of API v2 is no use without its end, and a line of JSON Lines is one record.
            is_outermost = self._buffer.count("{", self._at, found.start()) == 1
            if self._end_of_lone_line() or not is_outermost or found[0].startswith('"data"'):
                return False
        return bool(found and self._take(found.end()))

    def _end_of_lone_line(self) -> int | None:
        """Where the record ends, if it has a line to itself."""
        found = _LINE_END.search(self._buffer, self._at) if self._indent is not None else None
        if found and not self._buffer[self._at : found.start()].rstrip().endswith(("{", "[", ",")):
            return found.start()
        return None

    def _rejected(self, fault: str) -> Unreadable:
        """Pass over a record that is not JSON."""
        line, indent = self._line, self._indent
        while (end := self._end_of_lone_line() or self._end_of_record()) is None:
            size = len(self._buffer) - self._at
            if size > LONGEST_RECORD or not self._read(max(size, _READ_AHEAD)):
                break
        if end is not None:
            return Unreadable(line, self._take(end), fault)
        written = self._take(len(self._buffer))
        while self._read(1) and not self._buffer.startswith(f"{indent or ''}{{", self._at):
            self._take(len(self._buffer))
            while not self._buffer.endswith(("\n", "\r")) and self._read(1):
                self._take(len(self._buffer))
        return Unreadable(line, written, fault)

    def _end_of_record(self) -> int | None:
        """Where the next line opens a record at the same depth, or else where the braces close."""
        if self._indent is not None:
            found = re.compile(rf"[\r\n](?={self._indent}\{{)").search(self._buffer, self._at)
            return found.start() if found else None
        # A stray quotation mark turns the strings inside out, so a record that opens alike ends this one too.
        key = _FIRST_KEY.match(self._buffer, self._at)
        alike = key and re.compile(rf"\}}(?=\s*,\s*{re.escape(key[0])})").search(self._buffer, self._at)
        depth, end = 0, alike.end() if alike else None
        for token in _BRACE_OR_NEW_RECORD.finditer(self._buffer, self._at, end or len(self._buffer)):
            depth += (token[0] == "{") - (token[0] == "}")
            if token[0] in "\r\n" or (token[0] == "}" and depth <= 0):
                return token.end()
        return end

    def _take(self, end: int) -> str:
        taken, self._at = self._buffer[self._at : end], end
        self._line += taken.count("\n") or taken.count("\r")
        last_line = taken[max(taken.rfind("\n"), taken.rfind("\r")) + 1 :]
        before = "" if len(last_line) < len(taken) else self._indent
        self._indent = None if before is None or last_line.strip() else before + last_line
        return taken

    def _read(self, least: int) -> bool:
        pieces, size = [self._buffer[self._at :]], 0
        while size < least and (piece := self._text.piece()):
            pieces.append(piece)
            size += len(piece)
        self._buffer, self._at = "".join(pieces), 0
        return size > 0


def is_one_value(line: str) -> bool:
    try:
        return isinstance(_DECODER.decode(line), dict)
    except (ValueError, RecursionError):
        return False


def json_values(text: Text, line: int = 1, *, of_any_section: bool = False) -> Iterator[Value | Unreadable]:
    values = _Scanner(text, line)
    return (each for each in values if of_any_section or not values.in_other_section)
