"""Spans for the Meij set, which names each post's entities but not where they are."""

from collections.abc import Sequence

from rapidfuzz import fuzz

from twite.evaluation.gold import GoldPost
from twite.kb.store import KnowledgeBase
from twite.linking.batch import Batch
from twite.records import Post, Span
from twite.text.folding import fold
from twite.text.tokenizer import Tokenizer
from twite.text.tokens import Role

_LONGEST_MENTION = 8
_LEAST_LIKENESS = 80


def with_spans(gold: Sequence[GoldPost], kb: KnowledgeBase) -> list[Post]:
    """Each entity takes its longest alias in the post or, failing that, the words most like its title."""
    tokenize, posts = Tokenizer(kb.frequencies), []
    for post, entities, *_ in gold:
        tokens = Batch([post], kb, tokenize).tokens
        is_end = tokens.keyed | (tokens.role == Role.HANDLE)
        runs = [
            (tokens.start.item(first), tokens.end.item(last))
            for first in range(len(tokens))
            for last in range(first, min(first + _LONGEST_MENTION, len(tokens)))
            if is_end[first]
            and is_end[last]
            and (first == last or not tokens.barrier[first : last + 1].any())
        ]
        spans: list[Span] = []
        for entity in entities or ():
            free = [(a, b) for a, b in runs if all(b <= span.start or span.end <= a for span in spans)]
            fits = [(_fit(kb, post.text[a:b], entity), a, b) for a, b in free]
            if fits and max(fits)[0] >= _LEAST_LIKENESS:
                spans.append(Span(*max(fits)[1:], None, entity.qid, entity.title))
        posts.append(
            Post(post.text, post.id, post.author, mentions=sorted(spans, key=lambda span: span.start))
        )
    return posts


def _fit(kb: KnowledgeBase, text: str, entity: Span) -> float:
    """Over 100 for an alias, and up to 100 for a likeness to the title."""
    if any(entity.names_same_entity(kb.entity(number)) for number in kb.lookup(text)["entity"].tolist()):
        return 100 + len(text)
    return fuzz.ratio(fold(text), fold((entity.title or "").partition(" (")[0]))
