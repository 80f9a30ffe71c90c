"""The built-in KB: the core list, with towns, airports and brands. The package build compiles it."""

import tempfile
from pathlib import Path

import duckdb

from twite.base import packaged
from twite.kb_build.compile import compile_kb
from twite.kb_build.ranking import load_core_list

SOURCE_COLUMNS = ("title", "qid", "kind", "description", "lat", "lon", "aliases", "handles", "popularity")
# A source row that names a core entity, by title or else by QID, adds to that entity.
_MERGED = """
    create table merged as
    with extra as (
        select coalesce(
                   (select min(title) from core where core.qid = sources.qid), title
               ) as title, * exclude (title)
        from sources
    ), rows as (
        select title, qid, description, 1e6 * fame as popularity, 1 as precedence from core
        union all by name
        select * replace (popularity::double as popularity), 2 as precedence from extra
    )
    select row_number() over (order by name) as id, * exclude (name) from (
        select coalesce(title, qid) as name, any_value(title) as title, arg_min(qid, precedence) as qid,
               arg_min(description, precedence) as description, max(popularity) as popularity,
               if(min(precedence) = 2, min(kind), null) as kind,
               min(lat::double) as lat, min(lon::double) as lon,
               list(handles) filter (handles is not null) as handles,
               flatten(list(split(aliases, '|'))) as aliases
        from rows group by name
    )
"""


def compile_builtin_kb(out: Path = packaged.BUILTIN_KB) -> None:
    with tempfile.TemporaryDirectory() as folder, duckdb.connect() as database:
        load_core_list(database, packaged.CORE_LIST)
        sources = sorted(map(str, packaged.BUILTIN_SOURCES.glob("*.csv")))
        database.read_csv(sources, all_varchar=True, header=True, escapechar='"').create("sources")
        database.execute(_MERGED)
        database.sql("select * exclude (aliases) from merged").write_parquet(f"{folder}/entities.parquet")
        database.sql("select id as entity, unnest(aliases) as alias from merged").write_parquet(
            f"{folder}/aliases.parquet"
        )
        compile_kb(Path(folder), out)


if __name__ == "__main__":
    compile_builtin_kb()
