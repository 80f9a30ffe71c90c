"""Numbered lines of text, for the files that must be whole: gold, predictions and own entities."""

import logging
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path

import msgspec

from twite.errors import TwiteError
from twite.reading.sources import Source
from twite.reading.text import Text


class _AtLineError(TwiteError):
    """An error that already names its line."""


def read_lines(path: str | Path, encoding: str | None = None) -> Generator[tuple[int, str], None, None]:
    """Each line of a file, which may be compressed, with its number and without its ending."""
    source = Source(str(path))
    with source.open() as file:
        for line in Text(source.unpacked(file), source, encoding, partial(_tell_once, source.name)).lines():
            if line.fault:
                raise _AtLineError(f"{source.name}, line {line.number}: {line.fault}")
            yield line.number, line.text.rstrip("\r\n")


@cache
def _tell_once(name: str, remark: str) -> None:
    """With no handler set, this goes to standard error. Workers read the same files again."""
    import multiprocessing

    if multiprocessing.parent_process() is None:
        logging.getLogger("twite").warning("Reading %r: %s", name, remark)


@contextmanager
def at_line(path: str | Path, number: int) -> Iterator[None]:
    """Name the file and line in any complaint about their content."""
    try:
        yield
    except _AtLineError:
        raise
    except (TwiteError, msgspec.MsgspecError, ValueError, RecursionError) as error:
        raise _AtLineError(f"{Source(str(path)).name}, line {number}: {error}") from error
