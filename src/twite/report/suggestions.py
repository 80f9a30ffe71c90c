"""The commonest spellings, in the format of `--entities`, for the user to correct."""

from collections.abc import Iterator

from twite.formats.linked import LinkedCorpus
from twite.kb.own_entities import NOT_LINKED

HEADER = ("aliases", "title", "qid", "id", "action", "type", "kind", "linked_to", "mentions", "example")
_MOST_LINKED, _MOST_UNLINKED = 300, 200
_LONGEST_EXAMPLE = 300


def suggestions(corpus: LinkedCorpus) -> Iterator[tuple[object, ...]]:
    """The QID is left empty, so that changing the title is enough."""
    rows = corpus.rows(
        f"""
        with spellings as (
            select text, entity, count(*) as size, min(post) as post
            from mentions where text not like '%|%' group by all
        ), commonest as (
            select arg_max(text, (size, text)) as spelling, entity, sum(size)::bigint as total,
                   min(post) as post
            from spellings group by lower(ltrim(text, '#')), entity
            qualify row_number() over (partition by entity is null order by total desc, spelling)
                <= if(entity is null, {_MOST_UNLINKED}, {_MOST_LINKED})
        )
        select spelling, title, qid, total, text[:{_LONGEST_EXAMPLE}]
        from commonest left join entities using (entity) join all_posts using (post)
        order by entity is null, total desc, spelling
        """
    )
    for spelling, title, qid, mentions, example in rows:
        linked_to = title or qid or NOT_LINKED
        yield (
            spelling,
            title,
            None if title else qid,
            None,
            None,
            None,
            None,
            linked_to,
            mentions,
            " ".join(example.split()),
        )
