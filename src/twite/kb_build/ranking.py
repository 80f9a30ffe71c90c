"""The `entities` table of a build: the given entities, joined with the lists and numbered."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

import duckdb
import pyarrow as pa

from twite.kb.layout import Flag
from twite.kb_build.borrowed_names import borrowed_names
from twite.kb_build.genitives import german_genitives
from twite.kb_build.lists import Listed, Lists, read_lists

# The rank that an entity of each fame, from 1 to 5, holds at the least.
RANK_BY_FAME = [60_000, 30_000, 10_000, 3_000, 600]
_TEXTS = ("title", "qid", "type", "description")
_LISTS = ("kinds", "handles", "related", "redirects")
_LISTED = pa.schema(
    [(name, pa.string()) for name in _TEXTS]
    + [(name, pa.list_(pa.string())) for name in _LISTS]
    + [("fame", pa.int32()), ("is_core", pa.bool_())]
)
_NAMES = pa.schema(
    {
        "title": pa.string(),
        "name": pa.string(),
        "flags": pa.int32(),
        "language": pa.string(),
        "fame": pa.int32(),
    }
)
# An article may have been renamed since a list was written, so a QID or a redirect will do.
_MATCHES = """
    create table core_matches as
    with found as (
        select id, core.title, 1 as doubt from core join given_entities using (title)
        union all select id, core.title, 2 from core join given_entities using (qid)
        union all select id, core.title, 3 from (select title, unnest(redirects) as former from core) as core
            join given_entities as given on given.title = former
        union all select entity, title, 4 from core
            join given_aliases on lower(alias) = lower(title) and source = 'redirect'
    ), best as (from found qualify row_number() over (partition by title order by doubt, id) = 1)
    -- A written title may lead to something else, as a singer's does to the band, so it sets no type.
    select id, core.* replace (
        if(is_core or doubt < 4, type, null) as type, if(is_core or doubt < 4, kinds, null) as kinds
    ) from best join core using (title)
    qualify row_number() over (partition by id order by doubt, is_core desc, fame desc, title) = 1
"""
_RELATED = """
    create table related as
    with pairs as (select id, unnest(related) as title from core_matches),
    titled as (
        select id, title from core_matches
        union all select id, unnest(redirects) from core_matches
        union all select id, title from given_entities
            semi join pairs using (title) anti join core using (title)
    )
    select one.number, other.number as other from pairs join titled using (title)
    join numbers as one on one.id = pairs.id join numbers as other on other.id = titled.id
"""


def load_core_list(database: duckdb.DuckDBPyConnection, path: Path, *, wanted: bool = True) -> None:
    """Create `core`, with a row for each entity of the core list or a list beside it, and `core_names`."""
    tables = _tables_of(path) if wanted else (_LISTED.empty_table(), _NAMES.empty_table())
    for name, table in zip(("core", "core_names"), tables, strict=True):
        database.from_arrow(table).create(name)


@cache
def _tables_of(core_list: Path) -> tuple[pa.Table, pa.Table]:
    lists = read_lists(core_list)
    names = [(entity.title, *name) for entity in lists.entities for name in _names_of(entity, lists)]
    entities = pa.Table.from_pylist(list(map(vars, lists.entities)), _LISTED)
    return entities, pa.table(list(zip(*names, strict=True)), schema=_NAMES)


def _names_of(entity: Listed, lists: Lists) -> Iterator[tuple[str, int, str | None, int]]:
    """Each name, its flag, its language if it has only one, and the entity's fame in that language."""
    for flag, names in (
        (Flag.REDIRECT, [entity.title, *entity.redirects]),
        (Flag.CORE_MAIN, entity.main_aliases),
        (Flag.CORE_OTHER, entity.other_aliases),
        (Flag.HANDLE, entity.websites),
        (Flag.PART, borrowed_names(entity, lists)),
    ):
        yield from ((name, flag, None, entity.fame) for name in names)
    for language, fame in entity.local_fame.items():
        yield entity.title, Flag.TITLE, language, fame
    for name in german_genitives(entity):
        yield name, Flag.CORE_OTHER, "de", entity.local_fame.get("de", 0)
    for name, language, is_main in entity.local_names:
        flag = Flag.CORE_MAIN if is_main else Flag.CORE_OTHER
        yield name, flag, language, entity.local_fame.get(language, 0)


def number_entities(database: duckdb.DuckDBPyConnection) -> None:
    """Create `entities` in order of `number`, and `numbers`, from each given id to its number.

    What the lists add goes into `listed_names`, and into `related`, whose pairs link to each other.
    """
    database.execute(_MATCHES)
    database.execute(
        f"""
        create table numbers as
        with popular as (
            select id, fame,
                   row_number() over (order by coalesce(popularity, in_links, 0) desc, fame desc, id) as rank
            from given_entities left join core_matches using (id)
            left join (select target as id, count(*) as in_links from given_links group by all) using (id)
        )
        select id, (row_number() over (order by least(rank, {RANK_BY_FAME}[fame]), rank) - 1)::int as number
        from popular
        """
    )
    database.execute(
        """
        create table entities as
        select number, given.* exclude (qid, description, handles), coalesce(given.qid, core.qid) as qid,
               coalesce(given.description, core.description) as description,
               list_sort(list_distinct(list_transform(
                   list_concat(given.handles, core.handles), lambda handle: lower(ltrim(trim(handle), '@'))
               ))) as handles,
               core.type as core_type, core.description as core_description, core.kinds as core_kinds,
               coalesce(fame, 0) as fame,
               regexp_extract(given.title, '(?:, | \\()([^,()]+)\\)?$', 1) as qualifier
        from given_entities as given join numbers using (id) left join core_matches as core using (id)
        order by number
        """
    )
    database.execute(
        """create table listed_names as select number, core_names.* exclude (title)
           from core_names join core_matches using (title) join numbers using (id)"""
    )
    database.execute(_RELATED)
