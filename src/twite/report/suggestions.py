"""The commonest spellings, in the format of `--entities`, for the user to correct."""

from collections.abc import Iterator

from twite.kb.own_entities import NOT_LINKED
from twite.reading.linked import LinkedCorpus
from twite.report.occurrences import KEY, find_occurrences

HEADER = (
    *("aliases", "title", "qid", "id", "action", "type", "kind"),
    *("linked_to", "mentions", "undetected", "otherwise", "example"),
)
_MOST_LINKED, _MOST_UNLINKED, _MOST_TITLES = 300, 200, 50
_LONGEST_EXAMPLE = 300


def suggestions(corpus: LinkedCorpus) -> Iterator[tuple[object, ...]]:
    """Each spelling with its commonest outcome. The QID is left out, so changing the title is enough."""
    _choose_spellings(corpus)
    find_occurrences(corpus, [spelling for (spelling,) in corpus.rows("select spelling from suggested")])
    rows = corpus.rows(
        f"""
        with missed as (select key, count(*) as undetected, min(post) as missed_post
                        from occurrences where not is_detected group by key)
        select spelling, title, qid, total, coalesce(undetected, 0), size, outcomes, text[:{_LONGEST_EXAMPLE}]
        from suggested left join missed using (key)
        join all_posts on all_posts.post = coalesce(suggested.post, missed_post)
        order by link is null, total + coalesce(undetected, 0) desc, key
        """
    )
    for spelling, title, qid, total, undetected, size, outcomes, example in rows:
        linked_to = title or qid or NOT_LINKED
        otherwise = "; ".join(sorted(set(outcomes) - {f"{linked_to}: {size}"}))
        row = {"aliases": spelling, "title": title, "qid": None if title else qid, "linked_to": linked_to}
        row |= {"mentions": total, "undetected": undetected, "otherwise": otherwise}
        yield tuple(map((row | {"example": " ".join(example.split())}).get, HEADER))


def _choose_spellings(corpus: LinkedCorpus) -> None:
    """The top entities' titles are among them, in case the tagger never found those."""
    corpus.rows(
        f"""
        create table suggested as
        with outcomes as (
            select {KEY.format("text")} as key, link, count(*) as size, min(post) as post,
                   coalesce(mode(text order by text) filter (text not like '#%'), min(text)) as spelling
            from mentions where text not like '%|%' group by all
        ), commonest as (
            select *, (sum(size) over same)::bigint as total,
                   list(coalesce(name, '{NOT_LINKED}') || ': ' || size) over same as outcomes
            from outcomes left join entities on entity = link window same as (partition by key)
            qualify row_number() over (partition by key order by size desc, link) = 1
        ), titles as (
            select name as spelling, {KEY.format("name")} as key, 0 as total, []::varchar[] as outcomes
            from outcomes join entities on entity = link group by all
            order by sum(size) desc, name limit {_MOST_TITLES}
        )
        (from commonest qualify row_number() over (partition by link is null order by total desc, key)
            <= if(link is null, {_MOST_UNLINKED}, {_MOST_LINKED}))
        union all by name from titles anti join outcomes using (key)
        """
    )
