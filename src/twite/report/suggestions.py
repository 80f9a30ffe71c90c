"""The commonest spellings, in the format of `--entities`, for the user to correct."""

from collections.abc import Iterator

from twite.kb.own_entities import NOT_LINKED
from twite.reading.linked import LinkedCorpus

HEADER = (
    "aliases",
    "title",
    "qid",
    "id",
    "action",
    "type",
    "kind",
    "linked_to",
    "mentions",
    "otherwise",
    "example",
)
_MOST_LINKED, _MOST_UNLINKED = 300, 200
_LONGEST_EXAMPLE = 300


def suggestions(corpus: LinkedCorpus) -> Iterator[tuple[object, ...]]:
    """Each spelling with its commonest outcome. The QID is left out, so changing the title is enough."""
    rows = corpus.rows(
        f"""
        with outcomes as (
            select lower(ltrim(text, '#')) as key, entity, mode(text order by text) as spelling,
                   count(*) as size, min(post) as post
            from mentions where text not like '%|%' group by all
        ), commonest as (
            select *, (sum(size) over (partition by key))::bigint as total,
                   list(coalesce(name, ?) || ': ' || size) over (partition by key) as outcomes
            from outcomes left join entities using (entity)
            qualify row_number() over (partition by key order by size desc, entity) = 1
        ), chosen as (
            from commonest qualify row_number() over (partition by entity is null order by total desc, key)
                <= if(entity is null, {_MOST_UNLINKED}, {_MOST_LINKED})
        )
        select spelling, title, qid, total, size, outcomes, text[:{_LONGEST_EXAMPLE}]
        from chosen join all_posts using (post) order by entity is null, total desc, key
        """,
        [NOT_LINKED],
    )
    for spelling, title, qid, total, size, outcomes, example in rows:
        linked_to = title or qid or NOT_LINKED
        otherwise = "; ".join(sorted(set(outcomes) - {f"{linked_to}: {size}"}))
        row = {"aliases": spelling, "title": title, "qid": None if title else qid, "linked_to": linked_to}
        row |= {"mentions": total, "otherwise": otherwise, "example": " ".join(example.split())}
        yield tuple(map(row.get, HEADER))
