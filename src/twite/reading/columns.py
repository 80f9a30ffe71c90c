"""Which of a table's columns, or a record's fields, hold the text, id, author, time and language."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from twite.errors import TwiteError

NO_COLUMN = "none"
# By role, the usual names from the most telling down. Two columns on one level are ambiguous.
_USUAL_NAMES = {
    "text": (
        "fulltext tweetfulltext extendedtweetfulltext rawcontent",
        "text tweet content tweettext posttext tweetcontent recordtext tweets texts originaltweet",
        "body message post posts status comment caption sentence selftext",
    ),
    "id": ("idstr", "tweetid statusid postid", "id", "uri"),
    "author": (
        "screenname userscreenname authorusername userusername authorhandle accountacct",
        "author username handle",
        "user account fromuser",
        "authorid userid useridstr",
        "authorname name",
    ),
    "time": (
        "createdat tweetcreated tweetcreatedat recordcreatedat",
        "timestamp datetime created published postedat publishedat tweettime tweetdate publishdate",
        "date",
        "time",
    ),
    "lang": ("lang", "language tweetlang tweetlanguage"),
}
ROLES = tuple(_USUAL_NAMES)
_RECORD_FORMAT = {"text": "text", "id": "id", "author": "author", "time": "created_at", "lang": "lang"}
_LEVELS = {
    role: {name: level for level, names in enumerate(levels) for name in names.split()}
    for role, levels in _USUAL_NAMES.items()
}
_MOST_LISTED = 40


class Columns(NamedTuple):
    """A time may be in several columns, which are joined. Of two texts, the first that is filled counts."""

    text: tuple[str, ...]
    id: tuple[str, ...]
    author: tuple[str, ...]
    time: tuple[str, ...]
    lang: tuple[str, ...]

    def __str__(self) -> str:
        chosen = zip(self._fields, self, strict=True)
        return ", ".join(f"{role} = {' + '.join(names)}" for role, names in chosen if names)


OWN_COLUMNS = Columns(*((name,) for name in _RECORD_FORMAT.values()))


@lru_cache(1024)
def plain_name(name: str) -> str:
    """ "Tweet Text", "tweet_text" and "tweetText" are one name. So is a double, marked "(2)"."""
    return re.sub(r" \(\d+\)$|[\W_]", "", name.casefold())


def roles_named(names: Sequence[str]) -> set[str]:
    plain = {plain_name(name) for name in names if len(name) < 40}
    return {role for role, levels in _LEVELS.items() if not plain.isdisjoint(levels)}


def find_column(wanted: str, names: Sequence[str]) -> str | None:
    """By name, else by position from 1, else by name in another case."""
    if wanted in names:
        return wanted
    if wanted.isdecimal():
        return names[int(wanted) - 1] if 0 < int(wanted) <= len(names) else None
    return next((name for name in names if name.strip().casefold() == wanted.strip().casefold()), None)


def listed(names: Sequence[str]) -> str:
    shown = [f"{place} {name[:40]!r}" for place, name in enumerate(names[:_MOST_LISTED], 1)]
    return ", ".join(shown) + (", …" if len(names) > _MOST_LISTED else "")


def choose_columns(names: Sequence[str], asked: Mapping[str, str], *, is_table: bool) -> Columns:
    return _choose(tuple(names), tuple(asked.items()), is_table)


@lru_cache(256)
def _choose(names: tuple[str, ...], asked: tuple[tuple[str, str], ...], is_table: bool) -> Columns:
    chosen = {role: _asked_for(role, wanted, names, is_table) for role, wanted in asked}
    free = [name for name in names if not any(name in taken for taken in chosen.values())]
    for role in ROLES:
        if role not in chosen:
            own = _RECORD_FORMAT[role]
            is_own = own in free and not is_table and role != "text"
            chosen[role] = (own,) if is_own else _usual(role, free, names, is_table)
    if not chosen["text"]:
        raise TwiteError(
            f"cannot tell which is the text; name it with --text-column. There are: {listed(names)}"
        )
    return Columns(**chosen)


def _asked_for(role: str, wanted: str, names: tuple[str, ...], is_table: bool) -> tuple[str, ...]:
    found = find_column(wanted, names)
    if found is None and wanted == NO_COLUMN:
        return ()
    # A JSON record may lack a field, or hold it further in.
    if found is None and (is_table or (role == "text" and wanted.partition(".")[0] not in names)):
        raise TwiteError(f"--{role}-column {wanted} names no column. There are: {listed(names)}")
    return (found or wanted,)


def _usual(role: str, free: list[str], names: tuple[str, ...], is_table: bool) -> tuple[str, ...]:
    by_plain = {plain_name(name): name for name in free}
    levels = {name: _LEVELS[role][plain_name(name)] for name in free if plain_name(name) in _LEVELS[role]}
    best = [name for name, level in levels.items() if level == min(levels.values())]
    # twint's own created_at names its zone in words.
    if (
        role == "time"
        and {"date", "time"} <= by_plain.keys()
        and ({"timezone", "tweet"} <= by_plain.keys() or best == [by_plain["date"]])
    ):
        return tuple(by_plain[part] for part in ("date", "time", "timezone") if part in by_plain)
    if not is_table and "text" in best:
        return ("text",)
    if len(best) > 1:
        raise TwiteError(
            f"the {role} could be {' or '.join(best)}; name it with --{role}-column. "
            f"There are: {listed(names)}"
        )
    if role == "text" and best and levels[best[0]] == 0 and "text" in by_plain:
        return best[0], by_plain["text"]
    return tuple(best)
