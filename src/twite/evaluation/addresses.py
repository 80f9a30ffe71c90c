"""From the titles and addresses in other people's files to the entities of a KB."""

import re
from urllib.parse import unquote

from msgspec.structs import replace

from twite.kb.store import KnowledgeBase
from twite.records import Span

_PAGE = re.compile(
    r"https?://(?:[\w.-]*wikipedia\.org/wiki|(?:www\.)?dbpedia\.org/(?:resource|page))/([^#]+)"
)
_ITEM = re.compile(r"(?:https?://(?:www\.)?wikidata\.org/(?:wiki|entity)/)?(Q[1-9]\d*)")


class AddressedSpan(Span):
    url: str | None = None


def with_address_followed(mention: AddressedSpan, kb: KnowledgeBase) -> Span:
    """A mention in the record format may give an address in place of its title or QID, or only a `url`."""
    names = (mention.title, mention.qid, None if mention.linked else mention.url)
    if address := next((name for name in names if name and name.startswith(("http://", "https://"))), None):
        return with_entity(Span(mention.start, mention.end, mention.type), address, kb)
    return Span(mention.start, mention.end, mention.type, mention.qid, mention.title)


def with_entity(span: Span, name: str, kb: KnowledgeBase) -> Span:
    """The span, linked to what a title, QID or address means today. An unknown title stands as it is."""
    if item := _ITEM.fullmatch(name):
        number = kb.by_qid(item[1])
        return replace(span, qid=item[1], title=None if number is None else kb.entity(number).title)
    page = _PAGE.match(name)
    title = (unquote(page[1]) if page else name).replace("_", " ")
    number = kb.by_title(title[:1].upper() + title[1:])
    if number is None:
        return replace(span, title=title)
    entity = kb.entity(number)
    return replace(span, qid=span.qid or entity.qid, title=entity.title)
