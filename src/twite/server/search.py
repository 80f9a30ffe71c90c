"""Finding entities by what a person types."""

import numpy as np

from twite.evaluation.addresses import parse_address, with_entity
from twite.kb.store import KnowledgeBase
from twite.records import Span
from twite.server.messages import Entity
from twite.text.folding import fold

_COMPLETIONS = 3000


def search(kb: KnowledgeBase, query: str, limit: int) -> list[Entity]:
    """The name's own senses, likeliest first, then the best-known entities whose aliases start with it.

    A QID or an address gives its entity even if the KB lacks it, so that gold is not bound to one KB.
    A title in another language's Wikipedia is searched for as a name.
    """
    query = query.strip()
    address = parse_address(query)
    if address and address.title and address.wiki != kb.manifest.wiki:
        theirs = kb.in_language(address.wiki) if address.wiki in kb.languages else kb
        numbers = _named(theirs, address.title, limit) or _named(
            theirs, address.title.partition(" (")[0], limit
        )
    elif address:
        named = with_entity(Span(0, 0), query, kb)
        return [look_up(kb, named.qid, named.title) or Entity(named.title, named.qid, None, in_kb=False)]
    else:
        numbers = _named(kb, query, limit)
    return [_described(kb, number) for number in numbers]


def _named(kb: KnowledgeBase, name: str, limit: int) -> list[int]:
    numbers = kb.lookup(name)["entity"][:limit].tolist()
    if key := fold(name):
        numbers += np.unique(kb.senses_of(kb.completions(key, _COMPLETIONS), 1)[0]["entity"])[:limit].tolist()
    return list(dict.fromkeys(numbers))[:limit]


def look_up(kb: KnowledgeBase, qid: str | None, title: str | None) -> Entity | None:
    number = kb.by_qid(qid) if qid else None
    if number is None and title:
        number = kb.by_title(title)
    return None if number is None else _described(kb, number)


def _described(kb: KnowledgeBase, number: int) -> Entity:
    return Entity(*kb.entity(number), kb.text("description", number) or None)
