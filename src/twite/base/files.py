"""Result files, which appear only when they are complete."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from twite.errors import TwiteError

STANDARD_INPUT = "-"
# What a run keeps beside its result.
SETTINGS_ENDING = ".settings.json"
REJECTS_ENDING = ".rejects.jsonl"
UNFINISHED_ENDING = ".unfinished"
JOURNAL_ENDING = ".journal"
COMPRESSED_ENDINGS = (".gz", ".bz2", ".xz", ".zst")


def ending_of(path: str | Path) -> str:
    """The ending that tells the format, as ".csv" does in "Posts.CSV.gz"."""
    name = Path(str(path).lower())
    return (Path(name.stem) if name.suffix in COMPRESSED_ENDINGS else name).suffix


def stamp_of(path: str | Path) -> tuple[int, int]:
    """Changes when the file does."""
    status = os.stat(path)
    return status.st_mtime_ns, status.st_size


def flush_to_disk(file: BinaryIO) -> None:
    file.flush()
    os.fsync(file.fileno())


def is_device(path: Path) -> bool:
    """A device or a pipe, such as /dev/stdout, must be written in place."""
    return path.exists() and not path.is_dir() and (not path.is_file() or str(path) == "/dev/stdout")


def check_free(path: Path, *, inputs: Iterable[str | Path] = (), overwrite: bool = False) -> None:
    """Refuse to write over an input or, unless asked, over anything else."""
    if path.is_dir():
        raise TwiteError(f"{path} is a folder; name a file")
    if path.is_file() and not is_device(path):
        if any(_is_same_file(path, each) for each in inputs):
            raise TwiteError(f"{path} is also the input; name another file")
        if not overwrite:
            raise TwiteError(f"{path} exists; name another file, or pass --overwrite")
    if not path.parent.is_dir():
        raise TwiteError(f"cannot write {path}: there is no folder {path.parent}")


@contextmanager
def written_whole(
    path: Path, *, inputs: Iterable[str | Path] = (), overwrite: bool = False
) -> Iterator[BinaryIO]:
    check_free(path, inputs=inputs, overwrite=overwrite)
    in_place = is_device(path)
    target = path if in_place else path.resolve()
    partial = target if in_place else target.with_name(f"{target.name}.{os.getpid()}.part")
    try:
        with partial.open("wb") as file:
            yield file
            if not in_place:
                flush_to_disk(file)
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
