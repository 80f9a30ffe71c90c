"""Reading MySQL dumps, and the two tables that add to the pages."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa

from twite.kb_build.dumps.shards import Shard, lines

PAGE_FACTS = pa.schema(
    [
        ("page_id", pa.int64()),
        ("qid", pa.string()),
        ("description", pa.string()),
        ("is_disambiguation", pa.bool_()),
        ("lat", pa.float64()),
        ("lon", pa.float64()),
    ]
)
_COLUMN = re.compile(rb"\s*`(\w+)`")
_INSERT = re.compile(rb"INSERT INTO `?\w+`? ?(?:\(([^()]*)\))? ?VALUES")
_STRING = rb"'(?:[^'\\]++|\\.|'')*+'"
_ROW = re.compile(rb"\s*+\(((?:%s|[^'()]++)*+)\)\s*+([,;])" % _STRING, re.S)
_VALUE = re.compile(rb"\s*+(?:_binary ?)?(%s|[^',]++)" % _STRING, re.S)
_ESCAPE = re.compile(rb"\\(.)|''", re.S)
_ESCAPED = {b"0": b"\0", b"b": b"\b", b"n": b"\n", b"r": b"\r", b"t": b"\t", b"Z": b"\x1a", None: b"'"}


def read_rows(dump: Iterable[bytes]) -> Iterator[dict[str, str | None]]:
    """Each row by column name. Values are text, with any bytes that are not UTF-8 replaced."""
    columns: list[str] = []
    in_statement = awaits_footer = False
    for number, line in enumerate(dump, 1):
        at = 0
        if insert := None if in_statement else _INSERT.match(line):
            columns = re.findall(r"\w+", insert[1].decode(errors="replace")) if insert[1] else columns
            in_statement, at = True, insert.end()
        while in_statement and (row := _ROW.match(line, at)):
            values = _VALUE.findall(row[1])
            if len(values) != len(columns):
                raise ValueError(
                    f"line {number} has a row of {len(values)} values, for {len(columns)} columns"
                )
            yield dict(zip(columns, map(_text, values), strict=True))
            in_statement, at = row[2] == b",", row.end()
        if (in_statement or at) and line[at:].strip():
            raise ValueError(f"line {number} has a broken row")
        if line.startswith((b"-- MySQL dump", b"-- MariaDB dump", b"-- Dump completed")):
            awaits_footer = not line.startswith(b"-- Dump")
        elif line.startswith(b"CREATE TABLE"):
            columns = []
        elif column := _COLUMN.match(line):
            columns.append(column[1].decode())
    if in_statement or awaits_footer:
        raise ValueError("it ends before its last statement")


def _text(value: bytes) -> str | None:
    if value[:1] == b"'":
        value = value[1:-1]
        if b"\\" in value or b"'" in value:
            value = _ESCAPE.sub(lambda escape: _ESCAPED.get(escape[1], escape[1]), value)
    elif (value := value.strip()) == b"NULL":
        return None
    elif value[:2] == b"0x":
        value = bytes.fromhex(value[2:].decode())
    return value.decode(errors="replace")


def read_page_props(shard: Shard) -> Iterator[dict[str, Any]]:
    for row in read_rows(lines(shard)):
        page, value = int(row["pp_page"] or 0), row["pp_value"]
        match row["pp_propname"]:
            case "wikibase_item":
                yield {"page_id": page, "qid": (value or "").upper()}
            case "wikibase-shortdesc":
                yield {"page_id": page, "description": value or None}
            case "disambiguation":
                yield {"page_id": page, "is_disambiguation": True}


def read_geo_tags(shard: Shard) -> Iterator[dict[str, Any]]:
    for row in read_rows(lines(shard)):
        if row["gt_primary"] == "1" and row["gt_globe"] == "earth" and row["gt_lat"] and row["gt_lon"]:
            yield {
                "page_id": int(row["gt_page_id"] or 0),
                "lat": float(row["gt_lat"]),
                "lon": float(row["gt_lon"]),
            }
