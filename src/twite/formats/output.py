"""Result files, which appear only when they are complete."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from twite.errors import TwiteError
from twite.text.lines import STANDARD_INPUT


@contextmanager
def written_whole(
    path: Path, *, inputs: Iterable[str | Path] = (), overwrite: bool = False
) -> Iterator[BinaryIO]:
    if path.is_dir():
        raise TwiteError(f"{path} is a folder; name a file")
    if path.is_file():
        if any(_is_same_file(path, each) for each in inputs):
            raise TwiteError(f"{path} is also the input; name another file")
        if not overwrite:
            raise TwiteError(f"{path} exists; name another file, or pass --overwrite")
    # A device or a pipe, such as /dev/stdout, must be written in place.
    in_place = path.exists() and not path.is_file()
    target = path if in_place else path.resolve()
    partial = target if in_place else target.with_name(f"{target.name}.{os.getpid()}.part")
    try:
        with partial.open("wb") as file:
            yield file
        if not in_place:
            partial.replace(target)
    except OSError as error:
        raise TwiteError(f"cannot write {path}: {error.strerror}") from error
    finally:
        if not in_place and partial.exists():
            partial.unlink()


def _is_same_file(path: Path, other: str | Path) -> bool:
    if str(other) == STANDARD_INPUT:
        return os.path.samestat(path.stat(), os.fstat(0))
    return Path(other).exists() and path.samefile(other)
