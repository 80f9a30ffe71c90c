"""Which files in a folder are dumps, told by their content and not by their names."""

import bz2
import gzip
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from xml.etree.ElementTree import ParseError

import msgspec

from twite.errors import TwiteError
from twite.kb_build.dumps.article import Site
from twite.kb_build.dumps.pages import read_site
from twite.kb_build.dumps.shards import open_dump

SQL_TABLES = ("page_props", "geo_tags")
_DUMP_NAME = re.compile(r"\.(?:xml|sql|json)(?:-p\d+p\d+)?(?:\.bz2|\.gz)$|\.(?:xml|sql)$")
_UNFINISHED_NAME = re.compile(r"\.(?:part|crdownload|download)$")
_WIKI_IN_SQL = re.compile(r"Database: ([a-z_]+)wiki\b")
_WIKI_IN_NAME = re.compile(r"([a-z_]+)wiki-")
_DATE_IN_NAME = re.compile(r"wiki-(\d{4}-?\d\d-?\d\d)-")
_NUMBERED_PART = re.compile(r"\d\.xml-p(\d+)p(\d+)\.bz2$")


@dataclass
class Inventory:
    site: Site
    pages: list[Path] = field(default_factory=list)
    tables: list[tuple[str, Path]] = field(default_factory=list)
    wikidata: list[Path] = field(default_factory=list)


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Name the dump in any sign of damage."""
    try:
        yield
    except (
        OSError,
        EOFError,
        zlib.error,
        ParseError,
        ValueError,
        LookupError,
        msgspec.MsgspecError,
    ) as error:
        if isinstance(error, OSError) and error.errno:
            raise TwiteError(f"cannot read {path}: {error.strerror}") from error
        raise TwiteError(
            f"the dump {path} is truncated or corrupt ({error}); delete it and fetch it again"
        ) from error


def take_inventory(
    source: Path, wiki: str | None, wikidata: bool, report: Callable[[str], None]
) -> Inventory:
    """The dumps of one wiki in a folder, or in one file."""
    if not source.exists():
        raise TwiteError(f"there is no folder {source}")
    paths = (
        sorted(path for path in source.iterdir() if path.is_file() and path.name[0] != ".")
        if source.is_dir()
        else [source]
    )
    sites, tables, items = {}, [], []
    for path in paths:
        with reading(path):
            if _UNFINISHED_NAME.search(path.name):
                raise TwiteError(f"{path} is an unfinished download; finish it or delete it")
            head = _head(path)
            if re.match(r"(?:<\?xml[^>]*>)?\s*<mediawiki\b", head):
                sites[path] = read_site(path)
            elif table := re.search(r"^CREATE TABLE `(\w+)`", head, re.M):
                named = _WIKI_IN_SQL.search(head) or _WIKI_IN_NAME.match(path.name)
                tables.append((table[1], path, named[1].replace("_", "-") if named else None))
            elif re.match(r'\[\s*\n\s*\{.*"(?:type|id)": ?"(?:item|property|Q\d+)"', head):
                items.append(path)
            elif _DUMP_NAME.search(path.name):
                raise ValueError("it does not start as a dump does")
            elif not re.match(r"\d+:\d+:", head):  # a multistream index, which is not needed
                report(f"Not using {path.name}, which is not a dump.")
    wiki = _chosen_wiki(source, {site.wiki for site in sites.values()}, wiki)
    pages = [path for path, site in sites.items() if site.wiki == wiki]
    # Page ids mean nothing in another wiki.
    used_tables = [(table, path) for table, path, of in tables if table in SQL_TABLES and of in (None, wiki)]
    if wikidata and not items:
        raise TwiteError(f"{source} holds no Wikidata dump, which --wikidata asks for")
    if not pages and not wikidata:
        hint = "; to build from its Wikidata dump alone, pass --wikidata" if items else ""
        raise TwiteError(f"{source} holds no XML dump of {wiki}wiki's pages{hint}")
    _check_parts(pages)
    if items and not wikidata:
        report(f"Not using {items[0].name}; pass --wikidata to use it.")
    site = (
        sites[pages[0]]
        if pages
        else Site(wiki, True, frozenset({"category", "template", "wikipedia", "portal", "module"}))
    )
    return Inventory(site, pages, used_tables, items if wikidata else [])


def _head(path: Path) -> str:
    with open_dump(path) as stream:
        if path.suffix in (".bz2", ".gz") and not isinstance(stream, bz2.BZ2File | gzip.GzipFile):
            raise ValueError("it is not compressed as its name says")
        head = stream.read(1 << 14)
    # XML may be UTF-16, and then says so with its byte-order mark.
    return head.decode(
        "utf-16" if head[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig", "replace"
    ).lstrip()


def _chosen_wiki(source: Path, found: set[str], asked: str | None) -> str:
    if asked is None and len(found) > 1:
        raise TwiteError(
            f"{source} holds dumps of several wikis ({', '.join(sorted(found))}); choose one with --wiki"
        )
    return asked or next(iter(found), "en")


def _check_parts(pages: list[Path]) -> None:
    """The files are of one date, and the numbered parts of a classic dump leave no gap."""
    dates = sorted(
        {found[1].replace("-", "") for path in pages if (found := _DATE_IN_NAME.search(path.name))}
    )
    if len(dates) > 1:
        raise TwiteError(f"{pages[0].parent} holds pages of several dates ({', '.join(dates)}); keep one")
    ranges = sorted(
        {(int(found[1]), int(found[2])) for path in pages if (found := _NUMBERED_PART.search(path.name))}
    )
    for (_, last), (first, _) in pairwise(ranges):
        if first > last + 1:
            raise TwiteError(f"{pages[0].parent} lacks the part with pages {last + 1} to {first - 1}")
