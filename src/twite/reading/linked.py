"""What `twite link` wrote, as DuckDB tables."""

import codecs
import glob
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb

from twite.base.files import STANDARD_INPUT, ending_of
from twite.errors import TwiteError
from twite.reading.sources import Source

# DuckDB spills to disk past this.
_MEMORY = "1GB"
_MOST_THREADS = 4
_LONGEST_LINE = 32 << 20
_SAMPLED_POSTS = 10_000
_OWN_COLUMNS = ("id", "text", "author", "created_at", "lang", "retweet", "row", "file")
_MENTIONS = """struct("start" bigint, "text" varchar, "type" varchar, qid varchar, title varchar,
    url varchar, confidence double, form varchar, kind varchar, lat double, lon double,
    entity_id varchar)[]"""


class LinkedCorpus:
    """`columns` include the kept ones. `load` makes the views `all_posts` and `all_mentions`."""

    def __init__(self, database: duckdb.DuckDBPyConnection, paths: Sequence[str], scratch: Path) -> None:
        self.database = database
        self._names = ", ".join(paths)
        found = [
            (file, path) for place, path in enumerate(paths) for file in _files(path, scratch / str(place))
        ]
        self._files, self._origins = [file for file, _ in found], [path for _, path in found]
        self._present = [self._columns_of(*file) for file in self._files]
        names = (name for names in (_OWN_COLUMNS, *self._present) for name in names if name != "mentions")
        self.columns = list({name.casefold(): name for name in names if name}.values())

    def load(self, wanted: Sequence[str] = ()) -> None:
        """The `wanted` columns are named `column_0` and so on, since a user's names may be anything."""
        names = list(dict.fromkeys((*_OWN_COLUMNS, *wanted)))
        chosen = [
            *((name, f'"{name}"') for name in _OWN_COLUMNS),
            *((name, f"column_{at}") for at, name in enumerate(wanted)),
        ]
        types = dict.fromkeys(names, "varchar") | {"mentions": _MENTIONS}
        lines = (
            f"read_ndjson(?, columns = ?, maximum_object_size = {_LONGEST_LINE}, hive_partitioning = false)"
        )
        for place, ((path, is_parquet), present) in enumerate(zip(self._files, self._present, strict=True)):
            cells = ", ".join(
                f"{_quoted(name) if name in present or not is_parquet else 'null'}::{types[name]} as {alias}"
                for name, alias in (*chosen, ("mentions", "mentions"))
            )
            # A post that names no source file is known by its linked one.
            named = ", ".join(f"coalesce({alias}, ?) as {alias}" for name, alias in chosen if name == "file")
            origins = [self._origins[place].encode(errors="replace").decode()] * named.count("?")
            self.database.execute(
                f"{'insert into loaded' if place else 'create table loaded as'} "
                f"select * replace ({named}) "
                f"from (select {cells} from {'read_parquet(?)' if is_parquet else lines})",
                [*origins, path] if is_parquet else [*origins, path, types],
            )
        self.database.execute(
            "create view all_posts as select rowid as post, * exclude (mentions) from loaded"
        )
        self.database.execute(
            """
            create view all_mentions as
            select *, coalesce(nullif(entity_id, ''), nullif(qid, ''), nullif(title, '')) as entity
            from (select rowid as post, unnest(mentions, recursive := true) from loaded)
            """
        )

    def rows(self, query: str, values: Sequence[object] = ()) -> list[tuple[Any, ...]]:
        return self.database.execute(query, list(values)).fetchall()

    def _columns_of(self, path: str, is_parquet: bool) -> list[str]:
        if is_parquet:
            names = [row[0] for row in self.rows("describe from read_parquet(?)", [path])]
        else:
            query = f"""select json_keys(json)
                        from read_ndjson_objects(?, maximum_object_size = {_LONGEST_LINE})
                        limit {_SAMPLED_POSTS}"""
            names = list(
                dict.fromkeys(name for (keys,) in self.rows(query, [path]) for name in keys or ("",))
            )
        if names and not {"text", "mentions"} <= set(names):
            raise TwiteError(f"{self._names} is not linked yet; run `twite link FILE -o linked.jsonl` first")
        return names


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


def _files(path: str, copy: Path) -> list[tuple[str, bool]]:
    """Paths for DuckDB, which takes them as patterns, and whether each is Parquet."""
    from xopen import xopen

    if path != STANDARD_INPUT and not Path(path).exists():
        raise TwiteError(f"there is no file {path}")
    if Path(path).is_dir():
        if not (parts := sorted(Path(path).absolute().glob("*.parquet"))):
            raise TwiteError(f"{path} holds no Parquet parts; name the linked files themselves")
        return [(glob.escape(str(part)), True) for part in parts]
    if ending_of(path) in (".csv", ".tsv", ".xlsx", ".conll", ".ttl"):
        raise TwiteError(f"{path} is not JSON Lines or Parquet; run `twite link FILE -o linked.jsonl` first")
    source = Source(path)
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
    return [(glob.escape(str(Path(path).absolute())), opening == b"PAR1")]


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
