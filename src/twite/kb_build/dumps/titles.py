"""Every title of a wiki, and the entity or disambiguation page that it leads to."""

import duckdb

from twite.kb.layout import QID_PATTERN
from twite.kb_build.dumps.article import Site

_LONGEST_REDIRECT_CHAIN = 20
_MAIN_PAGE = "Q5296"
# A redirect into another namespace names its target without the prefix, and the index names it with the
# prefix. So the two give away the namespaces of any wiki. Article titles hold colons too.
_LISTED = """
    create view prefixed as
    select split_part(title, ':', 1) as prefix, title[instr(title, ':') + 1:] as rest
    from all_listing where ':' in title;
    create table namespaces as select lower(arg_max(prefix, (matches, prefix))) as prefix from (
        select namespace, prefix, count(*) as matches
        from prefixed join (select distinct namespace, target from all_redirects where namespace > 0)
            on target = rest
        group by all
    ) group by namespace;
    create view listed as
    select page_id, title from all_listing
    where ':' not in title or title[instr(title, ':') + 1] = ' '
       or lower(split_part(title, ':', 1)) not in (from namespaces)
"""
# A page that is in two files, such as a whole dump and one of its parts, counts once.
_PAGES = """
    create table parsed as
    select filename, file_row_number, page_id, title, redirect, is_disambiguation from all_pages
    semi join (
        select title as chosen, arg_max((filename, file_row_number), (page_id, filename)) as place
        from all_pages group by title
    ) on chosen = title and place = (filename, file_row_number);
    create table titles as
    select page_id, title, redirect, is_disambiguation from parsed
    union all
    select page_id, title, if(namespace = 0, target, if(namespace is null, null, '')),
           title like '% (disambiguation)'
    from listed anti join parsed using (page_id) anti join parsed using (title)
    left join all_redirects using (page_id)
"""
_KNOWN = f"""
    create table known as
    with stated as (
        select page_id, min(qid[2:]::uinteger) as item from all_facts
        where regexp_full_match(qid, '{QID_PATTERN}') group by page_id
    ), described as (
        select title, min(qid) as qid, bool_or(is_disambiguation) as is_disambiguation
        from all_items where title is not null group by title
    )
    select title, max(page_id) as page_id, coalesce('Q' || min(item), any_value(described.qid)) as qid,
           coalesce(bool_or(page.is_disambiguation or described.is_disambiguation
                            or page_id in (select page_id from all_facts where is_disambiguation)), false)
               as is_disambiguation
    from (from titles where redirect is null) as page
    left join stated using (page_id) left join described using (title)
    group by title
"""
# An item whose article is newer than the dump of pages is an entity too.
_SUBJECTS = f"""
    create table subjects as
    with found as (
        select title, qid, page_id from known where not is_disambiguation
        union all
        select distinct title, qid, null from all_items as item
        anti join titles using (title) anti join known using (qid)
        where (is_wanted or title is not null) and not item.is_disambiguation
    )
    select row_number() over (order by title, qid)::int as id, * from found
    where qid is distinct from '{_MAIN_PAGE}';
    create table ambiguous as
    select -row_number() over (order by title)::int as id, title from known where is_disambiguation
"""
_DESTINATIONS = """
    create table leads_to as select title, id, 0 as steps from subjects where title is not null
    union all select title, id, 0 from ambiguous
"""
_NEXT_STEP = """
    insert into leads_to select titles.title, id, steps + 1
    from titles join leads_to on redirect = leads_to.title where steps = $steps
"""


def resolve_titles(database: duckdb.DuckDBPyConnection, site: Site) -> None:
    """Create `subjects`, the entities; `ambiguous`, the disambiguation pages, with negative ids;
    `leads_to`, with the id at the end of each title's chain of redirects; and `parsed`, the XML's pages.
    """
    database.execute(_LISTED)
    database.execute("insert into namespaces select unnest(?)", [sorted(site.namespaces)])
    for statements in (_PAGES, _KNOWN, _SUBJECTS):
        database.execute(statements)
    database.execute(_DESTINATIONS)
    # A recursive query would hold every title in memory.
    for steps in range(_LONGEST_REDIRECT_CHAIN):
        if database.execute(_NEXT_STEP, {"steps": steps}).fetchall() == [(0,)]:
            break
    database.execute("drop table titles; drop table known")
