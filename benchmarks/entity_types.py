"""How often types and kinds agree with the lists, when a build has not seen them.

python -m benchmarks.entity_types

The second figures come from a title and a short description alone, as in a quick build.
"""

import tempfile
from pathlib import Path

import duckdb

from training.paths import SHARED
from twite.base import packaged
from twite.kb.kinds import KIND_NAMES, TYPE_NAMES
from twite.kb_build.classes import ClassCategories
from twite.kb_build.entities import write_entities
from twite.kb_build.lists import read_lists
from twite.kb_build.ranking import load_core_list, number_entities
from twite.kb_build.tables import open_tables

Categories = dict[str, tuple[str | None, str | None]]
_EVIDENCE = {"All the evidence": "*", "Descriptions alone": "id, title, description"}


def categories_without_lists(columns: str) -> Categories:
    """Of the sample KB's entities that have a description."""
    with tempfile.TemporaryDirectory() as folder, duckdb.connect(f"{folder}/types.duckdb") as database:
        entities = database.read_parquet(str(SHARED / "kb" / "entities.parquet"))
        entities.filter("description is not null").select(columns).write_parquet(f"{folder}/entities.parquet")
        open_tables(database, Path(folder))
        load_core_list(database, packaged.CORE_LIST, wanted=False)
        number_entities(database)
        classes = ClassCategories(database.read_parquet(str(SHARED / "kb" / "classes.parquet")).fetchall())
        records = write_entities(database, Path(folder), classes, "en")
        titles = database.sql("select title from entities order by number").fetchall()
    return {
        title: (TYPE_NAMES[type_], KIND_NAMES[kind])
        for (title,), (type_, kind) in zip(titles, records[["type", "kind"]].tolist(), strict=True)
    }


def main() -> None:
    for name, columns in _EVIDENCE.items():
        found = categories_without_lists(columns)
        listed = [entity for entity in read_lists(packaged.CORE_LIST).entities if entity.title in found]
        types = [(found[entity.title][0], [entity.type]) for entity in listed]
        kinds = [(found[entity.title][1], entity.kinds) for entity in listed if entity.kinds]
        print(f"{name}, {len(listed):,} listed entities")
        for what, pairs in (("type", types), ("kind", kinds)):
            agree = [given in right for given, right in pairs if given]
            print(f"  {len(agree) / len(pairs):.1%} get a {what}, and {sum(agree) / len(agree):.1%} agree")


if __name__ == "__main__":
    main()
