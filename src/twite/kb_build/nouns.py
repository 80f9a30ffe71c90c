"""What an entity is, read from the head noun of a phrase such as "American film director"."""

import re
import tomllib
from functools import cache, lru_cache
from typing import NamedTuple

from twite.base import packaged
from twite.kb.kinds import KIND_NAMES, KIND_NUMBERS, TYPE_NUMBERS, TYPE_OF_KIND


class Category(NamedTuple):
    """A type and a kind, by their stored numbers."""

    type: int
    kind: int


UNKNOWN = Category(0, 0)

_PHRASE_END = re.compile(
    r"[,;:]|\.(?= [A-Z]|$)|(?<![\w-])(?:of|in|from|by|for|at|on|with|that|which|who|whose|where|"
    r"about|to|as|near|around|beside|along|across|against|after|before|under|over|during|through|since|"
    r"until|off|within|inside|outside|among|into|formerly|(?:north|south|east|west)+(?= of)|"
    r"between|behind|based|located|founded|known|born|held|used|owned|made|making|directed|written|released|"
    r"created|developed|published|produced|serving|starring|playing|featuring|representing|set|formed|"
    r"headquartered|established|named|turned|killed|led|and(?= (?:a|an|the|one)\b))(?![\w-])"
)
# "state containing Seattle" ends at the participle, but "former undefeated American boxer" does not.
_PARTICIPLE = re.compile(r" [a-z]{2,}(?:ing|ed) (?=the |an? |[A-Z\d])")
_ROLE_END = re.compile(r"[,;/]| and | & | turned ")
_BORN = re.compile(r"\((?:born|b\.|died|d\.|fl\.|r\.) ")
_YEARS = re.compile(r"\((?:c\. )?(\d{3,4}) ?[–-] ?(\d{3,4})\)$")
_LIFESPANS = range(18, 111)
_DEFINITION = re.compile(r"\b(?:is|was|are|were) (?:(?:one of )?the|an?) (.{3,120})")
_LIFE_DATES = re.compile(r"\([^()]*(?:\bborn\b|\d{4}\)? ?[–-] ?(?:\d\d? )?[A-Z][a-z]+ .{0,4}\d{4})")
_BRACKETS = re.compile(r"\([^()]*\)")
_WORD = re.compile(r"[\w/'-]+")
_PERSON, _ROYAL = TYPE_NUMBERS["PER"], KIND_NUMBERS["royal"]
# Sports qualify their players' titles: "John Wall (basketball)".
_SPORTS = frozenset(
    [
        "american football",
        "baseball",
        "basketball",
        "ice hockey",
        "tennis",
        "soccer",
        "rugby union",
        "rugby league",
        "gridiron football",
        "wide receiver",
        "snooker",
        "canadian football",
    ]
)


def category_named(name: str | None) -> Category:
    """From a kind ("airline") or a type ("ORG")."""
    if name in TYPE_OF_KIND:
        return Category(TYPE_NUMBERS[TYPE_OF_KIND[name]], KIND_NUMBERS[name])
    return Category(TYPE_NUMBERS.get(name, 0), 0)


@cache
def _nouns() -> dict[str, Category]:
    lists = tomllib.loads((packaged.DATA / "nouns.toml").read_text("utf-8"))
    return {noun.strip(): category_named(name) for name, nouns in lists.items() for noun in nouns.split(",")}


@lru_cache(200_000)
def category_of_phrase(phrase: str) -> Category:
    if whole := _nouns().get(phrase.lower()):
        return whole
    head = _PHRASE_END.split(_BRACKETS.sub("", phrase), maxsplit=1)[0]
    for text in (_PARTICIPLE.split(head, maxsplit=1)[0], head):
        if (category := _category_of_head(text)) != UNKNOWN:
            return category
    return UNKNOWN


def category_of_description(description: str) -> Category:
    """Of a short description, such as "American actor (born 1970)"."""
    category = category_of_phrase(_BRACKETS.sub("", description).strip())
    has_lifespan = category == UNKNOWN and _has_lifespan(description)
    if category.type != _PERSON and (has_lifespan or _BORN.search(description)):
        category = Category(_PERSON, 0)
    if category == Category(_PERSON, 0) and (roles := roles_in(description)):
        return Category(_PERSON, roles[0])
    return category


def _has_lifespan(description: str) -> bool:
    years = _YEARS.search(description)
    return years is not None and int(years[2]) - int(years[1]) in _LIFESPANS


@lru_cache(200_000)
def roles_in(description: str) -> tuple[int, ...]:
    """The kinds of person that "actor, singer and former governor" lists."""
    parts = [category_of_phrase(part.strip()) for part in _ROLE_END.split(description)]
    kinds = [part.kind for part in parts if part.type == _PERSON and part.kind]
    # After another role, royalty is a nickname: "singer, Queen of Soul".
    return tuple(dict.fromkeys(kinds[:1] + [kind for kind in kinds[1:] if kind != _ROYAL]))


def kinds_of_description(description: str, type_: str) -> list[str]:
    """The kinds that a description gives an entity whose type is known, the main one first."""
    category = category_of_description(description)
    kinds = [category.kind] * (category.type == TYPE_NUMBERS[type_])
    kinds += roles_in(description) if type_ == "PER" else ()
    return [name for kind in dict.fromkeys(kinds) if (name := KIND_NAMES[kind])]


def _category_of_head(text: str) -> Category:
    words = _WORD.findall(text.lower())
    last = _last_noun(words)
    if "and" not in words:
        return last
    # People are best known for what is listed first: "singer and actress".
    first = _last_noun(words[: words.index("and")])
    return first if last == UNKNOWN or (first.type == last.type == _PERSON and first.kind) else last


def category_of_abstract(abstract: str) -> Category:
    definition = _DEFINITION.search(abstract)
    category = category_of_phrase(definition[1]) if definition else UNKNOWN
    if category == UNKNOWN and _LIFE_DATES.search(abstract):
        return Category(_PERSON, 0)
    return category


def category_of_qualifier(title: str) -> Category:
    if not title.endswith(")"):
        return UNKNOWN
    qualifier = title[title.rfind("(") + 1 : -1]
    if qualifier.partition(",")[0].lower() in _SPORTS:
        return category_named("athlete")
    return category_of_phrase(qualifier)


def _last_noun(words: list[str]) -> Category:
    """The head of an English noun phrase comes last, give or take a stray word."""
    nouns = _nouns()
    for end in range(len(words), max(len(words) - 2, 0), -1):
        for start in range(max(end - 3, 0), end):
            noun = " ".join(words[start:end])
            if found := nouns.get(noun) or nouns.get(noun.removesuffix("s")):
                return found
    return UNKNOWN
