"""Finding the runs of tokens that spell an alias."""

import numpy as np

from twite.kb.layout import LONGEST_KEY
from twite.kb.store import NO_ALIAS, KnowledgeBase
from twite.linking.profiles import Matches
from twite.text.tokens import Role, Tokens

MOST_TOKENS = 12


def find_matches(kb: KnowledgeBase, tokens: Tokens) -> Matches:
    letters, places = tokens.letters, tokens.letter_bounds
    offsets = places.tolist()
    token_ending_at = {offsets[token + 1]: token for token in np.flatnonzero(tokens.keyed).tolist()}
    openers = np.flatnonzero(tokens.keyed & (tokens.role <= Role.TAG_REST))
    ends = places[np.minimum(tokens.bounds[tokens.post[openers] + 1], openers + MOST_TOKENS)]
    limits = np.minimum(ends, places[openers] + LONGEST_KEY)
    found = []
    for first, limit in zip(openers.tolist(), limits.tolist(), strict=True):
        offset = offsets[first]
        for key, alias in kb.prefixes(letters[offset:limit]):
            if (last := token_ending_at.get(offset + len(key))) is not None:
                found += [first, last, alias]
    firsts, lasts, aliases = np.array(found, np.int64).reshape(-1, 3).T
    for own in np.flatnonzero(aliases >= len(kb.aliases)).tolist():
        aliases[own] = kb.as_written(aliases.item(own), tokens.text_of(firsts.item(own), lasts.item(own)))
    kept = tokens.is_whole(firsts, lasts) & (aliases != NO_ALIAS)
    return Matches(kb, tokens, firsts[kept], lasts[kept], aliases[kept])
