"""Writing a KB's arrays from the tables of a build, whose `entities` are stored in order of number."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
from numpy.typing import DTypeLike

from twite.base.arrays import Array, bounds_of
from twite.kb.columns import ENTITY, RECORD_COLUMNS, TEXT_COLUMNS

BATCH_ROWS = 20_000
# DuckDB spills to disk past this.
_DATABASE_MEMORY = "1600MB"
_MOST_THREADS = 4


def connect(scratch: Path, *, keep_order: bool = True) -> duckdb.DuckDBPyConnection:
    database = duckdb.connect(scratch / "build.duckdb", config={"memory_limit": _DATABASE_MEMORY})
    database.execute(f"set threads = least(current_setting('threads'), {_MOST_THREADS})")
    database.execute(f"set preserve_insertion_order = {keep_order}")
    database.execute("set enable_progress_bar = false")
    return database


@contextmanager
def memory_released(database: duckdb.DuckDBPyConnection) -> Iterator[None]:
    """Have DuckDB drop its cache, for work that needs the memory and only scans a table."""
    database.execute("checkpoint; set memory_limit = '300MB'")
    pa.default_memory_pool().release_unused()
    yield
    database.execute(f"set memory_limit = '{_DATABASE_MEMORY}'")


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


def as_records(batch: pa.RecordBatch, dtype: DTypeLike) -> Array:
    records = np.zeros(len(batch), dtype)
    for name in batch.column_names:
        records[name] = batch[name].to_numpy()
    return records


def entity_records(database: duckdb.DuckDBPyConnection) -> Array:
    """With the columns that say how to compute them filled in."""
    values = ", ".join(f"coalesce({value}, 0) as {name}" for name, _, _, value in RECORD_COLUMNS if value)
    records, first = np.zeros(count(database, "select count(*) from entities"), ENTITY), 0
    for batch in batches(database, f"select {values} from entities", 200_000):
        records[first : first + len(batch)] = as_records(batch, ENTITY)
        first += len(batch)
    return records


def write_texts(database: duckdb.DuckDBPyConnection, folder: Path) -> None:
    """For each column, one text an entity: the bytes end to end, and their bounds."""
    for name, _, _, value in TEXT_COLUMNS:
        texts = f"select coalesce({value}, '') as text from entities"
        bounds = bounds_of(database.sql(f"select strlen(text) as size from ({texts})").fetchnumpy()["size"])
        np.save(folder / f"{name}_bounds.npy", bounds.astype(np.uint32) if bounds[-1] < 1 << 32 else bounds)
        parts = ("".join(batch["text"].to_pylist()).encode() for batch in batches(database, texts))
        save_parts(
            folder / f"{name}.npy", np.uint8, (int(bounds[-1]),), (np.frombuffer(p, np.uint8) for p in parts)
        )
