"""A table with a row for each mention."""

from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter
from typing import IO

from twite.formats.spreadsheet import write_spreadsheet
from twite.records import LinkedPost, free_names

MENTION_COLUMNS = (
    "mention",
    "start",
    "end",
    "type",
    "form",
    "qid",
    "title",
    "url",
    "confidence",
    "kind",
    "lat",
    "lon",
    "entity_id",
)
mention_cells = attrgetter("text", *MENTION_COLUMNS[1:])
_POST_COLUMNS = ("id", "row", "file", "author", "created_at", "lang", "retweet")
_COLUMNS = (*_POST_COLUMNS, *MENTION_COLUMNS, "text")
_post_cells = attrgetter(*_POST_COLUMNS)
# A long post is not repeated whole on each of its rows.
_CONTEXT = 500


def write_mention_table(
    file: IO[bytes], posts: Iterable[LinkedPost], kept: Sequence[str], delimiter: str = ","
) -> None:
    write_spreadsheet(file, (*_COLUMNS, *free_names(tuple(kept), _COLUMNS)), _rows(posts), delimiter)


def _rows(posts: Iterable[LinkedPost]) -> Iterator[tuple[object, ...]]:
    for post in posts:
        for mention in post.mentions:
            text = post.text
            if len(text) > 2 * _CONTEXT:
                start, end = max(mention.start - _CONTEXT, 0), mention.end + _CONTEXT
                text = "…" * (start > 0) + text[start:end] + "…" * (end < len(text))
            yield (*_post_cells(post), *mention_cells(mention), text, *post.kept.values())
