"""Invented posts, one a line, with their names marked as [[text|type letter|title]]."""

import re
from collections.abc import Iterator
from pathlib import Path

from twite.records import Post, Span

_INLINE_NAME = re.compile(r"\[\[([^|\]]+)\|([PLOMA])\|([^\]]+)\]\]")
_TYPE_BY_LETTER = {"P": "PER", "L": "LOC", "O": "ORG", "M": "MISC"}


def read_marked_posts(path: Path) -> Iterator[Post]:
    for number, line in enumerate(path.read_text("utf-8").splitlines(), 1):
        text, spans, done = "", [], 0
        for found in _INLINE_NAME.finditer(line):
            name, letter, title = found.groups()
            text += line[done : found.start()] + name
            done = found.end()
            if letter in _TYPE_BY_LETTER:
                title = {"=": name, "-": None}.get(title, title)
                spans.append(Span(len(text) - len(name), len(text), _TYPE_BY_LETTER[letter], None, title))
        yield Post(text + line[done:], f"{path.stem}-{number}", mentions=spans)
