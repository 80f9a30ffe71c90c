"""From the titles and addresses in other people's files to the entities of a KB."""

import re
from typing import NamedTuple
from urllib.parse import unquote

from msgspec.structs import replace

from twite.kb.layout import QID_PATTERN
from twite.kb.store import KnowledgeBase
from twite.records import Span

_ADDRESS = re.compile(
    rf"""(?:https?://)?(?:
        (?:(?:\w+\.)?wikidata\.org/\w+/(?:Special:\w+/)?)?(?P<qid>{QID_PATTERN})(?:[?\#].*)?
      | (?:www\.)?dbpedia\.org/(?:resource|page)/(?P<resource>[^\#]+).*
      | (?:www\.|(?P<wiki>[\w-]+)\.)?(?:m\.)?wikipedia\.org/
        (?:wiki/(?P<page>[^?\#]+)|w/index\.php\?(?:.*&)?title=(?P<query>[^&\#]+)).*
    )""",
    re.VERBOSE | re.IGNORECASE,
)


class Address(NamedTuple):
    """Either a QID, or a title in the Wikipedia of a language."""

    qid: str | None
    title: str | None
    wiki: str = "en"


class AddressedSpan(Span):
    url: str | None = None


def parse_address(name: str) -> Address | None:
    """For a QID, or an address in Wikidata, Wikipedia or DBpedia."""
    if not (found := _ADDRESS.fullmatch(name)):
        return None
    if found["qid"]:
        return Address(found["qid"].upper(), None)
    title = unquote(found["resource"] or found["page"] or found["query"].replace("+", " "))
    return Address(None, title.replace("_", " "), (found["wiki"] or "en").lower())


def with_address_followed(mention: AddressedSpan, kb: KnowledgeBase) -> Span:
    """A mention in the record format may give an address in place of its title or QID, or only a `url`."""
    span = Span(mention.start, mention.end, mention.type, also=mention.also)
    names = (mention.title, mention.qid, None if mention.linked else mention.url)
    address = next((name for name in names if name and name.startswith(("http://", "https://"))), None)
    return with_entity(span, address, kb) if address else replace(span, qid=mention.qid, title=mention.title)


def with_entity(span: Span, name: str, kb: KnowledgeBase) -> Span:
    """The span, linked to what a title, QID or address means today. An unknown title stands as it is."""
    qid, title, _ = parse_address(name) or Address(None, name.replace("_", " "))
    number = kb.by_title(title[:1].upper() + title[1:]) if title else kb.by_qid(qid or "")
    if number is not None:
        title, qid, *_ = kb.entity(number)
    return replace(span, qid=span.qid or qid, title=title)
