"""What one page of Wikipedia gives the KB."""

import html
import re
from collections import Counter
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

import pyarrow as pa

from twite.kb_build.dumps import markup, templates

_TEXTS = pa.list_(pa.string())
PAGES = pa.schema(
    [
        ("page_id", pa.int64()),
        ("title", pa.string()),
        ("redirect", pa.string()),
        ("is_disambiguation", pa.bool_()),
        ("description", pa.string()),
        ("abstract", pa.string()),
        ("infobox", pa.string()),
        ("lat", pa.float64()),
        ("lon", pa.float64()),
        *((name, _TEXTS) for name in ("handles", "words", "bold_names", "targets", "anchors", "entries")),
    ]
)
_REDIRECT = re.compile(r"\s{0,9}#REDIRECT\s{0,9}:?\s{0,9}\[\[([^\[\]|]{1,300})", re.I)
_ENGLISH_TRAIL = re.compile(r"[a-z]{1,30}")
# Lower-case Latin, Greek and Cyrillic. Scripts without spaces have no link trails.
_OTHER_TRAIL = re.compile(r"[a-zß-öø-ÿā-žά-ώа-џ]{1,30}")
_BOLD = re.compile(r"'''(.{1,150}?)'''")
_WORD = re.compile(r"[^\W\d_]{3,30}")
_LIST_ITEM = re.compile(r"^[*#].{0,1000}", re.M)
_SEE_ALSO = re.compile(r"\n== ?(?:See also|Related pages)", re.I)
_LONGEST_LEAD, _BODY_FOR_WORDS = 100_000, 5_000
_LONGEST_ABSTRACT, _MOST_WORDS = 500, 60


@dataclass(frozen=True)
class Site:
    """What the parser must know of a wiki. Namespaces are in lower case."""

    wiki: str
    capitalises_titles: bool
    namespaces: frozenset[str]
    stop_words: frozenset[str] = frozenset()

    def title(self, target: str) -> str:
        """The title of the page that a link's target names."""
        if "&" in target or "%" in target:
            target = html.unescape(unquote(target))
        title = " ".join(target.partition("#")[0].replace("_", " ").split()).lstrip(": ")
        initial = title[:1].upper()
        return initial + title[1:] if self.capitalises_titles and len(initial) == 1 else title


def parse_page(site: Site, page_id: int, title: str, redirect: str | None, wikitext: str) -> dict[str, Any]:
    """A row of `PAGES`. Links to other namespaces stay in it, and fall away when they find no article."""
    row: dict[str, Any] = {"page_id": page_id, "title": title}
    if redirect is None and (found := _REDIRECT.match(wikitext)):
        redirect = found[1]
    if redirect is not None:
        return row | {"redirect": site.title(redirect)}
    text = markup.visible(wikitext)
    trail = _ENGLISH_TRAIL if site.wiki in ("en", "simple") else _OTHER_TRAIL
    links = list(markup.links(text, trail))
    lead_end = min(text.find("\n==") % (len(text) + 1), _LONGEST_LEAD)
    lead = markup.prose(text[:lead_end], site.namespaces)
    opening = next((line for line in re.split(r"\n\s*\n", lead) if _is_paragraph(line)), "")
    body = markup.prose(text[lead_end : lead_end + _BODY_FOR_WORDS], site.namespaces)
    row["lat"], row["lon"] = templates.coordinates(text) or (None, None)
    row["infobox"] = templates.infobox(text)
    return row | {
        "is_disambiguation": title.endswith(" (disambiguation)") or templates.is_disambiguation(text),
        "description": templates.short_description(text),
        "abstract": _shortened(markup.plain(opening)) or None,
        "handles": templates.handles(text),
        "words": _commonest_words(markup.plain(lead + body), site),
        "bold_names": [name for name in map(markup.as_name, _BOLD.findall(opening)) if len(name) > 1],
        "targets": [site.title(target) for target, _ in links],
        "anchors": [anchor for _, anchor in links],
        # Another dump may yet say that this is a disambiguation page.
        "entries": [] if row["infobox"] else _entries(text, site),
    }


def _is_paragraph(text: str) -> bool:
    """Not a hatnote, a list, or what is left of a template."""
    return len(text.strip()) > 10 and text.lstrip()[0] not in ":*#;|{}!"


def _shortened(abstract: str) -> str:
    return abstract if len(abstract) <= _LONGEST_ABSTRACT else abstract[:_LONGEST_ABSTRACT].rpartition(" ")[0]


def _commonest_words(text: str, site: Site) -> list[str]:
    counts = Counter(_WORD.findall(text.lower()))
    return [word for word, _ in counts.most_common() if word not in site.stop_words][:_MOST_WORDS]


def _entries(text: str, site: Site) -> list[str]:
    """The meanings that a disambiguation page lists: the first link of its opening and of each item."""
    listing = _SEE_ALSO.split(text, maxsplit=1)[0]
    primary = re.findall(r"'''\[\[[^\n]{0,300}?\]\]", listing[:2000])[:1]
    firsts = (
        next(markup.links(item, _ENGLISH_TRAIL), None) for item in (*primary, *_LIST_ITEM.findall(listing))
    )
    return [site.title(first[0]) for first in firsts if first]
