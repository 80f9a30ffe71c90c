"""The `entities` table of a build: the given entities, joined with the core list and numbered."""

from pathlib import Path

import duckdb

from twite.kb.layout import Flag

# The rank that an entity of each fame, from 1 to 5, holds at the least.
RANK_BY_FAME = [60_000, 30_000, 10_000, 3_000, 600]


def load_core_list(database: duckdb.DuckDBPyConnection, path: Path, *, wanted: bool = True) -> None:
    database.execute(
        """
        create table core as
        select title, qid, type, fame::int as fame, description, split(main_aliases, '|') as main_aliases,
               split(other_aliases, '|') as other_aliases, split(handles, '|') as handles
        from read_csv(?, all_varchar = true, header = true, escape = '"') where ?
        """,
        [str(path), wanted],
    )


def number_entities(database: duckdb.DuckDBPyConnection) -> None:
    """Create `entities` in order of `number`, and `numbers`, from each given id to its number."""
    # An article may have been renamed since the core list was written, so a QID or a redirect will do.
    database.execute(
        """
        create table core_matches as
        with found as (
            select id, core.title, 1 as doubt from core join given_entities using (title)
            union all select id, core.title, 2 from core join given_entities using (qid)
            union all select entity, title, 3 from core
                join given_aliases on lower(alias) = lower(title) and source = 'redirect'
        ), best as (from found qualify row_number() over (partition by title order by doubt, id) = 1)
        select id, core.* from best join core using (title)
        qualify row_number() over (partition by id order by doubt, fame desc, title) = 1
        """
    )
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
               core.type as core_type, core.description as core_description, coalesce(fame, 0) as fame,
               regexp_extract(given.title, '(?:, | \\()([^,()]+)\\)?$', 1) as qualifier
        from given_entities as given join numbers using (id) left join core_matches as core using (id)
        order by number
        """
    )
    database.execute(
        f"""
        create table listed_names as select number, name, flags, null::varchar as language, fame from (
            select id, fame, title as name, {Flag.REDIRECT} as flags from core_matches
            union all select id, fame, unnest(main_aliases), {Flag.CORE_MAIN} from core_matches
            union all select id, fame, unnest(other_aliases), {Flag.CORE_OTHER} from core_matches
        ) join numbers using (id)
        """
    )
