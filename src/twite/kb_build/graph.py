"""The in-links of each entity, and its topic: its own words blended with its in-links' words."""

from collections.abc import Iterator
from pathlib import Path

import duckdb
import numpy as np
import pyarrow.compute as pc
from scipy.sparse import csr_array

from twite.base import packaged
from twite.base.arrays import Array, Floats, Ints, bounds_of, expand, unit_rows
from twite.kb_build.files import batches, save_parts
from twite.text.pieces import TOPIC_WIDTH, piece_tokenizer, quantised, topic_vectors

_SAMPLED_IN_LINKS = 24
_IN_LINK_WEIGHT = 0.7
_BATCH, _TEXT_BATCH = 20_000, 100_000


def write_in_links(database: duckdb.DuckDBPyConnection, folder: Path, entity_count: int) -> None:
    """Links to or from an id that is not an entity are left out, like Wikipedia's red links."""
    database.execute(
        """
        create table links as select distinct * from (
            select t.number as target, s.number as source from given_links
            join numbers s on s.id = source join numbers t on t.id = target
            union all select number, other from related union all select other, number from related
        ) where source <> target
        """
    )
    counted = database.sql("select target, count(*) as size from links group by all").fetchnumpy()
    sizes = np.zeros(entity_count, np.int64)
    sizes[counted["target"]] = counted["size"]
    np.save(folder / "in_link_bounds.npy", bounds_of(sizes))
    sources = batches(database, "select source from links order by target, source", 1_000_000)
    save_parts(
        folder / "in_links.npy", "<i4", (int(sizes.sum()),), (batch["source"].to_numpy() for batch in sources)
    )


def write_topics(database: duckdb.DuckDBPyConnection, folder: Path, scratch: Path) -> None:
    bounds = np.load(folder / "in_link_bounds.npy")
    shape = (len(bounds) - 1, TOPIC_WIDTH)
    save_parts(scratch / "own.npy", np.int8, shape, _own_topics(database))
    own, sources = (
        np.asarray(np.load(path, mmap_mode="r")) for path in (scratch / "own.npy", folder / "in_links.npy")
    )
    save_parts(folder / "topics.npy", np.int8, shape, _blended_topics(own, sources, bounds))


def _own_topics(database: duckdb.DuckDBPyConnection) -> Iterator[Array]:
    query = """
        select concat_ws(' ', title, description, nullif(core_description, description), abstract[:200])
            as text
        from entities
    """
    vectors = topic_vectors(packaged.DATA).astype(np.float32)
    # The same as `topics_of_texts`, but no piece spans a space, so each word is taken apart only once.
    for batch in batches(database, query, _TEXT_BATCH):
        split = pc.split_pattern(batch["text"], " ")
        words = split.flatten().dictionary_encode()
        of_words = _sums(vectors, *_pieces_of_words(words.dictionary.to_pylist()))
        yield quantised(_sums(of_words, words.indices.to_numpy(), split.offsets.to_numpy()))


def _pieces_of_words(words: list[str]) -> tuple[Ints, Ints]:
    """As one text, since the tokenizer's cost is mostly for each text."""
    pieces = piece_tokenizer(packaged.DATA).encode(words, is_pretokenized=True, add_special_tokens=False)
    return np.array(pieces.ids, np.int64), np.array(pieces.word_ids).searchsorted(np.arange(len(words) + 1))


def _sums(vectors: Floats, rows: Ints, bounds: Ints) -> Floats:
    """The sum of each group's rows of `vectors`."""
    groups = csr_array((np.ones(len(rows), np.float32), rows, bounds), (len(bounds) - 1, len(vectors)))
    sums: Floats = groups @ vectors
    return sums


def _blended_topics(own: Array, sources: Ints, bounds: Ints) -> Iterator[Array]:
    for first in range(0, len(own), _BATCH):
        edges = bounds[first : first + _BATCH + 1]
        sizes = np.diff(edges)
        taken = np.minimum(sizes, _SAMPLED_IN_LINKS)
        step, entity = expand(np.zeros_like(taken), taken)
        sampled = sources[edges[entity] + step * sizes[entity] // taken[entity]]
        linking = unit_rows(_sums(own[sampled].astype(np.float32), np.arange(len(sampled)), bounds_of(taken)))
        yield quantised(unit_rows(own[first : first + _BATCH].astype(np.float32)) + _IN_LINK_WEIGHT * linking)
