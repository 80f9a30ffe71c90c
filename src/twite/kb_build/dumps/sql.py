"""Reading MySQL dumps, and the tables of Wikipedia that a KB needs."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache

import pyarrow as pa
import pyarrow.compute as pc

from twite.kb_build.dumps.shards import Shard, whole_lines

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
LISTING = pa.schema({"page_id": pa.int64(), "title": pa.string()})
# The target is empty where it is on another wiki.
REDIRECTS = pa.schema({"page_id": pa.int64(), "namespace": pa.int64(), "target": pa.string()})
_COLUMN = re.compile(rb"\s*`(\w+)`")
_INSERT = re.compile(rb"INSERT INTO `?\w+`? ?(?:\(([^()]*)\))? ?VALUES")
# A dump escapes the line breaks in its strings, so this is never inside one.
_STATEMENT_END = re.compile(rb";[ \t\r]*+(?:\n|\Z)")
_VALUE = rb"'[^'\\]*+(?:(?:\\.|'')[^'\\]*+)*+'|[^\s',()]++"
_ESCAPE = re.compile(rb"\\(.)|''", re.S)
_ESCAPED = {b"0": b"\0", b"b": b"\b", b"n": b"\n", b"r": b"\r", b"t": b"\t", b"Z": b"\x1a", None: b"'"}
Rows = list[tuple[bytes, ...]]


def read_rows(dump: Iterable[bytes], wanted: Sequence[str]) -> Iterator[tuple[Rows, list[int]]]:
    """Batches of rows of SQL literals, and where each wanted column is in a row. `dump` is whole lines."""
    columns: list[str] = []
    in_statement = awaits_footer = False
    for block in dump:
        at = 0
        while at < len(block):
            if in_statement:
                end = _STATEMENT_END.search(block, at)
                pattern, places = _row_pattern(tuple(columns), tuple(wanted))
                rows = pattern.findall(block, at, end.start() if end else len(block))
                if rows and rows[-1][-1]:
                    raise ValueError(f"it has a broken row, {rows[-1][-1][:60]!r}")
                yield rows, places
                in_statement, at = not end, end.end() if end else len(block)
            elif insert := _INSERT.match(block, at):
                columns = re.findall(r"\w+", insert[1].decode(errors="replace")) if insert[1] else columns
                in_statement, at = True, insert.end()
            else:
                if block.startswith((b"-- MySQL dump", b"-- MariaDB dump", b"-- Dump completed"), at):
                    awaits_footer = not block.startswith(b"-- Dump", at)
                elif block.startswith(b"CREATE TABLE", at):
                    columns = []
                elif column := _COLUMN.match(block, at):
                    columns.append(column[1].decode())
                    at = column.end()
                at = block.find(b"\n", at) + 1 or len(block)
    if in_statement or awaits_footer:
        raise ValueError("it ends before its last statement")


@lru_cache
def _row_pattern(columns: tuple[str, ...], wanted: tuple[str, ...]) -> tuple[re.Pattern[bytes], list[int]]:
    """One search takes a statement apart. Its last group catches whatever is not a row."""
    if missing := set(wanted) - set(columns):
        raise ValueError(f"it has no column {min(missing)}")
    values = (rb" *+(?:_binary ?)?(%s%s)" % (b"" if name in wanted else b"?:", _VALUE) for name in columns)
    kept = [name for name in columns if name in wanted]
    pattern = rb"\(%s *+\)\s*+(?:,|\Z)|(\S.*)" % rb" *+,".join(values)
    return re.compile(pattern, re.S), [kept.index(name) for name in wanted]


def text_of(literal: bytes) -> str | None:
    """Any bytes that are not UTF-8 are replaced."""
    if literal[0] == ord("'"):
        literal = literal[1:-1]
        if b"\\" in literal or b"'" in literal:
            literal = _ESCAPE.sub(lambda escape: _ESCAPED.get(escape[1], escape[1]), literal)
    elif literal == b"NULL":
        return None
    elif literal[:2] == b"0x":
        literal = bytes.fromhex(literal[2:].decode())
    return literal.decode(errors="replace")


_repeated_text_of = lru_cache(1000)(text_of)


def _numbers(rows: Rows, place: int, type_: pa.DataType) -> pa.Array:
    return pc.utf8_trim(pa.array([row[place] for row in rows], pa.string()), "'").cast(type_)


def _texts(rows: Rows, place: int) -> pa.Array:
    return pa.array([text_of(row[place]) for row in rows], pa.string())


def _titles(rows: Rows, place: int) -> pa.Array:
    return pc.replace_substring(_texts(rows, place), "_", " ")


def _facts(**columns: pa.Array) -> pa.Table:
    size = len(columns["page_id"])
    filled = [columns.get(field.name, pa.nulls(size, field.type)) for field in PAGE_FACTS]
    return pa.table(filled, schema=PAGE_FACTS)


def _read_page_props(shard: Shard) -> Iterator[pa.Table]:
    for rows, (page, name, value) in read_rows(whole_lines(shard), ("pp_page", "pp_propname", "pp_value")):
        by_name: dict[str | None, Rows] = {}
        for row in rows:
            by_name.setdefault(_repeated_text_of(row[name]), []).append(row)
        if items := by_name.get("wikibase_item"):
            yield _facts(page_id=_numbers(items, page, pa.int64()), qid=pc.ascii_upper(_texts(items, value)))
        if described := by_name.get("wikibase-shortdesc"):
            yield _facts(page_id=_numbers(described, page, pa.int64()), description=_texts(described, value))
        if lists := by_name.get("disambiguation"):
            yield _facts(
                page_id=_numbers(lists, page, pa.int64()), is_disambiguation=pa.repeat(True, len(lists))
            )


def _read_geo_tags(shard: Shard) -> Iterator[pa.Table]:
    wanted = ("gt_page_id", "gt_primary", "gt_globe", "gt_lat", "gt_lon")
    for rows, (page, primary, globe, lat, lon) in read_rows(whole_lines(shard), wanted):
        rows = [
            row
            for row in rows
            if (_repeated_text_of(row[primary]), _repeated_text_of(row[globe])) == ("1", "earth")
            and b"NULL" not in (row[lat], row[lon])
        ]
        yield _facts(
            page_id=_numbers(rows, page, pa.int64()),
            lat=_numbers(rows, lat, pa.float64()),
            lon=_numbers(rows, lon, pa.float64()),
        )


def _read_redirects(shard: Shard) -> Iterator[pa.Table]:
    wanted = ("rd_from", "rd_namespace", "rd_title", "rd_interwiki")
    for rows, (page, namespace, title, interwiki) in read_rows(whole_lines(shard), wanted):
        is_local = pa.array([not _repeated_text_of(row[interwiki]) for row in rows], pa.bool_())
        numbers = [_numbers(rows, place, pa.int64()) for place in (page, namespace)]
        yield pa.table([*numbers, pc.if_else(is_local, _titles(rows, title), "")], schema=REDIRECTS)


def _read_page_table(shard: Shard) -> Iterator[pa.Table]:
    wanted = ("page_id", "page_namespace", "page_title")
    for rows, (page, namespace, title) in read_rows(whole_lines(shard), wanted):
        rows = [row for row in rows if _repeated_text_of(row[namespace]) == "0"]
        yield pa.table([_numbers(rows, page, pa.int64()), _titles(rows, title)], schema=LISTING)


SQL_READERS: dict[str, Callable[[Shard], Iterator[pa.Table]]] = {
    "page_props": _read_page_props,
    "geo_tags": _read_geo_tags,
    "redirect": _read_redirects,
    "page": _read_page_table,
}
