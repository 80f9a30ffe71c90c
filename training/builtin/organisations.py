"""Brands, operators and transport networks from name-suggestion-index, and companies from pytickersymbols."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import pytickersymbols
from wordfreq import zipf_frequency

from training.builtin.checks import sample
from twite.kb_build.lists import Lists
from twite.kb_build.nouns import kinds_of_description

Row = dict[str, Any]
_ENGLISH_MARKETS = {"001", "us", "gb", "ca", "au", "ie", "nz", "in", "za"}
_TAGS = {"brands": "brand", "operators": "operator", "transit": "network"}
_COMMON_WORD = 3.0
_AMERICAN_INDEXES = {"DOW JONES", "NASDAQ 100", "S&P 100", "S&P 500", "S&P 600"}
_REGIONAL_HANDLE = re.compile(r"(?:_[a-z]{2,3}|canada|india|japan|france|espana|brasil|mexico|italia)$", re.I)


def is_common_word(name: str) -> bool:
    return " " not in name and zipf_frequency(name, "en") > _COMMON_WORD


def domain_of(address: str | None) -> str | None:
    """Only of a home page: a page within a site does not make the site the entity's."""
    parts = urlsplit(address if "//" in (address or "") else f"//{address or ''}")
    return parts.hostname.removeprefix("www.") if parts.hostname and not parts.path.strip("/") else None


def brands(package: Path, lists: Lists) -> Iterator[Row]:
    items = json.loads((package / "dist/wikidata/wikidata.json").read_bytes())["wikidata"]
    names: dict[str, set[str]] = defaultdict(set)
    branded, at_home = set(), set()
    for path, category in json.loads((package / "dist/json/nsi.json").read_bytes())["nsi"].items():
        tag = _TAGS.get(path.partition("/")[0])
        for item in category["items"]:
            if qid := item["tags"].get(f"{tag}:wikidata"):
                markets = {
                    re.split(r"[-.]", str(place))[0] for place in item["locationSet"].get("include", ())
                }
                is_at_home = bool(markets & _ENGLISH_MARKETS)
                names[qid] |= {item["tags"].get(tag, "")} if is_at_home and tag == "brand" else set()
                branded |= {qid} if tag == "brand" else set()
                at_home |= {qid} if is_at_home else set()
    for qid, spellings in sorted(names.items()):
        item = items.get(qid, {})
        label, description = item.get("label"), item.get("description", "")
        if not label:
            continue
        handle = item.get("identities", {}).get("twitter")
        handle = None if handle and _REGIONAL_HANDLE.search(handle) and " " not in label else handle
        website = domain_of(item.get("identities", {}).get("website"))
        title = _title_of(qid, label, website, lists)
        is_wanted = title or (handle and qid in at_home and not is_common_word(label))
        if is_wanted and not kinds_of_description(description, "LOC"):
            kinds = kinds_of_description(description, "ORG") or ["company" if qid in branded else "ORG"]
            yield {
                "title": title,
                "qid": qid,
                "kind": kinds[0],
                "description": description,
                "aliases": [name for name in sorted({label, *spellings}) if not is_common_word(name)],
                "handles": handle,
                "websites": website,
                "popularity": (0.8 if qid in at_home and qid in branded else 0.4) if title else 0.05,
            }


def _title_of(qid: str, label: str, website: str | None, lists: Lists) -> str | None:
    """The article that the core list, the sample KB or a shared web domain confirms for this QID."""
    if listed := lists.find("", qid=qid):
        return listed.title
    for title in (label, *(f"{label} ({word})" for word in ("company", "retailer", "restaurant", "brand"))):
        article, listed = sample().article(title), lists.find(title, "ORG")
        if (article and article.qid == qid and article.type != "LOC") or (
            listed and not listed.qid and website in listed.websites
        ):
            return title
    return None


def companies(lists: Lists) -> Iterator[Row]:
    source = pytickersymbols.PyTickerSymbols()
    american = {stock["name"] for index in _AMERICAN_INDEXES for stock in source.get_stocks_by_index(index)}
    small = {stock["name"] for stock in source.get_stocks_by_index("S&P 600")}
    for stock in source.get_all_stocks():
        details = stock.get("metadata", {})
        title = unquote(details.get("wikipedia_url", "").partition("en.wikipedia.org/wiki/")[2]).replace(
            "_", " "
        )
        article, listed = sample().article(title), lists.find(title, "ORG")
        known = listed or article
        if (
            not title
            or "#" in title
            or (known.type not in ("ORG", None) if known else sample().target(title))
        ):
            continue
        yield {
            "title": title,
            "kind": "company",
            "description": "listed company: " + ", ".join(stock["industries"][:3]).lower(),
            "websites": domain_of(details.get("website", "").partition(" ")[0]),
            "tickers": stock["symbol"] if stock["name"] in american else None,
            "popularity": 0.5 if stock["name"] in small else 1.0,
        }
