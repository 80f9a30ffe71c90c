"""Writing DuckDB tables out as Wikipedia's small files, in their real formats."""

import bz2
from collections.abc import Iterator
from pathlib import Path

import duckdb
from xopen import xopen

PREFIX = "enwiki-20260101-"
_ROWS_A_STATEMENT = 20_000
_MACROS = r"""
    create or replace macro underscored(title) as replace(title, ' ', '_');
    create or replace macro quoted(text) as
        '''' || replace(replace(replace(replace(text, '\', '\\'), '''', '\'''), '"', '\"'),
                        chr(10), '\n') || '''';
    create or replace macro as_spark(title) as if(
        '"' in title, '"' || replace(replace(underscored(title), '\', '\\'), '"', '\"') || '"',
        underscored(title))
"""
# By table: its columns, and each row's values.
_SQL_TABLES = {
    "redirect": (
        "rd_from rd_namespace rd_title rd_interwiki rd_fragment",
        "page_id, namespace, quoted(underscored(target)), '''''', '''''' from redirects",
    ),
    "page_props": (
        "pp_page pp_propname pp_value pp_sortkey",
        "page_id, quoted(name), quoted(value), 'NULL' from props",
    ),
    "geo_tags": (
        "gt_id gt_page_id gt_globe gt_primary gt_lat gt_lon gt_dim gt_type gt_name gt_country gt_region",
        """page_id, page_id, '''earth''', is_primary::int, lat::decimal(11, 8), lon::decimal(11, 8), 1000,
           '''city''', 'NULL', '''US''', 'NULL' from places""",
    ),
}
_INDEX = """
    select concat_ws(':', 600 + page_id // 100 * 90000::bigint, page_id,
                     replace(replace(replace(title, '&', '&amp;'), '"', '&quot;'), '''', '&#039;'))
    from pages
"""
_CLICKSTREAM = "select concat_ws(chr(9), as_spark(source), as_spark(target), type, clicks) from clicks"


def write_small_files(database: duckdb.DuckDBPyConnection, folder: Path) -> None:
    """From `pages`, `redirects`, `props`, `places` and `clicks`."""
    folder.mkdir(parents=True, exist_ok=True)
    database.execute(_MACROS)
    for table, (columns, source) in _SQL_TABLES.items():
        values, _, name = source.rpartition(" from ")
        with xopen(folder / f"{PREFIX}{table}.sql.gz", "wt", compresslevel=2, threads=0) as file:
            declared = "".join(f"  `{column}` blob,\n" for column in columns.split())
            file.write(f"-- MariaDB dump\n-- Database: enwiki\nCREATE TABLE `{table}` (\n{declared});\n")
            for rows in _lines(database, f"select '(' || concat_ws(',', {values}) || ')' from {name}"):
                file.write(f"INSERT INTO `{table}` VALUES {','.join(rows)};\n")
            file.write("-- Dump completed\n")
    with bz2.open(
        folder / f"{PREFIX}pages-articles-multistream-index.txt.bz2", "wt", encoding="utf-8"
    ) as file:
        file.writelines("\n".join(rows) + "\n" for rows in _lines(database, _INDEX))
    write_clickstream(database, folder)


def write_clickstream(database: duckdb.DuckDBPyConnection, folder: Path) -> None:
    database.execute(_MACROS)
    with xopen(folder / "clickstream-enwiki-2025-12.tsv.gz", "wt", compresslevel=2, threads=0) as file:
        file.writelines("\n".join(rows) + "\n" for rows in _lines(database, _CLICKSTREAM))


def _lines(database: duckdb.DuckDBPyConnection, query: str) -> Iterator[list[str]]:
    return (batch[0].to_pylist() for batch in database.sql(query).to_arrow_reader(_ROWS_A_STATEMENT))
