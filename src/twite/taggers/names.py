"""What every tagger returns, and the protocol that it follows."""

from collections.abc import Iterable
from typing import NamedTuple, Protocol

import numpy as np

from twite.batch import Batch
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


def name_at(
    tokens: Tokens, first: int, last: int, type_: EntityType | None = None, probability: float = 1.0
) -> Name:
    """The name on a run of tokens. One that takes a whole hashtag takes its # too."""
    takes_hash = tokens.role[first] == Role.TAG_FIRST and tokens.glued[first] and not tokens.mid_hashtag[last]
    start = tokens.start.item(first - 1 if takes_hash else first)
    return Name(tokens.post.item(first), start, tokens.end.item(last), type_, probability)


def tags_and_handles(tokens: Tokens) -> list[Name]:
    """Every @handle and cashtag: their form alone makes them names."""
    found = np.flatnonzero((tokens.role == Role.HANDLE) | (tokens.role == Role.CASHTAG)).tolist()
    return [name_at(tokens, at, at, "ORG" if tokens.role[at] == Role.CASHTAG else None) for at in found]


def without_overlap(names: Iterable[Name]) -> list[Name]:
    """In text order, each name that overlaps none that was offered before it."""
    taken: set[tuple[int, int]] = set()
    kept = []
    for name in names:
        cells = [(name.post, offset) for offset in range(name.start, name.end)]
        if taken.isdisjoint(cells):
            taken.update(cells)
            kept.append(name)
    return sorted(kept, key=lambda name: name[:2])


def form_of(tokens: Tokens, name: Name) -> Form:
    first, last = tokens.covering(name.post, name.start, name.end)
    if first > last:
        return "name"
    form = _FORM_BY_ROLE.get(tokens.role.item(first), "name")
    return "reply" if form == "handle" and tokens.addressee[first] else form


def written_form(tokens: Tokens, name: Name) -> str:
    """A name's text, with the @ or $ that a given span may have left out."""
    text = tokens.texts[name.post]
    lacks_sign = text[name.start - 1 : name.start] in ("@", "$") and form_of(tokens, name) != "name"
    return text[name.start - lacks_sign : name.end]
