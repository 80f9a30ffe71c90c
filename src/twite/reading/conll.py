"""Tokens with BIO tags, a token a line: plain CoNLL, and TweekiGold's variant with entities."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from twite.errors import TwiteError
from twite.reading.lines import at_line, read_lines
from twite.records import Post, Span, type_named


class _Row(NamedTuple):
    token: str
    tag: str
    entity: str


def read_conll(path: str | Path, *, join_handles: bool = False) -> Iterator[Post]:
    """Posts numbered from 1. An @ tagged as a name joins the next token; with `join_handles`, any @ does."""
    rows: list[_Row] = []
    count = 0
    for number, line in chain(read_lines(path), [(0, "")]):
        if line.startswith("-DOCSTART-") or (
            line.startswith("# ") and "\t" not in line and not _is_tag(line[2:])
        ):
            continue
        if line.strip():
            with at_line(path, number):
                rows.append(_parse(line))
        elif rows:
            count += 1
            yield _post(str(count), rows, join_handles)
            rows = []


def split_entity(field: str) -> tuple[str | None, str | None]:
    """The QID and title in TweekiGold's "Title|Q123"."""
    title, _, qid = (part.strip() for part in field.partition("|"))
    number = qid.upper().removeprefix("Q")
    return (f"Q{number}" if number.isdigit() else None, title or None) if "|" in field else (None, None)


def _is_tag(field: str) -> bool:
    return field == "O" or field[:2] in ("B-", "I-", "E-", "S-", "L-", "U-")


def _parse(line: str) -> _Row:
    fields = [field.strip() for field in line.rstrip().split("\t" if "\t" in line else None)]
    if len(fields) > 3 and fields[0].isdigit() and _is_tag(fields[2]) and not _is_tag(fields[-1]):
        return _Row(fields[1], fields[2], fields[3])
    if len(fields) >= 2 and _is_tag(fields[-1]):
        return _Row(fields[0], fields[-1], "")
    raise TwiteError("expected a token and its tag (O, B-PER, I-PER and so on)")


def _post(post_id: str, rows: list[_Row], join_handles: bool) -> Post:
    text = ""
    spans: list[Span] = []
    previous = _Row("", "O", "")
    for row in rows:
        after_at = previous.token == "@" and (join_handles or previous.tag[0] == row.tag[0] == "B")
        joined = after_at and row.token[:1].replace("_", "a").isalnum()
        text += " " if text and not joined else ""
        start, text = len(text), text + row.token
        if row.tag != "O" and row.token:
            if spans and previous.tag[2:] == row.tag[2:] and (joined or row.tag[0] in "IEL"):
                spans[-1].end = len(text)
            else:
                spans.append(Span(start, len(text), type_named(row.tag[2:]), *split_entity(row.entity)))
        previous = row
    return Post(text, post_id, mentions=spans)
