"""The roles that a table's columns or a record's fields can have, and their usual names."""

import re
from collections.abc import Sequence
from functools import lru_cache

import msgspec

from twite.reading.tools import Tool, plain_name

NO_COLUMN = "none"
# By role, the usual names from the most telling down.
_USUAL_NAMES = {
    "text": (
        "fulltext tweetfulltext extendedtweetfulltext rawcontent",
        "text tweet content tweettext posttext tweetcontent recordtext tweets texts originaltweet",
        "body message post posts status comment caption sentence selftext commenttext textoriginal",
        "texto texte testo contents",
    ),
    "id": ("idstr", "commentid", "tweetid statusid postid", "id", "uri"),
    "author": (
        "screenname userscreenname authorusername userusername authorhandle userhandle accountacct",
        "author username handle",
        "user account fromuser autor auteur autore usuario",
        "authorid userid useridstr",
        "authorname name",
    ),
    "time": (
        "createdat tweetcreated tweetcreatedat recordcreatedat createdutc",
        "timestamp datetime created published postedat publishedat tweettime tweetdate publishdate "
        "createtime createdtime creationtime datecreated createddate dateposted",
        "date fecha datum",
        "time",
    ),
    "lang": ("lang", "language tweetlang tweetlanguage langs languages languagecode"),
}
ROLES = tuple(_USUAL_NAMES)
OWN_NAMES = {"text": "text", "id": "id", "author": "author", "time": "created_at", "lang": "lang"}
_LEVELS = {
    role: {name: level for level, names in enumerate(levels) for name in names.split()}
    for role, levels in _USUAL_NAMES.items()
}
_MOST_LISTED = 40
# The first of these that is filled counts. Each is one column, or several that are joined.
Choice = tuple[tuple[str, ...], ...]


class Columns(msgspec.Struct, frozen=True):
    """`likely` has, for a role with no column, those that the user may have meant."""

    text: Choice = ()
    id: Choice = ()
    author: Choice = ()
    time: Choice = ()
    lang: Choice = ()
    retweet: tuple[str, ...] = ()
    private: tuple[str, ...] = ()
    platform: tuple[str, ...] = ()
    tool: Tool | None = None
    likely: dict[str, tuple[str, ...]] = {}

    def __str__(self) -> str:
        chosen = ((role, " or ".join(map(" + ".join, getattr(self, role)))) for role in ROLES)
        said = ", ".join(f"{role} = {names}" for role, names in chosen if names)
        return f"{self.tool.name}, with {said}" if self.tool else said


OWN_COLUMNS = Columns(
    (("text",),), (("id",),), (("author",),), (("created_at",),), (("lang",),), ("retweet",)
)


def level_of(name: str, role: str) -> float | None:
    """How telling the name is, from 0 down the list. "Text" comes before "Text (translated)"."""
    level = _LEVELS[role].get(plain_name(name))
    return level + 0.5 if level is not None and re.search(r"\D\)$", name) else level


@lru_cache(4096)
def words_of(name: str) -> frozenset[str]:
    return frozenset(word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\d_A-Z]*", name[:200]))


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
