"""The figures on the report's page."""

from datetime import datetime
from typing import NamedTuple

from twite.reading.linked import LinkedCorpus
from twite.records import TYPES

_TOP_OF_A_TYPE, _SPELLINGS, _EXAMPLES = 10, 5, 2
_TOP_OVER_TIME, _TOP_PAIRS, _TOP_UNLINKED, _TOP_ADDRESSED = 6, 15, 30, 10
# Pairs are sought among the commonest entities, which bounds the cost of a post that names thousands.
_PAIRED_ENTITIES = 300
_AROUND_A_NAME = 140
_PERIOD_BY_MOST_DAYS = {2: "hour", 120: "day", 900: "week", 7000: "month"}
_WORDS = r"len(regexp_extract_all(text, '\S+'))"


class Totals(NamedTuple):
    posts: int
    authors: int
    words: int
    mention_words: int
    mentions: int
    links: int
    entities: int


class Coverage(NamedTuple):
    type: str | None
    mentions: int
    links: int
    entities: int


class Example(NamedTuple):
    before: str
    name: str
    after: str


class TopEntity(NamedTuple):
    name: str
    url: str | None
    type: str | None
    kind: str | None
    mentions: int
    posts: int
    authors: int
    spellings: list[tuple[str, int]]
    examples: list[Example]


class Timeline(NamedTuple):
    """By name, the posts that mention the entity in each period."""

    period: str
    starts: list[datetime]
    by_name: list[tuple[str, list[int]]]


class Findings:
    def __init__(self, corpus: LinkedCorpus) -> None:
        self._rows = corpus.rows
        self._rows(
            """create table named as select post, entity, count(*) as mentions from mentions
               where entity not null and not is_addressee group by all"""
        )
        self._rows(
            """create table ranked as
               select *, row_number() over (order by posts desc, mentions desc, entity) as rank
               from (select entity, sum(mentions)::bigint as mentions, count(*) as posts
                     from named group by all)
               join entities using (entity)"""
        )

    def totals(self) -> Totals:
        posts = self._rows(
            f"""select count(*), count(distinct posts.author), coalesce(sum({_WORDS}), 0)
                from all_posts join posts using (post)"""
        )
        mentions = self._rows(
            f"select coalesce(sum({_WORDS}), 0), count(*), count(entity), count(distinct entity) "
            "from mentions"
        )
        return Totals(*posts[0], *mentions[0])

    def coverage(self) -> list[Coverage]:
        rows = self._rows(
            "select type, count(*), count(entity), count(distinct entity) from mentions group by all"
        )
        return sorted((Coverage(*row) for row in rows), key=lambda each: _type_order(each.type))

    def top_entities(self) -> list[TopEntity]:
        """The commonest of each type, all in order of posts."""
        self._rows(
            f"""create table top as from ranked
                qualify row_number() over (partition by type order by rank) <= {_TOP_OF_A_TYPE}"""
        )
        rows = self._rows(
            f"""
            with shown as (from mentions semi join top using (entity) where not is_addressee),
            spellings as (
                select entity, list((text, size) order by size desc, text)[:{_SPELLINGS}] as spellings
                from (select entity, text, count(*) as size from shown group by all) group by all
            ), wordings as (
                select entity, arg_min((post, text, start), (post, start)) as found
                from shown join posts using (post) group by entity, body
            ), chosen as (
                select entity, unnest(arg_min(found, hash(found), {_EXAMPLES})) as found
                from wordings group by entity
            ), examples as (
                select entity, list((text, found[2], found[3]) order by post) as examples
                from chosen join all_posts on post = found[1] group by entity
            ), author_counts as (
                select entity, count(distinct author) as authors
                from shown join posts using (post) group by all
            )
            select name, url, type, kind, mentions, posts, authors, spellings, examples
            from top join spellings using (entity) join examples using (entity)
            join author_counts using (entity) order by rank
            """
        )
        return [TopEntity._make((*row[:-1], [_example(*each) for each in row[-1]])) for row in rows]

    def timeline(self) -> Timeline | None:
        """Its span is that of the middle 99.8% of posts, since one wrong date would flatten the rest."""
        ((first, last),) = self._rows(
            "select quantile_disc(time, 0.001), quantile_disc(time, 0.999) from posts "
            "where year(time) between 1990 and 2200"
        )
        if first is None:
            return None
        period = next(
            (name for days, name in _PERIOD_BY_MOST_DAYS.items() if (last - first).days < days), "year"
        )
        start = f"date_trunc('{period}', time)::timestamp"
        query = f"select generate_series(date_trunc('{period}', ?::timestamp), ?, interval 1 {period})"
        ((starts,),) = self._rows(query, [first, last])
        counted = self._rows(
            f"""select rank, {start}, count(*) from named join ranked using (entity) join posts using (post)
                where rank <= {_TOP_OVER_TIME} group by all"""
        )
        counts = {(rank, at): count for rank, at, count in counted}
        names = self._rows(f"select rank, name from ranked where rank <= {_TOP_OVER_TIME} order by rank")
        lines = [(name, [counts.get((rank, at), 0) for at in starts]) for rank, name in names]
        return Timeline(period, starts, lines)

    def pairs(self) -> list[tuple[str, str, int, float]]:
        """Two entities, the posts that name both, and their share of the posts that name either."""
        return self._rows(
            f"""
            with common as materialized (
                select post, rank from named join ranked using (entity) where rank <= {_PAIRED_ENTITIES}
            ), together as (
                select one.rank as first, other.rank as second, count(*) as size
                from common one join common other on one.post = other.post and one.rank < other.rank
                group by all order by size desc, first, second limit {_TOP_PAIRS}
            )
            select one.name, other.name, size, size / (one.posts + other.posts - size)
            from together join ranked one on one.rank = first join ranked other on other.rank = second
            order by size desc, first, second
            """
        )

    def unlinked(self) -> list[tuple[str, int]]:
        return self._rows(
            f"""select arg_max(text, (size, text)) as spelling, sum(size)::bigint as total
                from (select text, count(*) as size from mentions
                      where entity is null and not is_addressee group by all)
                group by lower(text) order by total desc, spelling limit {_TOP_UNLINKED}"""
        )

    def addressed(self) -> list[tuple[str, str | None, int]]:
        return self._rows(
            f"""select min(text) as handle, min(name), count(distinct post) as replies
                from mentions left join entities using (entity) where is_addressee
                group by lower(text) order by replies desc, handle limit {_TOP_ADDRESSED}"""
        )


def _type_order(name: str | None) -> int:
    return (*TYPES, name).index(name)


def _example(text: str, name: str, start: int) -> Example:
    before, after = text[:start], text[start + len(name) :]
    return Example(
        "…" * (len(before) > _AROUND_A_NAME) + before[-_AROUND_A_NAME:],
        name,
        after[:_AROUND_A_NAME] + "…" * (len(after) > _AROUND_A_NAME),
    )
