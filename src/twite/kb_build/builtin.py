"""The built-in KB: the lists' entities, and those of the registries. The package build compiles it."""

import tempfile
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from twite.base import packaged
from twite.kb.kinds import TYPE_OF_KIND
from twite.kb_build.compile import compile_kb
from twite.kb_build.lists import AREAS, Listed, Lists, Row, items, read_lists, read_rows, type_of
from twite.text.folding import fold

# Where two have one entity, the earlier describes it.
_REGISTRIES = ("coordinates", "towns", "counties", "airports", "brands", "companies", "popular")
_SINGLE = {"qid": str, "description": str, "lat": float, "lon": float}
_SEVERAL = ("aliases", "handles", "websites", "tickers")
# A registry's popularity is on the scale of fame. These order the entities of one fame.
_CORE_LEAD, _DETAILS_LEAD, _REGISTRY_LEAD = 0.5, 0.3, 0.05
_AREA_POPULARITY = {"country": 2.5, "state": 1.2}

Entity = dict[str, Any]


class _Entities:
    def __init__(self, lists: Lists) -> None:
        self._lists = lists
        self.by_key = {listed.title: _from_list(listed) for listed in lists.entities}
        self._by_main_name: dict[str, Listed] = {}
        for listed in sorted(lists.entities, key=lambda listed: listed.fame):
            names = (listed.title, *listed.main_aliases)
            self._by_main_name |= dict.fromkeys(map(_name_key, names), listed)

    def add(self, row: Row) -> None:
        title, qid, type_ = self._lists.targets.get(row["title"], row["title"]), row.get("qid"), type_of(row)
        listed = self._lists.find(title, type_, qid)
        if not listed and (namesake := self._namesake(row)):
            # It is that entity under another title, or a namesake that could only take its links.
            if title and type_ == namesake.type == "LOC" and "lat" not in self.by_key[namesake.title]:
                listed = namesake
            else:
                return
        key = listed.title if listed else title or qid or ""
        entity = self.by_key.setdefault(key, {"title": title or None, "popularity": 0.0})
        if type_ and listed and listed.type != type_:
            return
        for column, convert in _SINGLE.items():
            if row.get(column) and not entity.get(column):
                entity[column] = convert(row[column])
        for column in _SEVERAL:
            entity[column] = entity.get(column, []) + items(row, column)
        popularity = float(row.get("popularity") or 0)
        if listed and listed.fame:
            entity["popularity"] += _REGISTRY_LEAD * min(popularity, 3) / 3
        else:
            entity["popularity"] = max(entity["popularity"], popularity)
        if not (listed and listed.kinds) and not entity.get("kind"):
            entity["type"] = entity.get("type") or type_
            entity["kind"] = row["kind"] if row.get("kind") in TYPE_OF_KIND else None

    def _namesake(self, row: Row) -> Listed | None:
        names = [row["title"]] if row["title"] else items(row, "aliases")
        found = (self._by_main_name.get(_name_key(name)) for name in names)
        return next((listed for listed in found if listed and type_of(row) in (None, listed.type)), None)


def _from_list(listed: Listed) -> Entity:
    # The lists say more about the better known.
    details = len(listed.main_aliases) + len(listed.other_aliases) + len(listed.related) + len(listed.handles)
    popularity = listed.fame + _CORE_LEAD * listed.is_core + _DETAILS_LEAD * details / (details + 5)
    return {
        "title": listed.title,
        "qid": listed.qid,
        "description": listed.description,
        "popularity": popularity,
    }


def _name_key(name: str) -> str:
    return fold(name.removeprefix("The "))


def compile_builtin_kb(out: Path = packaged.BUILTIN_KB, core_list: Path = packaged.CORE_LIST) -> None:
    lists = read_lists(core_list)
    found = _Entities(lists)
    for row in read_rows(AREAS):
        found.add(
            {"title": row["title"], "kind": row["kind"], "popularity": str(_AREA_POPULARITY[row["kind"]])}
        )
    for name in _REGISTRIES:
        for row in read_rows(packaged.BUILTIN_SOURCES / f"{name}.csv"):
            found.add(row)
    entities: list[Entity] = [
        {**found.by_key[key], "id": id_} for id_, key in enumerate(sorted(found.by_key))
    ]
    columns = ["id", "title", "type", "kind", "popularity", *_SINGLE, *_SEVERAL]
    ids = {entity["title"]: entity["id"] for entity in entities}
    aliases = [
        {"entity": entity["id"], "alias": name, "source": None}
        for entity in entities
        for name in entity.get("aliases", ())
    ] + [
        {"entity": ids[target], "alias": title, "source": "redirect"}
        for title, target in lists.targets.items()
        if target in ids
    ]
    with tempfile.TemporaryDirectory() as folder:
        table = pa.table({column: [entity.get(column) for entity in entities] for column in columns})
        pq.write_table(table, f"{folder}/entities.parquet")
        pq.write_table(pa.Table.from_pylist(aliases), f"{folder}/aliases.parquet")
        compile_kb(Path(folder), out, core_list=core_list)


if __name__ == "__main__":
    compile_builtin_kb()
