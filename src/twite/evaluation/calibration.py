"""Whether confidences mean what they say."""

from collections.abc import Sequence

import numpy as np

from twite.evaluation.gold import GoldPost
from twite.evaluation.links import is_match
from twite.evaluation.scores import is_handle
from twite.records import LinkedPost, Span

_BINS = 10


def judged_links(
    gold: Sequence[GoldPost], linked: Sequence[LinkedPost], *, handles: bool
) -> list[tuple[float, bool]]:
    """Each scored link's confidence, and whether it is right."""
    return [
        (
            link.confidence,
            any(
                is_match(post.text, span, Span(link.start, link.end, None, link.qid, link.title))
                for span in wanted.post.mentions
            ),
        )
        for wanted, post in zip(gold, linked, strict=True)
        for link in post.mentions
        if wanted.entities is None
        and link.linked
        and (handles or not is_handle(post.text, link.start, link.end))
    ]


def calibration_error(judged: Sequence[tuple[float, bool]]) -> float | None:
    """The gap between confidence and precision in ten equal bins, weighted by their links."""
    if not judged:
        return None
    confidence, is_right = np.array(judged).T
    bins = np.minimum((confidence * _BINS).astype(int), _BINS - 1)
    return float(np.abs(np.bincount(bins, confidence - is_right)).sum() / len(judged))
