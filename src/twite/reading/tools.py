"""The tools whose exports are plain tables or flat records. Each is a row of `tools.toml`."""

import re
import tomllib
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal

import msgspec


class Tool(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The head of `tools.toml` explains the fields."""

    name: str
    signs: str
    platform: str | None = None
    text: str = ""
    id: str = ""
    author: str = ""
    time: str = ""
    lang: str = ""
    retweet: str = ""
    url: str = ""
    whole_record: str = ""
    markup: Literal["none", "entities", "html", "twarc", "json"] = "none"
    blanks: tuple[str, ...] = ()
    takes_longest_text: bool = False
    times_are_utc: bool = False
    repeats_posts: bool = False
    is_private: bool = False


@lru_cache(4096)
def plain_name(name: str) -> str:
    """ "Tweet Text", "tweet_text" and "tweetText" are one name, whatever follows in brackets."""
    return re.sub(r" \([^()]*\)$|[\W_]", "", name[:200].casefold())


def tool_with(names: Iterable[str]) -> Tool | None:
    plain = set(map(plain_name, names))
    return next((tool for signs, tool in _tools() if signs <= plain), None)


@cache
def _tools() -> list[tuple[set[str], Tool]]:
    rows = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))["tool"]
    return [
        (set(map(plain_name, signs.split("+"))), tool)
        for tool in msgspec.convert(rows, list[Tool])
        for signs in tool.signs.split("|")
    ]
