"""Labelled posts with their candidates, as a tagger that has not seen them proposes, in many settings."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import msgspec
import numpy as np

from training import datasets
from training.datasets import Example
from training.paths import fold_tagger
from training.posts_alone import as_read_alone
from twite.base.arrays import Array, Ints
from twite.config import Config
from twite.kb.kinds import KIND_NUMBERS
from twite.kb.layout import ATTESTED, Flag
from twite.kb.store import KnowledgeBase
from twite.linking.candidates import Candidates, open_candidates
from twite.linking.collection import NO_COLLECTION, Collection
from twite.linking.collection_index import CollectionIndex
from twite.linking.methods.joint.method import JointMethod
from twite.linking.methods.joint.ranker import Ranker
from twite.linking.pipeline import Pipeline
from twite.linking.taggers.bundled import BundledTagger
from twite.records import Post, Span
from twite.text.languages import TRAINED

_RAW_BATCH, _RAW_BATCHES = 200, 8


class Chunk(NamedTuple):
    """Posts of one source, fold and language, and the collection that they are linked in."""

    examples: Sequence[Example]
    kb: KnowledgeBase
    collection: Collection = NO_COLLECTION

    def candidates(self) -> Candidates:
        first = self.examples[0]
        posts = [example.post for example in self.examples]
        batch = _pipeline(self.kb, first.post.lang).batch(posts, CollectionIndex(self.collection, self.kb))
        return open_candidates(batch, _tagger(first).read(batch))


def groups_of(examples: Sequence[Example], kb: KnowledgeBase) -> list[list[Example]]:
    groups = defaultdict(list)
    for example in examples:
        groups[example.source, datasets.fold_of(example), example.post.lang].append(
            with_kb_titles(example, kb)
        )
    return list(groups.values())


class Observer:
    """Makes the collections that a user's file might give, with a ranker that needs none."""

    def __init__(self, ranker: Ranker, kb: KnowledgeBase) -> None:
        self._ranker, self._kb = ranker, kb
        self._raw: dict[str, list[Collection]] = {}

    def of_posts(self, posts: Sequence[Post], like: Example) -> Collection:
        batch = _pipeline(self._kb, like.post.lang).batch(posts, CollectionIndex(NO_COLLECTION, self._kb))
        return JointMethod(_tagger(like), Config(), self._ranker).observe(batch)

    def of_source(self, like: Example) -> list[Collection]:
        """Batches of the unlabelled posts of an example's source."""
        if like.source not in self._raw:
            labelled = {
                e.post.id
                for name in (datasets.RECENT_ENGLISH, datasets.RECENT_OTHER)
                for e in datasets.recent(name)
            }
            posts = [
                post
                for id_, post in datasets.collections().get(like.source, {}).items()
                if id_ not in labelled
            ]
            posts = random.Random(0).sample(posts, min(len(posts), _RAW_BATCH * _RAW_BATCHES))
            starts = range(0, len(posts), _RAW_BATCH)
            self._raw[like.source] = [self.of_posts(posts[at : at + _RAW_BATCH], like) for at in starts]
        return self._raw[like.source]

    def whole(self, examples: Sequence[Example], *, unrelated: Sequence[Example] = ()) -> Chunk:
        """In the collection of their own source, or else among one batch each of other sources."""
        own = self.of_posts([example.post for example in examples], examples[0])
        more = [each for like in unrelated for each in self.of_source(like)[:1]] or self.of_source(
            examples[0]
        )
        return Chunk(examples, self._kb, Collection.of([own, *more]))

    def varied(self, groups: Sequence[list[Example]], chance: random.Random) -> Iterator[Chunk]:
        """Alone, in small and large files on one topic, and in mixed files."""
        recent = [group[0] for group in groups if group[0].source in datasets.collections()]
        for group in groups:
            waiting = chance.sample(group, len(group))
            while waiting:
                size = chance.choice((25, 100, 150, 200, 300))
                examples, waiting = waiting[:size], waiting[size:]
                if chance.random() < 0.28 or examples[0].source == "written":
                    yield read_alone(examples, self._kb)
                    continue
                raw = self.of_source(examples[0])
                is_mixed = chance.random() < 0.3
                parts = chance.sample(
                    raw, min(len(raw), chance.choice((0, 0, 1) if is_mixed else (0, 2, 5, 8, 8, 8)))
                )
                if is_mixed:
                    parts += [
                        part
                        for like in chance.sample(recent, chance.choice((5, 8, 20)))
                        for part in self.of_source(like)[:1]
                    ]
                # In a large file, most posts are not in the sample.
                if not parts or chance.random() < 0.6:
                    parts.append(self.of_posts([example.post for example in examples], examples[0]))
                yield Chunk(examples, self._kb, Collection.of(parts))


class WithoutAnchors(KnowledgeBase):
    """The same KB as a quick build would know it, which has few anchors or none."""

    def anchors_of(self, aliases: Ints) -> Ints:
        return np.zeros(len(aliases), np.int64)

    def senses_of(self, aliases: Ints, most: int | Ints = 1 << 31) -> tuple[Array, Ints]:
        senses, owner = super().senses_of(aliases, most)
        is_anchor = senses["flags"] & ATTESTED == Flag.ANCHOR
        senses["flags"] = (
            senses["flags"] & ~np.uint16(Flag.ANCHOR | Flag.SEEN_LOWER) | is_anchor * Flag.REDIRECT
        )
        senses["anchors"] = senses["lower_case"] = 0
        return senses, owner


def read_alone(examples: Sequence[Example], kb: KnowledgeBase) -> Chunk:
    return Chunk([as_read_alone(each, kb) for each in examples], kb)


@cache
def _pipeline(kb: KnowledgeBase, language: str | None) -> Pipeline:
    return Pipeline(kb.in_language(language or "en"), TRAINED[language or "en"])


def _tagger(example: Example) -> BundledTagger:
    return BundledTagger(fold_tagger("other" if example.post.lang else "english", datasets.fold_of(example)))


def with_kb_titles(example: Example, kb: KnowledgeBase) -> Example:
    """With titles as the KB has them, and without links to common nouns: the product links names."""
    spans = []
    for span in example.post.mentions:
        number = _entity_titled(kb, span.title) if span.title else None
        text = example.post.text[span.start : span.end]
        if number is None:
            spans.append(span)
        elif not (datasets.is_public_gold(example) and _is_common_noun(kb, number, text)):
            spans.append(Span(span.start, span.end, span.type, None, kb.text("title", number), span.also))
    return replace(example, post=msgspec.structs.replace(example.post, mentions=spans))


@cache
def _entity_titled(kb: KnowledgeBase, title: str) -> int | None:
    """The sample KB keeps some redirects as entities: prefer the core entity that they lead to."""
    number, senses = kb.by_title(title), kb.lookup(title)
    redirected = senses["entity"][
        (senses["flags"] & Flag.REDIRECT > 0) & (kb.entities["fame"][senses["entity"]] > 0)
    ]
    is_stray = number is not None and not kb.entities["fame"][number] and not kb.entities["qid"][number]
    return int(redirected[0]) if is_stray and len(redirected) else number


def _is_common_noun(kb: KnowledgeBase, entity: int, text: str) -> bool:
    senses = kb.lookup(kb.text("title", entity))
    is_lower = (senses["lower_case"][senses["entity"] == entity] > 40).any()
    is_concept = kb.entities["kind"][entity] == KIND_NUMBERS["concept"]
    return bool(not kb.entities["fame"][entity] and (is_lower or (is_concept and text.islower())))
