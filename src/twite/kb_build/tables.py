"""The KB tables: checked, and opened as DuckDB views that have every optional column."""

from pathlib import Path

import duckdb
import msgspec

from twite.base.versions import check_version
from twite.errors import TwiteError
from twite.kb.columns import COLUMNS
from twite.kb.kinds import TYPE_OF_KIND
from twite.kb.layout import CODE_PATTERN, QID_PATTERN, Flag, WikiCode, language_of
from twite.records import TYPES

# Version 2 adds columns and sources that an older Twite would pass over or refuse.
TABLES_VERSION = 2
TABLES_INFO = "tables.json"
ALIAS_SOURCES = {
    "anchor": Flag.ANCHOR,
    "redirect": Flag.REDIRECT,
    "title": Flag.TITLE,
    "main": Flag.CORE_MAIN,
    "other": Flag.CORE_OTHER,
    **dict.fromkeys(("wikidata", "bold", "disambiguation", "click"), Flag.OTHER_NAME),
}
_TABLES = {
    "entities": {column.name: column.given for column in COLUMNS if column.given},
    "aliases": {
        "entity": "bigint",
        "alias": "varchar",
        "source": "varchar",
        "count": "bigint",
        "language": "varchar",
    },
    "links": {"source": "bigint", "target": "bigint"},
    "classes": {"qid": "varchar", "label": "varchar", "subclass_of": "varchar[]"},
}
_REQUIRED = {
    "entities": ["id"],
    "aliases": ["entity", "alias"],
    "links": ["source", "target"],
    "classes": ["qid"],
}
_KNOWN_ID = "in (select id from given_entities)"
# By table: the rows that are wrong, the value to show, and what is wrong with them.
_FAULTS = [
    ("entities", "id is null", "title", "an entity has no id"),
    ("entities", "true qualify count(*) over (partition by id) > 1", "id", "an id is used twice"),
    ("entities", "title is null and qid is null", "id", "an entity has neither a title nor a qid"),
    ("entities", f"not regexp_full_match(qid, '{QID_PATTERN}')", "qid", "a qid is not like Q42"),
    ("entities", "abs(lat) > 90 or abs(lon) > 180", "id", "an entity's lat or lon is out of range"),
    ("entities", f"type not in {TYPES}", "type", f"a type is not one of {', '.join(TYPES)}"),
    (
        "entities",
        f"kind not in {tuple(TYPE_OF_KIND)}",
        "kind",
        f"a kind is not one of {', '.join(TYPE_OF_KIND)}",
    ),
    ("entities", f"not list_has_all({list(TYPE_OF_KIND)}, other_kinds)", "other_kinds", "a kind is unknown"),
    ("entities", f"not regexp_full_match(wiki, '{CODE_PATTERN}')", "wiki", "a wiki is not like de"),
    ("aliases", f"entity is null or entity not {_KNOWN_ID}", "alias", "an alias names no known entity"),
    (
        "aliases",
        f"source not in {tuple(ALIAS_SOURCES)}",
        "source",
        f"a source is not one of {', '.join(ALIAS_SOURCES)}",
    ),
    (
        "aliases",
        f"not regexp_full_match(language, '{CODE_PATTERN}')",
        "language",
        "a language is not like de",
    ),
    ("aliases", "count < 0", "alias", "an alias has a negative count"),
]


class TablesInfo(msgspec.Struct):
    """The optional `tables.json`."""

    version: int = TABLES_VERSION
    wiki: WikiCode = "en"


def open_tables(database: duckdb.DuckDBPyConnection, folder: Path) -> TablesInfo:
    """Define `given_entities`, `given_aliases`, `given_links` and `given_classes`.

    `given_aliases` are those in the KB's own language, and `given_foreign_aliases` the rest.
    """
    if not (folder / "entities.parquet").is_file():
        raise TwiteError(f"{folder} holds no KB tables: entities.parquet is missing")
    info = _read_info(folder / TABLES_INFO)
    for table in _TABLES:
        try:
            _open_table(database, folder / f"{table}.parquet")
            _check_rows(database, folder / f"{table}.parquet")
        except duckdb.Error as error:
            raise TwiteError(f"cannot read {folder / table}.parquet: {str(error).splitlines()[0]}") from error
    if not database.sql("from given_entities limit 1").fetchall():
        raise TwiteError(f"{folder / 'entities.parquet'} has no rows")
    database.execute(
        f"""
        alter view given_aliases rename to written_aliases;
        create view all_given_aliases as
        select * replace (nullif(language, '{language_of(info.wiki)}') as language) from written_aliases;
        create view given_aliases as from all_given_aliases where language is null;
        create view given_foreign_aliases as from all_given_aliases where language is not null
        """
    )
    return info


def save_tables(database: duckdb.DuckDBPyConnection, queries: dict[str, str], wiki: str, out: Path) -> None:
    """`TABLES_INFO` is written last, so it marks the tables as complete."""
    for table, query in queries.items():
        database.sql(query).write_parquet(str(out / f"{table}.parquet"), compression="zstd")
    (out / TABLES_INFO).write_bytes(msgspec.json.encode(TablesInfo(wiki=wiki)))


def _read_info(path: Path) -> TablesInfo:
    try:
        info = msgspec.json.decode(path.read_text("utf-8-sig") if path.exists() else "{}", type=dict)
        check_version(f"the set of tables in {path.parent}", info.get("version", 1), (1, 2))
        return msgspec.convert(info, TablesInfo)
    except (msgspec.MsgspecError, UnicodeError) as error:
        raise TwiteError(f"{path}: {error}") from error


def _open_table(database: duckdb.DuckDBPyConnection, path: Path) -> None:
    table = path.stem
    rows = database.read_parquet(str(path)) if path.exists() else database.sql("select 1 where false")
    present = {name.lower() for name in rows.columns}
    if path.exists() and (missing := [name for name in _REQUIRED[table] if name not in present]):
        raise TwiteError(f"{path} lacks the column {missing[0]}; it has {', '.join(rows.columns)}")
    columns = [
        f'{_cleaned(name, type_) if name in present else f"null::{type_}"} as "{name}"'
        for name, type_ in _TABLES[table].items()
    ]
    rows.select(", ".join(columns)).create_view(f"given_{table}")


def _cleaned(name: str, type_: str) -> str:
    """Data frames write missing values as empty strings and NaN."""
    value = f'"{name}"::{type_}'
    return {"varchar": f"nullif(trim({value}), '')", "double": f"nullif({value}, 'nan'::double)"}.get(
        type_, value
    )


def _check_rows(database: duckdb.DuckDBPyConnection, path: Path) -> None:
    # Reading every column here makes a bad value fail with its table's name.
    database.sql(f"select count(columns(*)) from given_{path.stem}").fetchall()
    for table, condition, shown, fault in _FAULTS:
        if table == path.stem:
            found = database.sql(f"select {shown} from given_{table} where {condition} limit 1").fetchall()
            if found:
                raise TwiteError(f"{path}: {fault} (see {shown} {found[0][0]!r})")
