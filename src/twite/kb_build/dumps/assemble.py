"""From parsed pages and items to the KB tables, out of core."""

from pathlib import Path

import duckdb

from twite.errors import TwiteError
from twite.kb_build.dumps.inventory import Inventory
from twite.kb_build.dumps.titles import resolve_titles
from twite.kb_build.files import count
from twite.kb_build.tables import save_tables

_VIEWS = """
    create view pages as from all_pages semi join parsed using (filename, file_row_number);
    create view articles as select id, pages.* from pages join subjects using (title);
    create view items as from all_items semi join (
        select arg_min((filename, file_row_number), filename) as place from all_items group by qid
    ) on place = (filename, file_row_number)
"""
# An old month's titles resolve through today's redirects. Hashes keep these large joins in memory.
_LINKS = """
    create table mentions as select source, id as target, anchor
    from (select id as source, unnest(targets) as title, unnest(anchors) as anchor from articles)
    join leads_to using (title) where id > 0;
    create view hashed as select hash(title) as hash, id from leads_to;
    create table arrivals as select if(source is null, null, hash(source)) as hash, id as target, clicks
    from all_clicks join hashed on hash = hash(target) where id > 0;
    create table followed as select id as source, target, clicks from arrivals join hashed using (hash);
    create table links as
    select source, target from mentions where source <> target
    union select source, target from followed where source > 0 and source <> target
"""
_IN_LINKS = "select target as id, count(*) as popularity from links group by all"
# Views alone would put this month's film above most countries, so the number of ways to reach a page
# counts for more. Redirects are such ways too, and the only ones known of a page that few readers open.
_WAYS_AND_VIEWS = """
    select id, (1 + sum(ways)) * sqrt(1 + sum(views)) as popularity from (
        select target as id, 1 as ways, 0 as views from links
        union all select id, 1, 0 from leads_to where steps > 0
        union all select target, 0, clicks from arrivals
    ) group by id
"""
_FACTS = """
    create table places as select page_id, arg_min([lat, lon], lat) as stated_place from all_facts
    where lat is not null group by all;
    create table descriptions as select page_id, min(description) as stated_description from all_facts
    where description <> '' group by all;
    create table accounts as
    select qid, list(handle) filter (handle is not null) as handles,
           list_sort(list(website) filter (website is not null)) as websites
    from all_accounts group by qid
"""
_ENTITIES = """
    with joined as (
        select subjects.*, coalesce(stated_description, page.description, item.description) as description,
               abstract, words, infobox, instance_of, tickers, websites,
               list_sort(list_distinct(list_concat(page.handles, item.handles, accounts.handles))) as handles,
               case when stated_place is not null then stated_place
                    when page.lat is not null then [page.lat, page.lon]
                    else [item.lat, item.lon] end as place,
               coalesce(popularity, 0)::double as popularity
        from subjects left join articles as page using (id) left join popularity using (id)
        left join places on places.page_id = subjects.page_id
        left join descriptions on descriptions.page_id = subjects.page_id
        left join items as item on item.qid = subjects.qid left join accounts on accounts.qid = subjects.qid
    )
    select * exclude (place), if(abs(place[1]) <= 90 and abs(place[2]) <= 180, place[1], null) as lat,
           if(abs(place[1]) <= 90 and abs(place[2]) <= 180, place[2], null) as lon
    from joined
"""
# Readers who want a name's main meaning never see its disambiguation page, since the name itself leads
# to that article. Wikipedia allows this only if it is sought more than all others, so it gets 4 clicks in 5.
_ALIASES = r"""
    with ambiguous_names as (
        select distinct id as page, regexp_replace(title, ' \([^()]*\)$', '') as alias
        from leads_to where id < 0
    ), meanings as (
        select ambiguous.id as page, leads_to.id
        from (select title, unnest(entries) as entry from pages) join ambiguous using (title)
        join leads_to on leads_to.title = entry where leads_to.id > 0
    ), chosen as (
        select target as id, alias, sum(clicks) as clicks
        from followed join ambiguous_names on page = source group by all
    ), main_meanings as (
        select leads_to.id, alias, 4 * sum(clicks) as clicks
        from chosen join leads_to on title = alias where leads_to.id > 0 group by all
    ), names as (
        select id, alias, 'disambiguation' as source from ambiguous_names join meanings using (page)
        union all select id, unnest(bold_names), 'bold' from articles
        union all select id, unnest(names), 'wikidata' from subjects join items using (qid)
    )
    select target as entity, anchor as alias, 'anchor' as source, count(*) as count
    from mentions where anchor <> '' group by all
    union all select id, title, 'redirect', 0 from leads_to where steps > 0 and id > 0
    union all select id, alias, 'click', clicks::bigint from (from chosen union all from main_meanings)
    union all select distinct *, 0 from names
"""
_CLASSES = """
    with recursive used(qid) as (
        select unnest(instance_of) from subjects join items using (qid)
        union select unnest(subclass_of) from used join items using (qid)
    )
    select qid, english_label as label, subclass_of from items semi join used using (qid)
"""


def assemble(
    database: duckdb.DuckDBPyConnection, parts: dict[str, list[Path]], inventory: Inventory, out: Path
) -> None:
    for table, paths in parts.items():
        rows = database.read_parquet(list(map(str, paths)), filename=True, file_row_number=True)
        rows.create_view(f"all_{table}")
    resolve_titles(database, inventory.site)
    if not count(database, "select count(*) from subjects"):
        raise TwiteError(f"the dumps of {inventory.site.wiki}wiki hold no articles")
    for statements in (_VIEWS, _LINKS, _FACTS):
        database.execute(statements)
    has_all_links = not inventory.files.keys() & {"redirect", "clickstream"}
    database.execute(f"create table popularity as {_IN_LINKS if has_all_links else _WAYS_AND_VIEWS}")
    queries = {"entities": _ENTITIES, "aliases": _ALIASES, "links": "from links", "classes": _CLASSES}
    save_tables(database, queries, inventory.site.wiki, out)
