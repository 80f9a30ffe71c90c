"""The table of counts: a row for each entity in each group."""

from collections.abc import Iterator
from typing import Any

from twite.reading.linked import LinkedCorpus
from twite.records import free_names
from twite.report.selection import Selection

_COLUMNS = (
    "entity",
    "title",
    "qid",
    "type",
    "kind",
    "mentions",
    "posts",
    "authors",
    "group_posts",
    "share",
    "addressed",
    "lat",
    "lon",
    "url",
)
_ROWS_AT_ONCE = 10_000


def header(selection: Selection) -> list[str]:
    own = (*_COLUMNS, *["timezone"] * selection.uses_time)
    return [*free_names(tuple(selection.groups), own), *own]


def count_rows(corpus: LinkedCorpus, selection: Selection) -> Iterator[tuple[Any, ...]]:
    groups = [f"group_{at}" for at in range(len(selection.groups))]
    listed = "".join(f"{group}, " for group in groups)
    same_group = (
        " and ".join(f"counted.{group} is not distinct from sizes.{group}" for group in groups) or "true"
    )
    result = corpus.database.execute(
        f"""
        with by_post as (
            select post, entity, count(*) filter (not is_addressee) as mentions,
                   bool_or(is_addressee) as is_addressed
            from mentions where entity not null group by all
        ), counted as (
            select {listed} entity, sum(mentions)::bigint as mentions,
                   count(*) filter (mentions > 0) as posts,
                   count(distinct author) filter (mentions > 0) as authors,
                   count(*) filter (is_addressed) as addressed
            from by_post join posts using (post) group by all
        ), sizes as (select {listed} count(*) as group_posts from posts group by all),
        shares as (
            select counted.*, group_posts, round(posts / group_posts, 8) as share
            from counted join sizes on {same_group}
        )
        select {listed} {", ".join(_COLUMNS)} from shares join entities using (entity)
        order by {"".join(f"try_cast({group} as double), {group}, " for group in groups)}
                 mentions desc, addressed desc, entity
        """
    )
    while rows := result.fetchmany(_ROWS_AT_ONCE):
        yield from ((*row, selection.timezone) for row in rows) if selection.uses_time else rows
