"""The facts that an article states through templates."""

import re

from twite.kb_build.dumps.markup import as_name, prose

_ARGUMENTS = r"\s{0,9}\|([^{}]{0,500}+)"
_SHORT_DESCRIPTION = re.compile(r"\{\{ ?short[ _]description" + _ARGUMENTS, re.I)
_INFOBOX = re.compile(
    r"\{\{\s{0,9}(?:infobox[ _]([^|{}<\n]{1,60}+)|(?:automatic taxo|taxo|species)box)", re.I
)
_COORDINATES = re.compile(r"\{\{ ?coord" + _ARGUMENTS, re.I)
_INFOBOX_COORDINATES = re.compile(r"\| {0,30}coord(?:inate)?s {0,40}= {0,9}\Z")
_ACCOUNT = re.compile(r"\{\{ ?(twitter|x|x profile|bluesky)" + _ARGUMENTS, re.I)
_ACCOUNT_LINK = re.compile(r"\n\* ?\[https?://(?:www\.)?(?:twitter|x)\.com/(?:#!/)?(\w{1,15})/?[ \]]")
_DISAMBIGUATION = re.compile(
    r"\{\{ ?(?!italic)(?:(?:[a-z -]{0,30} )?disambiguation(?: cleanup| page)?|"
    r"disambig(?:ua)?|disamb|dab|hndis|geodis|"
    r"numberdis|begriffsklärung|homonymie|desambiguación|desambiguação|dp|förgrening|пояснение|"
    r"неоднозначность|aimai) ?[|}]",
    re.I,
)


def short_description(wikitext: str) -> str | None:
    found = _SHORT_DESCRIPTION.search(wikitext)
    description = as_name(prose(found[1], ()).partition("|")[0].strip().removeprefix("1=")) if found else ""
    return description if description.lower() not in ("", "none") else None


def infobox(wikitext: str) -> str | None:
    found = _INFOBOX.search(wikitext)
    return (found[1] or "species").replace("_", " ").strip().lower() if found else None


def is_disambiguation(wikitext: str) -> bool:
    return "__DISAMBIG__" in wikitext or _DISAMBIGUATION.search(wikitext) is not None


def coordinates(wikitext: str) -> tuple[float, float] | None:
    """The subject's own, shown by the title or in the infobox, and not those of a place it mentions."""
    for found in _COORDINATES.finditer(wikitext):
        arguments = [argument.strip() for argument in found[1].lower().split("|")]
        options = "|".join(arguments).replace(" ", "")
        is_own = re.search(r"display=(?:[a-z,]*title|i?t\b)", options) or _INFOBOX_COORDINATES.search(
            wikitext[max(found.start() - 100, 0) : found.start()]
        )
        if is_own and not re.search(r"globe:(?!earth)", options):
            return _degrees(
                [
                    argument
                    for argument in arguments
                    if argument and "=" not in argument and ":" not in argument
                ]
            )
    return None


def _degrees(parts: list[str]) -> tuple[float, float] | None:
    """From "43.05|-76.15" or from "43|3|n|76|9|w"."""
    values: list[float] = []
    numbers: list[float] = []
    try:
        for part in parts:
            if part in ("n", "s", "e", "w"):
                values.append(
                    sum(n / 60**place for place, n in enumerate(numbers)) * (-1 if part in "sw" else 1)
                )
                numbers = []
            else:
                numbers.append(float(part))
        lat, lon = values or numbers
    except (ValueError, OverflowError):
        return None
    return (lat, lon) if abs(lat) <= 90 and abs(lon) <= 180 else None


def handles(wikitext: str) -> list[str]:
    """The first account on each service: later ones are often other people's."""
    first: dict[bool, str] = {}
    for found in _ACCOUNT.finditer(wikitext):
        for argument in found[2].split("|"):
            name, _, value = argument.rpartition("=")
            if name.strip() in ("", "1", "id") and re.fullmatch(r"@?[\w.-]{1,80}", value.strip()):
                first.setdefault(found[1].lower() == "bluesky", value.strip().lstrip("@"))
            if name.strip() in ("", "1", "id"):
                break
    if link := _ACCOUNT_LINK.search(wikitext):
        first.setdefault(False, link[1])
    return list(first.values())
