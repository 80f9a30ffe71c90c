"""What a user may have meant by a title that the KB lacks."""

import numpy as np

from twite.kb.layout import Flag
from twite.kb.respelling import look_up
from twite.kb.store import KnowledgeBase
from twite.text.folding import fold, hangs_on_a_sign, word_count_bit

_COMPARED_RANKS = 200_000
_LEAST_LIKENESS = 80
_MOST_SUGGESTIONS = 3


def loosely_titled(kb: KnowledgeBase, title: str) -> int | None:
    """The one entity whose title or redirect this is, but for case, accents and punctuation."""
    senses = kb.senses_of(np.array([kb.alias_number(fold(title))]))[0]
    fits = (senses["flags"] & (Flag.TITLE | Flag.REDIRECT) > 0) & (
        senses["word_counts"] & word_count_bit(title) > 0
    )
    return int(senses["entity"][fits][0]) if fits.sum() == 1 and not hangs_on_a_sign(title) else None


def similar_titles(kb: KnowledgeBase, title: str) -> list[str]:
    """The titles of what this is a name of, then well-known titles that are spelled much like it."""
    from rapidfuzz import fuzz, process

    known = [kb.text("title", number) for number in range(min(len(kb.entities), _COMPARED_RANKS))]
    alike = process.extract(title, known, scorer=fuzz.ratio, processor=fold, score_cutoff=_LEAST_LIKENESS)
    found = [*_titles_named(kb, title), *(each for each, _, _ in alike)]
    found += _titles_named(kb, title.partition(" (")[0].partition(", ")[0] or title)
    return [each for each in dict.fromkeys(found) if each][:_MOST_SUGGESTIONS]


def _titles_named(kb: KnowledgeBase, name: str) -> list[str]:
    senses = kb.senses_of(np.array([look_up(kb, name)[0]]), _MOST_SUGGESTIONS)[0]
    return [kb.text("title", number) for number in senses["entity"].tolist()]
