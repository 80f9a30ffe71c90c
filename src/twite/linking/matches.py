"""Finding the runs of tokens that spell an alias."""

from functools import reduce

import numpy as np

from twite.base.arrays import Ints, expand
from twite.kb.layout import LONGEST_KEY
from twite.kb.sieve import MOST_SIEVED_KEYS, hashes_of
from twite.kb.store import NO_ALIAS, KnowledgeBase
from twite.linking.profiles import Matches
from twite.text.tokens import Role, Tokens

MOST_TOKENS = 12
# A shorter batch is most often all that there is, and would not repay the filling of a sieve.
_FEWEST_SIEVED_TOKENS = 2_000


def find_matches(kb: KnowledgeBase, tokens: Tokens) -> Matches:
    openers = np.flatnonzero(tokens.keyed & (tokens.role <= Role.TAG_REST))
    stops = np.minimum(tokens.bounds[tokens.post[openers] + 1], openers + MOST_TOKENS)
    is_small = all(len(sieve.keys) <= MOST_SIEVED_KEYS for sieve in kb.sieves)
    find = _sieved if is_small and len(tokens) >= _FEWEST_SIEVED_TOKENS else _walked
    firsts, lasts, aliases = find(kb, tokens, openers, stops)
    for own in np.flatnonzero(aliases >= len(kb.aliases)).tolist():
        aliases[own] = kb.as_written(aliases.item(own), tokens.text_of(firsts.item(own), lasts.item(own)))
    kept = tokens.is_whole(firsts, lasts) & (aliases != NO_ALIAS)
    return Matches(kb, tokens, firsts[kept], lasts[kept], aliases[kept])


def _walked(kb: KnowledgeBase, tokens: Tokens, openers: Ints, stops: Ints) -> tuple[Ints, Ints, Ints]:
    """The first token, last token and alias of each run, by a walk down the trie from each opener."""
    letters, places = tokens.letters, tokens.letter_bounds
    offsets = places.tolist()
    token_ending_at = {offsets[token + 1]: token for token in np.flatnonzero(tokens.keyed).tolist()}
    limits = np.minimum(places[stops], places[openers] + LONGEST_KEY)
    found = []
    for first, limit in zip(openers.tolist(), limits.tolist(), strict=True):
        offset = offsets[first]
        for key, alias in kb.prefixes(letters[offset:limit]):
            if (last := token_ending_at.get(offset + len(key))) is not None:
                found += [first, last, alias]
    firsts, lasts, aliases = np.array(found, np.int64).reshape(-1, 3).T
    return firsts, lasts, aliases


def _sieved(kb: KnowledgeBase, tokens: Tokens, openers: Ints, stops: Ints) -> tuple[Ints, Ints, Ints]:
    """The same, over twice as fast, by looking up only the runs that pass the KB's sieves."""
    closers, places = np.flatnonzero(tokens.keyed), tokens.letter_bounds
    nearest = closers.searchsorted(openers)
    closer, opener = expand(nearest, closers.searchsorted(stops) - nearest)
    start, end = places[openers].take(opener), places[closers + 1].take(closer)
    hashes = hashes_of(tokens.letters, start, end)
    passed = np.flatnonzero(reduce(np.logical_or, (sieve.passes(hashes) for sieve in kb.sieves)))
    passed = passed[end[passed] - start[passed] <= LONGEST_KEY]
    firsts, lasts = openers[opener[passed]], closers[closer[passed]]
    return firsts, lasts, np.fromiter(map(kb.alias_number, tokens.keys_of(firsts, lasts)), np.int64)
