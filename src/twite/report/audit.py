"""The audit: how often the top entities' spellings stand in the text without a link, group by group."""

from typing import NamedTuple

import numpy as np
import regex

from twite.reading.linked import LinkedCorpus
from twite.report.counts import IDENTITY, Output, by_group
from twite.report.occurrences import KEY, find_occurrences
from twite.report.selection import Selection

_TOP_OVERALL, _TOP_OF_A_GROUP, _LARGEST_GROUPS = 30, 5, 12
_MOST_SPELLINGS = 20
_FEWEST_TESTED = 5
_SIGNIFICANCE, _LEAST_GAP = 0.05, 0.05
_AROUND_A_NAME = 100
_COLUMNS = (
    "posts",
    "missed_posts",
    "missed_share",
    "differs",
    "unlinked",
    "undetected",
    "group_posts",
    "spellings",
)


class Example(NamedTuple):
    before: str
    name: str
    after: str

    @classmethod
    def at(cls, text: str, name: str, start: int) -> "Example":
        before, after = text[:start], text[start + len(name) :]
        return cls(
            "…" * (len(before) > _AROUND_A_NAME) + before[-_AROUND_A_NAME:],
            name,
            after[:_AROUND_A_NAME] + "…" * (len(after) > _AROUND_A_NAME),
        )


def audit(corpus: LinkedCorpus) -> list[str]:
    """Make the table `audit` from `counts`. Returns what the user should be told."""
    _choose_spellings(corpus)
    find_occurrences(corpus, [text for (text,) in corpus.rows("select text from spellings")])
    corpus.rows(
        """
        create table misses as
        select post, entity, count(*) filter (is_detected) as unlinked,
               count(*) filter (not is_detected) as undetected, min(found) as found
        from occurrences join (select distinct key, entity from spellings) using (key) group by all;
        create table audit as
        with linked as (select post, entity, true as is_linked from named semi join audited using (entity)
                        where mentions > 0),
        written as (
            select group_id, entity,
                   array_to_string(list(found || ': ' || size order by size desc, found)[:3], '; ')
                   as spellings
            from (select group_id, entity, found, count(*) as size from occurrences
                  join (select distinct key, entity from spellings) using (key)
                  join posts using (post) group by all)
            group by all
        )
        from (select group_id, entity, count(is_linked) as posts, count(*) - count(is_linked) as missed_posts,
               round(1 - count(is_linked) / count(*), 8) as missed_share,
               coalesce(sum(unlinked), 0)::bigint as unlinked,
               coalesce(sum(undetected), 0)::bigint as undetected,
               count(distinct body) as wordings,
               count(distinct body) filter (is_linked is null) as missed_wordings,
               arg_min((post, found), hash(post)) filter (is_linked is null) as example_at, false as differs
        from linked full join misses using (post, entity) join posts using (post) group by all)
        left join written using (group_id, entity)
        """
    )
    corpus.rows(
        "update audit set differs = true where list_contains(?::varchar[], entity)", [_differing(corpus)]
    )
    names = corpus.rows(
        """select name from audit join entities using (entity) where differs
           group by entity, name order by sum(missed_posts) desc, entity"""
    )
    listed = "; ".join(name for (name,) in names[:5]) + f"; and {len(names) - 5} more" * (len(names) > 5)
    return [f"Left unlinked more often in some groups than in others: {listed} (see --audit)."] * bool(names)


def audit_table(corpus: LinkedCorpus, selection: Selection) -> Output:
    source = "(from audit left join unmarked_posts on post = example_at[1])"
    columns = (*IDENTITY, *_COLUMNS, "text", "unmarked", "example_at[2]")
    order = "differs desc, sum(posts) over (partition by entity) desc, entity, group_id"
    header, rows = by_group(corpus, selection._replace(uses_time=False), source, columns, order)
    quoted = ((*row[:-3], row[-1] and " ".join("".join(missed_example(*row[-3:])).split())) for row in rows)
    return Output([*header[:-3], "example"], quoted)


def missed_example(text: str, unmarked: str, found: str) -> Example:
    alone = regex.compile(rf"(?<![\w@/]){regex.escape(found)}(?!\w)")
    place = alone.search(unmarked) or alone.search(text)
    return Example.at(text, found, place.start() if place else text.find(found))


def _choose_spellings(corpus: LinkedCorpus) -> None:
    """A spelling belongs to the entity that it is linked to most. A title counts as a spelling."""
    corpus.rows(
        f"""
        create table audited as
        with linked as (from counts where posts > 0 and entity in (select link from mentions))
        (select entity from linked group by all order by sum(posts) desc, entity limit {_TOP_OVERALL})
        union
        select entity from linked
        semi join (from groups order by group_posts desc, group_id limit {_LARGEST_GROUPS}) using (group_id)
        qualify row_number() over (partition by group_id order by posts desc, entity) <= {_TOP_OF_A_GROUP};
        create table spellings as
        with seen as (
            select entity, text, count(*) as size from all_mentions where entity not null group by all
            union all
            select entity, regexp_replace(title, ' \\(.*\\)$', ''), 0
            from entities semi join audited using (entity)
            where title not null
        ), keyed as (select *, {KEY.format("text")} as key from seen),
        owners as (
            select key, arg_max(entity, (size, entity)) as entity, max(size) as key_size
            from (select key, entity, sum(size) as size from keyed group by all) group by key
        )
        select entity, key, text from keyed join owners using (key, entity) semi join audited using (entity)
        qualify size = 0
            or dense_rank() over (partition by entity order by key_size desc, key) <= {_MOST_SPELLINGS}
        """
    )


def _differing(corpus: LinkedCorpus) -> list[str]:
    """Fisher's exact test of each group against the rest, on distinct wordings: retweets prove nothing.

    Bonferroni's rule allows for an entity's many groups, and Benjamini and Hochberg's for the many entities.
    """
    cells = corpus.database.execute(
        f"""
        select entity, wordings, missed_wordings as missed, (sum(wordings) over same)::bigint as total,
               (sum(missed_wordings) over same)::bigint as all_missed
        from audit window same as (partition by entity)
        qualify wordings >= {_FEWEST_TESTED} and total - wordings >= {_FEWEST_TESTED}
        """
    ).fetchnumpy()
    if not len(cells["entity"]):
        return []
    from scipy.stats import false_discovery_control, hypergeom

    size, missed, total, all_missed = (np.asarray(cells[name]) for name in list(cells)[1:])
    tails = (
        hypergeom.sf(missed - 1, total, all_missed, size),
        hypergeom.sf(size - missed - 1, total, total - all_missed, size),
    )
    gap = abs(missed / size - (all_missed - missed) / (total - size))
    chances = np.where(gap >= _LEAST_GAP, 2 * np.minimum(*tails), 1)
    entities, owner, tests = np.unique(np.asarray(cells["entity"]), return_inverse=True, return_counts=True)
    least = np.ones(len(entities))
    # With two groups, the second test is the first again.
    np.minimum.at(least, owner, chances * np.where(tests == 2, 1, tests)[owner])
    return list(entities[false_discovery_control(least) < _SIGNIFICANCE])
