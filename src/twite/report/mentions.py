"""The tables `entities` and `mentions`, and `named`, which has a row for each entity in each post."""

from collections.abc import Sequence
from pathlib import Path

from twite.reading.linked import LinkedCorpus
from twite.report.merging import merge_entities
from twite.report.unlinked import KEY_PREFIX, group_unlinked_names


def select_mentions(
    corpus: LinkedCorpus,
    types: Sequence[str],
    kinds: Sequence[str],
    min_confidence: float,
    merges: Path | None,
    count_unlinked: bool,
) -> list[str]:
    """A mention's `entity` is what it counts for. Its `link` is the same, but null for an unlinked name."""
    corpus.rows(
        f"""
        alter view all_mentions rename to stored_mentions;
        create view sure_mentions as
        select * replace (if(coalesce(confidence, 1) >= {min_confidence:f}, entity, null) as entity)
        from stored_mentions;
        create view all_mentions as from sure_mentions;
        create table merges (source varchar, target varchar);
        -- An entity of unknown type takes the tagger's, which may differ from post to post.
        create table entities as
        select entity, arg_max(title, size) as title, arg_max(qid, size) as qid,
               arg_max(type, (size, type)) as type, min(kind) as kind, max(other_kinds) as other_kinds,
               min(lat) as lat, min(lon) as lon, min(url) as url,
               coalesce(arg_max(title, size), entity) as name
        from (select entity, title, qid, type, kind, other_kinds, lat, lon, url, count(*) as size
              from stored_mentions where entity not null group by all)
        group by entity
        """
    )
    remarks = merge_entities(corpus, merges) if merges else []
    corpus.rows(
        f"""create table mentions as
            select post, start, text, type, coalesce(form, 'name') = 'reply' as is_addressee,
                   entity, entity as link
            from all_mentions semi join posts using (post) where {wanted(types, kinds)}"""
    )
    if count_unlinked:
        group_unlinked_names(corpus)
        corpus.rows(
            f"""
            update mentions set entity = '{KEY_PREFIX}' || name from unlinked_names
            where link is null and not is_addressee and mentions.text = unlinked_names.text;
            insert into entities by name
            select distinct '{KEY_PREFIX}' || name as entity, name, name as title, type from unlinked_names
            """
        )
    corpus.rows(
        """create table named as
           select post, entity, count(*) filter (not is_addressee) as mentions,
                  bool_or(is_addressee) as is_addressed
           from mentions where entity not null group by all"""
    )
    return remarks


def wanted(types: Sequence[str], kinds: Sequence[str]) -> str:
    """SQL for a mention or an entity. The names must be known ones, since they are not escaped."""
    of_type = f"type in {list(types)}" if types else "true"
    of_kind = f"list_has_any(list_append(other_kinds, kind), {list(kinds)})" if kinds else "true"
    return f"{of_type} and {of_kind}"
