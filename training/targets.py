"""From labelled spans to the token labels that a tagger may give, and the loss over them."""

from collections.abc import Sequence

import numpy as np
import torch

from training.datasets import Example, is_public_gold
from twite.base.arrays import Bools
from twite.linking.taggers.labels import BEGIN, END, INSIDE, LABEL_COUNT, OUTSIDE, SINGLE, label
from twite.records import TYPES, Span
from twite.text.tokens import Role, Tokens


def allowed_labels(tokens: Tokens, examples: Sequence[Example]) -> Bools:
    """By token, the labels that agree with the example. Where it is silent, several do."""
    allowed = np.zeros((len(tokens), LABEL_COUNT), bool)
    allowed[:, OUTSIDE] = True
    for number, example in enumerate(examples):
        rows = np.arange(*tokens.bounds[number : number + 2])
        if not example.marks_misc:
            allowed[np.ix_(rows, [label(place, TYPES.index("MISC")) for place in range(4)])] = True
        if not example.has_links:
            # The NER sets tag a hashtag as a whole, or not at all.
            allowed[rows[tokens.in_hashtag[rows]]] = True
        for span in example.post.mentions:
            inside = rows[(tokens.end[rows] > span.start) & (tokens.start[rows] < span.end)]
            inside = inside[tokens.role[inside] < Role.HASH]
            if len(inside):
                aligned = tokens.start[inside[0]] >= span.start and tokens.end[inside[-1]] <= span.end
                allowed[inside] = (
                    _name_labels(len(inside), span) if aligned and not _is_doubtful(example, span) else True
                )
    return allowed


def _is_doubtful(example: Example, span: Span) -> bool:
    """The public link sets mark common nouns too, which only their lower case gives away."""
    return (
        is_public_gold(example)
        and span.type in (None, "MISC")
        and example.post.text[span.start : span.end].islower()
    )


def _name_labels(length: int, span: Span) -> Bools:
    places = [SINGLE] if length == 1 else [BEGIN, *[INSIDE] * (length - 2), END]
    labels = np.zeros((length, LABEL_COUNT), bool)
    for number, name in enumerate(TYPES):
        labels[np.arange(length), [label(place, number) for place in places]] = span.type in (None, name)
    return labels


def partial_loss(logits: torch.Tensor, allowed: torch.Tensor) -> torch.Tensor:
    """By token, minus the log of the probability that falls on its allowed labels."""
    return logits.logsumexp(-1) - logits.masked_fill(~allowed, -1e4).logsumexp(-1)
