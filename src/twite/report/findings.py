"""The figures on the report's page. Each is a sum over the table `counts`, or a count of unlinked names."""

from typing import Any

from twite.reading.linked import LinkedCorpus
from twite.report.audit import Example, missed_example
from twite.report.unlinked import group_unlinked_names

Row = dict[str, Any]
_TOP_OF_A_TYPE, _SPELLINGS, _EXAMPLES = 10, 5, 2
_TOP_PAIRS, _TOP_UNLINKED, _TOP_ADDRESSED, _TOP_SHARES, _TOP_APART = 15, 30, 10, 8, 8
SHOWN_GROUPS = 8
# Pairs are sought among the commonest entities, which bounds the cost of a post that names thousands.
_PAIRED_ENTITIES = 300
_PARTS = "string_split(replace(text, chr(10), ' '), ' ')"
_WORDS = f"coalesce(sum(len(list_filter({_PARTS}, lambda word: word != ''))), 0)"


class Findings:
    def __init__(self, corpus: LinkedCorpus) -> None:
        self._corpus = corpus
        corpus.rows(
            f"""
            create table ranked as
            select *, row_number() over (order by posts desc, mentions desc, entity) as rank
            from (select entity, sum(mentions)::bigint as mentions, sum(posts)::bigint as posts
                  from counts where posts > 0 group by all)
            join entities using (entity);
            create table shown_groups as from groups order by group_posts desc, group_id limit {SHOWN_GROUPS}
            """
        )

    def totals(self) -> Row:
        return self._rows(
            f"""
            from (select count(*) as posts, nullif(count(distinct posts.author), 0) as authors,
                         {_WORDS} as words
                  from all_posts join posts using (post)),
                 (select count(*) as entities, coalesce(sum(mentions), 0) as mentions,
                         count(*) filter (type = 'LOC') as places from ranked),
                 (select coalesce(sum(addressed), 0) as addressed from counts),
                 (select count(*) as groups from groups),
                 (select count(*) filter (link is null) as unlinked, {_WORDS} as name_words
                  from mentions where not is_addressee)
            """
        )[0]

    def types(self) -> list[Row]:
        return self._rows(
            """select type, count(entity) as entities, coalesce(sum(mentions), 0) as mentions,
                      coalesce(sum(unlinked), 0) as unlinked
               from (select type, entity, mentions from ranked union all by name
                     select type, count(*) as unlinked from mentions where entity is null and not is_addressee
                     group by type)
               group by type order by list_position(['PER', 'LOC', 'ORG', 'MISC'], type), type"""
        )

    def places(self) -> set[str]:
        return {entity for (entity,) in self._corpus.rows("select entity from ranked where type = 'LOC'")}

    def top_entities(self) -> list[Row]:
        """The commonest of each type, all in order of posts."""
        rows = self._rows(
            f"""
            with top as (from ranked
                qualify row_number() over (partition by type order by rank) <= {_TOP_OF_A_TYPE}),
            shown as (from mentions semi join top using (entity) join posts using (post)
                where not is_addressee),
            spellings as (
                select entity, list((text, size) order by size desc, text)[:{_SPELLINGS}] as spellings
                from (select entity, text, count(*) as size from shown group by all) group by all
            ), wordings as (
                select entity, min((post, start, text)) as found from shown group by entity, body
            ), chosen as (
                select entity, unnest(arg_min(found, hash(found), {_EXAMPLES})) as found
                from wordings group by entity
            ), examples as (
                select entity, list((text, found[3], found[2]) order by post) as examples
                from chosen join all_posts on post = found[1] group by entity
            ), author_counts as (
                select entity, nullif(count(distinct author), 0) as authors from shown group by all
            )
            from top join spellings using (entity) join examples using (entity)
            join author_counts using (entity) order by rank
            """
        )
        return [row | {"examples": [Example.at(*each) for each in row["examples"]]} for row in rows]

    def shares(self, is_corrected: bool) -> list[Row]:
        """Of the commonest entities, in each of the largest groups."""
        share = "coalesce(share_corrected, share)" if is_corrected else "share"
        return self._rows(
            f"""
            with top as (select entity, sum({share} * group_posts) as size
                from counts join groups using (group_id)
                         group by all having size > 0 order by size desc, entity limit {_TOP_SHARES})
            select entity, name, label, coalesce(share, 0) as share,
                   {"share_corrected, share_low, share_high" if is_corrected else "null as share_corrected"}
            from top join entities using (entity) cross join shown_groups
            left join counts using (group_id, entity)
            order by size desc, entity, group_id
            """
        )

    def apart(self) -> list[Row]:
        """The entities that each group surely mentions more than the rest."""
        return self._rows(
            f"""select comparison.*, label, name
                from comparison join entities using (entity) join shown_groups using (group_id)
                where log_odds_low > 0
                qualify row_number() over (partition by group_id order by log_odds_low desc, entity)
                    <= {_TOP_APART}
                order by group_id, log_odds_low desc, entity"""
        )

    def audit(self) -> list[Row]:
        """Of each entity, the groups with the most occurrences."""
        rows = self._rows(
            f"""
            with shown as (
                select *, sum(missed_posts) over same as all_missed, sum(posts) over same as all_linked
                from audit window same as (partition by entity)
                qualify row_number() over (same order by posts + missed_posts desc, group_id)
                    <= {SHOWN_GROUPS}
            )
            select shown.*, name, label, text, unmarked from shown
            join entities using (entity) join groups using (group_id)
            left join unmarked_posts on post = example_at[1]
            order by differs desc, all_missed desc, all_linked desc, entity, group_id
            """
        )
        for row in rows:
            found = row["example_at"]
            row["example"] = found and missed_example(row["text"], row["unmarked"], found[1])
        return rows

    def pairs(self) -> list[Row]:
        return self._rows(
            f"""
            with common as materialized (
                select post, rank from named join ranked using (entity)
                where rank <= {_PAIRED_ENTITIES} and named.mentions > 0
            ), together as (
                select one.rank as first, other.rank as second, count(*) as size
                from common one join common other on one.post = other.post and one.rank < other.rank
                group by all order by size desc, first, second limit {_TOP_PAIRS}
            )
            select one.name, other.name as other, size, size / (one.posts + other.posts - size) as overlap
            from together join ranked one on one.rank = first join ranked other on other.rank = second
            order by size desc, first, second
            """
        )

    def unlinked(self) -> list[Row]:
        group_unlinked_names(self._corpus)
        return self._rows(
            f"""select name, count(*) as size from mentions join unlinked_names using (text)
                where link is null and not is_addressee
                group by name order by size desc, name limit {_TOP_UNLINKED}"""
        )

    def addressed(self) -> list[Row]:
        return self._rows(
            f"""select min(text) as handle, min(name) as name, count(distinct post) as replies
                from mentions left join entities using (entity) where is_addressee
                group by lower(text) order by replies desc, handle limit {_TOP_ADDRESSED}"""
        )

    def _rows(self, query: str) -> list[Row]:
        result = self._corpus.database.execute(query)
        names = [column[0] for column in result.description]
        return [dict(zip(names, row, strict=True)) for row in result.fetchall()]
