"""A table with a row for each mention."""

from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter
from typing import IO

from twite.records import LinkedPost, free_names
from twite.writing.spreadsheet import safe_cell, write_safe_rows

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
_FREE_TEXT = [MENTION_COLUMNS.index(name) for name in ("mention", "title", "url", "entity_id")]
_POST_COLUMNS = ("id", "row", "file", "author", "created_at", "created_at_raw", "lang", "retweet")
_COLUMNS = (*_POST_COLUMNS, *MENTION_COLUMNS, "text")
_post_cells = attrgetter(*_POST_COLUMNS)
# A long post or cell is not repeated whole on each of the post's rows.
_LONGEST_REPEATED, _CONTEXT = 1000, 500


def write_mention_table(
    file: IO[bytes], posts: Iterable[LinkedPost], kept: Sequence[str], delimiter: str = ","
) -> None:
    write_safe_rows(file, (*_COLUMNS, *free_names(tuple(kept), _COLUMNS)), _rows(posts), delimiter)


def _rows(posts: Iterable[LinkedPost]) -> Iterator[list[object]]:
    for post in posts:
        before = list(map(safe_cell, _post_cells(post)))
        text, *kept = map(safe_cell, (post.text, *post.kept.values()))
        for number, mention in enumerate(post.mentions):
            if len(post.text) > _LONGEST_REPEATED:
                start, end = max(mention.start - _CONTEXT, 0), mention.end + _CONTEXT
                text = safe_cell("…" * (start > 0) + post.text[start:end] + "…" * (end < len(post.text)))
            if number == 1:
                before, kept = list(map(_shortened, before)), list(map(_shortened, kept))
            cells = list(mention_cells(mention))
            for place in _FREE_TEXT:
                cells[place] = cells[place] and safe_cell(cells[place])
            yield [*before, *cells, text, *kept]


def _shortened(cell: object) -> object:
    is_long = isinstance(cell, str) and len(cell) > _LONGEST_REPEATED
    return f"{str(cell)[:_CONTEXT]}…" if is_long else cell
