"""The aliases of a KB in each of its languages, with the prior of each sense."""

from collections.abc import Iterator
from pathlib import Path

import duckdb
import marisa_trie
import numpy as np

from twite.base.arrays import Array, bounds_of
from twite.kb.layout import ALIAS, GUESSED, SENSE, Flag, in_language
from twite.kb_build.files import as_records, batches, count, memory_released, save_parts
from twite.kb_build.names import add_ranks, add_spellings, other_languages

_NAMING = Flag.TITLE | Flag.SHORT_TITLE | Flag.REDIRECT | Flag.OTHER_NAME | Flag.HANDLE | Flag.TICKER
_MERGED = """
    select key, entity, least(sum(anchors), 4e9)::uinteger as anchors, sum(clicks)::float as clicks,
           bit_or(flags) as flags, bit_or(word_counts) as word_counts,
           (100 * sum(lower_anchors) / greatest(sum(anchors), 1))::utinyint as lower_case
    from spellings group by all
"""
# Each source gets a fixed part of an alias's mass, so the prior is the same on a KB with 40 times
# the anchors. Anchors get less where they are a vanishing share of all anchors. Within the other
# sources, popular entities get more, most of all in the lists, where a minor album may be called "X".
# Most keys have one sense, and skip all this.
_PRIORS = f"""
    with ambiguous as materialized (select hash(key) as hashed from merged group by all having count(*) > 1),
    shares as (
        select *, 1 / sqrt(rank + 3000) as fame,
               (flags & {Flag.CORE_MAIN} > 0 or flags & {Flag.TITLE} > 0 and is_listed)::int as main,
               (flags & {Flag.CORE_OTHER} > 0 or flags & {Flag.SHORT_TITLE} > 0 and is_listed)::int as other,
               if(flags & {Flag.TITLE} > 0, 3, (flags & {_NAMING | Flag.CORE_OTHER} > 0)::int) as named,
               (flags & {GUESSED} > 0)::int as guessed
        from merged semi join ambiguous on hash(key) = hashed join ranks using (entity)
    ), masses as (
        select *, anchors / (sum(anchors) over alias + $anchors * 4e-7 + 1e-9)
               + clicks / (sum(clicks) over alias + 20)
               + 1.5 * main * fame / (sum(main * fame) over alias + 1e-9)
               + 0.3 * other * fame * fame / (sum(other * fame * fame) over alias + 1e-13)
               + 0.2 * named * fame / (sum(named * fame) over alias + 1e-9)
               + 0.05 * guessed * fame / (sum(guessed * fame) over alias + 1e-9) + 1e-6 as mass
        from shares window alias as (partition by key)
    )
    select key, entity, anchors, (mass / sum(mass) over (partition by key))::float as prior,
           flags, word_counts, lower_case
    from masses
    union all by name
    select * exclude (clicks), 1::float as prior from merged anti join ambiguous on hash(key) = hashed
"""
# A language's own names get most of a key's prior, unless they are only guesses such as surnames.
# Anchors stay the KB's own, since the models read them as a share of its total.
_WITH_FALLBACK = f"""
    with shares as (
        select key, if(bit_or(flags) & {_NAMING | Flag.ANCHOR | Flag.CORE_MAIN} > 0, 0.8, 0.3) as share
        from foreign_senses group by key
    ), weighted as (
        select key, entity, 0 as anchors, share * prior as mass, flags | {Flag.IN_LANGUAGE} as flags,
               word_counts, lower_case
        from foreign_senses join shares using (key)
        union all select key, entity, anchors, (1 - share) * prior, flags, word_counts, lower_case
        from senses join shares using (key)
    )
    select key, entity, max(anchors) as anchors,
           (sum(mass) / sum(sum(mass)) over (partition by key))::float as prior,
           bit_or(flags) as flags, bit_or(word_counts) as word_counts, max(lower_case) as lower_case
    from weighted group by key, entity
"""


def write_aliases(
    database: duckdb.DuckDBPyConnection, folder: Path, entities: Array, language: str
) -> tuple[int, dict[str, int]]:
    """Write a trie for each language, and one array each of their aliases and senses.

    Returns the number of anchors, and the number of each further language's first alias.
    """
    anchors = _add_senses(database, "senses", entities, None)
    tables: dict[str | None, str] = {None: "senses"}
    for code in other_languages(database, language):
        _add_senses(database, "foreign_senses", entities, code)
        tables[code] = f'"senses in {code}"'
        database.execute(f"create table {tables[code]} as {_WITH_FALLBACK}")
        ranks = database.sql("select rank from ranks order by entity").fetchnumpy()["rank"]
        np.save(folder / f"{in_language('ranks', code)}.npy", ranks)
    for table in tables.values():
        database.execute(f"create or replace table {table} as from {table} order by key, prior desc, entity")
    sizes = bounds_of([count(database, f"select count(*) from {table}") for table in tables.values()])
    senses = (
        as_records(batch, SENSE)
        for table in tables.values()
        for batch in batches(database, f"select * exclude (key) from {table}", 500_000)
    )
    save_parts(folder / "senses.npy", SENSE, (int(sizes[-1]),), senses)
    aliases = [
        _write_keys(database, table, folder / f"{in_language('aliases', code)}.marisa", first)
        for (code, table), first in zip(tables.items(), sizes.tolist(), strict=False)
    ]
    firsts = bounds_of([len(each) for each in aliases]).tolist()
    save_parts(folder / "aliases.npy", ALIAS, (firsts[-1],), aliases)
    return anchors, {code: first for code, first in zip(tables, firsts, strict=False) if code}


def _add_senses(database: duckdb.DuckDBPyConnection, table: str, entities: Array, code: str | None) -> int:
    add_ranks(database, code)
    add_spellings(database, entities, code)
    database.execute(f"create table merged as {_MERGED}; drop table spellings")
    anchors = count(database, "select sum(anchors) from merged")
    database.execute(f"create or replace table {table} as {_PRIORS}", {"anchors": anchors})
    database.execute("drop table merged")
    return anchors


def _keys(database: duckdb.DuckDBPyConnection, table: str) -> Iterator[list[str]]:
    return (batch["key"].to_pylist() for batch in batches(database, f"select key from {table}", 200_000))


def _write_keys(database: duckdb.DuckDBPyConnection, table: str, path: Path, first_sense: int) -> Array:
    """The table is in order of key, so an alias's senses are consecutive."""
    with memory_released(database):
        keys = (key for batch in _keys(database, table) for key in dict.fromkeys(batch))
        # One level of trie is larger on disk than the default three, and several times faster to search.
        trie = marisa_trie.Trie(keys, num_tries=1, cache_size=marisa_trie.HUGE_CACHE)
    path.write_bytes(trie.tobytes())
    aliases = np.zeros(len(trie), ALIAS)
    aliases["first"] = np.iinfo(np.uint32).max
    for batch in batches(database, f"select key, anchors from {table}", 200_000):
        numbers = np.fromiter(map(trie.key_id, batch["key"].to_pylist()), np.int64)
        starts = np.flatnonzero(np.diff(numbers, prepend=-1))
        # The first alias of a batch may have begun in the one before.
        found = aliases[numbers[starts]]
        found["first"] = np.minimum(found["first"], first_sense + starts)
        found["senses"] = found["senses"] + np.diff(starts, append=len(numbers))
        anchors = np.add.reduceat(batch["anchors"].to_numpy(), starts, dtype=np.int64)
        found["anchors"] = np.minimum(found["anchors"] + anchors, 4_000_000_000)
        aliases[numbers[starts]], first_sense = found, first_sense + len(numbers)
    return aliases
