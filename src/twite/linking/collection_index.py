"""A collection, arranged for looking up spans and entities."""

from collections.abc import Iterator
from functools import cached_property
from itertools import repeat

import numpy as np

from twite.base.arrays import Floats, Ints, looked_up, unit_rows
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
        keys = sorted({*collection.uses, *collection.strangers, *(key for key, *_ in collection.links)})
        self._key_numbers = {key: number for number, key in enumerate(keys, 1)}
        rows = [(self._key_numbers[key], *rest) for key, *rest in sorted(collection.links)]
        key_numbers, entities, likely, sure = np.array(rows, np.int64).reshape(-1, 4).T
        self._pairs, self._of_pairs = key_numbers << 32 | entities, np.stack([likely, sure], axis=1) / WHOLE
        self._of_keys = np.zeros((len(keys) + 1, 5))
        self._of_keys[1:, :3] = np.reshape([collection.uses.get(key, (0, 0, 0)) for key in keys], (-1, 3))
        self._of_keys[:, 3] = np.bincount(key_numbers, likely, len(keys) + 1)
        self._of_keys[:, 2:4] /= WHOLE
        self._of_keys[1:, 4] = [collection.strangers.get(key, 0) for key in keys]
        self._vouched, place = np.unique(entities[sure > 0], return_inverse=True)
        totals = np.bincount(place, sure[sure > 0], len(self._vouched))
        order = np.argsort(-totals, kind="stable")
        self._known, self._of_entities = self._vouched[order], totals / WHOLE
        # The square root keeps one ubiquitous name from standing for the whole collection.
        weights = np.sqrt(totals[order])
        self._weights = weights / max(weights.sum(), 1)
        self._nearness: dict[int, complex] = {}

    def key_numbers(self, keys: list[str]) -> Ints:
        """0 for a key that the collection lacks."""
        return np.fromiter(map(self._key_numbers.get, keys, repeat(0)), np.int64, len(keys))

    def of_keys(self, key_numbers: Ints) -> Floats:
        """How often each is seen, capitalised, a name, linked, and part of a stranger's name."""
        return self._of_keys[key_numbers]

    def of_pairs(self, key_numbers: Ints, entities: Ints) -> Floats:
        """How often each key links to its entity: in all, and surely."""
        return looked_up(self._pairs, self._of_pairs, key_numbers << 32 | entities)

    def sure_links(self, entities: Ints) -> Floats:
        return looked_up(self._vouched, self._of_entities, entities)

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
        return looked_up(*self._neighbours, entities)

    def nearness(self, entities: Ints) -> Floats:
        """How near each topic is to those of the collection's other entities: their mean, and the nearest."""
        if not len(self._known):
            return np.zeros((len(entities), 2))
        numbers, cache = entities.tolist(), self._nearness
        if len(cache) > 200_000:
            cache = self._nearness = {}
        if new := list(set(numbers).difference(cache)):
            cache.update(zip(new, self._measured(np.array(new)), strict=True))
        pairs = np.fromiter(map(cache.__getitem__, numbers), np.complex128, len(numbers))
        return pairs.view(np.float64).reshape(-1, 2)

    def _measured(self, entities: Ints) -> list[complex]:
        """Each pair as one number, which is much quicker to gather than a tuple."""
        leading, topics = self._known[:_TOPIC_ENTITIES], self._kb.topics(entities).astype(np.float32)
        # Topics are small whole numbers, so their products are exact in any order.
        lengths = np.sqrt(np.outer((topics**2).sum(axis=1), (self._topics**2).sum(axis=1))) + 1
        cosines = topics @ self._topics.T / lengths
        weights = self._weights[:_TOPIC_ENTITIES].astype(np.float32) * (entities[:, None] != leading)
        total = weights.sum(axis=1) + 0.02
        nearest = np.log(((weights * np.exp(_SHARPNESS * cosines)).sum(axis=1) + 0.02) / total) / _SHARPNESS
        return list(map(complex, ((weights * cosines).sum(axis=1) / total).tolist(), nearest.tolist()))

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
