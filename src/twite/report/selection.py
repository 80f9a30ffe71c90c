"""The posts and mentions that a report is about, as the tables `posts`, `mentions` and `entities`."""

from collections.abc import Sequence
from typing import NamedTuple

from twite.errors import UsageError
from twite.kb.kinds import TYPE_OF_KIND
from twite.reading.linked import LinkedCorpus
from twite.records import TYPES
from twite.report.conditions import Condition, as_sql

OWN_OFFSET = "each post's own offset"
PERIODS = {
    "day": "strftime(time, '%Y-%m-%d')",
    "week": "strftime(date_trunc('week', time), '%Y-%m-%d')",
    "month": "strftime(time, '%Y-%m')",
}
_HAS_OFFSET = r"regexp_matches(created_at, '\d:\d\d.*(Z|[+-]\d\d(:?\d\d)?)$')"
_RETWEET_OPENING = r"'^RT @[\w.]+:? *'"
# A spreadsheet leaves 5.70306E+17, 570306000000000000 or 570306133677760000.
_IS_ROUNDED = r"regexp_full_match(id, '\d([.,]\d+)?[eE]\+?\d\d|(\d{6}0{6,}|\d{15}0{3,})([.,]0+)?')"
# The same for two rows that are one post. A rounded id, or a short one such as a row's number, proves little.
_IDENTITY = f"""case when id is null or ({_IS_ROUNDED} and coalesce(author, '') = '') then post::varchar
    when {_IS_ROUNDED} or len(id) < 10 then (id, text, author, created_at)::varchar
    else (id, text)::varchar end"""


class Question(NamedTuple):
    by: Sequence[str] = ()
    where: Sequence[str] = ()
    types: Sequence[str] = ()
    kinds: Sequence[str] = ()
    min_confidence: float = 0
    timezone: str | None = None
    count_once: bool = False
    decimal_mark: str | None = None


class Selection(NamedTuple):
    """`groups` are the names of the columns `group_0` and so on. The counts are from before `count_once`."""

    question: Question
    groups: list[str]
    uses_time: bool
    posts: int
    retweets: int
    repeats: int
    reused_ids: int
    left_out: int
    without_time: int
    without_offset: int

    @property
    def timezone(self) -> str:
        return self.question.timezone or OWN_OFFSET


def select(corpus: LinkedCorpus, question: Question) -> Selection:
    _check(corpus, question)
    parsed = map(Condition.parse, question.where)
    conditions = [each._replace(column=_column(corpus, each.column)) for each in parsed]
    groups = list(dict.fromkeys(_column(corpus, name) for name in question.by))
    named = list(dict.fromkeys([*groups, *(each.column for each in conditions)]))
    stored = [name for name in named if name in corpus.columns]
    corpus.load(stored)
    cells = {
        name: f"nullif(trim(column_{stored.index(name)}), '')" if name in stored else PERIODS[name]
        for name in named
    }
    if "retweet" in cells:
        cells["retweet"] = "is_retweet::varchar"
    time = "try_cast(created_at[:19] as timestamp)"
    if question.timezone:  # one of DuckDB's own names, as checked
        time = (
            f"if({_HAS_OFFSET}, timezone('{question.timezone}', try_cast(created_at as timestamptz)), {time})"
        )
    corpus.rows(
        f"""create view timed_posts as select *, {time} as time, {_HAS_OFFSET} as has_offset,
            coalesce(retweet = 'true', false) or text like 'RT @%' as is_retweet from all_posts"""
    )
    corpus.rows(
        f"""
        create table posts as
        select post, nullif(author, '') as author, time, has_offset, is_retweet, id,
               md5_number({_IDENTITY}) as identity,
               md5_number(regexp_replace(text, {_RETWEET_OPENING}, '')) as body
               {"".join(f", {cells[name]} as group_{at}" for at, name in enumerate(groups))}
        from timed_posts where {as_sql(corpus, conditions, cells, question.decimal_mark)}
        """
    )
    ((posts, retweets, repeats, repeated_ids),) = corpus.rows(
        """select count(*), count(*) filter (is_retweet), count(*) - count(distinct identity),
                  count(id) - count(distinct id) from posts"""
    )
    left_out = _count_once(corpus) if question.count_once else 0
    times = corpus.rows("select count(*) - count(time), count(time) filter (not has_offset) from posts")[0]
    _select_mentions(corpus, question)
    return Selection(
        question, groups, named != stored, posts, retweets, repeats, repeated_ids - repeats, left_out, *times
    )


def _count_once(corpus: LinkedCorpus) -> int:
    """Of a post and its retweets, the post stands for all, or else the first retweet does."""
    extras = (
        "row_number() over (partition by identity order by post) > 1",
        "is_retweet and row_number() over (partition by body order by is_retweet, post) > 1",
    )
    queries = (f"delete from posts where post in (select post from posts qualify {each})" for each in extras)
    return sum(corpus.rows(query)[0][0] for query in queries)


def _select_mentions(corpus: LinkedCorpus, question: Question) -> None:
    """A link below the least confidence becomes an unlinked name."""
    wanted = [("type", question.types), ("kind", question.kinds)]
    corpus.rows(
        f"""
        create table mentions as
        select post, start, text, type, coalesce(form, 'name') = 'reply' as is_addressee,
               if(coalesce(confidence, 1) >= ?, entity, null) as entity
        from all_mentions semi join posts using (post)
        where {" and ".join(f"list_contains(?, {name})" for name, values in wanted if values) or "true"}
        """,
        [question.min_confidence, *(list(values) for _, values in wanted if values)],
    )
    # An entity of unknown type takes the tagger's, which may differ from post to post.
    corpus.rows(
        """
        create table entities as
        select entity, arg_max(title, size) as title, arg_max(qid, size) as qid,
               arg_max(type, (size, type)) as type,
               min(kind) as kind, min(lat) as lat, min(lon) as lon, min(url) as url,
               coalesce(arg_max(title, size), entity) as name
        from (select entity, title, qid, type, kind, lat, lon, url, count(*) as size
              from all_mentions where entity not null group by all)
        group by entity
        """
    )


def _check(corpus: LinkedCorpus, question: Question) -> None:
    for what, names, known in (("type", question.types, TYPES), ("kind", question.kinds, TYPE_OF_KIND)):
        if unknown := [name for name in names if name not in known]:
            raise UsageError(f"unknown {what} {unknown[0]!r}; the {what}s are {', '.join(known)}")
    if not 0 <= question.min_confidence <= 1:
        raise UsageError(f"the least confidence must be from 0 to 1, not {question.min_confidence}")
    zone = question.timezone
    if zone is not None and not corpus.rows("from pg_timezone_names() where lower(name) = lower(?)", [zone]):
        raise UsageError(
            f"unknown time zone {zone!r}; use a name such as UTC, Europe/Paris or America/New_York"
        )


def _column(corpus: LinkedCorpus, name: str) -> str:
    known = list(dict.fromkeys([*corpus.columns, *PERIODS]))
    wanted = (name.casefold(), f"input_{name}".casefold())
    if found := [each for spelling in wanted for each in known if each.casefold() == spelling]:
        return found[0]
    raise UsageError(
        f"unknown column {name!r}; the columns are {', '.join(known)}. "
        "To have another, link again with --keep COLUMN"
    )


def remarks(selection: Selection) -> list[str]:
    """What a reader must know to understand the counts."""
    question, said = selection.question, []
    said.append(
        f"Posts{' that match' * bool(question.where)}: {selection.posts:,}. "
        f"Retweets: {selection.retweets:,}. Repeated ids: {selection.repeats + selection.reused_ids:,}."
    )
    if question.where and not selection.posts:
        said.append("For several values of a column, repeat --where.")
    if selection.reused_ids:
        said.append(
            f"Of those, posts of their own (another text, or a rounded id): {selection.reused_ids:,}."
        )
    if question.count_once:
        said.append(f"Each is counted once, which leaves {selection.posts - selection.left_out:,} posts.")
    elif selection.retweets or selection.repeats:
        said.append("All are counted; --count-once counts each post once.")
    if selection.uses_time:
        said.append(f"Days follow {selection.timezone}.")
        if selection.without_time:
            said.append(f"Posts with no time: {selection.without_time:,}.")
        if selection.without_offset and question.timezone:
            said.append(f"Times with no offset, taken as they are: {selection.without_offset:,}.")
    return said
