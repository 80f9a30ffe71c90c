"""The one object that users hold."""

import copy
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, Self

from msgspec.structs import replace

from twite.config import Config
from twite.errors import UsageError
from twite.kb.overlay import Overlay
from twite.kb.store import KnowledgeBase
from twite.linking.batch import Batch, batches_of
from twite.linking.long_posts import pieces_of
from twite.linking.methods import load_method
from twite.linking.methods.decisions import Decision
from twite.linking.methods.display_names import with_display_names
from twite.linking.methods.own_rules import with_own_rules
from twite.linking.taggers import load_tagger
from twite.linking.taggers.names import form_of
from twite.records import Candidate, LinkedPost, Mention, Post
from twite.text.languages import language_named
from twite.text.tokens import Tokenizer

PostLike = str | Post | LinkedPost | Mapping[str, Any]
_MOST_CHARACTERS_A_WINDOW = 1_000_000


class Linker:
    """Finds the names in posts and links them to a KB. One `Linker` can serve many threads.

    Args:
        kb: A KB folder. By default `TWITE_KB`, else your own build, else the small built-in KB.
        options: The fields of `twite.config.Config`, which are the options of `twite link`: `method`,
            `tagger`, `entities`, `model`, `min_confidence`, `candidates` and `explain`.
    """

    def __init__(self, kb: str | os.PathLike[str] | KnowledgeBase | None = None, **options: Any) -> None:
        config = Config().changed(**options)
        self.kb = kb if isinstance(kb, KnowledgeBase) else KnowledgeBase(kb)
        if config.entities is not None:
            self.kb = Overlay(self.kb, config.entities)
        language = language_named(self.kb.language)
        self.config = config.changed(
            method=config.method or language.method, tagger=config.tagger or language.tagger
        )
        self._tagger = load_tagger(self.tagger)
        self._method = load_method(self.config, self.kb, self._tagger)
        self._tokenize = Tokenizer(self.kb.frequencies)
        self._entity = lru_cache(20_000)(self.kb.entity)

    @property
    def method(self) -> str:
        return str(self.config.method)

    @property
    def tagger(self) -> str:
        return str(self.config.tagger)

    def with_options(self, **options: Any) -> Self:
        """A linker that shares this one's KB, and its options but for those given."""
        if options.get("entities") is not None:
            raise UsageError("entities change the KB; make a new Linker for them")
        other = copy.copy(self)
        # A model belongs to its method.
        keeps_model = options.get("method") in (None, self.method)
        other.config = (self.config if keeps_model else replace(self.config, model=None)).changed(**options)
        if other.tagger != self.tagger:
            other._tagger = load_tagger(other.tagger)
        if other.config != self.config:
            other._method = load_method(other.config, self.kb, other._tagger)
        return other

    def link(self, post: PostLike) -> LinkedPost:
        """Link one post: a text, a `Post`, or a record as a dictionary."""
        return self.link_batch([_as_post(post, 1)])[0]

    def link_many(self, posts: Iterable[PostLike]) -> Iterator[LinkedPost]:
        """Link any number of posts, lazily and in order. Much faster than `link` on each."""
        if isinstance(posts, str | Mapping):
            raise UsageError("link_many takes many posts; use link for one, or read_posts for a file")
        batches = self.batches(_as_post(post, number) for number, post in enumerate(posts, 1))
        return (linked for batch in batches for linked in self.link_batch(batch))

    @property
    def links_posts_apart(self) -> bool:
        """Whether a post's result is the same whatever posts come with it."""
        return self._method.window is None

    def batches(self, posts: Iterable[Post | None]) -> Iterator[list[Post]]:
        """Posts in the groups that the method wants. A `None` marks a pause in the input."""
        if self._method.window is None:
            return batches_of(posts)
        # A window's posts sway each other, so a pause must not move its edge.
        unpaused = (post for post in posts if post is not None)
        return batches_of(unpaused, self._method.window, _MOST_CHARACTERS_A_WINDOW)

    def link_batch(self, posts: Sequence[Post]) -> list[LinkedPost]:
        linked, pieces = [post.with_mentions([]) for post in posts], list(pieces_of(posts))
        parts, first = [piece.post for piece in pieces], 0
        for part in batches_of(parts) if self.links_posts_apart else [parts]:
            batch = Batch(part, self.kb, self._tokenize)
            for decision in self._decide(batch):
                piece = pieces[first + decision.name.post]
                piece.add_to(linked[piece.whole].mentions, self._mention(batch, decision))
            first += len(part)
        return linked

    def _decide(self, batch: Batch) -> list[Decision]:
        decisions = with_display_names(batch, self._method.decide(batch), self.config)
        if isinstance(self.kb, Overlay):
            decisions = with_own_rules(batch, self.kb, decisions, self.config)
        return decisions

    def _mention(self, batch: Batch, decision: Decision) -> Mention:
        name, ranked, is_linked, explanation = decision
        text, form = batch.posts[name.post].text[name.start : name.end], form_of(batch.tokens, name)
        mention = Mention(
            name.start, name.end, text, name.type, None, None, None, 0.0, form, explanation=explanation
        )
        if is_linked:
            entity = self._entity(ranked[0][0])
            mention.title, mention.qid, mention.url = entity.title, entity.qid, entity.url
            mention.type, mention.kind = entity.type or name.type, entity.kind
            mention.lat, mention.lon, mention.entity_id = entity.lat, entity.lon, entity.id
            mention.confidence = round(ranked[0][1], 3)
        if self.config.candidates:
            others = [
                (self._entity(number), score)
                for number, score in ranked[is_linked:][: self.config.candidates]
            ]
            mention.candidates = [
                Candidate(each.qid, each.title, each.url, round(score, 3)) for each, score in others
            ]
        return mention


def _as_post(post: PostLike, number: int) -> Post:
    if isinstance(post, str):
        return Post(post, str(number))
    if isinstance(post, Post):
        return post if post.id is not None else replace(post, id=str(number))
    if not isinstance(post, LinkedPost | Mapping):
        raise UsageError(f"post {number} is a {type(post).__name__}; give a text, a Post or a dictionary")
    from twite.reading.parsing import parse_record

    return parse_record(post.to_dict() if isinstance(post, LinkedPost) else post, number)
