"""Parquet, with a row for each post and its mentions as a list."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import IO, TYPE_CHECKING, Any

import msgspec

from twite.records import RECORD_VERSION, LinkedPost, free_names

if TYPE_CHECKING:
    import pyarrow as pa

_ROWS_A_GROUP = 10_000


def write_parquet(file: IO[bytes], posts: Iterable[LinkedPost], kept: Sequence[str]) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    names = free_names(tuple(kept), LinkedPost.__struct_fields__)
    schema, rows = _schema(names), (_row(post, names) for post in posts)
    with pq.ParquetWriter(file, schema, compression="zstd") as writer:
        while group := list(islice(rows, _ROWS_A_GROUP)):
            writer.write_table(pa.Table.from_struct_array(pa.array(group, pa.struct(schema))))


def _row(post: LinkedPost, kept: Sequence[str]) -> dict[str, Any]:
    row = post.to_dict()
    row["retweet"] = post.retweet
    for name in kept:
        # A column has one type, and a field of JSON need not.
        if not isinstance(row[name], str | None):
            row[name] = None if row[name] != row[name] else msgspec.json.encode(row[name]).decode()
    return row


def _schema(kept: Sequence[str]) -> "pa.Schema":
    import pyarrow as pa

    text, whole, number = pa.string(), pa.int64(), pa.float64()
    entity = {"qid": text, "title": text, "url": text, "confidence": number}
    explanation = {"summary": text, "evidence": pa.map_(text, number), "posts": pa.list_(text)}
    mention = {"start": whole, "end": whole, "text": text, "type": text, **entity, "form": text, "kind": text}
    mention |= {"lat": number, "lon": number, "entity_id": text}
    mention |= {"candidates": pa.list_(pa.struct(entity)), "explanation": pa.struct(explanation)}
    post = {"id": text, "text": text, "mentions": pa.list_(pa.struct(mention))}
    post |= dict.fromkeys(("author", "created_at", "lang", "created_at_raw"), text)
    post |= {"retweet": pa.bool_(), "row": whole, "file": text, "source_platform": text}
    post |= dict.fromkeys(kept, text)
    return pa.schema(post, metadata={"twite_record_version": str(RECORD_VERSION)})
