"""Reading Clickstream: how often readers went from one page to another in a month."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from twite.kb_build.dumps.shards import Shard, open_dump

# `source` is null unless the readers followed a link.
CLICKS = pa.schema({"source": pa.string(), "target": pa.string(), "clicks": pa.int64()})
_COLUMNS = {"prev": pa.string(), "curr": pa.string(), "type": pa.string(), "n": pa.int64()}


def read_clicks(shard: Shard) -> Iterator[pa.Table]:
    with open_dump(shard.path) as stream:
        for rows in csv.open_csv(
            stream,
            csv.ReadOptions(column_names=list(_COLUMNS), block_size=4 << 20, use_threads=False),
            csv.ParseOptions(delimiter="\t", quote_char=False),
            csv.ConvertOptions(column_types=_COLUMNS),
        ):
            sources = pc.if_else(pc.equal(rows["type"], "link"), rows["prev"], None)
            yield pa.table([_titles(sources), _titles(rows["curr"]), rows["n"]], schema=CLICKS)


def _titles(cells: pa.Array) -> pa.Array:
    """Newer months quote a title that holds a quotation mark, and escape the mark. Older ones do neither."""
    is_quoted = pc.fill_null(pc.and_(pc.starts_with(cells, '"'), pc.match_substring(cells, '\\"')), False)
    inside = pc.utf8_slice_codeunits(cells.filter(is_quoted), 1, -1)
    cells = pc.replace_with_mask(cells, is_quoted, pc.replace_substring_regex(inside, r"\\(.)", r"\1"))
    return pc.replace_substring(cells, "_", " ")
