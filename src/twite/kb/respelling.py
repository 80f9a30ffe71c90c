"""Looking up a name that is no alias as it is written."""

import re
from collections.abc import Iterator

import numpy as np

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
_MISSPELT_LENGTHS = range(6, 25)
_WELL_KNOWN_RANK = 100_000


def look_up(kb: KnowledgeBase, text: str) -> tuple[int, int]:
    alias, reached = _nearest_alias(kb, text)
    return kb.as_written(alias, text), reached


def _nearest_alias(kb: KnowledgeBase, text: str) -> tuple[int, int]:
    key = fold(text)
    if text[0] in "@＠$":
        alias = kb.alias_of(text)
        if alias not in (NO_ALIAS, kb.alias_number(key)):
            return alias, Reached.ACCOUNT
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
