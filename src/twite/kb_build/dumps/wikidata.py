"""Reading Wikidata's JSON dump."""

from collections.abc import Iterator
from typing import Any, TypeVar

import msgspec
import pyarrow as pa

from twite.kb.layout import language_of
from twite.kb_build.dumps.article import Site
from twite.kb_build.dumps.shards import Shard, lines

_TEXTS = pa.list_(pa.string())
ITEMS = pa.schema(
    [
        *((name, pa.string()) for name in ("qid", "title", "english_label", "description")),
        *((name, pa.float64()) for name in ("lat", "lon")),
        *((name, _TEXTS) for name in ("names", "instance_of", "subclass_of", "handles", "tickers")),
        ("is_wanted", pa.bool_()),
        ("is_disambiguation", pa.bool_()),
    ]
)
_DISAMBIGUATION = {"Q4167410", "Q22808320"}
# Scholarly articles, and Wikimedia's categories, templates, lists and project pages.
_NOT_SUBJECTS = {"Q13442814", "Q4167836", "Q11266439", "Q13406463", "Q14204246", *_DISAMBIGUATION}
_HANDLES = ("P2002", "P12361", "P4033")
_EARTH = "/Q2"
Value = TypeVar("Value")


class _Text(msgspec.Struct):
    value: str


class _Sitelink(msgspec.Struct):
    title: str


class _DataValue(msgspec.Struct):
    value: Any


class _Snak(msgspec.Struct):
    datavalue: _DataValue | None = None


class _Statement(msgspec.Struct):
    mainsnak: _Snak
    rank: str = "normal"
    qualifiers: dict[str, list[_Snak]] | tuple[()] = {}


class _Item(msgspec.Struct):
    """Most of an item is never looked at, so its parts stay raw. An empty map may be written `[]`."""

    id: str
    labels: dict[str, msgspec.Raw] | tuple[()] = {}
    descriptions: dict[str, msgspec.Raw] | tuple[()] = {}
    aliases: dict[str, msgspec.Raw] | tuple[()] = {}
    sitelinks: dict[str, msgspec.Raw] | tuple[()] = {}
    claims: dict[str, msgspec.Raw] | tuple[()] = {}


_ITEM = msgspec.json.Decoder(_Item)


def read_items(shard: Shard, site: Site, without_article: bool) -> Iterator[dict[str, Any]]:
    """A row for each item that has an article, is a class, or is wanted although it has no article."""
    is_closed = False
    for line in map(bytes.strip, lines(shard)):
        if line in (b"", b"[", b"]"):
            is_closed = line == b"]" if line else is_closed
            continue
        is_closed = False
        item = _ITEM.decode(line.removesuffix(b","))
        article = _part(item.sitelinks, site.wiki.replace("-", "_") + "wiki", _Sitelink)
        if item.id[:1] == "Q" and (article or without_article or "P279" in item.claims):
            row = _row(item, site, article.title if article else None, without_article)
            if row["title"] or row["is_wanted"] or row["subclass_of"]:
                yield row
    if shard.is_last and not is_closed:
        raise ValueError("it ends before its closing ]")


def _row(item: _Item, site: Site, title: str | None, without_article: bool) -> dict[str, Any]:
    # Names that are the same in many languages are moving from each language to `mul`.
    languages = (language_of(site.wiki), "mul")
    labels = {code: label.value for code in {*languages, "en"} if (label := _part(item.labels, code, _Text))}
    names = [labels[code] for code in languages if code in labels]
    names += [alias.value for code in languages for alias in _part(item.aliases, code, list[_Text]) or ()]
    description = _part(item.descriptions, languages[0], _Text)
    classes = _items(item, "P31")
    place: dict[str, Any] = next(
        (value for value in _values(item, "P625") if (value.get("globe") or _EARTH).endswith(_EARTH)), {}
    )
    listings = (snak for each in _statements(item, "P414") for snak in dict(each.qualifiers).get("P249", ()))
    prefix, colon, _ = (title or "").partition(":")
    is_article = title is not None and not (colon and prefix.lower() in site.namespaces)
    return {
        "qid": item.id,
        "title": title if is_article else None,
        "english_label": labels.get("en") or labels.get("mul"),
        "description": description.value if description else None,
        "lat": place.get("latitude"),
        "lon": place.get("longitude"),
        "names": list(dict.fromkeys(names)),
        "instance_of": classes,
        "subclass_of": _items(item, "P279"),
        "handles": [handle for service in _HANDLES for handle in _values(item, service)],
        "tickers": _values(item, "P249") + [snak.datavalue.value for snak in listings if snak.datavalue],
        "is_wanted": bool(without_article and not title and names and _NOT_SUBJECTS.isdisjoint(classes)),
        "is_disambiguation": not _DISAMBIGUATION.isdisjoint(classes),
    }


def _part(parts: dict[str, msgspec.Raw] | tuple[()], key: str, type_: type[Value]) -> Value | None:
    return msgspec.json.decode(parts[key], type=type_) if parts and key in parts else None


def _statements(item: _Item, property_: str) -> list[_Statement]:
    """Preferred ones first. Those that have ended stay, since old posts use old handles."""
    found = _part(item.claims, property_, list[_Statement]) or []
    return sorted(
        (each for each in found if each.rank != "deprecated"), key=lambda each: each.rank != "preferred"
    )


def _values(item: _Item, property_: str) -> list[Any]:
    return [each.mainsnak.datavalue.value for each in _statements(item, property_) if each.mainsnak.datavalue]


def _items(item: _Item, property_: str) -> list[str]:
    return [value.get("id") or f"Q{value['numeric-id']}" for value in _values(item, property_)]
