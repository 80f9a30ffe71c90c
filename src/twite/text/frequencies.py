"""How common words are, and the splitting of hashtags that follows from it."""

import itertools
from collections.abc import Mapping
from typing import Self

import marisa_trie
import numpy as np
import regex

from twite.base.arrays import Array
from twite.text.folding import fold

_CAMEL_PART = regex.compile(
    r"\p{N}+|(?:\p{Lu}\p{M}*)+(?!\p{Ll})|(?:\p{Lu}\p{M}*)?[^\p{Lu}\p{N}_]+|\p{Lu}\p{M}*"
)
_LONGEST_SPLIT = 60
_ZIPF_OF_CERTAINTY = 9.0
_COST_OF_A_CUT = 1.0
# A KB's further languages keep only the words that are used once in ten million or more.
LEAST_FOREIGN_ZIPF = 2.0


class WordFrequencies:
    """Zipf frequencies (log10 of uses per billion words) by folded word."""

    def __init__(self, words: marisa_trie.Trie, hundredths: Array) -> None:
        self.words = words
        self.hundredths = hundredths

    @classmethod
    def from_shares(cls, shares: Mapping[str, float]) -> Self:
        folded: dict[str, float] = {}
        for word, share in shares.items():
            key = fold(word)
            folded[key] = folded.get(key, 0.0) + share
        folded.pop("", None)
        words = marisa_trie.Trie(folded)
        hundredths = np.zeros(len(words), np.uint16)
        zipf = np.log10(list(folded.values())) + _ZIPF_OF_CERTAINTY
        hundredths[[words[key] for key in folded]] = np.round(100 * zipf)
        return cls(words, hundredths)

    @classmethod
    def of_language(cls, code: str, least_zipf: float = 0) -> Self:
        """From wordfreq. Of a language that it lacks, no word is known."""
        import wordfreq

        shares = wordfreq.get_frequency_dict(code) if code in wordfreq.available_languages() else {}
        least = 10 ** (least_zipf - _ZIPF_OF_CERTAINTY)
        return cls.from_shares({word: share for word, share in shares.items() if share >= least})

    def zipf(self, key: str) -> float:
        """0 for a word that was never seen, about 7.7 for "the"."""
        index = self.words.get(key)
        return 0.0 if index is None else float(self.hundredths.item(index)) / 100

    def split_hashtag(self, body: str) -> list[tuple[int, int]]:
        """The offsets of the words in a hashtag's body, such as "GoLakers" or "starwars"."""
        words = []
        for part in _CAMEL_PART.finditer(body):
            cuts = self._likeliest_cuts(part[0])
            words += [(part.start() + a, part.start() + b) for a, b in itertools.pairwise(cuts)]
        return words

    def _likeliest_cuts(self, part: str) -> list[int]:
        if not (4 < len(part) <= _LONGEST_SPLIT and part.isascii() and part.isalpha()):
            return [0, len(part)]
        part = part.lower()
        # An unknown word costs more the longer it is, and more than any known word.
        best = [(_ZIPF_OF_CERTAINTY + 1.2 * end, 0) for end in range(len(part) + 1)]
        best[0] = (0.0, 0)
        for start in range(len(part)):
            for word, index in self.words.iter_prefixes_with_ids(part[start:]):
                cost = _ZIPF_OF_CERTAINTY - self.hundredths.item(index) / 100 + _COST_OF_A_CUT
                end = start + len(word)
                if best[start][0] + cost < best[end][0]:
                    best[end] = (best[start][0] + cost, start)
        cuts = [len(part)]
        while cuts[-1]:
            cuts.append(best[cuts[-1]][1])
        return cuts[::-1]
