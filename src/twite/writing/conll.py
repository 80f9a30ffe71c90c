"""A token a line, as in TweekiGold: its number, the token, its tag, and "Title|QID" or "-"."""

import re
from collections.abc import Iterable, Sequence
from typing import IO

import regex

from twite.records import LinkedPost

_TOKEN = regex.compile(r"https?://\S+|[@#$]?\w+(?:['’]\w+)*|(?!\s)\X|\S")
_CONTROL = re.compile(r"[\0-\x1f\x7f-\x9f]")


def write_conll(file: IO[bytes], posts: Iterable[LinkedPost], kept: Sequence[str]) -> None:
    for post in posts:
        rows = "".join([f"{number}\t{row}\n" for number, row in enumerate(_rows(post), 1)])
        file.write(f"# tweet_id {' '.join(post.id.split())}\n# ...\n{rows}\n".encode())


def _rows(post: LinkedPost) -> list[str]:
    text, rows, at = _CONTROL.sub(" ", post.text), [], 0
    for mention in post.mentions:
        rows += [f"{token}\tO\t-" for token in _tokens(text[at : mention.start])]
        entity = f"{mention.title or ''}|{mention.qid or ''}" if mention.linked else "-"
        for place, token in enumerate(_tokens(text[mention.start : mention.end])):
            rows.append(f"{token}\t{'I' if place else 'B'}-{mention.type or 'MISC'}\t{entity}")
        at = mention.end
    return rows + [f"{token}\tO\t-" for token in _tokens(text[at:])]


def _tokens(text: str) -> list[str]:
    return [token for word in text.split() for token in ([word] if word.isalnum() else _TOKEN.findall(word))]
