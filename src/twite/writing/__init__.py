"""Writers of linked posts. Each streams, and takes the names of the kept columns."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import IO

from twite.base.files import COMPRESSED_ENDINGS, ending_of
from twite.errors import UsageError
from twite.records import LinkedPost
from twite.writing.conll import write_conll
from twite.writing.mention_table import write_mention_table
from twite.writing.nif import write_nif
from twite.writing.parquet import write_parquet
from twite.writing.predictions import write_elevant, write_neleval
from twite.writing.record_lines import write_record_lines

Writer = Callable[[IO[bytes], Iterable[LinkedPost], Sequence[str]], None]
WRITERS: dict[str, Writer] = {
    "jsonl": write_record_lines,
    "parquet": write_parquet,
    "csv": write_mention_table,
    "tsv": partial(write_mention_table, delimiter="\t"),
    "conll": write_conll,
    "elevant": write_elevant,
    "neleval": write_neleval,
    "nif": write_nif,
}
OUTPUT_FORMATS = tuple(WRITERS)
KEEPS_COLUMNS = ("jsonl", "parquet", "csv", "tsv")
_FORMAT_BY_ENDING = {f".{name}": name for name in WRITERS} | {".ttl": "nif"}
_NOT_WRITTEN = (".xlsx", ".xls", ".zip", ".html", ".geojson", ".js")


def format_of(path: Path) -> str:
    ending = ending_of(path)
    if ending in _NOT_WRITTEN:
        raise UsageError(f"twite link does not write {ending}; use .jsonl, .parquet, .csv or .conll")
    return _FORMAT_BY_ENDING.get(ending, "jsonl")


def compression_of(path: Path) -> str | None:
    return path.suffix.lower()[1:] if path.suffix.lower() in COMPRESSED_ENDINGS else None
