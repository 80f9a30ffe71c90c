"""The aliases of a KB: every name of every entity, folded, with the prior of each sense."""

from collections.abc import Iterator
from pathlib import Path

import duckdb
import marisa_trie
import numpy as np
import pyarrow as pa

from twite.base.arrays import Array, bounds_of
from twite.kb.kinds import KIND_NAMES, KIND_NUMBERS, TYPE_NAMES
from twite.kb.layout import ALIAS, GUESSED, SENSE, Flag
from twite.kb_build.files import as_records, batches, count, save_parts
from twite.kb_build.short_names import short_names
from twite.text.folding import WORD_PATTERN, fold, handle_key, ticker_key

_NAMES = f"""
    select number as entity, alias as name,
           if(coalesce(source, 'anchor') = 'anchor', coalesce(count, 0), 0) as anchors,
           case when source = 'redirect' then {Flag.REDIRECT}
                when source = 'anchor' or (source is null and count > 0) then {Flag.ANCHOR}
                else {Flag.OTHER_NAME} end as flags
    from given_aliases join numbers on id = entity
    union all select number, title, 0, {Flag.TITLE} from entities
    union all select number, unnest(handles), 0, {Flag.HANDLE} from entities
    union all select number, unnest(tickers), 0, {Flag.TICKER} from entities
    union all select number, title, 0, {Flag.REDIRECT} from core_matches join numbers using (id)
    union all select number, unnest(main_aliases), 0, {Flag.CORE_MAIN}
        from core_matches join numbers using (id)
    union all select number, unnest(other_aliases), 0, {Flag.CORE_OTHER}
        from core_matches join numbers using (id)
    union all select entity, name, 0, flags from short_names
"""
# Redirects say little about case: many differ from their target in nothing else.
_SPELLINGS = rf"""
    select key, entity, anchors, if(name = lower(name), anchors, 0) as lower_anchors,
           flags | case when flags = {Flag.REDIRECT} or name = lower(name) and name = upper(name) then 0
                        when name = lower(name) then {Flag.SEEN_LOWER}
                        when name = upper(name) then {Flag.SEEN_UPPER}
                        else {Flag.SEEN_CAPITALISED} end as flags,
           1 << (least(greatest(len(words), 1), 8) - 1)::int as word_counts
    from (select *, regexp_extract_all(name, $pattern${WORD_PATTERN}$pattern$) as words from folded)
    where key <> ''
"""
_NAMING = Flag.TITLE | Flag.SHORT_TITLE | Flag.REDIRECT | Flag.OTHER_NAME | Flag.HANDLE | Flag.TICKER
# Each source gets a fixed part of an alias's mass, so the prior is the same on a KB with 40 times
# the anchors. Anchors get less where they are a vanishing share of all anchors. Within the other
# sources, popular entities get more.
_PRIORS = f"""
    with shares as (
        select *, 1 / sqrt(entity + 3000) as fame,
               (flags & {Flag.CORE_MAIN} > 0 or flags & {Flag.TITLE} > 0 and core > 0)::int as main,
               (flags & {Flag.CORE_OTHER} > 0 or flags & {Flag.SHORT_TITLE} > 0 and core > 0)::int as other,
               if(flags & {Flag.TITLE} > 0, 3, (flags & {_NAMING} > 0)::int) as named,
               (flags & {GUESSED} > 0)::int as guessed
        from merged join (select number as entity, fame as core from entities) using (entity)
    ), masses as (
        select *, anchors / (sum(anchors) over alias + $anchors * 4e-7 + 1e-9)
               + 1.5 * main * fame / (sum(main * fame) over alias + 1e-9)
               + 0.3 * other * fame / (sum(other * fame) over alias + 1e-9)
               + 0.2 * named * fame / (sum(named * fame) over alias + 1e-9)
               + 0.05 * guessed * fame / (sum(guessed * fame) over alias + 1e-9) + 1e-6 as mass
        from shares window alias as (partition by key)
    )
    select key, entity, anchors, mass / sum(mass) over (partition by key) as prior,
           flags, word_counts, lower_case
    from masses
"""


def write_aliases(database: duckdb.DuckDBPyConnection, folder: Path, entities: Array) -> int:
    """Write the trie, the aliases and their senses, and return the number of anchors."""
    _add_short_names(database, entities)
    _add_spellings(database)
    _lend_initials_to_teams(database, entities)
    database.execute(
        """
        create table merged as
        select key, entity, least(sum(anchors), 4e9)::uinteger as anchors, bit_or(flags) as flags,
               bit_or(word_counts) as word_counts,
               (100 * sum(lower_anchors) / greatest(sum(anchors), 1))::utinyint as lower_case
        from spellings group by all
        """
    )
    anchors = count(database, "select sum(anchors) from merged")
    database.execute(f"create table senses as {_PRIORS}", {"anchors": anchors})
    senses = batches(
        database, "select * exclude (key) from senses order by key, prior::float desc, entity", 500_000
    )
    shape = (count(database, "select count(*) from senses"),)
    save_parts(folder / "senses.npy", SENSE, shape, (as_records(batch, SENSE) for batch in senses))
    _write_keys(database, folder)
    _write_titles(database, folder)
    return anchors


def _add_short_names(database: duckdb.DuckDBPyConnection, entities: Array) -> None:
    database.execute("create table short_names (entity int, name varchar, flags int)")
    for batch in batches(database, "select number, title from entities where title is not null"):
        records = entities[batch["number"].to_numpy()][["type", "kind"]].tolist()
        rows = [
            (number, name, int(flag))
            for number, title, (type_, kind) in zip(*batch.to_pydict().values(), records, strict=True)
            for name, flag in short_names(title, TYPE_NAMES[type_], KIND_NAMES[kind], number)
        ]
        if rows:
            columns = [list(column) for column in zip(*rows, strict=True)]
            database.from_arrow(pa.table(columns, ["entity", "name", "flags"])).insert_into("short_names")


def _add_spellings(database: duckdb.DuckDBPyConnection) -> None:
    database.execute(
        """create table spellings
           (key varchar, entity int, anchors bigint, lower_anchors bigint, flags int, word_counts int)"""
    )
    for batch in batches(database, f"from ({_NAMES}) where name <> ''", 200_000):
        keys = list(map(_key, batch["name"].to_pylist(), batch["flags"].to_pylist()))
        database.register("folded", pa.Table.from_batches([batch.append_column("key", pa.array(keys))]))
        database.execute(f"insert into spellings {_SPELLINGS}")


def _lend_initials_to_teams(database: duckdb.DuckDBPyConnection, entities: Array) -> None:
    """Teams go by the initials of the school whose name they share: "ODU" is Old Dominion's."""
    for name, kind in (("schools", "school"), ("teams", "sports team")):
        numbers = np.flatnonzero(entities["kind"] == KIND_NUMBERS[kind])
        database.register(name, pa.table({"entity": numbers}))
    database.execute(
        f"""
        insert into spellings
        with parts as (select distinct key, entity from spellings where flags & {Flag.PART} > 0),
        pairs as (
            select school.entity as school, team.entity as team
            from (from parts semi join schools using (entity)) as school
            join (from parts semi join teams using (entity)) as team using (key)
        )
        select distinct key, team, 0, 0, {Flag.INITIALS | Flag.SEEN_UPPER}, 1
        from spellings join pairs on school = entity
        where flags & {Flag.SEEN_UPPER} > 0 and length(key) <= 5
        """
    )


_HANDLE, _TICKER, _CORE = int(Flag.HANDLE), int(Flag.TICKER), int(Flag.CORE_MAIN | Flag.CORE_OTHER)


def _key(name: str, flags: int) -> str:
    if flags == _HANDLE:
        return handle_key(name)
    # The core list writes tickers among its aliases, as "$AAPL".
    is_ticker = flags == _TICKER or (flags & _CORE and name[0] == "$" and name[1:].isupper())
    return ticker_key(name) if is_ticker else fold(name)


def _write_titles(database: duckdb.DuckDBPyConnection, folder: Path) -> None:
    """The hashes of `layout.title_hash`, in order. A title comes before a redirect of the same spelling."""
    titles = database.sql(
        f"""select ('0x' || sha256(name)[:16])::ubigint as hash, entity from ({_NAMES})
            where flags in ({Flag.TITLE}, {Flag.REDIRECT}) and name <> '' order by hash, flags desc, entity"""
    ).fetchnumpy()
    np.save(folder / "title_hashes.npy", titles["hash"])
    np.save(folder / "title_entities.npy", titles["entity"])


def _write_keys(database: duckdb.DuckDBPyConnection, folder: Path) -> None:
    database.execute(
        """create table keys as select key, count(*) as senses, least(sum(anchors), 4e9)::uinteger as anchors
           from senses group by key order by key"""
    )

    def keys() -> Iterator[str]:
        for batch in batches(database, "select key from keys"):
            yield from batch["key"].to_pylist()

    # One level of trie is larger on disk than the default three, and several times faster to search.
    trie = marisa_trie.Trie(keys(), num_tries=1, cache_size=marisa_trie.HUGE_CACHE)
    (folder / "aliases.marisa").write_bytes(trie.tobytes())
    aliases, first = np.zeros(len(trie), ALIAS), 0
    for batch in batches(database, "from keys order by key"):
        numbers = [trie[key] for key in batch["key"].to_pylist()]
        bounds = first + bounds_of(batch["senses"].to_numpy())
        aliases["first"][numbers], first = bounds[:-1], int(bounds[-1])
        aliases["senses"][numbers] = batch["senses"].to_numpy()
        aliases["anchors"][numbers] = batch["anchors"].to_numpy()
    np.save(folder / "aliases.npy", aliases)
