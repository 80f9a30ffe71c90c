"""The entities of a KB: their records, with a type and a kind for each, and their texts."""

from pathlib import Path

import duckdb
import numpy as np

from twite.base.arrays import Array
from twite.kb.kinds import TYPE_NUMBERS
from twite.kb.layout import NO_ENTITY
from twite.kb_build import nouns
from twite.kb_build.classes import ClassCategories
from twite.kb_build.coordinates import add_coordinates
from twite.kb_build.files import batches, entity_records
from twite.kb_build.nouns import UNKNOWN, Category
from twite.kb_build.title_types import CUES, guess_types, title_cues

_NUMBERS = f"""
    select coalesce(parent, {NO_ENTITY}) as parent, coalesce(anchors, 0) as anchors
    from entities
    left join (select title as qualifier, min(number) as parent from entities group by all) using (qualifier)
    left join (
        select number, least(sum(count), 4e9)::uinteger as anchors
        from given_aliases join numbers on id = entity
        where coalesce(source, 'anchor') = 'anchor' group by all
    ) using (number)
    order by number
"""


def write_entities(
    database: duckdb.DuckDBPyConnection, folder: Path, classes: ClassCategories, language: str
) -> Array:
    records = entity_records(database)
    for name, column in database.sql(_NUMBERS).fetchnumpy().items():
        records[name] = column
    _add_categories(database, records, classes, language == "en")
    add_coordinates(database, records)
    np.save(folder / "entities.npy", records)
    by_qid = np.argsort(records["qid"], kind="stable").astype(np.int32)
    np.save(folder / "by_qid.npy", by_qid[records["qid"][by_qid] > 0])
    return records


def _add_categories(
    database: duckdb.DuckDBPyConnection, records: Array, classes: ClassCategories, english: bool
) -> None:
    cues = np.zeros((len(records), CUES), np.int32)
    title_hints = np.zeros((len(records), 2), np.uint8)
    query = """select number, coalesce(title, ''), coalesce(type, core_type), kind, instance_of, infobox,
               core_description, description, abstract from entities order by number"""
    for batch in batches(database, query):
        numbers, titles, *columns = (column.to_pylist() for column in batch.columns)
        categories = []
        for title, type_, kind, instance_of, infobox, *descriptions, abstract in zip(
            titles, *columns, strict=True
        ):
            opinions = [classes.of_instance(instance_of) if instance_of else UNKNOWN]
            if english:
                opinions += [nouns.category_of_phrase(text) for text in (*descriptions, infobox) if text]
                opinions += [nouns.category_of_qualifier(title), nouns.category_of_abstract(abstract or "")]
            categories.append(_settle(type_, kind, opinions))
        records["type"][numbers], records["kind"][numbers] = np.array(categories).T
        cues[numbers] = [title_cues(title) for title in titles]
        if english:
            title_hints[numbers] = [
                nouns.category_of_phrase(title) if " " in title else UNKNOWN for title in titles
            ]
    unknown = records["type"] == 0
    records["type"][unknown] = guess_types(cues, records["type"], unknown)
    # A title's last word gives the kind of "Leeds Bradford Airport", but not of "Stephen King".
    hinted = (
        (records["kind"] == 0)
        & (title_hints[:, 0] == records["type"])
        & (records["type"] != TYPE_NUMBERS["PER"])
    )
    records["kind"][hinted] = title_hints[hinted, 1]


def _settle(stated_type: str | None, stated_kind: str | None, opinions: list[Category]) -> Category:
    """The first opinion of the type, then the first kind that fits that type."""
    opinions = [nouns.category_named(stated_kind), *opinions]
    type_ = TYPE_NUMBERS[stated_type] or next((opinion.type for opinion in opinions if opinion.type), 0)
    return Category(type_, next((each.kind for each in opinions if each.type == type_ and each.kind), 0))
