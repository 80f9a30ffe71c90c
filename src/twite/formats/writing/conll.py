"""A token a line, as in TweekiGold: its number, the token, its tag, and "Title|QID" or "-"."""

from collections.abc import Iterable, Iterator, Sequence
from typing import IO

import regex

from twite.records import LinkedPost

_TOKEN = regex.compile(r"https?://\S+|[@#$]?\w+(?:['’]\w+)*|(?!\s)\X|\S", regex.VERSION1)
_CONTROL = regex.compile(r"[\p{Cc}\s]+")


def write_conll(file: IO[bytes], posts: Iterable[LinkedPost], kept: Sequence[str]) -> None:
    for post in posts:
        rows = (
            f"{number}\t{token}\t{tag}\t{entity}\n"
            for number, (token, tag, entity) in enumerate(_rows(post), 1)
        )
        file.write(f"# tweet_id {_CONTROL.sub(' ', post.id)}\n# ...\n{''.join(rows)}\n".encode())


def _rows(post: LinkedPost) -> Iterator[tuple[str, str, str]]:
    at = 0
    for mention in post.mentions:
        yield from ((token, "O", "-") for token in _tokens(post.text[at : mention.start]))
        entity = f"{mention.title or ''}|{mention.qid or ''}" if mention.linked else "-"
        for place, token in enumerate(_tokens(mention.text)):
            yield token, f"{'I' if place else 'B'}-{mention.type or 'MISC'}", entity
        at = mention.end
    yield from ((token, "O", "-") for token in _tokens(post.text[at:]))


def _tokens(text: str) -> list[str]:
    return _TOKEN.findall(_CONTROL.sub(" ", text))
