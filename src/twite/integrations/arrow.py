"""From an Arrow batch to an Arrow batch, for Spark, Dask and Hugging Face `datasets`."""

import threading
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, TypeVar

import msgspec
import pyarrow as pa

from twite.errors import TwiteError, UsageError
from twite.linker import Linker
from twite.records import Post
from twite.writing.parquet import mentions_type

Batch = TypeVar("Batch", pa.RecordBatch, pa.Table)
_LOADING = threading.Lock()


def link_arrow(
    batch: Batch, column: str = "text", *, into: str = "mentions", sample: Iterable[str] = (), **options: Any
) -> Batch:
    """The batch or table, with one more column that lists each row's mentions. A missing text has none.

    Args:
        batch: Its columns `lang` and `created_at` are used too, if it has them.
        column: The column of texts.
        into: The name of the new column.
        sample: Texts from the whole collection, to adapt to. Give every batch the same ones.
        options: As for `Linker`, which is loaded only once in each process.
    """
    if not isinstance(batch, pa.RecordBatch | pa.Table):
        raise UsageError(f"give a PyArrow RecordBatch or Table, not a {type(batch).__name__}")
    names = batch.schema.names
    if column not in names:
        raise UsageError(f"there is no column {column!r}; name one of {', '.join(names)} with column=")
    if into in names:
        raise UsageError(f"there is a column {into!r} already; give the new one another name with into=")
    if isinstance(sample, str):
        raise UsageError("sample takes many texts")
    with _LOADING:
        linker = _adapted(tuple(sorted(options.items())), tuple(filter(None, sample)))
    texts, times, languages = (_strings(batch, name) for name in (column, "created_at", "lang"))
    posts = (
        Post(text or "", created_at=time, lang=lang)
        for text, time, lang in zip(texts, times, languages, strict=True)
    )
    mentions = [msgspec.to_builtins(post.mentions) for post in linker.link_many(posts)]
    # Not every library has Arrow's maps, which only explanations need.
    type_ = mentions_type(candidates=bool(linker.config.candidates), explain=linker.config.explain)
    return batch.append_column(into, pa.array(mentions, type_))


def _strings(batch: Batch, name: str) -> list[str | None]:
    if name not in batch.schema.names:
        return [None] * len(batch)
    try:
        return list(batch[name].cast(pa.large_string()).to_pylist())
    except pa.ArrowException as error:
        raise TwiteError(f"the column {name!r} holds {batch[name].type}, not text") from error


@lru_cache(4)
def _adapted(options: tuple[tuple[str, Any], ...], sample: tuple[str, ...]) -> Linker:
    return _loaded(options).adapted_to(sample) if sample else _loaded(options)


@lru_cache(4)
def _loaded(options: tuple[tuple[str, Any], ...]) -> Linker:
    return Linker(**dict(options))
