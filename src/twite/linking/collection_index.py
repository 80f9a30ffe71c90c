"""A collection, arranged for looking up spans and entities."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from twite.base.arrays import Floats, Ints, unit_rows
from twite.kb.kinds import KIND_NAMES, TYPE_NUMBERS
from twite.kb.store import KnowledgeBase
from twite.linking.collection import WHOLE, Collection
from twite.linking.short_forms import Short, event_tags, short_forms
from twite.text.folding import fold

# The entities that stand for the collection's topics, and those whose short forms it offers.
_TOPIC_ENTITIES, _SHORTENED, _SHORTENED_NEIGHBOURS = 256, 2500, 600
_OFFERS_A_KEY, _LEADING = 3, 12
# A page that this many others link to says nothing of them.
_MOST_IN_LINKS = 5000
_SHARPNESS = 12


class CollectionIndex:
    """Only sure links vouch for an entity, so that a doubtful one cannot spread."""

    def __init__(self, collection: Collection, kb: KnowledgeBase) -> None:
        self.collection, self.year, self._kb = collection, collection.year, kb
        self.links = {(key, entity): (likely, sure) for key, entity, likely, sure in collection.links}
        self.linked: dict[str, int] = defaultdict(int)
        self.sure: dict[int, int] = defaultdict(int)
        for key, entity, likely, sure in collection.links:
            self.linked[key] += likely
            if sure:
                self.sure[entity] += sure
        self._known = np.array(sorted(self.sure, key=lambda entity: (-self.sure[entity], entity)), np.int64)
        # The square root keeps one ubiquitous name from standing for the whole collection.
        weights = np.sqrt([self.sure[entity] for entity in self._known.tolist()])
        self._weights = weights / max(weights.sum(), 1)
        self._nearness: dict[int, tuple[float, float]] = {}

    @cached_property
    def offers(self) -> dict[str, dict[int, int]]:
        """By key, the entities that it may be short for, each with its `Short` bits."""
        neighbours, strengths = self._neighbours
        nearest = neighbours[np.argsort(-strengths, kind="stable")[:_SHORTENED_NEIGHBOURS]]
        is_person = self._kb.records(nearest)["type"] == TYPE_NUMBERS["PER"]
        entities = np.concatenate([self._known[:_SHORTENED], nearest[is_person]])
        offers: dict[str, dict[int, int]] = {}
        for entity, type_ in zip(entities.tolist(), self._kb.records(entities)["type"].tolist(), strict=True):
            for key, form in short_forms(
                self._kb.text("title", entity), is_person=type_ == TYPE_NUMBERS["PER"]
            ):
                if len(key) > 1 and (
                    len(offered := offers.setdefault(key, {})) < _OFFERS_A_KEY or entity in offered
                ):
                    offered[entity] = offered.get(entity, 0) | form
        for key, entity in self._event_tags():
            offers.setdefault(key, {entity: Short.PART})
        return offers

    def _event_tags(self) -> Iterator[tuple[str, int]]:
        """An event's hashtags also hold its place, in any order: #QatarWorldCup2022, #WorldCupQatar."""
        leading = self._known[:_LEADING].tolist()
        titles, types = (
            [self._kb.text("title", each) for each in leading],
            self._kb.records(np.array(leading, int))["type"],
        )
        places = [
            fold(title)
            for title, type_ in zip(titles, types.tolist(), strict=True)
            if type_ == TYPE_NUMBERS["LOC"]
        ]
        for entity, title in zip(leading, titles, strict=True):
            yield from ((key, entity) for key in event_tags(title, places))

    @cached_property
    def direction(self) -> Floats:
        """The mean topic of the collection's entities. It is short where they have little in common."""
        direction: Floats = (self._weights[:_TOPIC_ENTITIES, None] * unit_rows(self._topics)).sum(axis=0)
        return direction

    @cached_property
    def kind_shares(self) -> Floats:
        return np.bincount(self._kb.records(self._known)["kind"], self._weights, len(KIND_NAMES)).astype(
            np.float64
        )

    def link_strength(self, entities: Ints) -> Floats:
        """How much of the collection each entity's page links to."""
        neighbours, strengths = self._neighbours
        if not len(neighbours):
            return np.zeros(len(entities))
        at = np.searchsorted(neighbours, entities).clip(max=len(neighbours) - 1)
        return np.where(neighbours[at] == entities, strengths[at], 0)

    def nearness(self, entities: Ints) -> Floats:
        """How near each topic is to those of the collection's other entities: their mean, and the nearest."""
        if not len(self._known):
            return np.zeros((len(entities), 2))
        numbers, cache = entities.tolist(), self._nearness
        if len(cache) > 200_000:
            cache = self._nearness = {}
        if new := list(set(numbers).difference(cache)):
            cache.update(zip(new, self._measured(np.array(new)), strict=True))
        return np.array([cache[number] for number in numbers]).reshape(-1, 2)

    def _measured(self, entities: Ints) -> list[tuple[float, float]]:
        leading, topics = self._known[:_TOPIC_ENTITIES], self._kb.topics(entities).astype(np.float32)
        # Topics are small whole numbers, so their products are exact in any order.
        lengths = np.sqrt(np.outer((topics**2).sum(axis=1), (self._topics**2).sum(axis=1))) + 1
        cosines = topics @ self._topics.T / lengths
        weights = self._weights[:_TOPIC_ENTITIES].astype(np.float32) * (entities[:, None] != leading)
        total = weights.sum(axis=1) + 0.02
        nearest = np.log(((weights * np.exp(_SHARPNESS * cosines)).sum(axis=1) + 0.02) / total) / _SHARPNESS
        return list(zip(((weights * cosines).sum(axis=1) / total).tolist(), nearest.tolist(), strict=True))

    @cached_property
    def _topics(self) -> Floats:
        return self._kb.topics(self._known[:_TOPIC_ENTITIES]).astype(np.float32)

    @cached_property
    def _neighbours(self) -> tuple[Ints, Floats]:
        sources, weights = [np.zeros(0, np.int64)], [np.zeros(0)]
        for entity, weight in zip(self._known[: 2 * _TOPIC_ENTITIES].tolist(), self._weights, strict=False):
            if 0 < len(linking := self._kb.in_links(entity)) <= _MOST_IN_LINKS:
                sources.append(linking.astype(np.int64))
                weights.append(np.full(len(linking), weight / np.log(10 + len(linking)) * WHOLE))
        neighbours, place = np.unique(np.concatenate(sources), return_inverse=True)
        return neighbours, np.bincount(place, np.concatenate(weights), len(neighbours)).astype(np.float64)
