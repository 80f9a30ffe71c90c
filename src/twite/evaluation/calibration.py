"""Whether confidences mean what they say."""

from collections.abc import Sequence

import numpy as np

from twite.evaluation.gold import GoldPost
from twite.evaluation.links import compare
from twite.evaluation.scores import as_prediction
from twite.records import LinkedPost

_BINS = 10


def judged_links(
    gold: Sequence[GoldPost], linked: Sequence[LinkedPost], *, handles: bool
) -> list[tuple[float, bool]]:
    """Each scored link's confidence, and whether it is right."""
    judged = []
    for wanted, post in zip(gold, linked, strict=True):
        if wanted.entities is None:
            compared = compare(wanted, as_prediction(post), handles=handles)
            confidence = {(link.start, link.end): link.confidence for link in post.mentions}
            for spans, is_right in ((compared.right, True), (compared.wrong, False)):
                judged += [(confidence[span.start, span.end], is_right) for span in spans]
    return judged


def calibration_error(judged: Sequence[tuple[float, bool]]) -> float | None:
    """The gap between confidence and precision in ten equal bins, weighted by their links."""
    if not judged:
        return None
    confidence, is_right = np.array(judged).T
    bins = np.minimum((confidence * _BINS).astype(int), _BINS - 1)
    return float(np.abs(np.bincount(bins, confidence - is_right)).sum() / len(judged))
