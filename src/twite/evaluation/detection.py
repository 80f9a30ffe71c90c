"""How well names are found, whatever they are linked to."""

import re
from collections.abc import Iterable, Sequence

import msgspec

from twite.evaluation.scores import Score, bare_span, is_handle
from twite.linking.taggers.names import Name
from twite.records import TYPES, Post, type_named


class Detection(msgspec.Struct):
    """Types are scored only if both sides have some."""

    spans: Score
    tokens: Score
    typed_spans: Score | None = None
    by_type: dict[str, Score] = {}


def names_of(posts: Sequence[Post]) -> list[Name]:
    return [
        Name(number, span.start, span.end, type_named(span.type and span.type.strip()))
        for number, post in enumerate(posts)
        for span in post.mentions
    ]


def score_detection(gold: Sequence[Post], found: Iterable[Name], *, handles: bool) -> Detection:
    offered, wanted = (_comparable(gold, names, handles) for names in (found, names_of(gold)))
    detection = Detection(
        Score.of_sets({name[:3] for name in offered}, {name[:3] for name in wanted}),
        Score.of_sets(_tokens(gold, offered), _tokens(gold, wanted)),
    )
    untyped = {name[:3] for name in wanted if not name.type}
    typed = [{name for name in names if name[:3] not in untyped} for names in (offered, wanted)]
    if typed[1] and (not offered or any(name.type for name in offered)):
        detection.typed_spans = Score.of_sets(*typed)
        for type_ in TYPES:
            of_type = ({name for name in names if name.type == type_} for names in typed)
            detection.by_type[type_] = Score.of_sets(*of_type)
    return detection


def _comparable(gold: Sequence[Post], names: Iterable[Name], handles: bool) -> set[Name]:
    return {
        Name(post, *bare_span(gold[post].text, start, end), type_)
        for post, start, end, type_, _ in names
        if handles or not is_handle(gold[post].text, start, end)
    }


def _tokens(gold: Sequence[Post], names: set[Name]) -> set[tuple[int, int]]:
    """Each run of non-spaces in a name, by its post and where it starts."""
    return {
        (post, start + token.start())
        for post, start, end, *_ in names
        for token in re.finditer(r"\S+", gold[post].text[start:end])
    }
