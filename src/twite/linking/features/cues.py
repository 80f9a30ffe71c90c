"""The words next to a span that hint at what it is: one lands "in Chicago", but loses "vs Chicago"."""

import numpy as np

from twite.base.arrays import Bools, Ints, one_hot
from twite.text.tokens import Role, Tokens

# The first word of a class names it. The other languages' words follow the English ones.
_BEFORE = (
    "in en em na nel nella im dans",
    "at @ à au bei",
    "to into nach",
    "from aus desde",
    "near around outside across",
    "of de del do da di della du von",
    "on",
    "the el la le il der die das los les",
    "a an my your our his her",
    "with w and & con com avec mit y e et und",
    "by ft feat",
    "for para pour für",
    "vs v against beat beats over contra contre contro gegen",
    ",",
    "go team lets love",
)
_AFTER = (
    "'s",
    ",",
    "vs v beat beats win wins lost",
    "is was has es é è est ist hat",
    "are were have",
    "fans fan game",
    "and & y e et und",
    "- :",
)
CUE_NAMES = tuple(
    f"{side}_{words.split()[0]}"
    for side, classes in (("after", _BEFORE), ("before", _AFTER))
    for words in classes
)
_NUMBER_BEFORE, _NUMBER_AFTER = (
    {word: n for n, words in enumerate(side) for word in words.split()} for side in (_BEFORE, _AFTER)
)


def cues(tokens: Tokens, first: Ints, last: Ints) -> Bools:
    """For each span, which class of word stands before it, and which after."""
    before = first - 1 - (tokens.role[first] == Role.TAG_FIRST)
    sides = []
    for at, numbers, classes in ((before, _NUMBER_BEFORE, _BEFORE), (last + 1, _NUMBER_AFTER, _AFTER)):
        is_inside = (at >= tokens.bounds[tokens.post[first]]) & (at < tokens.bounds[tokens.post[first] + 1])
        found = [numbers.get(tokens.words[each].text.lower(), -1) for each in (at * is_inside).tolist()]
        sides.append(one_hot(np.where(is_inside, np.array(found, np.int64), -1), len(classes)))
    return np.concatenate(sides, axis=1)
