"""The one object that users hold."""

import copy
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, Self

import msgspec

from twite.batch import Batch, batches_of
from twite.errors import UsageError
from twite.kb.overlay import Overlay
from twite.kb.store import KnowledgeBase
from twite.methods import load_method
from twite.methods.decisions import Decision, Settings
from twite.methods.display_names import with_display_names
from twite.methods.own_rules import with_own_rules
from twite.records import Candidate, LinkedPost, Mention, Post, Record
from twite.taggers import load_tagger
from twite.taggers.names import form_of
from twite.text.tokens import Tokenizer

PostLike = str | Post | LinkedPost | Mapping[str, Any]


class Linker:
    """Finds the names in posts and links them to a KB. One `Linker` can serve many threads.

    Args:
        kb: A KB folder. By default `TWITE_KB`, else your own build, else the small built-in KB.
        method: "joint" (the default), "tweeki", "collective" or "prior" (the default if not English).
        tagger: "bundled" (the default), "dictionary" (if not English), "given", "hf:NAME" or "spacy:NAME".
        entities: A CSV file of your own entities and aliases, to lay over the KB.
        model: A model from `twite train`, for "joint" or "collective".
        min_confidence: Leave a name unlinked below this. By default, the method's own threshold.
        candidates: How many runners-up to list for each mention.
        explain: Whether to say why each mention came out as it did.
    """

    def __init__(
        self,
        kb: str | os.PathLike[str] | KnowledgeBase | None = None,
        *,
        method: str | None = None,
        tagger: str | None = None,
        entities: str | os.PathLike[str] | None = None,
        model: str | os.PathLike[str] | None = None,
        min_confidence: float | None = None,
        candidates: int = 0,
        explain: bool = False,
    ) -> None:
        self.kb = kb if isinstance(kb, KnowledgeBase) else KnowledgeBase(kb)
        if entities is not None:
            self.kb = Overlay(self.kb.folder, entities)
        # The trained models are English.
        self.method = method or ("joint" if self.kb.is_english else "prior")
        self.tagger = tagger or ("bundled" if self.kb.is_english else "dictionary")
        self._model, self._settings = model, _checked(Settings(min_confidence, candidates, explain))
        self._tagger = load_tagger(self.tagger)
        self._method = load_method(self.method, self.kb, self._tagger, self._settings, model)
        self._tokenize = Tokenizer(self.kb.frequencies)
        self._entity = lru_cache(20_000)(self.kb.entity)

    def with_options(
        self,
        *,
        method: str | None = None,
        tagger: str | None = None,
        min_confidence: float | None = None,
        candidates: int | None = None,
        explain: bool | None = None,
    ) -> Self:
        """A linker that shares this one's KB, and its options but for those given."""
        other = copy.copy(self)
        asked = zip(self._settings, (min_confidence, candidates, explain), strict=True)
        other._settings = _checked(Settings._make(old if new is None else new for old, new in asked))
        other.method, other.tagger = method or self.method, tagger or self.tagger
        other._model = self._model if other.method == self.method else None
        other._tagger = self._tagger if other.tagger == self.tagger else load_tagger(other.tagger)
        other._method = load_method(other.method, self.kb, other._tagger, other._settings, other._model)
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
        return batches_of((post for post in posts if post is not None), self._method.window)

    def link_batch(self, posts: Sequence[Post]) -> list[LinkedPost]:
        linked = [post.with_mentions([]) for post in posts]
        batch = Batch.of(posts, self.kb, self._tokenize)
        decisions = with_display_names(batch, self._method.decide(batch), self._settings)
        if isinstance(self.kb, Overlay):
            decisions = with_own_rules(batch, self.kb, decisions, self._settings)
        for decision in decisions:
            linked[decision.name.post].mentions.append(self._mention(batch, decision))
        return linked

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
        if self._settings.runners_up:
            others = [
                (self._entity(number), score)
                for number, score in ranked[is_linked:][: self._settings.runners_up]
            ]
            mention.candidates = [
                Candidate(each.qid, each.title, each.url, round(score, 3)) for each, score in others
            ]
        return mention


def _checked(settings: Settings) -> Settings:
    if settings.min_confidence is not None and not 0 <= settings.min_confidence <= 1:
        raise UsageError(f"the least confidence must be from 0 to 1, not {settings.min_confidence}")
    if settings.runners_up < 0:
        raise UsageError(f"the number of candidates must be 0 or more, not {settings.runners_up}")
    return settings


def _as_post(post: PostLike, number: int) -> Post:
    if isinstance(post, str):
        return Post(post, str(number))
    if isinstance(post, Post):
        return post if post.id is not None else msgspec.structs.replace(post, id=str(number))
    if not isinstance(post, LinkedPost | Mapping):
        raise UsageError(f"post {number} is a {type(post).__name__}; give a text, a Post or a dictionary")
    try:
        return msgspec.convert(post.to_dict() if isinstance(post, LinkedPost) else post, Record).as_post(
            number
        )
    except msgspec.ValidationError as error:
        raise UsageError(f"post {number}: {error}") from error
