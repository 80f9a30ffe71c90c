"""Result files, which appear only when they are complete."""

import io
import os
import shutil
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from twite.base.terminal import safe_for_terminal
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
        if any(_is_same_file(path.stat(), each) for each in inputs):
            raise TwiteError(f"{path} is also the input; name another file")
        if not overwrite:
            raise TwiteError(f"{path} exists; name another file, or pass --overwrite")
    if not path.parent.is_dir():
        raise TwiteError(f"cannot write {path}: there is no folder {path.parent}")


def check_not_an_input(file: BinaryIO, inputs: Iterable[str | Path]) -> None:
    """For output that the shell has opened, as in `twite link a.jsonl >> a.jsonl`."""
    with suppress(io.UnsupportedOperation):
        if stat.S_ISREG((status := os.fstat(file.fileno())).st_mode):
            for each in inputs:
                if _is_same_file(status, each):
                    raise TwiteError(f"the output goes to {each}, which is also the input; name another file")


def copy_permissions(old: Path, new: Path) -> None:
    """So that no more people can read `new` than `old`, if that exists."""
    if not old.exists():
        return
    status = old.stat()
    for owner in ((status.st_uid, -1), (-1, status.st_gid)) if hasattr(os, "chown") else ():
        with suppress(OSError):
            os.chown(new, *owner)
    # Some file systems have no permissions. Access lists come with the mode, and so do the old times.
    with suppress(OSError):
        shutil.copystat(old, new)
        os.utime(new)
        mode = stat.S_IMODE(status.st_mode) & (0o7777 if new.is_dir() == old.is_dir() else 0o666)
        new.chmod(mode if new.stat().st_gid == status.st_gid else mode & ~stat.S_IRWXG)


def open_private(path: Path) -> BinaryIO:
    """A new file that only its owner can read."""
    return open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600))


@contextmanager
def written_whole(
    path: Path, *, inputs: Iterable[str | Path] = (), overwrite: bool = False
) -> Iterator[BinaryIO]:
    check_free(path, inputs=inputs, overwrite=overwrite)
    target = path.resolve()
    partial = target.with_name(f"{target.name}.{os.urandom(4).hex()}.part")
    try:
        if is_device(path):
            with path.open("ab") as device:
                check_not_an_input(device, inputs)
                yield safe_for_terminal(device)
            return
        try:
            with open_private(partial) if target.exists() else partial.open("xb") as file:
                yield file
                flush_to_disk(file)
            copy_permissions(target, partial)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise TwiteError(f"cannot write {path}: {error.strerror}") from error


def _is_same_file(status: os.stat_result, other: str | Path) -> bool:
    if str(other) == STANDARD_INPUT:
        return os.path.samestat(status, os.fstat(0))
    return Path(other).exists() and os.path.samestat(status, os.stat(other))
