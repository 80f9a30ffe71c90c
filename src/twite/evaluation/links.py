"""Strong matching of links: the span and the entity must both be right."""

from typing import NamedTuple

import numpy as np

from twite.evaluation.gold import GoldPost
from twite.evaluation.scores import bare_span, is_handle, links_of
from twite.kb.respelling import look_up
from twite.kb.store import KnowledgeBase
from twite.records import Post, Span
from twite.text.languages import TRAINED, language_of


class Comparison(NamedTuple):
    """One post's scored links: the gold's that were met or missed, and the right and wrong predictions."""

    met: list[Span]
    missed: list[Span]
    right: list[Span]
    wrong: list[Span]

    @property
    def counts(self) -> tuple[int, int, int]:
        """Right, offered and wanted."""
        return len(self.met), len(self.right) + len(self.wrong), len(self.met) + len(self.missed)


def compare(gold: GoldPost, predicted: Post, *, handles: bool) -> Comparison:
    """A link that the gold repeats is wanted once, and a prediction is right at most once."""
    text, offered = gold.post.text, gold.scored(links_of(predicted))
    if gold.entities is None:
        offered = [span for span in offered if handles or not is_handle(text, span.start, span.end)]
    else:
        offered = list({span.title or span.qid: span for span in offered}.values())

    def keys(span: Span, *also: str) -> set[tuple[object, ...]]:
        place = bare_span(text, span.start, span.end) if gold.entities is None else None
        names = [("qid", span.qid), *(("title", title) for title in (span.title, *also))]
        return {(place, field, name) for field, name in names if name}

    offered_at = {key: index for index, span in enumerate(offered) for key in keys(span)}
    met: dict[int, Span] = {}
    missed, seen = [], set[tuple[object, ...]]()
    for span in links_of(gold.post) if gold.entities is None else gold.entities:
        if matches := [offered_at[key] for key in keys(span, *span.also) if key in offered_at]:
            met.setdefault(min(matches), span)
        elif seen.isdisjoint(keys(span)):
            missed.append(span)
        seen |= keys(span, *span.also)
    wrong = [span for index, span in enumerate(offered) if index not in met]
    return Comparison(list(met.values()), missed, [offered[index] for index in met], wrong)


def is_candidate(kb: KnowledgeBase, post: Post, gold: Span) -> bool:
    """Whether the KB offers the gold entity for the gold span, in the post's language."""
    text, language = post.text, language_of(post)
    kb = kb.in_language(language) if language in TRAINED else kb
    start = bare_span(text, gold.start, gold.end)[0]
    has_sign = text[max(start - 1, 0) : start] in ("@", "$")
    alias, _ = look_up(kb, text[start - has_sign : gold.end] or " ")
    senses, _ = kb.senses_of(np.array([alias]))
    return any(gold.names_same_entity(kb.entity(number)) for number in senses["entity"].tolist())
