"""Writing a KB's arrays, and putting the finished folder in place."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb
import filelock
import numpy as np
import pyarrow as pa
from numpy.typing import DTypeLike

from twite.base.arrays import Array, bounds_of
from twite.errors import TwiteError
from twite.kb.layout import MANIFEST, TEXT_COLUMNS

BATCH_ROWS = 20_000


def batches(
    database: duckdb.DuckDBPyConnection, query: str, rows: int = BATCH_ROWS
) -> Iterator[pa.RecordBatch]:
    """Stream a query's result, leaving the connection free for other work."""
    with database.cursor() as cursor:
        yield from cursor.sql(query).to_arrow_reader(rows)


def count(database: duckdb.DuckDBPyConnection, query: str) -> int:
    return int(database.sql(query).fetchall()[0][0] or 0)


def save_parts(path: Path, dtype: DTypeLike, shape: tuple[int, ...], parts: Iterable[Array]) -> None:
    """Write an array of known shape piece by piece, never holding all of it."""
    header = {"descr": np.lib.format.dtype_to_descr(np.dtype(dtype)), "fortran_order": False, "shape": shape}
    with path.open("wb") as file:
        np.lib.format.write_array_header_1_0(file, header)
        for part in parts:
            file.write(part.astype(dtype, copy=False).tobytes())


def save_texts(database: duckdb.DuckDBPyConnection, folder: Path, name: str, expression: str) -> None:
    """One text for each entity: the bytes end to end, and their bounds."""
    texts = f"select coalesce({expression}, '') as text from entities order by number"
    bounds = bounds_of(database.sql(f"select strlen(text) as size from ({texts})").fetchnumpy()["size"])
    np.save(folder / f"{name}_bounds.npy", bounds)
    parts = ("".join(batch["text"].to_pylist()).encode() for batch in batches(database, texts))
    save_parts(
        folder / f"{name}.npy", np.uint8, (int(bounds[-1]),), (np.frombuffer(p, np.uint8) for p in parts)
    )


@contextmanager
def locked_beside(out: Path, purpose: str) -> Iterator[Path]:
    """A hidden folder beside `out`, for one process at a time. It stays only if something is left in it."""
    out = out.resolve()
    folder = out.with_name(f".{out.name}.{purpose}")
    folder.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(folder / "lock", blocking=False)
    try:
        lock.acquire()
    except filelock.Timeout as error:
        raise TwiteError(f"another build of {out} is running") from error
    try:
        yield folder
    finally:
        lock.release()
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
            if out.exists():
                out.rename(old)
            new.rename(out)
        finally:
            tidy()


def check_replaceable(out: Path) -> None:
    if not out.exists():
        return
    if not out.is_dir():
        raise TwiteError(f"{out} is a file; name a folder for the KB")
    if foreign := sorted({path.name for path in out.iterdir()} - _KB_FILES):
        raise TwiteError(f"{out} holds {foreign[0]}, which is no part of a KB; name a new or empty folder")
    if any(out.iterdir()) and not (out / "aliases.marisa").exists() and not (out / "senses.npy").exists():
        raise TwiteError(f"{out} holds files but no KB; name a new or empty folder")


_ARRAYS = [
    "entities",
    "aliases",
    "senses",
    "topics",
    "by_qid",
    "in_links",
    "in_link_bounds",
    "word_frequencies",
]
_ARRAYS += [name + ending for name in TEXT_COLUMNS for ending in ("", "_bounds")]
_KB_FILES = {MANIFEST, ".DS_Store", "aliases.marisa", "words.marisa", *(f"{name}.npy" for name in _ARRAYS)}
