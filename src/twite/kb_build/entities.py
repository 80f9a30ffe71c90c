"""The entities of a KB: their records, with a type and a kind for each, and their texts."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import duckdb
import numpy as np

from twite.base.arrays import Array
from twite.kb.kinds import KIND_NUMBERS, TYPE_NUMBERS, TYPE_OF_KIND
from twite.kb.layout import NO_ENTITY
from twite.kb_build import nouns
from twite.kb_build.classes import ClassCategories
from twite.kb_build.files import batches, entity_records, memory_released
from twite.kb_build.nouns import Category
from twite.kb_build.places import locate_places
from twite.kb_build.title_types import CUES, guess_types, title_cues

_PERSON = TYPE_NUMBERS["PER"]
# The lists' descriptions are topical, and what they say of kinds is in `core_kinds` already.
_EVIDENCE = """
    select number, coalesce(title, ''), coalesce(type, core_type),
           list_filter(list_concat([kind], core_kinds, other_kinds), lambda name: name is not null),
           instance_of, infobox, nullif(description, core_description), abstract
    from entities
"""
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
    locate_places(database, records, language == "en")
    np.save(folder / "entities.npy", records)
    by_qid = np.argsort(records["qid"], kind="stable").astype(np.int32)
    np.save(folder / "by_qid.npy", by_qid[records["qid"][by_qid] > 0])
    return records


def _add_categories(
    database: duckdb.DuckDBPyConnection, records: Array, classes: ClassCategories, english: bool
) -> None:
    cues = np.zeros((len(records), CUES), np.int32)
    kinds = np.zeros(len(records), np.uint64)
    for batch in batches(database, _EVIDENCE):
        numbers, titles, *columns = (column.to_pylist() for column in batch.columns)
        settled = []
        for title, type_, stated, instance_of, infobox, description, abstract in zip(
            titles, *columns, strict=True
        ):
            opinions = chain(
                map(nouns.category_named, stated),
                [classes.of_instance(instance_of)] if instance_of else (),
                _read_opinions(title, description, infobox, abstract) if english else (),
            )
            category = _settle(TYPE_NUMBERS[type_], opinions)
            settled.append((*category, _other_kinds(category.type, stated, description if english else None)))
        records["type"][numbers], records["kind"][numbers], kinds[numbers] = np.array(settled).T
        cues[numbers] = [title_cues(title) for title in titles]
    unknown = records["type"] == 0
    with memory_released(database):
        records["type"][unknown] = guess_types(cues, records["type"], unknown)
    if english:
        _add_kinds_from_titles(database, records)
    records["kinds"] = (kinds | np.uint64(1) << records["kind"]) & ~np.uint64(1)


def _read_opinions(
    title: str, description: str | None, infobox: str | None, abstract: str | None
) -> Iterator[Category]:
    if description:
        yield nouns.category_of_description(description)
    if infobox:
        yield nouns.category_of_phrase(infobox)
    yield nouns.category_of_qualifier(title)
    if abstract:
        yield nouns.category_of_abstract(abstract)


def _settle(type_: int, opinions: Iterable[Category]) -> Category:
    """The stated type or else the first opinion of it, and the first kind that fits that type."""
    for opinion in opinions:
        type_ = type_ or opinion.type
        if opinion.kind and opinion.type == type_:
            return opinion
    return Category(type_, 0)


def _other_kinds(type_: int, stated: list[str], description: str | None) -> int:
    """A bit for each stated kind that fits the type, and for each role that a person's description lists."""
    kinds = {KIND_NUMBERS[name] for name in stated if TYPE_NUMBERS[TYPE_OF_KIND[name]] == type_}
    if description and type_ == _PERSON:
        kinds.update(nouns.roles_in(description))
    return sum(1 << kind for kind in kinds)


def _add_kinds_from_titles(database: duckdb.DuckDBPyConnection, records: Array) -> None:
    """A title's last word gives the kind of "Leeds Bradford Airport", but not of "Stephen King"."""
    lacking = (records["kind"] == 0) & (records["type"] != 0) & (records["type"] != _PERSON)
    for batch in batches(database, "select number, title from entities where contains(title, ' ')"):
        for number, title in zip(*batch.filter(lacking[batch["number"]]).to_pydict().values(), strict=True):
            hint = nouns.category_of_phrase(title)
            if hint.type == records["type"][number]:
                records["kind"][number] = hint.kind
