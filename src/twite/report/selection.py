"""The posts and mentions that a report is about, as the tables `posts`, `mentions` and `entities`."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from twite.errors import UsageError
from twite.kb.kinds import TYPE_OF_KIND
from twite.reading.linked import LinkedCorpus

OWN_OFFSET = "each post's own offset"
PERIODS = {
    "day": "strftime(time, '%Y-%m-%d')",
    "week": "strftime(date_trunc('week', time), '%Y-%m-%d')",
    "month": "strftime(time, '%Y-%m')",
}
_CONDITION = re.compile(r"\s*(.+?)\s*(!=|<>|<=|>=|==|=|<|>)\s*(.*?)\s*", re.DOTALL)
_NUMBER = re.compile(r"[-+]?(?:\d{1,15}(?:\.\d*)?|\.\d+)")
_TIME = re.compile(r"\d{4}(?:-\d\d(?:-\d\d(?:T\d\d(?::\d\d){0,2})?)?)?")
_TRUTHS = {"true": "true", "yes": "true", "1": "true", "false": "false", "no": "false", "0": "false"}
_HAS_OFFSET = r"regexp_matches(created_at, '\d:\d\d.*(Z|[+-]\d\d(:?\d\d)?)$')"
_RETWEET_OPENING = r"'^RT @[\w.]+:? *'"


class Question(NamedTuple):
    by: Sequence[str] = ()
    where: Sequence[str] = ()
    types: Sequence[str] = ()
    kinds: Sequence[str] = ()
    min_confidence: float = 0
    timezone: str | None = None
    count_once: bool = False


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
    conditions = [_parsed(corpus, condition) for condition in question.where]
    groups = list(dict.fromkeys(_column(corpus, name) for name in question.by))
    named = list(dict.fromkeys([*groups, *(name for name, _, _ in conditions)]))
    stored = [name for name in named if name in corpus.columns]
    corpus.load(stored)
    cells = {
        name: f"nullif(trim(column_{stored.index(name)}), '')" if name in stored else PERIODS[name]
        for name in named
    }
    if "retweet" in cells:
        cells["retweet"] = "is_retweet::varchar"
    condition, values = _filter(conditions, cells)
    time = "try_cast(created_at[:19] as timestamp)"
    if question.timezone:
        time = f"if({_HAS_OFFSET}, timezone(?, try_cast(created_at as timestamptz)), {time})"
        values.insert(0, question.timezone)
    corpus.rows(
        f"""
        create table posts as
        select post, nullif(author, '') as author, time, has_offset, is_retweet, id,
               md5_number(text) as wording, md5_number(regexp_replace(text, {_RETWEET_OPENING}, '')) as body
               {"".join(f", {cells[name]} as group_{at}" for at, name in enumerate(groups))}
        from (select *, {time} as time, {_HAS_OFFSET} as has_offset,
                     coalesce(retweet = 'true', false) or text like 'RT @%' as is_retweet from all_posts)
        where {condition}
        """,
        values,
    )
    ((posts, retweets, repeats, repeated_ids),) = corpus.rows(
        """select count(*), count(*) filter (is_retweet),
                  count(id) - count(distinct (id, wording)) filter (id not null),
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
        "id not null and row_number() over (partition by id, wording order by post) > 1",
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
    for kind in question.kinds:
        if kind not in TYPE_OF_KIND:
            raise UsageError(f"unknown kind {kind!r}; the kinds are {', '.join(TYPE_OF_KIND)}")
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


def _parsed(corpus: LinkedCorpus, condition: str) -> tuple[str, str, str]:
    if not (found := _CONDITION.fullmatch(condition)):
        raise UsageError(f"cannot read --where {condition!r}; write COLUMN=VALUE, or use !=, <, <=, > or >=")
    name, sign, value = found.groups()
    if re.match(r"""(?:'[^']*'|"[^"]*"|\S+)\s+(?:and|or)\s+\w+\s*[=<>!]""", value, re.IGNORECASE):
        raise UsageError("--where takes one condition; repeat it for more")
    if len(value) > 1 and value[0] == value[-1] in "'\"":
        value = value[1:-1]
    name = _column(corpus, name.strip('"'))
    if value and name in ("created_at", *(PERIODS.keys() - corpus.columns)):
        value = value.replace(" ", "T")
        if not _TIME.fullmatch(value):
            raise UsageError(f"cannot read the date in --where {condition!r}; write it as in 2015-02-24")
        value = value[: {"month": 7, "day": 10, "week": 10}.get(name)]
    elif name == "retweet":
        if value.lower() not in _TRUTHS:
            raise UsageError("write --where retweet=true or retweet=false")
        value = _TRUTHS[value.lower()]
    return name, {"==": "=", "<>": "!="}.get(sign, sign), value


def _filter(conditions: list[tuple[str, str, str]], cells: dict[str, str]) -> tuple[str, list[object]]:
    """All must hold, except that several "=" on one column are alternatives."""
    clauses: dict[object, list[tuple[str, object]]] = defaultdict(list)
    for place, (name, sign, value) in enumerate(conditions):
        cell = cells[name]
        clause: tuple[str, object] = (f"lower(coalesce({cell}, '')) {sign} lower(?)", value)
        is_time = name == "created_at" or cell in PERIODS.values()
        if value.isdecimal() and 15 < len(value) < 38:  # an id, which a float would round
            clause = (f"coalesce(try_cast({cell} as hugeint) {sign} ?::hugeint, {sign == '!='})", value)
        elif _NUMBER.fullmatch(value) and not is_time:
            clause = (f"coalesce(try_cast({cell} as double) {sign} ?, {sign == '!='})", float(value))
        elif sign not in ("=", "!=") or (value and is_time):
            # So that day<=2015-02 takes in all of February.
            clause = (f"coalesce(lower({cell})[:{len(value)}] {sign} lower(?), {sign == '!='})", value)
        clauses[name if sign == "=" else place].append(clause)
    alternatives = [f"({' or '.join(sql for sql, _ in each)})" for each in clauses.values()]
    return " and ".join(alternatives) or "true", [value for each in clauses.values() for _, value in each]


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
        said.append(f"Of those, with another text and so posts of their own: {selection.reused_ids:,}.")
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
