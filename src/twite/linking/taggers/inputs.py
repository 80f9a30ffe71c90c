"""What the bundled tagger sees of each token: its word, its look, its neighbours, and the KB."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from twite.base.arrays import Array, Floats, columns, one_hot
from twite.linking.batch import Batch
from twite.linking.profiles import PROFILE_NAMES, Matches
from twite.text.tokens import Case, Role, Tokens

DILATIONS = (1, 2, 4)
# With so few, the network works within the processor's cache, which is much faster.
_TOKENS_A_PART = 640


def tagger_inputs(batch: Batch) -> dict[str, Array]:
    tokens = batch.tokens
    looks = columns(
        one_hot(tokens.role, Role.COUNT),
        one_hot(tokens.case, Case.COUNT),
        tokens.glued,
        tokens.zipf / 7,
        tokens.zipf == 0,
        tokens.case_shares[tokens.post],
    )
    return {
        "ids": tokens.ids,
        "features": np.concatenate([looks, _alias_features(batch.matches)], axis=1),
        "topics": batch.topics.astype(np.float32),
        "post": tokens.post,
        **{f"window{step}": _window(tokens, step) for step in DILATIONS},
    }


def inputs_in_parts(batch: Batch) -> Iterator[dict[str, Array]]:
    """The inputs for a few whole posts at a time."""
    whole, bounds = tagger_inputs(batch), batch.tokens.bounds
    cuts = np.append(np.flatnonzero(np.diff(bounds[:-1] // _TOKENS_A_PART, prepend=-1)), len(batch.posts))
    first_post = cuts[:-1].repeat(np.diff(bounds[cuts]))
    whole["post"] = whole["post"] - first_post
    for name in (f"window{step}" for step in DILATIONS):
        whole[name] = np.maximum(whole[name] - bounds[first_post, None], -1)
    for (first, start), (last, end) in pairwise(zip(cuts.tolist(), bounds[cuts].tolist(), strict=True)):
        if end > start:
            yield {
                name: rows[first:last] if name == "topics" else rows[start:end]
                for name, rows in whole.items()
            }


def _window(tokens: Tokens, step: int) -> Array:
    """Each token's number between its neighbours'. Past a post's end stands -1, a row of zeros."""
    own = np.arange(len(tokens))
    before = np.where(tokens.position >= step, own - step, -1)
    after = np.where(own + step < tokens.bounds[tokens.post + 1], own + step, -1)
    return np.stack([before, own, after], axis=1)


def _alias_features(matches: Matches) -> Floats:
    """The profiles of four aliases: the token alone, and the longest that it opens, closes and is inside."""
    chosen = np.full((len(matches.tokens), 4), -1)
    extra = matches.last - matches.first
    for length in np.flatnonzero(np.bincount(extra)).tolist():
        these = np.flatnonzero(extra == length)
        first = matches.first[these]
        if length == 0:
            chosen[first, 0] = these
            continue
        chosen[first, 1] = chosen[first + length, 2] = these
        for inner in range(1, length):
            chosen[first + inner, 3] = these
    profiles = np.zeros((len(matches) + 1, len(PROFILE_NAMES)), np.float32)
    profiles[:-1] = matches.profile
    return profiles.take(chosen, axis=0).reshape(len(chosen), 4 * len(PROFILE_NAMES))
