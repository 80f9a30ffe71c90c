"""Numbered lines of text, for the files that must be whole: gold, predictions and own entities."""

from collections.abc import Generator, Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from twite.errors import TwiteError
from twite.reading.sources import Source
from twite.reading.text import Text


class _AtLineError(TwiteError):
    """An error that already names its line."""


def read_lines(path: str | Path) -> Generator[tuple[int, str], None, None]:
    """Each line of a file, which may be compressed, with its number and without its ending."""
    source = Source(str(path))
    with source.open() as file:
        for line in Text(source.unpacked(file), source).lines():
            if line.fault:
                raise _AtLineError(f"{source.name}, line {line.number}: {line.fault}")
            yield line.number, line.text.rstrip("\r\n")


@contextmanager
def at_line(path: str | Path, number: int) -> Iterator[None]:
    """Name the file and line in any complaint about their content."""
    try:
        yield
    except _AtLineError:
        raise
    except (TwiteError, msgspec.MsgspecError, ValueError, RecursionError) as error:
        raise _AtLineError(f"{Source(str(path)).name}, line {number}: {error}") from error
