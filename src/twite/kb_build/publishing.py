"""Putting a finished KB in place, whole or not at all."""

import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import filelock
import msgspec

from twite.base.files import copy_permissions
from twite.errors import TwiteError
from twite.kb.columns import TEXT_COLUMNS
from twite.kb.layout import MANIFEST, SUBFOLDER_PATTERN, Manifest, read_manifest

_STEMS = "entities|aliases|senses|topics|by_qid|in_links?|word_frequencies|title_(?:hashes|entities)|ranks"
_TEXTS = "|".join(column.name for column in TEXT_COLUMNS)
_PART_OF_A_KB = re.compile(rf"({_STEMS}|{_TEXTS})(_bounds|\.[a-z-]+)?\.(npy|marisa)|{SUBFOLDER_PATTERN}")
_LEFT_BY_FILE_BROWSERS = {".DS_Store", "Thumbs.db", "desktop.ini"}


def is_part_of_a_kb(name: str) -> bool:
    return name == MANIFEST or bool(_PART_OF_A_KB.fullmatch(name))


def check_replaceable(out: Path, *, overwrite: bool = True) -> None:
    if out.exists() and not out.is_dir():
        raise TwiteError(f"{out} is a file; name a folder for the KB")
    names = {path.name for path in out.iterdir()} - _LEFT_BY_FILE_BROWSERS if out.exists() else set()
    if foreign := sorted(name for name in names if not is_part_of_a_kb(name)):
        raise TwiteError(f"{out} holds {foreign[0]}, which is no part of a KB; name a new or empty folder")
    if names and not any(name.startswith(("aliases.marisa", "senses.npy", "build-")) for name in names):
        raise TwiteError(f"{out} holds files but no KB; name a new or empty folder")
    if names and not overwrite:
        raise TwiteError(
            f"there is a KB at {out} already; pass --overwrite to replace it, or name another --out"
        )


def write_manifest(folder: Path, manifest: Manifest) -> None:
    (folder / MANIFEST).write_bytes(msgspec.json.format(msgspec.json.encode(manifest)))


@contextmanager
def locked_beside(out: Path, purpose: str) -> Iterator[Path]:
    """A hidden folder beside `out`, for one process at a time. It stays only if something is left in it."""
    out = out.resolve()
    folder = out.with_name(f".{out.name}.{purpose}")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = filelock.FileLock(folder / "lock", blocking=False).acquire()
    except filelock.Timeout as error:
        raise TwiteError(f"another build of {out} is running") from error
    try:
        with lock:
            yield folder
    finally:
        if not any(path.is_file() for path in folder.glob("*/**/*")):
            shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def published_whole(out: Path) -> Iterator[tuple[Path, Path]]:
    """A folder that becomes `out` if the block succeeds, and one for scratch files."""
    out = out.resolve()
    check_replaceable(out)
    with locked_beside(out, "building") as staging:
        new, scratch, old = (staging / name for name in ("new", "scratch", "old"))

        def tidy() -> None:
            # A swap that was cut off between its two renames is undone.
            if old.exists() and not out.exists():
                old.rename(out)
            for folder in (new, scratch, old):
                shutil.rmtree(folder, ignore_errors=True)

        tidy()
        try:
            new.mkdir()
            scratch.mkdir()
            yield new, scratch
            check_replaceable(out)
            copy_permissions(out, new)
            try:
                with suppress(FileNotFoundError):
                    out.rename(old)
            except PermissionError:
                _publish_inside(new, out)
            else:
                new.rename(out)
        finally:
            tidy()


def _publish_inside(new: Path, out: Path) -> None:
    """Windows cannot move or delete files that are in use, so the new ones go beside them."""
    manifest, earlier = read_manifest(new), [path for path in out.iterdir() if path.name != MANIFEST]
    manifest.subfolder = f"build-{uuid.uuid4().hex[:12]}"
    write_manifest(new, manifest)
    (new.rename(out / manifest.subfolder) / MANIFEST).replace(out / MANIFEST)
    # What is still in use stays until the next build.
    for path in earlier:
        with suppress(OSError):
            shutil.rmtree(path) if path.is_dir() else path.unlink()
