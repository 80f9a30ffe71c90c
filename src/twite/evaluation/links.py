"""Strong matching of links, and the cause of each error."""

from typing import NamedTuple

import msgspec
import numpy as np

from twite.evaluation.gold import GoldPost
from twite.evaluation.scores import bare_span, is_handle, links_of
from twite.kb.respelling import look_up
from twite.kb.store import KnowledgeBase
from twite.records import Post, Span


class Error(msgspec.Struct):
    id: str | None
    cause: str
    text: str | None
    gold: str | None
    predicted: str | None


class Comparison(NamedTuple):
    """One post's scored links: those wanted, those offered, and the wanted ones that were met."""

    wanted: list[Span]
    offered: list[Span]
    met: list[Span]

    @property
    def counts(self) -> tuple[int, int, int]:
        return len(self.met), len(self.offered), len(self.wanted)


def compare(gold: GoldPost, predicted: Post, *, handles: bool) -> Comparison:
    text, offered = gold.post.text, links_of(predicted)
    if gold.entities is not None:
        offered = list({span.title or span.qid: span for span in offered}.values())
        met = [entity for entity in gold.entities if any(map(entity.names_same_entity, offered))]
        return Comparison(gold.entities, offered, met)
    offered = [span for span in offered if handles or not is_handle(text, span.start, span.end)]
    wanted = links_of(gold.post)
    return Comparison(
        wanted, offered, [span for span in wanted if any(is_match(text, span, each) for each in offered)]
    )


def is_match(text: str, gold: Span, predicted: Span) -> bool:
    return gold.names_same_entity(predicted) and _same_span(text, gold, predicted)


def is_candidate(kb: KnowledgeBase, text: str, gold: Span) -> bool:
    """Whether the KB offers the gold entity for the gold span."""
    start = bare_span(text, gold.start, gold.end)[0]
    has_sign = text[max(start - 1, 0) : start] in ("@", "$")
    alias, _ = look_up(kb, text[start - has_sign : gold.end] or " ")
    senses, _ = kb.senses_of(np.array([alias]))
    return any(gold.names_same_entity(kb.entity(number)) for number in senses["entity"].tolist())


def errors_of(kb: KnowledgeBase, gold: GoldPost, predicted: Post, compared: Comparison) -> list[Error]:
    post, text = gold.post, gold.post.text
    missed = [span for span in compared.wanted if span not in compared.met]
    if gold.entities is not None:
        extra = [span for span in compared.offered if not any(map(span.names_same_entity, compared.wanted))]
        return [Error(post.id, "missed entity", None, _label(span), None) for span in missed] + [
            Error(post.id, "extra entity", text[span.start : span.end], None, _label(span)) for span in extra
        ]
    errors, blamed = [], []
    for span in missed:
        touching = [each for each in predicted.mentions if each.start < span.end and span.start < each.end]
        exact = next((each for each in touching if _same_span(text, span, each)), None)
        rival = exact or next(iter(touching), None)
        blamed += touching
        errors.append(
            Error(
                post.id,
                _cause(kb, text, span, exact, rival),
                text[span.start : span.end],
                _label(span),
                _label(rival),
            )
        )
    for span in compared.offered:
        if span not in blamed and not any(is_match(text, each, span) for each in compared.wanted):
            is_nil = any(_same_span(text, each, span) for each in post.mentions)
            cause = "linked a name that gold leaves unlinked" if is_nil else "not a gold name"
            errors.append(Error(post.id, cause, text[span.start : span.end], None, _label(span)))
    return errors


def _cause(kb: KnowledgeBase, text: str, gold: Span, exact: Span | None, rival: Span | None) -> str:
    if rival and not exact and gold.names_same_entity(rival):
        return "wrong span"
    if not is_candidate(kb, text, gold):
        is_known = (gold.qid and kb.by_qid(gold.qid) is not None) or (
            gold.title and kb.by_title(gold.title) is not None
        )
        return "not a candidate" if is_known else "not in the KB"
    if exact:
        return "wrong entity" if exact.linked else "left unlinked"
    return "wrong span" if rival else "name not found"


def _same_span(text: str, one: Span, other: Span) -> bool:
    return bare_span(text, one.start, one.end) == bare_span(text, other.start, other.end)


def _label(span: Span | None) -> str | None:
    return (span.title or span.qid) if span else None
