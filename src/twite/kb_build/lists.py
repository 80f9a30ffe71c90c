"""The core list and the model-written lists, merged so that one entity has one identity."""

import csv
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple

from twite.base import packaged
from twite.kb.kinds import TYPE_OF_KIND
from twite.kb_build.nouns import kinds_of_description
from twite.text.folding import fold, hangs_on_a_sign

Row = dict[str, str]
AREAS = packaged.BUILTIN_SOURCES / "areas.csv"
LOCAL_NAMES = packaged.BUILTIN_SOURCES / "local-names.csv"
# The kinds of core entities whose descriptions give none, or the wrong one.
_CORE_KINDS = packaged.BUILTIN_SOURCES / "core-kinds.csv"
_REDIRECTS = packaged.BUILTIN_SOURCES / "redirects.csv"
# An entity that only another language's list has is this much less famous in English posts.
_FAME_LOST_ABROAD = 2


class LocalName(NamedTuple):
    name: str
    language: str
    is_main: bool


_MANY_BEARERS = 5


@dataclass
class Listed:
    title: str
    type: str | None
    description: str | None
    is_core: bool = False
    qid: str | None = None
    fame: int = 0
    kinds: list[str] = field(default_factory=list)
    main_aliases: list[str] = field(default_factory=list)
    other_aliases: list[str] = field(default_factory=list)
    handles: list[str] = field(default_factory=list)
    websites: list[str] = field(default_factory=list)
    related: list[str] = field(default_factory=list)
    redirects: list[str] = field(default_factory=list)
    local_names: list[LocalName] = field(default_factory=list)
    local_fame: dict[str, int] = field(default_factory=dict)


def read_rows(path: Path) -> Iterator[Row]:
    with path.open(encoding="utf-8", newline="") as lines:
        yield from csv.DictReader(lines)


def items(row: Row, column: str) -> list[str]:
    return [item for item in row.get(column, "").split("|") if item]


def type_of(row: Row) -> str | None:
    """The column `kind` holds a type where no kind fits."""
    return row.get("type") or TYPE_OF_KIND.get(row.get("kind", ""), row.get("kind")) or None


class Lists:
    """The core list at `core_list`, the lists in the folder `written` beside it, and the world's areas."""

    def __init__(self, core_list: Path) -> None:
        written = core_list.with_name("written")
        self.entities: list[Listed] = []
        self._by_title: dict[str, Listed] = {}
        self._by_qid: dict[str, Listed] = {}
        self._by_spelling: dict[tuple[str, str | None], Listed] = {}
        self.targets = {row["title"]: row["target"] for row in read_rows(_REDIRECTS)}
        self._core_kinds = {row["title"]: items(row, "kinds") for row in read_rows(_CORE_KINDS)}
        for row in read_rows(core_list):
            self._add_core(row)
        vouched_for = {(id(entity), name) for entity in self.entities for name in entity.main_aliases}
        for path in [*sorted(written.glob("*.csv")), AREAS]:
            for row in read_rows(path):
                self._add_names(self._entity_of(row), row)
        for path in sorted(written.glob("*/*.csv")):
            for row in read_rows(path):
                entity = self._add_local(row, path.parent.name)
                entity.fame = entity.fame or max(int(row["fame"]) - _FAME_LOST_ABROAD, 1)
        for row in read_rows(LOCAL_NAMES):
            self._add_local(row, row["language"])
        for title, target in self.targets.items():
            if target in self._by_title:
                self._add_title(self._by_title[target], title)
        self._demote_taken_names(vouched_for)

    def find(self, title: str, type_: str | None = None, qid: str | None = None) -> Listed | None:
        title = self.targets.get(title, title)
        return (
            self._by_title.get(title)
            or self._by_qid.get(qid or "")
            or self._by_spelling.get((_spelling(title), type_))
        )

    def _add_core(self, row: Row) -> None:
        entity = self._new(row["title"], row)
        entity.is_core, entity.qid = True, row["qid"] or None
        read = kinds_of_description(row["description"], row["type"])
        entity.kinds = self._core_kinds.get(entity.title, read)
        self._by_qid |= {entity.qid: entity} if entity.qid else {}
        self._add_names(entity, row)

    def _new(self, title: str, row: Row) -> Listed:
        entity = Listed(title, type_of(row), row.get("description") or None)
        self.entities.append(entity)
        self._by_title[title] = entity
        self._by_spelling.setdefault((_spelling(title), entity.type), entity)
        return entity

    def _entity_of(self, row: Row) -> Listed:
        title, kind, qid = row["title"], row["kind"], row.get("qid")
        entity = self.find(title, type_of(row), qid) or self._new(self.targets.get(title, title), row)
        for each in (title, *items(row, "redirects")):
            self._add_title(entity, each)
        if qid and not entity.qid:
            entity.qid, self._by_qid[qid] = qid, entity
        if TYPE_OF_KIND.get(kind) == entity.type:
            _extend(entity.kinds, [kind])
        for column in ("handles", "websites", "related"):
            _extend(getattr(entity, column), items(row, column))
        return entity

    def _add_title(self, entity: Listed, title: str) -> None:
        if title not in self._by_title:
            self._by_title[title] = entity
            entity.redirects.append(title)

    def _add_names(self, entity: Listed, row: Row) -> None:
        entity.fame = max(entity.fame, int(row.get("fame", 0)))
        for column in ("main_aliases", "other_aliases", "handles"):
            _extend(getattr(entity, column), items(row, column))

    def _add_local(self, row: Row, language: str) -> Listed:
        entity, fame = self._entity_of(row), int(row["fame"])
        entity.local_fame[language] = max(entity.local_fame.get(language, 0), fame)
        for column in ("main_aliases", "other_aliases"):
            entity.local_names += [
                LocalName(name, language, column == "main_aliases") for name in items(row, column)
            ]
        return entity

    def _demote_taken_names(self, vouched_for: set[tuple[int, str]]) -> None:
        """Outside the core list, a name or handle that a more famous entity has is that entity's."""
        best_fame: dict[str, int] = {}
        owners: dict[str, Listed] = {}
        for entity in sorted(self.entities, key=lambda entity: (-entity.is_core, -entity.fame)):
            for key in map(fold, (entity.title, *entity.main_aliases)):
                best_fame[key] = max(best_fame.get(key, 0), entity.fame)
            entity.handles = [
                handle
                for handle in entity.handles
                if owners.setdefault(handle.lower(), entity) is entity or entity.is_core
            ]
        bearers = Counter(entity.title.partition(" ")[0] for entity in self.entities if entity.type == "PER")
        for entity in self.entities:
            taken = [
                name
                for name in entity.main_aliases
                if ((id(entity), name) not in vouched_for and best_fame[fold(name)] > entity.fame)
                # Nobody owns a common first name.
                or (
                    entity.type == "PER"
                    and entity.title.startswith(f"{name} ")
                    and bearers[name] >= _MANY_BEARERS
                )
            ]
            entity.main_aliases = [name for name in entity.main_aliases if name not in taken]
            _extend(entity.other_aliases, taken)


@cache
def read_lists(core_list: Path) -> Lists:
    return Lists(core_list)


def _spelling(title: str) -> str:
    """Equal for titles that differ only in punctuation, accents or case. In one word, these may matter."""
    return fold(title) if " " in title and not hangs_on_a_sign(title) else title


def _extend(values: list[str], more: list[str]) -> None:
    values += [value for value in dict.fromkeys(more) if value not in values]
