"""The table of counts: a row for each entity in each group."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from twite.reading.linked import LinkedCorpus
from twite.records import free_names
from twite.report.selection import OWN_OFFSET, Selection

IDENTITY = ("entity", "title", "qid", "type", "kind")
CORRECTED = ("share_corrected", "share_low", "share_high", "group_labelled")


class Output(NamedTuple):
    header: Sequence[str]
    rows: Iterator[tuple[Any, ...]]


def count(corpus: LinkedCorpus) -> None:
    """Make the table `counts`. Its `authors` are null where nobody knows them, which is not the same as 0."""
    corpus.rows(
        """
        create table counts as
        select group_id, entity, mentions, posts, addressed, round(posts / group_posts, 8) as share,
               if(authors > 0 or (posts = 0 and has_authors), authors, null) as authors
        from (select group_id, entity, sum(mentions)::bigint as mentions,
                     count(*) filter (mentions > 0) as posts,
                     count(distinct author) filter (mentions > 0) as authors,
                     count(*) filter (is_addressed) as addressed
              from named join posts using (post) group by all)
        join groups using (group_id)
        """
    )


def counts_table(corpus: LinkedCorpus, selection: Selection, is_corrected: bool = False) -> Output:
    figures = ("mentions", "posts", "authors", "group_posts", "share", *CORRECTED * is_corrected, "addressed")
    order = "group_id, mentions desc, addressed desc, entity"
    return by_group(corpus, selection, "counts", (*IDENTITY, *figures, "lat", "lon", "url"), order)


def by_group(
    corpus: LinkedCorpus, selection: Selection, source: str, columns: Sequence[str], order: str
) -> Output:
    """The rows of a table that has `group_id` and `entity`, under the user's names for the groups."""
    zone = [selection.question.timezone or OWN_OFFSET] * selection.uses_time
    own = (*columns, *["timezone"] * len(zone))
    rows = corpus.stream(
        f"""select {selection.group_cells} {", ".join((*columns, *"?" * len(zone)))}
            from {source} join entities using (entity) join groups using (group_id) order by {order}""",
        zone,
    )
    return Output([*free_names(tuple(selection.groups), own), *own], rows)
