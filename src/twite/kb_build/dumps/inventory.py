"""Which files are dumps, and of what, told by their content and not by their names."""

import bz2
import gzip
import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import ParseError

import msgspec

from twite.errors import TwiteError
from twite.kb.layout import language_of
from twite.kb_build.dumps.accounts import HEADER
from twite.kb_build.dumps.article import Site
from twite.kb_build.dumps.namespaces import known_namespaces
from twite.kb_build.dumps.pages import read_site
from twite.kb_build.dumps.shards import open_dump

# An SQL dump's kind is the name of its table.
_OPENINGS = {
    "pages": r"(?:<\?xml[^>]*>)?\s*<mediawiki\b",
    "wikidata": r'\[\s*\n\s*\{.*"(?:type|id)": ?"(?:item|property|Q\d+)"',
    "index": r"\d+:\d+:",
    "clickstream": r"[^\t\n]*\t[^\t\n]*\t(?:link|external|other)\t\d+\r?(?:\n|$)",
    "accounts": ",".join(f'"?{name}"?' for name in HEADER),
}
_DUMP_NAME = re.compile(
    r"\.(?:xml|sql|json)(?:-p\d+p\d+)?(?:\.bz2|\.gz)$|\.(?:xml|sql)$|-index\d*\.txt.*\.bz2$|^clickstream-.*\.tsv"
)
_UNFINISHED_NAME = re.compile(r"\.(?:part|crdownload|download)$")
_WIKI_IN_SQL = re.compile(r"Database: ([a-z_]+)wiki\b")
_WIKI_IN_NAME = re.compile(r"(?:clickstream-)?([a-z_]+)wiki-")
_DATE_IN_NAME = re.compile(r"wiki-(\d{4}-?\d\d(?:-?\d\d)?)\b")
_NUMBERED_PART = re.compile(r"\d\.(?:xml|txt)-p(\d+)p(\d+)\.bz2$")


class _Dump(NamedTuple):
    path: Path
    kind: str
    wiki: str | None


@dataclass
class Inventory:
    """The files of one wiki that a build will read, by kind."""

    site: Site
    files: dict[str, list[Path]]

    @property
    def lists_every_title(self) -> bool:
        return "redirect" in self.files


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
            f"the dump {path} is truncated or corrupt ({str(error)[:200]}); delete it and fetch it again"
        ) from error


def files_in(source: Path) -> list[Path]:
    if not source.exists():
        raise TwiteError(f"there is no folder {source}")
    if not source.is_dir():
        return [source]
    return sorted(path for path in source.iterdir() if path.is_file() and path.name[0] != ".")


def take_inventory(
    source: Path,
    paths: Sequence[Path],
    *,
    wiki: str | None,
    languages: Sequence[str],
    month: str | None,
    wikidata: bool,
    report: Callable[[str], None],
) -> list[Inventory]:
    """The KB's own wiki first, then one for each further language."""
    dumps = [dump for path in paths if (dump := _identified(path, report))]
    items = [dump.path for dump in dumps if dump.kind == "wikidata"]
    if wikidata and not items:
        raise TwiteError(f"{source} holds no Wikidata dump, which --wikidata asks for")
    if items and not wikidata:
        report(f"Not using {items[0].name}; pass --wikidata to use it, with or without other dumps.")
    wiki = wiki or _only_wiki(source, dumps, languages)
    inventories = []
    for code in dict.fromkeys((wiki, *languages)):
        files: dict[str, list[Path]] = {"wikidata": items} if wikidata and code == wiki else {}
        # Page ids mean nothing in another wiki. A file that does not name its wiki is the KB's own.
        for path, kind, of in dumps:
            if kind == "accounts" or (kind != "wikidata" and (of or wiki) == code):
                files.setdefault(kind, []).append(path)
        inventories.append(_inventory(source, code, files, month))
        if code != wiki and "page_props" not in files:
            raise TwiteError(f"{source} holds no page_props of {code}wiki, whose QIDs join it to {wiki}wiki")
    return inventories


def _identified(path: Path, report: Callable[[str], None]) -> _Dump | None:
    if _UNFINISHED_NAME.search(path.name):
        raise TwiteError(f"{path} is an unfinished download; finish it or delete it")
    with reading(path):
        head = _head(path)
        kind = next((kind for kind, opening in _OPENINGS.items() if re.match(opening, head)), None)
        if kind == "pages":
            return _Dump(path, kind, read_site(path).wiki)
        if not kind and (table := re.search(r"^CREATE TABLE `(\w+)`", head, re.M)):
            kind = table[1] if table[1] in ("page", "redirect", "page_props", "geo_tags") else "unused"
        if not kind and _DUMP_NAME.search(path.name):
            raise ValueError("it does not start as a dump does")
    if not kind:
        report(f"Not using {path.name}, which is not a dump.")
    named = _WIKI_IN_SQL.search(head) or _WIKI_IN_NAME.match(path.name)
    return _Dump(path, kind, named and named[1].replace("_", "-")) if kind and kind != "unused" else None


def _head(path: Path) -> str:
    with open_dump(path) as stream:
        if path.suffix in (".bz2", ".gz") and not isinstance(stream, bz2.BZ2File | gzip.GzipFile):
            raise ValueError("it is not compressed as its name says")
        head = stream.read(1 << 14)
    # XML may be UTF-16, and then says so with its byte-order mark.
    return head.decode(
        "utf-16" if head[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig", "replace"
    ).lstrip()


def _only_wiki(source: Path, dumps: list[_Dump], languages: Sequence[str]) -> str:
    for kind in ("pages", "redirect"):
        found = sorted({dump.wiki for dump in dumps if dump.kind == kind and dump.wiki} - set(languages))
        if len(found) > 1 and not (languages and "en" in found):
            raise TwiteError(
                f"{source} holds dumps of several wikis ({', '.join(found)}); choose one with --wiki"
            )
        if found:
            return "en" if "en" in found else found[0]
    return "en"


def _inventory(source: Path, wiki: str, files: dict[str, list[Path]], month: str | None) -> Inventory:
    if "index" in files:
        files.pop("page", None)
    # A list of titles does not say which are redirects, so neither is of use alone.
    if "redirect" not in files or not files.keys() & {"index", "page"}:
        files = {kind: paths for kind, paths in files.items() if kind not in ("redirect", "index", "page")}
    if not files.keys() & {"pages", "redirect", "wikidata"}:
        raise TwiteError(
            f"{source} holds no XML dump of {wiki}wiki's pages, nor both its multistream index "
            "and its redirect.sql.gz"
        )
    for kind in ("pages", "index", "page", "redirect"):
        # With every title listed, any parts of the pages will do.
        _check_parts(files.get(kind, []), may_have_gaps=kind == "pages" and "redirect" in files)
    if by_month := {_date_in(path): path for path in files.get("clickstream", [])}:
        chosen = by_month.get(month.replace("-", "") if month else max(by_month)) or by_month.get("")
        if chosen is None:
            raise TwiteError(f"{source} holds no Clickstream of {wiki}wiki for {month}")
        files["clickstream"] = [chosen]
    if "pages" in files:
        return Inventory(read_site(files["pages"][0]), files)
    return Inventory(Site(wiki, True, known_namespaces(language_of(wiki))), files)


def _date_in(path: Path) -> str:
    found = _DATE_IN_NAME.search(path.name)
    return found[1].replace("-", "") if found else ""


def _check_parts(paths: list[Path], *, may_have_gaps: bool) -> None:
    """The files are of one date, and the numbered parts of a classic dump leave no gap."""
    if len(dates := sorted(set(map(_date_in, paths)) - {""})) > 1:
        raise TwiteError(f"{paths[0].parent} holds dumps of several dates ({', '.join(dates)}); keep one")
    ranges = sorted(
        {(int(found[1]), int(found[2])) for path in paths if (found := _NUMBERED_PART.search(path.name))}
    )
    for (_, last), (first, _) in pairwise(ranges):
        if first > last + 1 and not may_have_gaps:
            raise TwiteError(f"{paths[0].parent} lacks the part with pages {last + 1} to {first - 1}")
