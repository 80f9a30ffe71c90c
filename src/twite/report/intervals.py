"""A share corrected by a labelled sample, with its 95% interval.

The posts where the linker found an entity are one stratum, and the rest are another. The sample gives the
true share in each, and the two are weighted by their known sizes. For a prediction of yes or no, that is
prediction-powered inference with the best weight (PPI++). Its usual normal interval has no width when the
sample shows no error, so each stratum gets Jeffreys limits, and the two are combined by MOVER.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv

from twite.base.arrays import Array

_TAIL = 0.025
_GROWTHS = 1.05 ** np.arange(1, 150)


class Stratum(NamedTuple):
    """Its posts, how many of them are labelled, and how many of those truly mention the entity.

    `labels` are the independent ones, which are fewer than `labelled` if a labelled post is repeated.
    """

    posts: Array
    labelled: Array
    true: Array
    labels: Array


class Estimate(NamedTuple):
    share: Array
    low: Array
    high: Array


def corrected_share(linked: Stratum, others: Stratum) -> Estimate:
    """In a stratum without labels the linker's word stands, and the interval allows anything."""
    parts = (_true_posts(linked, unlabelled_share=1), _true_posts(others, unlabelled_share=0))
    posts = linked.posts + others.posts
    middle = parts[0].share + parts[1].share
    low = middle - np.hypot(*(part.share - part.low for part in parts))
    high = middle + np.hypot(*(part.high - part.share for part in parts))
    return Estimate(middle / posts, np.clip(low / posts, 0, 1), np.clip(high / posts, 0, 1))


def growth_to_halve(linked: Stratum, others: Stratum) -> float | None:
    """How many times as many labels would halve the median width, if the error rates stay as they seem."""
    now = corrected_share(linked, others)
    labelled_share = (linked.labelled + others.labelled) / (linked.posts + others.posts)

    def grown(stratum: Stratum, unlabelled_share: float) -> Stratum:
        labelled = stratum.posts * np.minimum(_GROWTHS[:, None] * labelled_share, 1)
        independent = _ratio(stratum.labels, stratum.labelled, 1)
        share = _ratio(stratum.true, stratum.labelled, unlabelled_share)
        return Stratum(stratum.posts, labelled, labelled * share, labelled * independent)

    then = corrected_share(grown(linked, 1), grown(others, 0))
    enough = np.median((then.high - then.low) / (now.high - now.low), axis=1) <= 0.5
    return float(_GROWTHS[enough][0]) if enough.any() else None


def _true_posts(stratum: Stratum, unlabelled_share: float) -> Estimate:
    posts, labelled, true, labels = stratum
    share = _ratio(true, labelled, unlabelled_share)
    # Labelled posts are known, so a large sample is worth more. The 1 keeps a whole group's width above 0.
    worth = labels * (posts + 1) / (posts + 1 - labelled)
    # Few distinct pairs occur among millions of rows, and the quantiles are slow.
    pairs, places = np.unique(share * worth + 1j * (1 - share) * worth, return_inverse=True)
    low, high = (betaincinv(pairs.real + 0.5, pairs.imag + 0.5, tail)[places] for tail in (_TAIL, 1 - _TAIL))
    # One case alone may be the only one there is (Brown, Cai and DasGupta 2001).
    low = np.where(true <= 1, 0, low)
    high = np.where(labelled - true <= 1, 1, high)
    return Estimate(posts * share, posts * np.minimum(low, share), posts * np.maximum(high, share))


def _ratio(part: Array, whole: Array, otherwise: float) -> Array:
    return np.where(whole > 0, part / np.where(whole > 0, whole, 1), otherwise)
