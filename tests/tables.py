"""A small set of KB tables, written for these tests."""

import pyarrow as pa
import pyarrow.parquet as pq

ENTITIES = [
    {
        "id": 1,
        "title": "Syracuse, New York",
        "qid": "Q128069",
        "instance_of": ["Q900"],
        "lat": 43.05,
        "lon": -76.15,
    },
    {"id": 2, "title": "Syracuse Orange", "description": "college sports team"},
    {
        "id": 3,
        "title": "Barack Obama",
        "qid": "Q76",
        "instance_of": ["Q5"],
        "description": "American politician",
        "handles": ["@Potus_44"],
    },
    {
        "id": 4,
        "title": "Zorblax Airways",
        "abstract": "Zorblax Airways is a regional airline based in Ohio.",
        "tickers": ["ZBX"],
    },
    {"id": 5, "title": "Quindle (film)"},
    {"id": 6, "title": "Quindle", "words": ["odd", "thing"]},
    {"id": 7, "qid": "Q777", "description": "village in Wales"},
    {"id": 8, "title": "New York", "type": "LOC", "kind": "state"},
    {"id": 9, "title": "Beyoncé", "description": "American singer and actress"},
]
ALIASES = [
    (1, "Syracuse", "anchor", 60),
    (2, "Syracuse", "anchor", 30),
    (6, "Syracuse", "anchor", 10),
    (3, "Obama", "anchor", 50),
    (3, "Barack Hussein Obama", "redirect", 0),
    (7, "Llanfoo", "wikidata", 0),
]
LINKS = [(1, 2), (3, 2), (3, 2), (2, 1), (8, 1), (3, 404)]
CLASSES = [
    {"qid": "Q900", "label": "zzz", "subclass_of": ["Q901"]},
    {"qid": "Q901", "label": "yyy", "subclass_of": ["Q900", "Q902"]},
    {"qid": "Q902", "label": "city of the United States", "subclass_of": []},
]


def write_table(path, rows):
    names = list(dict.fromkeys(name for row in rows for name in row))
    pq.write_table(pa.table({name: [row.get(name) for row in rows] for name in names}), path)


def write_tables(folder, entities=ENTITIES, aliases=ALIASES, links=LINKS, classes=CLASSES):
    folder.mkdir(parents=True, exist_ok=True)
    tables = {
        "entities": entities,
        "aliases": [dict(zip(("entity", "alias", "source", "count"), row, strict=True)) for row in aliases],
        "links": [{"source": source, "target": target} for source, target in links],
        "classes": classes,
    }
    for name, rows in tables.items():
        if rows:
            write_table(folder / f"{name}.parquet", rows)
    return folder
