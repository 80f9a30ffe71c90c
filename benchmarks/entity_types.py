"""How often the KB's types agree with the core list, when the build has not seen that list.

python -m benchmarks.entity_types

Half of the core list may guide the rules; the other half is only ever counted.
"""

import csv
import tempfile
from pathlib import Path

import duckdb

from training.datasets import stable_hash
from training.paths import SHARED
from twite.base import packaged
from twite.kb.kinds import TYPE_NAMES
from twite.kb_build.classes import ClassCategories
from twite.kb_build.entities import write_entities
from twite.kb_build.ranking import load_core_list, number_entities
from twite.kb_build.tables import open_tables


def types_without_core_list() -> dict[str, str | None]:
    with tempfile.TemporaryDirectory() as folder, duckdb.connect(f"{folder}/types.duckdb") as database:
        open_tables(database, SHARED / "kb")
        load_core_list(database, packaged.CORE_LIST, wanted=False)
        number_entities(database)
        classes = ClassCategories(database.sql("from given_classes").fetchall())
        records = write_entities(database, Path(folder), classes, "en")
        titles = database.sql("select title from entities order by number").fetchall()
    return {
        title: TYPE_NAMES[type_] for (title,), type_ in zip(titles, records["type"].tolist(), strict=True)
    }


def main() -> None:
    types = types_without_core_list()
    with packaged.CORE_LIST.open(encoding="utf-8") as lines:
        held_out = [row for row in csv.DictReader(lines) if stable_hash(row["title"]) % 2]
    typed = [row for row in held_out if types[row["title"]]]
    right = sum(types[row["title"]] == row["type"] for row in typed)
    print(f"Held-out core entities: {len(held_out):,}")
    print(f"Right, of those given a type: {right / len(typed):.1%}")
    print(f"Left unknown: {1 - len(typed) / len(held_out):.1%}")
    print(f"Left unknown in the whole sample KB: {list(types.values()).count(None) / len(types):.1%}")


if __name__ == "__main__":
    main()
