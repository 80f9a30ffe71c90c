"""Reading the index of a multistream dump, which lists every page's id and title."""

import codecs
from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from twite.kb_build.dumps.shards import Shard, whole_lines
from twite.kb_build.dumps.sql import LISTING

# All that MediaWiki escapes. `&amp;` is last, so that nothing is unescaped twice.
_ESCAPES = {b"&quot;": b'"', b"&#039;": b"'", b"&apos;": b"'", b"&lt;": b"<", b"&gt;": b">", b"&amp;": b"&"}


def read_index(shard: Shard) -> Iterator[pa.Table]:
    """A line is `offset:page_id:title`, and a title may hold colons."""
    for block in whole_lines(shard):
        for escape, character in _ESCAPES.items():
            block = block.replace(escape, character)
        lines = pa.array(filter(None, block.removeprefix(codecs.BOM_UTF8).splitlines()), pa.string())
        fields = pc.split_pattern(lines, ":", max_splits=2)
        ids, titles = pc.list_element(fields, 1), pc.list_element(fields, 2)
        yield pa.table([ids.cast(pa.int64()), titles], schema=LISTING)
