"""The cause of each error."""

from collections.abc import Iterator

import msgspec
import numpy as np
from msgspec.structs import replace

from twite.evaluation.gold import GoldPost
from twite.evaluation.links import Comparison, is_candidate
from twite.evaluation.scores import bare_span
from twite.kb.store import KnowledgeBase
from twite.records import Post, Span


class Error(msgspec.Struct):
    id: str | None
    cause: str
    text: str | None
    gold: str | None
    predicted: str | None


def errors_of(kb: KnowledgeBase, gold: GoldPost, predicted: Post, compared: Comparison) -> Iterator[Error]:
    post, text, has_spans = gold.post, gold.post.text, gold.entities is None
    found = {bare_span(text, span.start, span.end): span for span in predicted.mentions}
    # By character, so that finding what a span touches does not mean trying every other span.
    rivals, found_at, is_missed = [*found.values(), None], np.full(len(text), -1), np.zeros(len(text), bool)
    for index, span in enumerate(found.values()):
        found_at[span.start : span.end] = index
    for span in compared.missed:
        if not has_spans:
            yield Error(post.id, "missed entity", None, _label(span), None)
            continue
        is_missed[span.start : span.end] = True
        exact = found.get(bare_span(text, span.start, span.end))
        rival = exact or rivals[found_at[span.start : span.end].max()]
        cause = _cause(kb, post, span, exact, rival)
        yield Error(post.id, cause, text[span.start : span.end], _label(span), _label(rival))
    unlinked = {bare_span(text, span.start, span.end) for span in post.mentions if not span.linked}
    for span in compared.wrong:
        if not is_missed[span.start : span.end].any():
            is_nil = bare_span(text, span.start, span.end) in unlinked
            cause = "linked a name that gold leaves unlinked" if is_nil else "not a gold name"
            written = text[span.start : span.end]
            yield Error(post.id, cause if has_spans else "extra entity", written, None, _label(span))


def _cause(kb: KnowledgeBase, post: Post, gold: Span, exact: Span | None, rival: Span | None) -> str:
    if (number := _entity_meant(kb, gold)) is not None:
        entity = kb.entity(number)
        gold = replace(gold, qid=entity.qid or gold.qid, title=entity.title or gold.title)
    if rival and gold.names_same_entity(rival):
        return "title differs" if exact else "wrong span"
    if not is_candidate(kb, post, gold):
        return "not in the KB" if number is None else "not a candidate"
    if exact:
        return "wrong entity" if exact.linked else "left unlinked"
    return "wrong span" if rival else "name not found"


def _entity_meant(kb: KnowledgeBase, gold: Span) -> int | None:
    """Also where the gold's title is only an alias, or adds a qualifier that fits the entity."""
    titles = [title.replace("_", " ") for title in (gold.title, *gold.also) if title]
    numbers = [kb.by_qid(gold.qid) if gold.qid else None, *map(kb.by_title, titles)]
    for title in titles:
        name, _, qualifier = title.removesuffix(")").partition(" (")
        numbers += kb.lookup(title)["entity"][:1].tolist()
        for number in kb.lookup(name)["entity"].tolist() if qualifier else ():
            about = f" {kb.entity(number).kind} {kb.text('description', number)} ".casefold()
            numbers += [number] if f" {qualifier.casefold()} " in about else []
    known = (number for number in numbers if number is not None)
    return next((each for each in known if not gold.qid or kb.entity(each).qid in (None, gold.qid)), None)


def _label(span: Span | None) -> str | None:
    return (span.title or span.qid) if span else None
