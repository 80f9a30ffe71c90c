"""Names found by the KB alone, in any language: the longest aliases that look like names."""

import numpy as np

from twite.base.arrays import Bools
from twite.linking.batch import Batch
from twite.linking.profiles import Matches, anchor_zipf, is_guessed
from twite.linking.taggers.names import Name, handles_and_cashtags, names_at, without_overlap
from twite.text.tokens import Case

# Zipf frequencies, where about 5 is that of "paris" and 6 of "home".
_RARE_WORD, _VERY_COMMON_WORD = 3.8, 5.6
# The log of an alias's share of anchors over its share of words, above which it is mostly a name.
_LEAST_LINK_ODDS = -2.2
_FAMOUS = 4


class DictionaryTagger:
    def tag(self, batch: Batch) -> list[Name]:
        matches = batch.matches
        found = np.flatnonzero(_look_like_names(matches))
        longest_first = found[np.argsort(matches.first[found] - matches.last[found], kind="stable")]
        names = names_at(batch.tokens, matches.first[longest_first], matches.last[longest_first])
        return without_overlap(batch.tokens, handles_and_cashtags(batch.tokens) + names)


def _look_like_names(matches: Matches) -> Bools:
    tokens, first, last = matches.tokens, matches.first, matches.last
    sense, owner = matches.kb.senses_of(matches.alias, 1)
    rarest, _, phrase = matches.zipf.T
    has_letters = np.array([not word.key.isdigit() for word in tokens.words], bool) & tokens.keyed
    could_be = (
        (tokens.count_between(has_letters, first, last) > 0)
        & (tokens.end[last] - tokens.start[first] > 1)
        & (sense["lower_case"] < 50)
        & ~is_guessed(sense)
        & (matches.spaced_alike(sense, owner) | tokens.in_hashtag[first])
    )
    # Scripts without case count as capitalised.
    is_capitalised = (tokens.case[first] != Case.LOWER) & (tokens.case[last] != Case.LOWER)
    is_famous = matches.kb.records(sense["entity"])["fame"] >= _FAMOUS
    is_often_linked = (matches.anchors > 0) & (
        anchor_zipf(matches.anchors, matches.kb) - phrase > _LEAST_LINK_ODDS
    )
    is_distinct = (rarest < _RARE_WORD) | (is_often_linked & (rarest < _VERY_COMMON_WORD))
    follows_a_stop = np.array([tokens.words[at - 1].text[:1] in ".!?:" for at in first], bool)
    # Any word is capitalised at the start of a sentence.
    case_tells = ((tokens.position[first] > 0) & ~follows_a_stop | is_famous) & (rarest < _VERY_COMMON_WORD)
    case_tells |= (matches.word_count > 1) | (matches.case == Case.UPPER)
    is_marked = is_capitalised & matches.written_alike(sense, owner) & case_tells
    looks: Bools = could_be & (is_marked | (is_distinct & (is_capitalised | is_famous)))
    return looks
