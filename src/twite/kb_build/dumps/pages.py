"""Reading the XML dump of a wiki's pages."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, cast
from xml.etree.ElementTree import Element, XMLPullParser

from twite.kb_build.dumps.article import Site, parse_page
from twite.kb_build.dumps.namespaces import known_namespaces
from twite.kb_build.dumps.shards import LARGEST_RECORD, Shard, blocks, open_dump


def read_site(path: Path) -> Site:
    """From the dump's `siteinfo` or, if it has none, from its language."""
    parser: XMLPullParser[Element] = XMLPullParser(["start"])
    with open_dump(path) as stream:
        parser.feed(stream.read(1 << 16))
    root = next(_elements(parser), None)
    if root is None:
        raise ValueError("it holds no XML")
    language = root.get("{http://www.w3.org/XML/1998/namespace}lang", "en")
    database = root.findtext("{*}siteinfo/{*}dbname") or f"{language.lower()}wiki"
    if not re.fullmatch(r"[a-z][a-z_-]*wiki", database):
        raise ValueError(f"it is a dump of {database}, which is not a Wikipedia")
    namespaces = {each.text.lower() for each in root.iterfind("{*}siteinfo/{*}namespaces/*") if each.text}
    capitalises = root.findtext("{*}siteinfo/{*}case") != "case-sensitive"
    return Site(
        database.removesuffix("wiki").replace("_", "-"),
        capitalises,
        known_namespaces(language) | namespaces,
    )


def read_pages(shard: Shard, site: Site) -> Iterator[dict[str, Any]]:
    """A row for each article and redirect."""
    parser: XMLPullParser[Element] = XMLPullParser(["end"])
    parser.feed(b"<mediawiki>" if shard.start else b"")
    unfinished = 0
    for block in blocks(shard):
        parser.feed(block)
        unfinished += len(block)
        for element in _elements(parser):
            if element.tag.rpartition("}")[2] == "page":
                yield from _row(element, site)
                element.clear()
                unfinished = 0
        if unfinished > LARGEST_RECORD:
            raise ValueError(f"a page is larger than the limit of {LARGEST_RECORD >> 20} MB")
    # The last shard must bring the file's own closing tag, or the dump is short.
    parser.feed(b"" if shard.is_last else b"</mediawiki>")
    parser.close()


def _elements(parser: "XMLPullParser[Element]") -> Iterator[Element]:
    return (cast(Element, event[-1]) for event in parser.read_events())


def _row(page: Element, site: Site) -> Iterator[dict[str, Any]]:
    title, namespace = page.findtext("{*}title"), page.findtext("{*}ns")
    if not title:
        raise ValueError("a page has no title")
    prefix, colon, _ = title.partition(":")
    is_article = namespace == "0" if namespace else not (colon and prefix.lower() in site.namespaces)
    if is_article:
        redirect, texts = page.find("{*}redirect"), page.findall("{*}revision/{*}text")
        target = None if redirect is None else redirect.get("title")
        wikitext = texts[-1].text if texts else None
        yield parse_page(site, int(page.findtext("{*}id") or 0), title, target, wikitext or "")
