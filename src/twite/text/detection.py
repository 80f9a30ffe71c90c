"""The language of a text, told from its ordinary words, since names belong to no language."""

import re
from functools import cache
from typing import Any

from twite.base import packaged

_LONGEST_READ = 1000
_NOT_WORDS = re.compile(r"(?:https?://|www\.|pic\.twitter)\S*|[@#$&]\w[\w.]*")
_SIGNS = "".join(map(chr, range(33, 65))) + "[]_“”‘’«»„…¿¡—–"
# The share of a post's ordinary words that settles it as English, with no need for the detector.
_SURELY_ENGLISH = 0.6
# Fewer letters than this tell nothing in the Latin script.
_FEWEST_LETTERS = 8
# Without dialects and rare languages, which short posts in their neighbours are often taken for.
_DETECTED = """af am ar az be bg bn ca cs cy da de el en es et eu fa fi fr ga gu ha he hi hr hu hy id is it ja
ka kk km kn ko lo lt lv mk ml mn mr ms my ne nl no or pa pl ps pt ro ru si sk sl so sq sr sv sw ta te th tl tr
uk ur uz vi yo zh"""
# How many times likelier than the others a language is, before a post is read.
_FAVOURED = {"en": 12, "es": 4, "pt": 4, "fr": 4, "de": 4, "it": 4}
_LEAST_ODDS_AGAINST_ENGLISH = 2


def detected_language(text: str) -> str | None:
    text = text[:_LONGEST_READ]
    english = _english_words()
    # Most posts are settled by the words that stand between spaces.
    plain = [word for word in text.split() if word.islower() and word.isalpha()]
    if len(plain) > 2 and sum(map(english.__contains__, plain)) >= _SURELY_ENGLISH * len(plain):
        return "en"
    words = [word.strip(_SIGNS) for word in _NOT_WORDS.sub(" ", text).replace("’", "'").split()]
    words = [word for word in words if any(map(str.isalpha, word))]
    ordinary = [word for word in words if word == word.lower()]
    # A headline or a shout has no lower case to tell its ordinary words by.
    if len(ordinary) < 2 and len(words) > 4:
        ordinary = [word.lower() for word in words]
    if ordinary and sum(map(english.__contains__, ordinary)) >= _SURELY_ENGLISH * len(ordinary):
        return "en"
    is_little = sum(map(len, ordinary)) < _FEWEST_LETTERS and (len(words) < 4 or not ordinary)
    if is_little and all(word.isascii() for word in ordinary):
        return None
    ranked = _detector().rank(" ".join(ordinary if len(ordinary) > 4 else words).lower())
    odds = {code: probability * _FAVOURED.get(code, 1) for code, probability in ranked}
    best = max(odds, key=odds.__getitem__)
    is_clear = best == "en" or odds[best] >= _LEAST_ODDS_AGAINST_ENGLISH * odds["en"]
    return best if is_clear else None


@cache
def _english_words() -> frozenset[str]:
    return frozenset(packaged.ENGLISH_WORDS.read_text("utf-8").split())


@cache
def _detector() -> Any:
    # Loaded only for a post that is not plainly English, since that takes half a second.
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    detector = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    detector.set_languages(_DETECTED.split())
    return detector
