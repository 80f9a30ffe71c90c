"""Networks: entities that are mentioned together, or authors and the entities that they mention."""

from typing import IO

from twite.errors import UsageError
from twite.reading.linked import LinkedCorpus
from twite.report.counts import Output
from twite.report.templates import template

MOST_PAIRS = 50_000_000
_NODE_FIELDS = dict.fromkeys(("title", "qid", "type", "kind"), "string")
_NODE_FIELDS |= dict.fromkeys(("mentions", "posts", "authors"), "long")
# Gephi finds the first four by these names.
_EDGE_LIST = ("source", "target", "weight", "type", "source_title", "target_title", "posts", "npmi")
_IN_ORDER = "order by posts desc, source, target"


def build_network(corpus: LinkedCorpus, of: str, fewest_posts: int = 1) -> None:
    """Make `nodes` and `edges` from `counts`, which must have one group."""
    corpus.rows(
        """create table nodes as
           select entity as id, name as title, qid, type, kind, mentions, posts, authors
           from counts join entities using (entity) where posts > 0;
           create view topics as from named where mentions > 0"""
    )
    pairs = _author_pairs(corpus) if of == "authors" else _entity_pairs(corpus)
    corpus.rows(
        f"""
        create table edges as
        select source, target, one.title as source_title, other.title as target_title, size as weight,
               'Undirected' as type, size as posts, round(if(size = total, 1,
                   ln(size::double * total / one.posts / other.posts) / ln(total / size)), 6) as npmi
        from ({pairs}) join nodes one on one.id = source join nodes other on other.id = target,
             (select count(*) as total from posts)
        where size >= ?
        """,
        [fewest_posts],
    )
    if fewest_posts > 1:
        corpus.rows("delete from nodes where id not in (select unnest([source, target]) from edges)")


def edge_list(corpus: LinkedCorpus) -> Output:
    return Output(_EDGE_LIST, corpus.stream(f"select {', '.join(_EDGE_LIST)} from edges {_IN_ORDER}"))


def write_network(corpus: LinkedCorpus, file: IO[bytes], ending: str) -> None:
    """As a stream: NetworkX's writers hold the whole graph and its XML in memory."""
    texts = (_as_xml(name) if kind == "string" else name for name, kind in _NODE_FIELDS.items())
    nodes = f"select {_as_xml('id')}, {', '.join(texts)} from nodes order by posts desc, id"
    edges = f"select {_as_xml('source')}, {_as_xml('target')}, posts, npmi from edges {_IN_ORDER}"
    parts = template(f"network{ending}").stream(
        fields=list(_NODE_FIELDS.items()), nodes=corpus.stream(nodes), edges=corpus.stream(edges)
    )
    parts.enable_buffering(1000)
    parts.dump(file, "utf-8")


def _as_xml(column: str) -> str:
    """XML has no way to write most control characters."""
    return rf"regexp_replace({column}, '[\x00-\x1f\x{{fffe}}\x{{ffff}}]', ' ', 'g')"


def _entity_pairs(corpus: LinkedCorpus) -> str:
    query = "select sum(size * (size - 1) // 2) from (select count(*) as size from topics group by post)"
    if (pairs := corpus.value(query) or 0) > MOST_PAIRS:
        raise UsageError(
            f"these posts hold {pairs:,} pairs of entities, and the limit is {MOST_PAIRS:,}; "
            "narrow the network with --where, --type or --kind"
        )
    return """select one.entity as source, other.entity as target, count(*) as size
              from topics one join topics other on one.post = other.post and one.entity < other.entity
              group by all"""


def _author_pairs(corpus: LinkedCorpus) -> str:
    if not corpus.value("select count(author) from posts"):
        raise UsageError("these posts have no authors; link them again with --author-column COLUMN")
    corpus.rows(
        """insert into nodes by name
           select 'author:' || author as id, author as title, 'author' as type, count(*) as posts,
                  sum(mentions) as mentions
           from posts left join (select post, sum(mentions) as mentions from topics group by post)
           using (post)
           where author not null group by author having sum(mentions) > 0"""
    )
    return """select 'author:' || author as source, entity as target, count(*) as size
              from topics join posts using (post) where author not null group by all"""
