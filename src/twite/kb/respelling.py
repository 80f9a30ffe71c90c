"""Looking up a name that is no alias as it is written."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache

import numpy as np

from twite.kb.kinds import TYPE_NUMBERS
from twite.kb.store import NO_ALIAS, KnowledgeBase
from twite.text.folding import fold, without_padding


class Reached:
    """How a span came by its alias."""

    EXACT = 0
    ACCOUNT = 1  # a handle or ticker that the KB lists
    LETTERS = 2  # a handle or cashtag read as a name
    TRIMMED = 3  # with an ending or an article added or taken away
    MISSPELT = 4
    COUNT = 5


_STRETCHED = re.compile(r"(.)\1+")
_OWN_DOMAIN = re.compile(r"(@\w{3,})\.(?:com|org|gov|edu|co\.uk)")
_MISSPELT_LENGTHS = range(6, 25)
_WELL_KNOWN_RANK, _FAMOUS_RANKS = 100_000, 4_000
_SHORTEST_WITH_TWO_SLIPS = 8
_SOUNDS = str.maketrans("cqzw", "kksv", "aeiouyhj")


class Respeller:
    """`look_up` with a cache, and with a second slip allowed in a famous person's or place's name."""

    def __init__(self, kb: KnowledgeBase) -> None:
        self._kb = kb
        self.look_up = lru_cache(50_000)(self._look_up)

    def _look_up(self, text: str) -> tuple[int, int]:
        alias, reached = _nearest_alias(self._kb, text)
        if (
            alias == NO_ALIAS
            and reached == Reached.MISSPELT
            and len(key := fold(text)) >= _SHORTEST_WITH_TWO_SLIPS
        ):
            from rapidfuzz.distance.Levenshtein import distance

            near = [(distance(key, famous), famous) for famous in self._famous.get(_consonants(key), ())]
            if near and min(near)[0] <= 2:
                alias = self._kb.alias_number(min(near)[1])
        return self._kb.as_written(alias, text), reached

    @cached_property
    def _famous(self) -> dict[str, set[str]]:
        records = self._kb.entities[:_FAMOUS_RANKS]
        is_person, by_consonants = records["type"] == TYPE_NUMBERS["PER"], defaultdict(set)
        for number in np.flatnonzero(is_person | (records["type"] == TYPE_NUMBERS["LOC"])).tolist():
            name = re.split(r" \(|,", self._kb.text("title", number))[0]
            for key in (fold(name), fold(name.rpartition(" ")[2] if is_person[number] else name)):
                by_consonants[_consonants(key)].add(key)
        return dict(by_consonants)


def _consonants(key: str) -> str:
    """What misspellings by ear keep of a name."""
    return _STRETCHED.sub(r"\1", key[:1] + key[1:].translate(_SOUNDS))


def look_up(kb: KnowledgeBase, text: str) -> tuple[int, int]:
    alias, reached = _nearest_alias(kb, text)
    return kb.as_written(alias, text), reached


def _nearest_alias(kb: KnowledgeBase, text: str) -> tuple[int, int]:
    key = fold(text)
    if text[0] in "@＠$":
        alias = kb.alias_of(text)
        if alias not in (NO_ALIAS, kb.alias_number(key)):
            return alias, Reached.ACCOUNT
        # Bluesky checks that an account owns its domain, and owners mostly have that name on X too.
        if (domain := _OWN_DOMAIN.fullmatch(text)) and (alias := kb.alias_of(domain[1])) != NO_ALIAS:
            return alias, Reached.LETTERS
        # A short handle, such as @bob, belongs to whoever came first. Initials are the exception.
        is_telling = text[0] == "$" or len(key) > 4 or text.isupper()
        spellings = [(key, Reached.LETTERS)] if is_telling else []
        if text[0] != "$" and len(trimmed := without_padding(key)) > 4:
            spellings.append((trimmed, Reached.TRIMMED))
    else:
        spellings = [(key, Reached.EXACT), *((trimmed, Reached.TRIMMED) for trimmed in _other_endings(key))]
    for spelling, reached in spellings:
        if (alias := kb.alias_number(spelling)) != NO_ALIAS:
            return alias, reached
    if text[0] in "@＠$" or len(key) not in _MISSPELT_LENGTHS:
        return NO_ALIAS, Reached.EXACT
    return _best_known(kb, _slips(key)), Reached.MISSPELT


def _other_endings(key: str) -> list[str]:
    if len(key) < 4:
        return []
    plain = re.sub(r"(?:inc|corp|corporation|ltd|plc|co|com|fc)$", "", key)
    spellings = [key.removesuffix("s"), key + "s", key.removeprefix("the"), "the" + key, plain]
    return [spelling for spelling in spellings if len(spelling) > 2]


def _slips(key: str) -> Iterator[str]:
    """The commonest typing errors, undone: held keys, a letter too many or too few, swaps, wrong vowels."""
    yield _STRETCHED.sub(r"\1", key)
    yield _STRETCHED.sub(r"\1\1", key)
    for at in range(1, len(key)):
        before, letter, after = key[:at], key[at], key[at + 1 :]
        yield before + after
        yield before + letter + letter + after
        yield before + after[:1] + letter + after[1:]
        if letter in "aeiouy":
            yield from (before + vowel + after for vowel in "aeiouy")


def _best_known(kb: KnowledgeBase, keys: Iterator[str]) -> int:
    """An obscure name is more often another name than a misspelt one."""
    aliases = [alias for alias in map(kb.alias_number, keys) if alias != NO_ALIAS]
    if not aliases:
        return NO_ALIAS
    senses, owner = kb.senses_of(np.array(aliases), 1)
    ranked = zip(kb.ranks(senses["entity"]).tolist(), (aliases[each] for each in owner.tolist()), strict=True)
    return int(min([*ranked, (_WELL_KNOWN_RANK, NO_ALIAS)])[1])
