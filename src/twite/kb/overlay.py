"""A user's own entities and aliases, laid over a KB with no rebuild.

They are numbered after the KB's, and look to the models like entries of the core list.
"""

import copy
import os
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

import marisa_trie
import numpy as np

from twite.base.arrays import Array, Bools, Ints, bounds_of, expand
from twite.errors import TwiteError
from twite.kb.kinds import KIND_NUMBERS, TYPE_NUMBERS, TYPE_OF_KIND
from twite.kb.layout import LONGEST_KEY, NO_ENTITY, SENSE, Flag
from twite.kb.own_entities import OwnRow, read_own_rows
from twite.kb.sieve import Sieve
from twite.kb.store import NO_ALIAS, Entity, KnowledgeBase, merged_prefixes
from twite.kb.suggestions import loosely_titled, similar_titles
from twite.reading.lines import at_line
from twite.text.folding import (
    count_words,
    fold,
    handle_key,
    hangs_on_a_sign,
    ticker_key,
    unescape,
    word_count_bit,
)
from twite.text.frequencies import WordFrequencies
from twite.text.pieces import topics_of_texts

_RANK, _FAME = 2_000, 4
# The part of an alias's prior that the user's own senses get.
_OWN_SHARE = 0.8


class _Rule(NamedTuple):
    action: str
    alias: str
    spelling: str | None  # set if the rule is case-sensitive
    entity: int | None
    line: int


class Overlay(KnowledgeBase):
    def __init__(self, base: KnowledgeBase, path: str | os.PathLike[str]) -> None:
        super().__init__(base.files)
        # Rules never stack on another overlay's.
        self._base: KnowledgeBase = base._base if isinstance(base, Overlay) else base
        self.language = base.language
        self._own: list[tuple[Entity, str]] = []
        self._own_numbers: dict[str, int] = {}
        rules: dict[str, list[_Rule]] = defaultdict(list)
        for line, row in read_own_rows(os.fspath(path)):
            with at_line(os.fspath(path), line):
                for rule in self._rules_of(row, line):
                    _check_against(rule, rules[_key(rule.alias)])
                    rules[_key(rule.alias)].append(rule)
        self._records = _records([entity for entity, _ in self._own], self.entities)
        self._own_topics = topics_of_texts(
            [f"{entity.title} {entity.kind or ''} {text}" for entity, text in self._own]
        )
        self._rules = rules
        self._index(rules)

    def _new_view(self, code: str) -> KnowledgeBase:
        view = copy.copy(self)
        view._base, view.language, view._views = self._base.in_language(code), code, {}
        view._index(self._rules)
        return view

    @property
    def frequencies(self) -> WordFrequencies:
        return self._base.frequencies

    def _rules_of(self, row: OwnRow, line: int) -> list[_Rule]:
        entity, is_new = self._entity_of(row)
        if not row.aliases and not (is_new and row.action != "forbid"):
            raise TwiteError(
                "the row names no aliases" + ("" if entity is None else ", and its entity is already known")
            )
        if entity is None and row.action != "forbid":
            raise TwiteError("the row needs a title, qid or id, to say which entity its aliases mean")
        names = [(row.action, alias) for alias in row.aliases]
        if is_new and row.title and not (row.aliases and hangs_on_a_sign(row.title)):
            names.append((row.action if not row.aliases else "add", row.title))
        return [
            _Rule(action, alias, _spelling(alias) if row.case_sensitive else None, entity, line)
            for action, alias in names
        ]

    def _entity_of(self, row: OwnRow) -> tuple[int | None, bool]:
        """The row's entity, and whether the row brings it into being."""
        if row.id is None:
            by_qid = self._base.by_qid(row.qid) if row.qid else None
            by_title = self._base.by_title(row.title) if row.title else None
            if by_qid is None and by_title is not None and row.qid and self._base.entity(by_title).qid:
                by_title = None  # a namesake of the item that the row means
            if by_qid is not None and by_title not in (None, by_qid):
                raise TwiteError(f"{row.qid} is {self._base.entity(by_qid).title}, not {row.title}")
            if (known := by_title if by_qid is None else by_qid) is not None:
                return known, False
        handle = row.id or row.qid or row.title
        if handle is None or handle in self._own_numbers:
            number = self._own_numbers.get(handle or "")
            if number is not None and row.id and row.title and row.title != self.entity(number).title:
                raise TwiteError(f"the id {row.id} already belongs to {self.entity(number).title}")
            return number, False
        if not (row.id or row.qid):
            return self._nearly_titled(handle), False
        if not row.title:
            raise TwiteError(f"{handle} is a new entity, so it needs a title")
        type_ = row.type or TYPE_OF_KIND.get(row.kind or "")
        url = row.url or (row.qid and f"https://www.wikidata.org/wiki/{row.qid}")
        self._own.append(
            (
                Entity(row.title, row.qid, url, type_, row.kind, row.lat, row.lon, row.id),
                row.description or "",
            )
        )
        number = self._own_numbers[handle] = len(self.entities) + len(self._own) - 1
        self._own_numbers.setdefault(row.title, number)
        return number, True

    def _nearly_titled(self, title: str) -> int:
        if (number := loosely_titled(self._base, title)) is not None:
            return number
        similar = " or ".join(map(repr, similar_titles(self._base, title)))
        advice = f"did you mean {similar}? If not," if similar else "check it with `twite kb lookup`, or"
        raise TwiteError(f"the KB has no entity titled {title!r}; {advice} give it an id to add it")

    def _index(self, rules: dict[str, list[_Rule]]) -> None:
        """An alias for each key, numbered by the trie, and one more for each case-sensitive spelling."""
        self._own_keys = marisa_trie.Trie(rules)
        self._own_sieve = Sieve(self._own_keys)
        first = len(self.aliases)
        variants: list[tuple[str, str | None]] = [
            (key, None) for key in sorted(rules, key=self._own_keys.key_id)
        ]
        variants += [
            (key, each)
            for key in rules
            for each in dict.fromkeys(rule.spelling for rule in rules[key])
            if each
        ]
        self._spelled = {
            (first + self._own_keys[key], each): alias for alias, (key, each) in enumerate(variants, first)
        }
        self.pins: dict[int, int] = {}
        self.additions: dict[int, tuple[int, float]] = {}
        senses = []
        for alias, (key, spelling) in enumerate(variants, first):
            holding = [rule for rule in rules[key] if rule.spelling in (None, spelling)]
            # A rule for one spelling comes before a rule for all.
            holding.sort(key=lambda rule: rule.spelling is not None)
            senses.append(
                _senses_under(holding, self._base.senses_of(np.array([self._base.alias_number(key)]))[0])
            )
            if any(rule.action == "pin" for rule in holding) and len(senses[-1]):
                self.pins[alias] = int(senses[-1]["entity"][0])
            elif len(senses[-1]) and senses[-1]["entity"][0] >= len(self.entities):
                self.additions[alias] = int(senses[-1]["entity"][0]), float(senses[-1]["prior"][0])
        self._own_senses = np.concatenate([self.senses[:0], *senses])
        self._own_bounds = bounds_of([len(each) for each in senses])
        self._own_anchors = np.array([each["anchors"].sum() for each in senses], np.int64)

    def entity(self, number: int) -> Entity:
        return (
            super().entity(number)
            if number < len(self.entities)
            else self._own[number - len(self.entities)][0]
        )

    def records(self, numbers: Ints) -> Array:
        return _merged(numbers, len(self.entities), super().records, self._records)

    def ranks(self, numbers: Ints) -> Ints:
        is_own = numbers >= len(self.entities)
        return np.where(is_own, _RANK, self._base.ranks(numbers * ~is_own))

    def topics(self, numbers: Ints) -> Array:
        return _merged(numbers, len(self.entities), super().topics, self._own_topics)

    def text(self, column: str, number: int) -> str:
        if number < len(self.entities):
            return super().text(column, number)
        entity, description = self._own[number - len(self.entities)]
        return {"title": entity.title or "", "description": description, "words": description.lower()}.get(
            column, ""
        )

    def alias_number(self, key: str) -> int:
        own = self._own_keys.get(key)
        return self._base.alias_number(key) if own is None else len(self.aliases) + int(own)

    def prefixes(self, letters: str) -> Iterable[tuple[str, int]]:
        return merged_prefixes(self._base.prefixes(letters), self._own_keys, len(self.aliases), letters)

    @property
    def sieves(self) -> list[Sieve]:
        return [*self._base.sieves, self._own_sieve]

    def as_written(self, alias: int, text: str) -> int:
        if alias < len(self.aliases):
            return alias
        alias = self._spelled.get((alias, _spelling(text)), alias)
        first, end = self._own_bounds[alias - len(self.aliases) :][:2]
        return alias if end > first else NO_ALIAS

    def anchors_of(self, aliases: Ints) -> Ints:
        return _merged(aliases, len(self.aliases), super().anchors_of, self._own_anchors)

    def senses_of(self, aliases: Ints, most: int | Ints = 1 << 31) -> tuple[Array, Ints]:
        is_own = aliases >= len(self.aliases)
        senses, owner = super().senses_of(np.where(is_own, NO_ALIAS, aliases), most)
        if not is_own.any():
            return senses, owner
        own = np.where(is_own, aliases - len(self.aliases), 0)
        sizes = np.minimum(self._own_bounds[own + 1] - self._own_bounds[own], most) * is_own
        rows, own_owner = expand(self._own_bounds[own], sizes)
        owners = np.concatenate([owner, own_owner])
        order = np.argsort(owners, kind="stable")
        return np.concatenate([senses, self._own_senses[rows]])[order], owners[order]

    def in_links(self, number: int) -> Ints:
        return super().in_links(number) if number < len(self.entities) else np.zeros(0, np.int32)

    def links_to(self, sources: Ints, targets: Ints) -> Bools:
        is_known = targets < len(self.entities)
        found: Bools = is_known & super().links_to(sources, targets * is_known)
        return found


def _merged(numbers: Ints, first_own: int, of_base: Callable[[Ints], Array], own: Array) -> Array:
    is_own = numbers >= first_own
    values = of_base(numbers * ~is_own)
    values[is_own] = own[numbers[is_own] - first_own]
    return values


def _key(alias: str) -> str:
    key = handle_key(alias) if alias[0] == "@" else ticker_key(alias) if alias[0] == "$" else fold(alias)
    if not 0 < len(key.lstrip("@$")) <= LONGEST_KEY:
        raise TwiteError(f"the alias {alias!r} must have from 1 to {LONGEST_KEY} letters or digits")
    if hangs_on_a_sign(alias):
        raise TwiteError(f"the alias {alias!r} cannot be told from {key!r}, since signs are ignored")
    return key


def _spelling(text: str) -> str:
    """Case is all that a case-sensitive rule adds, so spaces and punctuation still do not count."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFC", unescape(text))))


def _check_against(rule: _Rule, earlier: list[_Rule]) -> None:
    for other in earlier:
        pin, rest = (rule, other) if rule.action == "pin" else (other, rule)
        is_pinned_elsewhere = rest.action == "pin" and rest.entity != pin.entity
        is_forbidden = rest.action == "forbid" and rest.entity in (None, pin.entity)
        if pin.action == "pin" and other.spelling == rule.spelling and (is_pinned_elsewhere or is_forbidden):
            raise TwiteError(f"this contradicts line {other.line}, on the alias {rule.alias!r}")


def _records(entities: list[Entity], like: Array) -> Array:
    records = np.zeros(len(entities), like.dtype)
    records[["parent", "lat", "lon", "fame"]] = (NO_ENTITY, np.nan, np.nan, _FAME)
    records["type"] = [TYPE_NUMBERS[entity.type] for entity in entities]
    records["kind"] = [KIND_NUMBERS[entity.kind] for entity in entities]
    records["title_words"] = [min(count_words(entity.title or ""), 255) for entity in entities]
    return records


def _senses_under(rules: list[_Rule], senses: Array) -> Array:
    """An alias's senses once the rules are applied, in order."""
    own: dict[int, tuple[object, ...]] = {}
    pinned = None
    for action, alias, _, entity, _ in rules:
        if action == "forbid":
            senses = senses[(senses["entity"] != entity) & (entity is not None)]
            own = {each: sense for each, sense in own.items() if entity not in (None, each)}
        elif entity is not None:
            own[entity] = _own_sense(entity, alias)
            pinned = entity if action == "pin" else pinned
    if pinned in own:
        return np.array([own[pinned or 0]], SENSE)
    added, senses = np.array(list(own.values()), SENSE), senses[~np.isin(senses["entity"], list(own))]
    added["prior"] = _OWN_SHARE / max(len(added), 1)
    senses["prior"] *= (1 - _OWN_SHARE) / max(senses["prior"].sum(), 1e-9)
    merged = np.concatenate([added, senses])
    merged["prior"] /= max(merged["prior"].sum(), 1e-9)
    return merged[np.argsort(-merged["prior"], kind="stable")]


def _own_sense(entity: int, alias: str) -> tuple[object, ...]:
    written = Flag.SEEN_UPPER if alias.isupper() else Flag.SEEN_CAPITALISED
    source = {"@": Flag.HANDLE, "$": Flag.CORE_MAIN}.get(
        alias[0], Flag.CORE_MAIN | Flag.TITLE | Flag.REDIRECT
    )
    return (entity, 0, 1.0, source | written, word_count_bit(alias), 0)
