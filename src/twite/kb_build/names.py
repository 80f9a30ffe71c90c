"""Every name of every entity, with its source, its key and how it is written.

A `code` is that of a further language, or `None` for the KB's own.
"""

from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa

from twite.base.arrays import Array
from twite.kb.kinds import KIND_NAMES, KIND_NUMBERS, TYPE_NAMES
from twite.kb.layout import Flag
from twite.kb_build.files import batches
from twite.kb_build.ranking import RANK_BY_FAME
from twite.kb_build.short_names import short_names
from twite.kb_build.tables import ALIAS_SOURCES
from twite.text.folding import WORD_PATTERN, fold, handle_key, ticker_key

# Only a site's root is its owner's: a page on a shared host says nothing of who has the domain.
_SITE_ROOT = r"^(?:https?://)?(?:www\d?\.)?((?:[a-z0-9-]+\.)+[a-z][a-z0-9-]+)(?::80|:443)?/?$"
_FLAG_OF_SOURCE = " ".join(f"when '{source}' then {flag}" for source, flag in ALIAS_SOURCES.items())
_FROM_ENTITIES = f"""
    select number as entity, title as name, {Flag.TITLE} as flags from entities where wiki is null
    union all select number, unnest(handles), {Flag.HANDLE} from entities
    union all select number, regexp_extract(lower(trim(unnest(websites))), '{_SITE_ROOT}', 1), {Flag.HANDLE}
        from entities
    union all select number, unnest(tickers), {Flag.TICKER} from entities
"""
# Redirects say little about case: many differ from their target in nothing else.
_SPELLINGS = rf"""
    select key, entity, anchors, if(name = lower(name), anchors, 0) as lower_anchors, clicks,
           flags | case when flags = {Flag.REDIRECT} or name = lower(name) and name = upper(name) then 0
                        when name = lower(name) then {Flag.SEEN_LOWER}
                        when name = upper(name) then {Flag.SEEN_UPPER}
                        else {Flag.SEEN_CAPITALISED} end as flags,
           1 << (least(greatest(
               if(regexp_full_match(name, '\w+(?: \w+)*') and '_' not in name,
                  1 + strlen(name) - strlen(replace(name, ' ', '')),
                  len(regexp_extract_all(name, $pattern${WORD_PATTERN}$pattern$))),
           1), 8) - 1)::int as word_counts
    from folded where key <> ''
"""


def other_languages(database: duckdb.DuckDBPyConnection, own: str) -> list[str]:
    query = "select language from given_foreign_aliases union select language from listed_names"
    return sorted(code for (code,) in database.sql(query).fetchall() if code not in (None, own))


def add_ranks(database: duckdb.DuckDBPyConnection, code: str | None) -> None:
    """Create `ranks`. In a further language, an entity may be better known than its number says."""
    database.execute(
        f"""
        create or replace table ranks as
        with read as (
            select number, row_number() over (order by max(count) desc, number) - 1 as place
            from given_foreign_aliases join numbers on id = entity
            where language = $code and source = 'title' and count > 0 group by number
        ), listed as (
            select number, {RANK_BY_FAME}[max(fame)] as floor from listed_names
            where language = $code group by number
        )
        select number as entity, least(number, place, floor)::int as rank, fame > 0 as is_listed
        from entities left join read using (number) left join listed using (number)
        """,
        {"code": code},
    )


def add_spellings(database: duckdb.DuckDBPyConnection, entities: Array, code: str | None) -> None:
    """Create `spellings`, with a row for each name that has a key."""
    _add_short_names(database, entities, code)
    database.execute(
        """create table spellings (key varchar, entity int, anchors bigint, lower_anchors bigint,
                                   clicks bigint, flags usmallint, word_counts utinyint)"""
    )
    names = f"""select entity, name, flags, coalesce(anchors, 0) as anchors, coalesce(clicks, 0) as clicks
                from ({_stated_names(code)} union all by name from short_names) where name <> ''"""
    for batch in batches(database, names, 500_000):
        keys = list(map(_key, batch["name"].to_pylist(), batch["flags"].to_pylist()))
        database.register("folded", pa.Table.from_batches([batch.append_column("key", pa.array(keys))]))
        database.execute(f"insert into spellings {_SPELLINGS}")
    _lend_initials_to_teams(database, entities)


def write_titles(database: duckdb.DuckDBPyConnection, folder: Path) -> None:
    """The hashes of `layout.title_hash`, in order. A title comes before a redirect of the same spelling."""
    titles = database.sql(
        f"""
        select ('0x' || sha256(name)[:16])::ubigint as hash, entity from (
            select title as name, number as entity, if(wiki is null, 1, 3) as doubt from entities
                where title is not null
            union all select name, entity, 2 from ({_stated_names(None)})
                where flags = {Flag.REDIRECT} and name <> ''
        ) order by hash, doubt, entity
        """
    ).fetchnumpy()
    np.save(folder / "title_hashes.npy", titles["hash"])
    np.save(folder / "title_entities.npy", titles["entity"])


def _stated_names(code: str | None) -> str:
    is_wanted = f"language = '{code}'" if code else "language is null"
    given = f"""
        select number as entity, alias as name,
               if(coalesce(source, 'anchor') = 'anchor', count, 0) as anchors,
               if(source = 'click', count, 0) as clicks,
               case source {_FLAG_OF_SOURCE} else if(count > 0, {Flag.ANCHOR}, {Flag.OTHER_NAME}) end as flags
        from all_given_aliases join numbers on id = entity where {is_wanted}
        union all by name select number as entity, name, flags from listed_names where {is_wanted}
    """
    return given if code else f"{given} union all by name ({_FROM_ENTITIES})"


def _add_short_names(database: duckdb.DuckDBPyConnection, entities: Array, code: str | None) -> None:
    database.execute("create or replace table short_names (entity int, name varchar, flags int)")
    titles = f"""select entity, name, rank from ({_stated_names(code)}) join ranks using (entity)
                 where flags = {Flag.TITLE} and name <> ''"""
    for batch in batches(database, titles, 200_000):
        records = entities[batch["entity"].to_numpy()][["type", "kind"]].tolist()
        rows = [
            (number, name, int(flag))
            for number, title, rank, (type_, kind) in zip(*batch.to_pydict().values(), records, strict=True)
            for name, flag in short_names(title, TYPE_NAMES[type_], KIND_NAMES[kind], rank)
        ]
        if rows:
            columns = [list(column) for column in zip(*rows, strict=True)]
            database.from_arrow(pa.table(columns, ["entity", "name", "flags"])).insert_into("short_names")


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
        select distinct key, team, 0, 0, 0, {Flag.INITIALS | Flag.SEEN_UPPER}, 1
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
