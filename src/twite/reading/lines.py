"""Numbered lines of text from a file or standard input."""

import gzip
import sys
import zlib
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import msgspec

from twite.base.files import STANDARD_INPUT
from twite.errors import TwiteError, cannot_read

LONGEST_LINE = 16_000_000
NOT_UTF8 = "this is not UTF-8 text; save the file as UTF-8"


class _AtLineError(TwiteError):
    """An error that already names its line."""


def read_lines(path: str | Path) -> Generator[tuple[int, str], None, None]:
    """Each line of a UTF-8 file, plain or gzipped, with its number and without its ending."""
    number = 0
    try:
        with _open(path) as stream:
            while line := stream.readline(LONGEST_LINE + 1):
                number += 1
                with at_line(path, number):
                    _check(line)
                yield number, line.rstrip("\n")
    except (OSError, EOFError, zlib.error) as error:
        raise cannot_read(display_name(path), error) from error


@contextmanager
def at_line(path: str | Path, number: int) -> Iterator[None]:
    """Name the file and line in any complaint about their content."""
    try:
        yield
    except _AtLineError:
        raise
    except (TwiteError, msgspec.MsgspecError, ValueError, RecursionError) as error:
        raise _AtLineError(f"{display_name(path)}, line {number}: {error}") from error


def display_name(path: str | Path) -> str:
    return "standard input" if str(path) == STANDARD_INPUT else str(path)


def _open(path: str | Path) -> TextIO:
    # Bad bytes pass through the decoder, so that `_check` can name their line.
    if str(path) == STANDARD_INPUT:
        return open(sys.stdin.fileno(), encoding="utf-8-sig", errors="surrogateescape", closefd=False)
    opener = gzip.open if str(path).lower().endswith(".gz") else open
    return opener(path, "rt", encoding="utf-8-sig", errors="surrogateescape")


def _check(line: str) -> None:
    if len(line) > LONGEST_LINE:
        raise TwiteError(f"the line is longer than the limit of {LONGEST_LINE:,} characters")
    if "\0" in line or line.encode(errors="ignore").decode() != line:
        raise TwiteError(NOT_UTF8)
