"""What a report is about, as the tables `posts` and `groups`, and those that `mentions.py` makes."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from twite.errors import UsageError
from twite.kb.kinds import TYPE_OF_KIND
from twite.reading.linked import LinkedCorpus
from twite.records import TYPES
from twite.report.conditions import Condition, as_sql
from twite.report.mentions import select_mentions

OWN_OFFSET = "each post's own offset"
PERIODS = {
    "minute": "strftime(time, '%Y-%m-%dT%H:%M')",
    "hour": "strftime(time, '%Y-%m-%dT%H:00')",
    "day": "strftime(time, '%Y-%m-%d')",
    "week": "strftime(date_trunc('week', time), '%Y-%m-%d')",
    "month": "strftime(time, '%Y-%m')",
    "year": "strftime(time, '%Y')",
}
_LOCAL_TIME = "try_cast(created_at[:19] as timestamp)"
_HAS_OFFSET = r"regexp_matches(created_at, '\d:\d\d.*(Z|[+-]\d\d(:?\d\d)?)$')"
_RETWEET_OPENING = r"'^RT @[\w.]+:? *'"
# A spreadsheet leaves 5.70306E+17, 570306000000000000 or 570306133677760000.
_IS_ROUNDED = r"regexp_full_match(id, '\d([.,]\d+)?[eE]\+?\d\d|(\d{6}0{6,}|\d{15}0{3,})([.,]0+)?')"
# The same for two rows that are one post. A rounded id, or a short one such as a row's number, proves little.
_IDENTITY = f"""case when id is null or ({_IS_ROUNDED} and coalesce(author, '') = '') then hash(post)
    when {_IS_ROUNDED} or len(id) < 10 then hash(id, text, author, created_at)
    else hash(id, text) end"""


class Question(NamedTuple):
    """`compare` is a column to group by, whose posts without a value are left out."""

    by: Sequence[str] = ()
    where: Sequence[str] = ()
    types: Sequence[str] = ()
    kinds: Sequence[str] = ()
    min_confidence: float = 0
    timezone: str | None = None
    count_once: bool = False
    decimal_mark: str | None = None
    compare: str | None = None
    merge: Path | None = None
    unlinked: bool = False


class Selection(NamedTuple):
    """`groups` name the columns `group_0` and so on. `remarks` are what a reader of the counts must know."""

    question: Question
    groups: list[str]
    uses_time: bool
    posts: int
    remarks: list[str]

    @property
    def group_cells(self) -> str:
        return "".join(f"group_{at}, " for at in range(len(self.groups)))


def select(corpus: LinkedCorpus, question: Question) -> Selection:
    _check(corpus, question)
    parsed = map(Condition.parse, question.where)
    conditions = [each._replace(column=_column(corpus, each.column)) for each in parsed]
    grouped_by = [question.compare] if question.compare else question.by
    groups = list(dict.fromkeys(_column(corpus, name) for name in grouped_by))
    named = list(dict.fromkeys([*groups, *(each.column for each in conditions)]))
    stored = [name for name in named if name in corpus.columns]
    corpus.load(stored)
    cells = {
        name: f"nullif(trim(column_{stored.index(name)}), '')" if name in stored else PERIODS[name]
        for name in named
    }
    if "retweet" in cells:
        cells["retweet"] = "is_retweet::varchar"
    # The hours of different clocks cannot share a table: one instant would fall in several.
    if {"hour", "minute"} & set(named).difference(stored) and not question.timezone and mixes_clocks(corpus):
        question = question._replace(timezone="UTC")
    corpus.rows(
        f"""create view timed_posts as select *, {time_in(question.timezone)} as time,
            coalesce(retweet = 'true', false) or text like 'RT @%' as is_retweet from all_posts"""
    )
    corpus.rows(
        f"""
        create table chosen as
        select post, nullif(author, '') as author, created_at, is_retweet, id, {_IDENTITY} as identity,
               hash(regexp_replace(text, {_RETWEET_OPENING}, '')) as body
               {"".join(f", {cells[name]} as group_{at}" for at, name in enumerate(groups))}
        from timed_posts where {as_sql(corpus, conditions, cells, question.decimal_mark)}
        """
    )
    remarks = _leave_out_posts(corpus, question)
    if uses_time := named != stored:
        remarks += _remarks_on_time(corpus, question.timezone)
    _number_groups(corpus, len(groups))
    remarks += select_mentions(
        corpus, question.types, question.kinds, question.min_confidence, question.merge, question.unlinked
    )
    return Selection(question, groups, uses_time, corpus.value("select count(*) from posts"), remarks)


def time_in(zone: str | None) -> str:
    """SQL for a post's time. `zone` must be one of DuckDB's own names."""
    in_zone = f"timezone('{zone}', try_cast(created_at as timestamptz))"
    return f"if({_HAS_OFFSET}, {in_zone}, {_LOCAL_TIME})" if zone else _LOCAL_TIME


def mixes_clocks(corpus: LinkedCorpus, posts: str = "all_posts") -> bool:
    offset = r"replace(regexp_extract(created_at, '(Z|[+-][\d:]+)$'), 'Z', '+00:00')"
    return bool(corpus.value(f"select count(distinct {offset}) > 1 from {posts} where {_HAS_OFFSET}"))


def _leave_out_posts(corpus: LinkedCorpus, question: Question) -> list[str]:
    ((posts, retweets, repeats, repeated_ids),) = corpus.rows(
        """select count(*), count(*) filter (is_retweet), count(*) - count(distinct identity),
                  count(id) - count(distinct id) from chosen"""
    )
    said = [
        f"Posts{' that match' * bool(question.where)}: {posts:,}. "
        f"Retweets: {retweets:,}. Repeated ids: {repeated_ids:,}."
    ]
    if question.where and not posts:
        said.append("For several values of a column, repeat --where.")
    if repeated_ids > repeats:
        said.append(f"Of those, other posts (another text, or a rounded id): {repeated_ids - repeats:,}.")
    if question.compare and (blank := corpus.value("delete from chosen where group_0 is null")):
        said.append(f"Left out for having no {question.compare}: {blank:,}.")
    if question.count_once:
        # Of a post and its retweets, the post stands for all, or else the first retweet does.
        for extra in (
            "row_number() over (partition by identity order by post) > 1",
            "is_retweet and row_number() over (partition by body order by is_retweet, post) > 1",
        ):
            corpus.rows(f"delete from chosen where post in (select post from chosen qualify {extra})")
        left = corpus.value("select count(*) from chosen")
        said.append(f"Each is counted once, which leaves {left:,} posts.")
    elif retweets or repeats:
        said.append("All are counted; --count-once counts each post once.")
    return said


def _remarks_on_time(corpus: LinkedCorpus, zone: str | None) -> list[str]:
    ((without_time, without_offset),) = corpus.rows(
        f"select count(*) - count({_LOCAL_TIME}), count({_LOCAL_TIME}) filter (not {_HAS_OFFSET}) from chosen"
    )
    said = [f"Days follow {zone or OWN_OFFSET}."]
    if without_time:
        said.append(f"Posts with no time: {without_time:,}.")
    if without_offset and zone:
        said.append(f"Times with no offset, taken as they are: {without_offset:,}.")
    return said


def _number_groups(corpus: LinkedCorpus, count: int) -> None:
    """`group_id` follows the order in which groups are listed, and `label` names a group for people."""
    columns = [f"group_{at}" for at in range(count)]
    order = ", ".join(f"try_cast({each} as double), {each}" for each in columns)
    label = " || ', ' || ".join(f"coalesce({each}, '(none)')" for each in columns) or "'All posts'"
    same = " and ".join(f"chosen.{each} is not distinct from groups.{each}" for each in columns)
    corpus.rows(
        f"""
        create table groups as
        select row_number() over ({order and f"order by {order}"}) as group_id, {label} as label, *
        from (select {", ".join(columns)}{"," * bool(columns)} count(*) as group_posts,
                     count(author) > 0 as has_authors from chosen group by all);
        create table posts as
        select post, group_id, author, created_at, body from chosen join groups on {same or "true"};
        drop table chosen
        """
    )


def _check(corpus: LinkedCorpus, question: Question) -> None:
    for what, names, known in (("type", question.types, TYPES), ("kind", question.kinds, TYPE_OF_KIND)):
        if unknown := [name for name in names if name not in known]:
            raise UsageError(f"unknown {what} {unknown[0]!r}; the {what}s are {', '.join(known)}")
    if not 0 <= question.min_confidence <= 1:
        raise UsageError(f"the least confidence must be from 0 to 1, not {question.min_confidence}")
    if question.compare and question.by:
        raise UsageError("--compare makes the groups itself; leave out --by, or narrow it with --where")
    if question.unlinked and question.kinds:
        raise UsageError("unlinked names have no kind; with --unlinked, use --type in place of --kind")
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
