"""A post's fields as a record has them, not yet checked, and ways to reach them."""

from collections.abc import Iterable
from typing import Any, NamedTuple

_HANDLE_FIELDS = ("screen_name", "username", "handle", "acct")
_NAME_FIELDS = ("name", "displayname", "displayName", "display_name")


class RawPost(NamedTuple):
    """`origin` is told to the user. `record` is where `--keep` and the column options look."""

    origin: object
    platform: str | None
    record: Any
    text: Any
    id: Any = None
    author: Any = None
    time: Any = None
    lang: Any = None
    retweet: bool = False
    accounts: Iterable[Any] = ()
    is_private: bool = False
    is_utc: bool = False  # for a time that names no zone


NO_POST = RawPost("an event that carries no post", None, None, None)
# Mastodon's and its kin's words for a post that only chosen accounts may see.
PRIVATE_VISIBILITIES = ("private", "direct", "limited", "followers", "specified", "list", "mutual", "local")


def at(value: Any, path: str) -> Any:
    """The field of this name, else the one at this dotted path, else `None`."""
    if isinstance(value, dict) and ("." not in path or path in value):
        return value.get(path)
    if not value:
        return None
    for name in path.split("."):
        if isinstance(value, dict):
            value = value.get(name)
        elif isinstance(value, list) and name.isdecimal() and int(name) < len(value):
            value = value[int(name)]
        else:
            return None
    return value


def first(value: Any, *paths: str) -> Any:
    """The first of these fields that is filled, else one that is there but empty."""
    empty = None
    for path in paths if value else ():
        if found := at(value, path):
            return found
        empty = found if empty is None else empty
    return empty


def items(value: Any, *paths: str) -> list[Any]:
    if not value:
        return []
    return [each for path in paths if isinstance(found := at(value, path), list) for each in found]


def handle_of(account: Any) -> Any:
    return first(account, *_HANDLE_FIELDS, "did", "id", "name") if isinstance(account, dict) else account


def display_names(accounts: Iterable[Any], text: str) -> dict[str, str]:
    """By lower-case handle, for the handles that the text mentions."""
    if not accounts:
        return {}
    lowered = text.lower()
    pairs = ((first(account, *_HANDLE_FIELDS), first(account, *_NAME_FIELDS)) for account in accounts)
    return {
        handle.lower(): name[:200]
        for handle, name in pairs
        if isinstance(handle, str) and isinstance(name, str) and name and f"@{handle.lower()}" in lowered
    }
