"""Parsing the dumps' shards in parallel, each into a Parquet part that a later run can reuse."""

import hashlib
import re
from collections.abc import Callable, Iterator
from concurrent.futures import as_completed
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from twite.base.processes import process_pool
from twite.base.release import __version__
from twite.kb_build.dumps.article import PAGES
from twite.kb_build.dumps.inventory import Inventory, reading
from twite.kb_build.dumps.pages import read_pages
from twite.kb_build.dumps.shards import Shard, split, whole
from twite.kb_build.dumps.sql import PAGE_FACTS, read_geo_tags, read_page_props
from twite.kb_build.dumps.wikidata import ITEMS, read_items
from twite.kb_build.progress import progress_bar

_SCHEMAS = {"pages": PAGES, "facts": PAGE_FACTS, "items": ITEMS}
_ROWS_IN_MEMORY = {"pages": 2_000, "facts": 100_000, "items": 20_000}
_TABLE_READERS = {"page_props": read_page_props, "geo_tags": read_geo_tags}


class _Job(NamedTuple):
    table: str
    shard: Shard
    read: Callable[[Shard], Iterator[dict[str, Any]]]
    part: Path


def extract(
    inventory: Inventory, folder: Path, *, stop_words: frozenset[str], without_article: bool, workers: int
) -> dict[str, list[Path]]:
    """The parts of pages, facts and items. Those that `folder` already has are not made again."""
    site = replace(inventory.site, stop_words=stop_words)
    readers: list[tuple[str, Shard, Callable[[Shard], Iterator[dict[str, Any]]]]] = []
    for path in inventory.wikidata:
        with reading(path):
            read = partial(read_items, site=site, without_article=without_article)
            readers += [("items", shard, read) for shard in split(path, b'{"type"')]
    readers += [("facts", whole(path), _TABLE_READERS[table]) for table, path in inventory.tables]
    for path in inventory.pages:
        with reading(path):
            readers += [("pages", shard, partial(read_pages, site=site)) for shard in split(path, b"<page>")]
    jobs = [
        _Job(table, shard, read, folder / _part_name(shard, site.wiki, without_article and table == "items"))
        for table, shard, read in readers
    ]
    folder.mkdir(exist_ok=True)
    for stale in set(folder.iterdir()) - {job.part for job in jobs}:
        stale.unlink()
    _run([job for job in jobs if not job.part.exists()], sum(map(_size, jobs)), workers)
    parts = {}
    for table, schema in _SCHEMAS.items():
        # An empty part gives a table its columns where no dump fills it.
        pq.write_table(schema.empty_table(), folder / f"no-{table}.parquet")
        parts[table] = [job.part for job in jobs if job.table == table] or [folder / f"no-{table}.parquet"]
    return parts


def _part_name(shard: Shard, *settings: object) -> str:
    """Any change to the dump, the settings or the parser gives another name."""
    status = shard.path.stat()
    identity = (
        __version__,
        shard.path.name,
        status.st_size,
        status.st_mtime_ns,
        shard.start,
        shard.end,
        settings,
    )
    # Parts sort as their dumps do, which decides between two copies of a page.
    stem = re.sub(r"[^\w-]", "_", shard.path.name, flags=re.ASCII)[:150]
    return f"{stem}.{hashlib.sha256(repr(identity).encode()).hexdigest()[:24]}.parquet"


def _size(job: _Job) -> int:
    return job.shard.end - job.shard.start


def _run(jobs: list[_Job], total: int, workers: int) -> None:
    with progress_bar("Parsing", total, total - sum(map(_size, jobs))) as bar:
        if workers == 1 or len(jobs) < 2:
            for job in jobs:
                bar.update(_write_part(job))
            return
        with process_pool(min(workers, len(jobs)), long_jobs=True) as pool:
            for done in as_completed([pool.submit(_write_part, job) for job in jobs]):
                bar.update(done.result())


def _write_part(job: _Job) -> int:
    schema, rows, unfinished = _SCHEMAS[job.table], job.read(job.shard), job.part.with_suffix(".part")
    with pq.ParquetWriter(
        unfinished, schema, compression="zstd", use_dictionary=False, write_statistics=False
    ) as writer:
        while True:
            with reading(job.shard.path):
                chunk = pa.Table.from_pylist(list(islice(rows, _ROWS_IN_MEMORY[job.table])), schema)
            if not chunk:
                break
            writer.write_table(chunk)
    unfinished.replace(job.part)
    return _size(job)
