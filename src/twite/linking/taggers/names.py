"""What every tagger returns, and the protocol that it follows."""

from collections.abc import Iterable, Sequence
from itertools import repeat
from operator import itemgetter
from typing import NamedTuple, Protocol

import numpy as np

from twite.base.arrays import Ints
from twite.linking.batch import Batch
from twite.records import EntityType, Form
from twite.text.tokens import Role, Tokens

_FORM_BY_ROLE: dict[int, Form] = {
    Role.HASH: "hashtag",
    Role.TAG_FIRST: "hashtag",
    Role.TAG_REST: "hashtag",
    Role.HANDLE: "handle",
    Role.CASHTAG: "cashtag",
}


class Name(NamedTuple):
    """A span of the batch's post number `post`, in characters."""

    post: int
    start: int
    end: int
    type: EntityType | None = None
    probability: float = 1.0


class Tagger(Protocol):
    def tag(self, batch: Batch) -> list[Name]:
        """The names of the batch, in order and without overlap."""
        ...


def names_at(
    tokens: Tokens,
    first: Ints,
    last: Ints,
    types: Iterable[EntityType | None] | None = None,
    probabilities: Iterable[float] | None = None,
) -> list[Name]:
    """The names on runs of tokens. One that takes a whole hashtag takes its # too."""
    takes_hash = (tokens.role[first] == Role.TAG_FIRST) & tokens.glued[first] & ~tokens.mid_hashtag[last]
    places = tokens.post[first].tolist(), tokens.start[first - takes_hash].tolist(), tokens.end[last].tolist()
    return list(
        map(
            Name,
            *places,
            repeat(None) if types is None else types,
            repeat(1.0) if probabilities is None else probabilities,
        )
    )


def handles_and_cashtags(tokens: Tokens) -> list[Name]:
    """Every @handle and cashtag: their form alone makes them names."""
    found = np.flatnonzero((tokens.role == Role.HANDLE) | (tokens.role == Role.CASHTAG))
    return names_at(
        tokens,
        found,
        found,
        ("ORG" if role == Role.CASHTAG else None for role in tokens.role[found].tolist()),
    )


def without_overlap(tokens: Tokens, names: Iterable[Name]) -> list[Name]:
    """In text order, each name that overlaps none that was offered before it."""
    taken = [bytearray(len(text)) for text in tokens.texts]
    kept = []
    for name in names:
        post, start, end, _, _ = name
        if taken[post].find(1, start, end) < 0:
            taken[post][start:end] = b"\1" * (end - start)
            kept.append(name)
    return sorted(kept, key=itemgetter(0, 1))


def forms_of(tokens: Tokens, names: Sequence[Name]) -> list[Form]:
    post, start, end = np.array([name[:3] for name in names], np.int64).reshape(-1, 3).T
    first = np.searchsorted(tokens.post << 32 | tokens.end, post << 32 | start, "right")
    has_token = (first < tokens.bounds[post + 1]) & (np.append(tokens.start, 0)[first] < end)
    roles = np.where(has_token, np.append(tokens.role, 0)[first], Role.WORD)
    is_reply = (roles == Role.HANDLE) & np.append(tokens.addressee, False)[first]
    return [
        "reply" if replies else _FORM_BY_ROLE.get(role, "name")
        for role, replies in zip(roles.tolist(), is_reply.tolist(), strict=True)
    ]


def written_form(tokens: Tokens, name: Name) -> str:
    """A name's text, with the @ or $ that a given span may have left out."""
    text = tokens.texts[name.post]
    lacks_sign = text[name.start - 1 : name.start] in ("@", "$")
    if lacks_sign:
        first, last = tokens.covering(*name[:3])
        lacks_sign = first <= last and tokens.role.item(first) in _FORM_BY_ROLE
    return text[name.start - lacks_sign : name.end]
