"""Parquet, with a row for each post and its mentions as a list."""

from collections.abc import Iterable, Iterator, Sequence
from typing import IO, TYPE_CHECKING

import msgspec

from twite.records import RECORD_VERSION, LinkedPost, free_names
from twite.writing.record_lines import record_line

if TYPE_CHECKING:
    import pyarrow as pa

# Of JSON Lines: about 7,000 posts.
BYTES_A_ROW_GROUP = 4_000_000


def write_parquet(file: IO[bytes], posts: Iterable[LinkedPost], kept: Sequence[str]) -> None:
    write_lines_as_parquet(file, map(record_line, posts), kept)


def write_lines_as_parquet(file: IO[bytes], lines: Iterable[bytes], kept: Sequence[str]) -> None:
    """Each of `lines` is any number of whole lines in the record format."""
    import pyarrow.parquet as pq

    with pq.ParquetWriter(file, _schema(kept), compression="zstd", write_page_index=False) as writer:
        for block in _row_groups(lines):
            writer.write_batch(_record_batch(block, kept))


def _row_groups(lines: Iterable[bytes]) -> Iterator[bytearray]:
    block = bytearray()
    for line in lines:
        block += line
        if len(block) >= BYTES_A_ROW_GROUP:
            yield block
            block = bytearray()
    if block:
        yield block


def _record_batch(lines: bytearray, kept: Sequence[str]) -> "pa.RecordBatch":
    import pyarrow as pa

    rows, schema, names = msgspec.json.Decoder().decode_lines(lines), _schema(kept), _free(kept)
    for row in rows:
        row.setdefault("retweet", False)
        for name in names:
            # A column has one type, and a field of JSON need not.
            if not isinstance(row.get(name), str | None):
                row[name] = msgspec.json.encode(row[name]).decode()
    return pa.RecordBatch.from_struct_array(pa.array(rows, pa.struct(schema)))


def mentions_type(*, candidates: bool = True, explain: bool = True) -> "pa.DataType":
    import pyarrow as pa

    text, whole, number = pa.string(), pa.int64(), pa.float64()
    entity = {"qid": text, "title": text, "url": text, "confidence": number}
    mention = {"start": whole, "end": whole, "text": text, "type": text, **entity, "form": text, "kind": text}
    mention |= {"lat": number, "lon": number, "entity_id": text, "other_kinds": pa.list_(text)}
    if candidates:
        mention["candidates"] = pa.list_(pa.struct(entity))
    if explain:
        explanation = {"summary": text, "evidence": pa.map_(text, number), "posts": pa.list_(text)}
        mention["explanation"] = pa.struct(explanation)
    return pa.list_(pa.struct(mention))


def _schema(kept: Sequence[str]) -> "pa.Schema":
    import pyarrow as pa

    text = pa.string()
    post = {"id": text, "text": text, "mentions": mentions_type()}
    post |= dict.fromkeys(("author", "created_at", "lang", "created_at_raw"), text)
    post |= {"retweet": pa.bool_(), "row": pa.int64(), "file": text, "source_platform": text}
    post |= dict.fromkeys(_free(kept), text)
    return pa.schema(post, metadata={"twite_record_version": str(RECORD_VERSION)})


def _free(kept: Sequence[str]) -> list[str]:
    return free_names(tuple(kept), LinkedPost.__struct_fields__)
