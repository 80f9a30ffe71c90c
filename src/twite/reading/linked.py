"""What `twite link` wrote, as DuckDB tables."""

import codecs
import glob
import json
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import duckdb
from xopen import xopen

from twite.base.files import SETTINGS_ENDING, STANDARD_INPUT, ending_of
from twite.base.versions import check_version
from twite.errors import TwiteError
from twite.reading.sources import Source
from twite.records import RECORD_VERSION

# DuckDB spills to disk past this.
_MEMORY = "1GB"
_MOST_THREADS = 4
_LONGEST_LINE = f"maximum_object_size = {32 << 20}"
_SAMPLED_POSTS = _ROWS_AT_ONCE = 10_000
_OWN_COLUMNS = ("id", "text", "author", "created_at", "lang", "retweet", "row", "file", "source_platform")
_MENTIONS = """struct("start" bigint, "text" varchar, "type" varchar, qid varchar, title varchar,
    url varchar, confidence double, form varchar, kind varchar, lat double, lon double,
    entity_id varchar, other_kinds varchar[])[]"""


class _LinkedFile(NamedTuple):
    """`pattern` is its path as DuckDB takes it, and `name` is what the user called it."""

    pattern: str
    is_parquet: bool
    name: str


class LinkedCorpus:
    """`columns` include the kept ones. `load` makes the views `all_posts` and `all_mentions`."""

    def __init__(self, database: duckdb.DuckDBPyConnection, paths: Sequence[str], scratch: Path) -> None:
        self.database = database
        files = [file for place, path in enumerate(paths) for file in _files(path, scratch / str(place))]
        self._types_by_file = [(file, self._column_types(file)) for file in files]
        stored = [column for _, types in self._types_by_file for column in types.items()]
        names = (*_OWN_COLUMNS, *(name for name, _ in stored if name not in ("", "mentions")))
        self.columns = list({name.casefold(): name for name in names}.values())
        self.float_columns = {name for name, kind in stored if kind == "DOUBLE"}

    def load(self, wanted: Sequence[str] = ()) -> None:
        """The `wanted` columns are named `column_0` and so on, since a user's names may be anything."""
        types = dict.fromkeys((*_OWN_COLUMNS, *wanted), "varchar") | {"mentions": _MENTIONS}
        aliases = {name: name for name in (*_OWN_COLUMNS, "mentions")}
        aliases |= {f"column_{at}": name for at, name in enumerate(wanted)}
        for place, (file, present) in enumerate(self._types_by_file):
            cells = {
                name: f"{_quoted(name) if name in present or not file.is_parquet else 'null'}::{kind}"
                for name, kind in types.items()
            }
            # A post that names no source file is known by its linked one.
            cells["file"] = f"coalesce({cells['file']}, $1)"
            source = (
                "read_parquet($2" if file.is_parquet else f"read_ndjson($2, columns = $3, {_LONGEST_LINE}"
            )
            chosen = ", ".join(f"{cells[name]} as {_quoted(alias)}" for alias, name in aliases.items())
            self.rows(
                f"{'insert into loaded' if place else 'create table loaded as'} select {chosen} "
                f"from {source}, hive_partitioning = false)",
                [file.name, file.pattern, *[types] * (not file.is_parquet)],
            )
        self.rows(
            """
            create view all_posts as select rowid as post, * exclude (mentions) from loaded;
            create view all_mentions as
            select * replace (coalesce(start, 0) as start, coalesce(text, '') as text),
                   coalesce(nullif(entity_id, ''), nullif(qid, ''), nullif(title, '')) as entity
            from (select rowid as post, unnest(mentions, recursive := true) from loaded)
            """
        )

    def rows(self, query: str, values: Sequence[object] = ()) -> list[tuple[Any, ...]]:
        return self.database.execute(query, list(values)).fetchall()

    def value(self, query: str, values: Sequence[object] = ()) -> Any:
        return self.rows(query, values)[0][0]

    def stream(self, query: str, values: Sequence[object] = ()) -> Iterator[tuple[Any, ...]]:
        """Rows of any number. No other query may run until the last has been taken."""
        result = self.database.execute(query, list(values))
        while rows := result.fetchmany(_ROWS_AT_ONCE):
            yield from rows

    def store(self, table: str, columns: str, rows: Sequence[Sequence[object]]) -> None:
        """Make a table. It goes through Arrow, since DuckDB takes Python's values one at a time."""
        import pyarrow as pa

        self.rows(f"create or replace table {table} ({columns})")
        if rows:
            cells = {str(at): pa.array(column) for at, column in enumerate(zip(*rows, strict=True))}
            self.database.from_arrow(pa.table(cells)).insert_into(table)

    def _column_types(self, file: _LinkedFile) -> dict[str, object]:
        if file.is_parquet:
            query = "select decode(value) from parquet_kv_metadata(?) where key = 'twite_record_version'"
            for (version,) in self.rows(query, [file.pattern]):
                check_version(file.name, int(version) if version.isdecimal() else version, [RECORD_VERSION])
            types = {row[0]: row[1] for row in self.rows("describe from read_parquet(?)", [file.pattern])}
        else:
            query = f"""select coalesce(json_group_structure(json), '{{}}')
                        from (from read_ndjson_objects(?, {_LONGEST_LINE}) limit {_SAMPLED_POSTS})"""
            types = json.loads(self.value(query, [file.pattern]))
        if types and not {"text", "mentions"} <= set(types):
            raise TwiteError(f"{file.name} is not linked yet; run `twite link FILE -o linked.jsonl` first")
        return types


def settings_beside(path: str) -> dict[str, Any]:
    """How a linked file was made. Empty if that is not on record, as for a file that came through a pipe."""
    try:
        settings = json.loads(Path(f"{Path(path)}{SETTINGS_ENDING}").read_bytes())
    except (OSError, ValueError):
        return {}
    return settings if isinstance(settings, dict) and "record_version" in settings else {}


@contextmanager
def open_linked(paths: Sequence[str]) -> Iterator[LinkedCorpus]:
    with tempfile.TemporaryDirectory(prefix="twite-") as scratch:
        settings: dict[str, Any] = {
            "memory_limit": _MEMORY,
            "temp_directory": scratch,
            "autoinstall_known_extensions": False,
        }
        try:
            with duckdb.connect(config=settings) as database:
                database.execute(f"set threads = least(current_setting('threads'), {_MOST_THREADS})")
                database.execute("set enable_progress_bar = false; set timezone = 'UTC'")
                yield LinkedCorpus(database, paths, Path(scratch))
        except duckdb.InterruptException as error:
            raise KeyboardInterrupt from error
        except duckdb.Error as error:
            reason = str(error).splitlines()[0].partition("Error: ")[2]
            raise TwiteError(
                f"cannot read {', '.join(paths)} as the output of `twite link`: {reason}"
            ) from error


def _files(path: str, copy: Path) -> list[_LinkedFile]:
    source = Source(path)
    check_version(source.name, settings_beside(path).get("record_version", RECORD_VERSION), [RECORD_VERSION])
    if path != STANDARD_INPUT and not Path(path).exists():
        raise TwiteError(f"there is no file {path}")
    if Path(path).is_dir():
        if not (parts := sorted(Path(path).absolute().glob("*.parquet"))):
            raise TwiteError(f"{path} holds no Parquet parts; name the linked files themselves")
        return [_LinkedFile(glob.escape(str(part)), True, source.name) for part in parts]
    if ending_of(path) in (".csv", ".tsv", ".xlsx", ".conll", ".ttl"):
        raise TwiteError(f"{path} is not JSON Lines or Parquet; run `twite link FILE -o linked.jsonl` first")
    with source.open() as file:
        try:
            stream: Any = xopen(file, "rb", threads=0)
            opening = stream.peek(4)[:4]
            has_mark = opening.startswith(codecs.BOM_UTF8)
            if stream is not file or source.is_stream or has_mark:
                stream.read(len(codecs.BOM_UTF8) * has_mark)
                with copy.open("wb") as plain:
                    shutil.copyfileobj(stream, plain)
                path = str(copy)
        except Exception as error:  # each decompressor has errors of its own
            raise TwiteError(f"cannot read {source.name}: {error}") from error
    return [_LinkedFile(glob.escape(str(Path(path).absolute())), opening == b"PAR1", source.name)]


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
