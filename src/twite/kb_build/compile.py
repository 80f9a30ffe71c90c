"""From KB tables to a KB folder."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

import duckdb
import msgspec
import numpy as np
from numpy.lib.recfunctions import repack_fields

from twite.base import packaged
from twite.errors import TwiteError
from twite.kb.kinds import TYPE_NAMES
from twite.kb.layout import FORMAT_VERSION, ClassCount, Manifest, check_of, in_language, language_of
from twite.kb_build.aliases import write_aliases
from twite.kb_build.classes import ClassCategories
from twite.kb_build.entities import write_entities
from twite.kb_build.files import connect, memory_released, write_texts
from twite.kb_build.graph import write_in_links, write_topics
from twite.kb_build.names import write_titles
from twite.kb_build.publishing import published_whole, write_manifest
from twite.kb_build.ranking import load_core_list, number_entities
from twite.kb_build.tables import open_tables
from twite.text.frequencies import LEAST_FOREIGN_ZIPF, WordFrequencies


def compile_kb(
    tables: Path,
    out: Path,
    *,
    core_list: Path | None = packaged.CORE_LIST,
    report: Callable[[str], None] = lambda _: None,
) -> None:
    """Compile `tables` into `out`, which is replaced only once the new KB is complete."""
    with build_errors(out), published_whole(out) as (folder, scratch), connect(scratch) as database:
        report("Reading the tables")
        info = open_tables(database, tables)
        language = language_of(info.wiki)
        has_core_list = core_list is not None and language == "en"
        load_core_list(database, core_list or packaged.CORE_LIST, wanted=has_core_list)
        number_entities(database)
        classes = ClassCategories(database.sql("from given_classes").fetchall())
        report("Typing the entities")
        # Only these two columns are kept, since the tries need the memory.
        entities = repack_fields(write_entities(database, folder, classes, language)[["type", "kind"]])
        write_texts(database, folder)
        report("Indexing the aliases")
        anchors, languages = write_aliases(database, folder, entities, language)
        write_titles(database, folder)
        _write_frequencies(folder, language, languages)
        report("Indexing the links")
        write_in_links(database, folder, len(entities))
        report("Finding each entity's topic")
        with memory_released(database):
            write_topics(database, folder, scratch)
        files = {path.name: check_of(path) for path in sorted(folder.iterdir())}
        manifest = Manifest(
            version=FORMAT_VERSION,
            build_id=hashlib.sha256(msgspec.json.encode(files)).hexdigest()[:12],
            built_at=datetime.now(UTC).isoformat(timespec="seconds"),
            wiki=info.wiki,
            has_core_list=has_core_list,
            anchors=anchors,
            commonest_classes=_commonest_classes(database, classes),
            files=files,
            languages=languages,
        )
        write_manifest(folder, manifest)


@contextmanager
def build_errors(out: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, duckdb.IOException, duckdb.OutOfMemoryException) as error:
        raise TwiteError(f"cannot build {out}: {str(error).splitlines()[0]}") from error


def _write_frequencies(folder: Path, language: str, further: Iterable[str]) -> None:
    for code in (None, *further):
        frequencies = _frequencies(code or language, LEAST_FOREIGN_ZIPF if code else 0)
        (folder / f"{in_language('words', code)}.marisa").write_bytes(frequencies.words.tobytes())
        np.save(folder / f"{in_language('word_frequencies', code)}.npy", frequencies.hundredths)


_frequencies = cache(WordFrequencies.of_language)


def _commonest_classes(database: duckdb.DuckDBPyConnection, classes: ClassCategories) -> list[ClassCount]:
    rows = database.sql(
        """
        select qid, (select min(label) from given_classes c where c.qid = counted.qid), size
        from (select qid, count(*) as size from (select unnest(instance_of) as qid from entities)
              where qid is not null group by all order by size desc, qid limit 20) as counted
        order by size desc, qid
        """
    ).fetchall()
    return [ClassCount(qid, label, TYPE_NAMES[classes.of_class(qid).type], size) for qid, label, size in rows]
