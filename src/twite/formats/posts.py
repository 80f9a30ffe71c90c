"""Reading posts: JSON Lines in the record format, or plain text with a post a line."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

import msgspec

from twite.errors import TwiteError, UsageError
from twite.records import Post, Record
from twite.text.lines import at_line, display_name, read_lines

INPUT_FORMATS = ("jsonl", "text")
_FORMAT_BY_ENDING = {".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl"}
_TABLE_ENDINGS = (".csv", ".tsv", ".xlsx", ".xls", ".parquet")
_OPENS_JSON = re.compile(r'\s*(?:\[\s*)?\{\s*(?:"|$)|\s*\[\s*$')
_RECORD = msgspec.json.Decoder(Record)


def read_posts(path: str | os.PathLike[str], *, format: str | None = None) -> Iterator[Post]:
    """Stream the posts of a file, plain or gzipped, or of standard input for "-".

    Unless `format` is "jsonl" or "text", the file's ending decides, and then its first line.
    Blank lines are skipped. A post without an id gets its line number.
    """
    path = os.fspath(path)
    if format not in (None, *INPUT_FORMATS):
        raise UsageError(f"unknown format {format!r}; use {' or '.join(INPUT_FORMATS)}")
    ending = Path(path.lower().removesuffix(".gz")).suffix
    if format is None and ending in _TABLE_ENDINGS:
        raise TwiteError(
            f"{display_name(path)} is a table, and Twite reads JSON Lines or plain text; "
            "save its text column with one post a line"
        )
    return _read(path, format or _FORMAT_BY_ENDING.get(ending))


def _read(path: str, format: str | None) -> Iterator[Post]:
    for number, line in read_lines(path):
        if not line.strip():
            continue
        format = format or ("jsonl" if _OPENS_JSON.match(line) else "text")
        with at_line(path, number):
            post = parse_record(line, number) if format == "jsonl" else Post(line, str(number))
        yield post


def parse_record(line: str, number: int) -> Post:
    try:
        return _RECORD.decode(line).as_post(number)
    except msgspec.MsgspecError as error:
        raise TwiteError(
            f'{error}. Each line must be one JSON object, such as {{"text": "go Astros"}}'
        ) from error
