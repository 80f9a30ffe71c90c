"""From parsed pages and items to the KB tables, out of core."""

from pathlib import Path

import duckdb
import msgspec

from twite.errors import TwiteError
from twite.kb.layout import QID_PATTERN
from twite.kb_build.files import count
from twite.kb_build.tables import TablesInfo

_LONGEST_REDIRECT_CHAIN = 20
# A page that is in two files, such as a whole dump and one of its parts, counts once.
_PAGES = f"""
    create table known as
    with chosen as (
        select title, arg_max((filename, file_row_number), (page_id, filename)) as place
        from all_pages group by title
    ), facts as (
        select page_id, min(qid) filter (regexp_full_match(qid, '{QID_PATTERN}')) as qid,
               min(description) as description, bool_or(is_disambiguation) as is_disambiguation,
               min(lat) as lat, min(lon) as lon
        from all_facts group by page_id
    ), described as (
        select title, min(qid) as qid, bool_or(is_disambiguation) as is_disambiguation
        from all_items where title is not null group by title
    )
    select filename, file_row_number, page.title, redirect, coalesce(facts.qid, described.qid) as qid,
           coalesce(page.is_disambiguation or facts.is_disambiguation or described.is_disambiguation, false)
               as is_disambiguation,
           facts.description as stated_description, facts.lat as stated_lat, facts.lon as stated_lon
    from all_pages as page
    semi join chosen on chosen.title = page.title and place = (filename, file_row_number)
    left join facts using (page_id) left join described on described.title = page.title
"""
# An item whose article is newer than the dump of pages is an entity too.
_SUBJECTS = """
    create table subjects as
    with found as (
        select title, qid from known where redirect is null and not is_disambiguation
        union all
        select distinct title, qid from all_items as item
        where (is_wanted or title is not null) and not is_disambiguation
          and not exists (from known where known.title = item.title)
          and not exists (from known where known.qid = item.qid and redirect is null)
    )
    select row_number() over (order by title, qid)::int as id, * from found
"""
_ENTITIES = """
    with joined as (
        select subjects.*, page_id,
               coalesce(stated_description, page.description, item.description) as description,
               abstract, words, infobox, instance_of, tickers,
               list_sort(list_distinct(list_concat(page.handles, item.handles))) as handles,
               case when stated_lat is not null then [stated_lat, stated_lon]
                    when page.lat is not null then [page.lat, page.lon]
                    else [item.lat, item.lon] end as place,
               coalesce(in_links, 0) as popularity
        from subjects left join articles as page using (id)
        left join items as item on item.qid = subjects.qid
        left join (select target as id, count(*) as in_links from links group by all) using (id)
    )
    select * exclude (place), if(abs(place[1]) <= 90 and abs(place[2]) <= 180, place[1], null) as lat,
           if(abs(place[1]) <= 90 and abs(place[2]) <= 180, place[2], null) as lon
    from joined
"""
_ALIASES = r"""
    with meanings as (
        select ambiguous, id
        from (select title as ambiguous, unnest(entries) as title from pages where is_disambiguation)
        join resolved using (title)
    ), names as (
        select id, title as alias, 'redirect' as source from resolved where is_redirect
        union all select id, regexp_replace(title, ' \([^()]*\)$', ''), 'disambiguation'
            from leads_to join meanings on ambiguous = destination
        union all select id, unnest(bold_names), 'bold' from articles
        union all select id, unnest(names), 'wikidata' from subjects join items using (qid)
    )
    select target as entity, anchor as alias, 'anchor' as source, count(*) as count
    from mentions where anchor <> '' group by all
    union all select distinct *, 0 from names
"""
_CLASSES = """
    with recursive used(qid) as (
        select unnest(instance_of) from subjects join items using (qid)
        union select unnest(subclass_of) from used join items using (qid)
    )
    select qid, english_label as label, subclass_of from items semi join used using (qid)
"""


def assemble(database: duckdb.DuckDBPyConnection, parts: dict[str, list[Path]], wiki: str, out: Path) -> None:
    for table, paths in parts.items():
        rows = database.read_parquet(list(map(str, paths)), filename=True, file_row_number=True)
        rows.create_view(f"all_{table}")
    database.execute(_PAGES)
    database.execute(_SUBJECTS)
    if not count(database, "select count(*) from subjects"):
        raise TwiteError("the dumps hold no articles")
    database.execute(
        """
        create view pages as
        select page.* exclude (is_disambiguation), known.is_disambiguation,
               stated_description, stated_lat, stated_lon
        from all_pages as page join known using (filename, file_row_number);
        create view articles as select id, pages.* from pages join subjects using (title);
        create view items as from all_items semi join (
            select arg_min((filename, file_row_number), filename) as place from all_items group by qid
        ) on place = (filename, file_row_number)
        """
    )
    _follow_redirects(database)
    database.execute(
        """
        create table mentions as select source, id as target, anchor
        from (select id as source, unnest(targets) as title, unnest(anchors) as anchor from articles)
        join resolved using (title);
        create table links as select distinct source, target from mentions where source <> target
        """
    )
    for name, query in {
        "entities": _ENTITIES,
        "aliases": _ALIASES,
        "links": "from links",
        "classes": _CLASSES,
    }.items():
        database.sql(query).write_parquet(str(out / f"{name}.parquet"), compression="zstd")
    (out / "tables.json").write_bytes(msgspec.json.encode(TablesInfo(wiki=wiki)))


def _follow_redirects(database: duckdb.DuckDBPyConnection) -> None:
    """`leads_to` has the page at the end of each title's chain, and `resolved` its entity, if any."""
    database.execute(
        f"""
        create table leads_to as
        with recursive chains(title, destination, length) as (
            select title, title, 0
            from (select title from known where redirect is null union select title from subjects)
            union all
            select known.title, destination, length + 1 from chains join known on redirect = chains.title
            where length < {_LONGEST_REDIRECT_CHAIN}
        )
        from chains;
        create table resolved as
        select leads_to.title, id, length > 0 as is_redirect
        from leads_to join subjects on subjects.title = destination
        """
    )
