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
from twite.kb_build.dumps.accounts import ACCOUNTS, read_accounts
from twite.kb_build.dumps.article import PAGES
from twite.kb_build.dumps.clickstream import CLICKS, read_clicks
from twite.kb_build.dumps.index import read_index
from twite.kb_build.dumps.inventory import Inventory, reading
from twite.kb_build.dumps.pages import read_pages
from twite.kb_build.dumps.shards import Shard, split, whole
from twite.kb_build.dumps.sql import LISTING, PAGE_FACTS, REDIRECTS, SQL_READERS
from twite.kb_build.dumps.wikidata import ITEMS, read_items
from twite.kb_build.progress import progress_bar

_SCHEMAS = {
    "pages": PAGES,
    "facts": PAGE_FACTS,
    "items": ITEMS,
    "listing": LISTING,
    "redirects": REDIRECTS,
    "clicks": CLICKS,
    "accounts": ACCOUNTS,
}
# By kind of dump: the table that it fills. The slowest come first, so that workers finish together.
_TABLES = {
    "wikidata": "items",
    "page_props": "facts",
    "index": "listing",
    "page": "listing",
    "clickstream": "clicks",
    "redirect": "redirects",
    "geo_tags": "facts",
    "accounts": "accounts",
    "pages": "pages",
}
_RECORD_OPENINGS = {"wikidata": b'{"type"', "pages": b"<page>"}
_BYTES_IN_MEMORY = 16 << 20
_Reader = Callable[[Shard], Iterator[pa.Table]]


class _Job(NamedTuple):
    table: str
    shard: Shard
    read: _Reader
    part: Path


def extract(
    inventory: Inventory, folder: Path, *, stop_words: frozenset[str], without_article: bool, workers: int
) -> dict[str, list[Path]]:
    """The parts of each table. Those that `folder` already has are not made again."""
    site = replace(inventory.site, stop_words=stop_words)
    readers: dict[str, _Reader] = SQL_READERS | {
        "wikidata": partial(
            _in_batches, partial(read_items, site=site, without_article=without_article), ITEMS
        ),
        "pages": partial(_in_batches, partial(read_pages, site=site), PAGES),
        "index": read_index,
        "clickstream": read_clicks,
        "accounts": read_accounts,
    }
    jobs = []
    for kind, table in _TABLES.items():
        for path in inventory.files.get(kind, []):
            with reading(path):
                shards = split(path, _RECORD_OPENINGS[kind]) if kind in _RECORD_OPENINGS else [whole(path)]
            names = [_part_name(shard, site.wiki, without_article and table == "items") for shard in shards]
            jobs += [
                _Job(table, shard, readers[kind], folder / name)
                for shard, name in zip(shards, names, strict=True)
            ]
    folder.mkdir(parents=True, exist_ok=True)
    for stale in set(folder.iterdir()) - {job.part for job in jobs}:
        stale.unlink()
    _run([job for job in jobs if not job.part.exists()], sum(map(_size, jobs)), workers)
    parts = {}
    for table, schema in _SCHEMAS.items():
        # An empty part gives a table its columns where no dump fills it.
        pq.write_table(schema.empty_table(), folder / f"no-{table}.parquet")
        parts[table] = [job.part for job in jobs if job.table == table] or [folder / f"no-{table}.parquet"]
    return parts


def _in_batches(
    read: Callable[[Shard], Iterator[dict[str, Any]]], schema: pa.Schema, shard: Shard
) -> Iterator[pa.Table]:
    rows = read(shard)
    while batch := list(islice(rows, 2_000)):
        yield pa.Table.from_pylist(batch, schema)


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
        with process_pool(min(workers, len(jobs))) as pool:
            for done in as_completed([pool.submit(_write_part, job) for job in jobs]):
                bar.update(done.result())


def _write_part(job: _Job) -> int:
    schema, batches, unfinished = _SCHEMAS[job.table], job.read(job.shard), job.part.with_suffix(".part")
    with pq.ParquetWriter(
        unfinished, schema, compression="zstd", use_dictionary=False, write_statistics=False
    ) as writer:
        while True:
            with reading(job.shard.path):
                group = _next_group(batches)
            if not group:
                break
            writer.write_table(pa.concat_tables(group), row_group_size=120_000)
    unfinished.replace(job.part)
    return _size(job)


def _next_group(batches: Iterator[pa.Table]) -> list[pa.Table]:
    group, size = [], 0
    for batch in batches:
        group.append(batch)
        if (size := size + batch.nbytes) > _BYTES_IN_MEMORY:
            break
    return group
