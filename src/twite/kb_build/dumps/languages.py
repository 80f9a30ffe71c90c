"""Adding other wikis' tables to a KB's own, joined by QID."""

from pathlib import Path

import duckdb

from twite.kb.layout import language_of
from twite.kb_build.tables import save_tables

# An item that has no article in the KB's wiki takes its title from the first wiki that has one, unless
# that title is taken. It ranks after all of the KB's own entities, whose numbers so stay the same.
_ADDED = """
    create table added as
    with first as (
        select * exclude (id) from other_entities anti join own_entities using (qid) where qid is not null
        qualify row_number() over (partition by qid order by precedence, id) = 1
    ), taken as (
        select title from own_entities union all select alias from own_aliases where source = 'redirect'
    ), free as (
        select qid, title from first anti join taken using (title)
        qualify row_number() over (partition by title order by precedence, qid) = 1
    )
    select ((select max(id) from own_entities) + row_number() over (order by qid))::int as id,
           first.* exclude (precedence, page_id, title, popularity), free.title,
           -1 / (1 + popularity) as popularity
    from first left join free using (qid);

    create table same as
    select precedence, other.id as other_id, joined.id, joined.is_added
    from other_entities as other join (
        select qid, min(id) as id, false as is_added from own_entities group by qid
        union all select qid, id, true from added
    ) as joined using (qid)
"""
_ALIASES = """
    from own_aliases
    union all by name
    select same.id as entity, alias, source, count, language
    from other_aliases as other join same on same.precedence = other.precedence and other_id = entity
    union all by name
    select same.id as entity, title as alias, 'title' as source, ceil(popularity)::bigint as count, language
    from other_entities as other join same on same.precedence = other.precedence and other_id = other.id
"""
# Links to the added entities say what those are about. The KB's own entities keep just their own.
_LINKS = """
    from own_links union all
    select distinct one.id, other.id from other_links as link
    join same as other on other.precedence = link.precedence and other.other_id = target and other.is_added
    join same as one on one.precedence = link.precedence and one.other_id = source
"""


def join_languages(database: duckdb.DuckDBPyConnection, tables: dict[str, Path], out: Path) -> None:
    """`tables` has each wiki's folder of KB tables, the KB's own wiki first."""
    own, *others = tables
    for table in ("entities", "aliases", "links", "classes"):
        database.read_parquet(str(tables[own] / f"{table}.parquet")).create_view(f"own_{table}")
        selects = []
        for precedence, wiki in enumerate(others):
            database.read_parquet(str(tables[wiki] / f"{table}.parquet")).create_view(f"{table}_{precedence}")
            selects.append(
                f"""select *, {precedence} as precedence, '{wiki}' as wiki, '{language_of(wiki)}' as language
                    from {table}_{precedence}"""
            )
        database.execute(f"create view other_{table} as {' union all '.join(selects)}")
    database.execute(_ADDED)
    queries = {
        "entities": "from own_entities union all by name select * exclude (language) from added",
        "aliases": _ALIASES,
        "links": _LINKS,
        "classes": "from own_classes",
    }
    save_tables(database, queries, own, out)
