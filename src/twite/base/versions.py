"""The check on the version that every stored format carries."""

from collections.abc import Collection

from twite.errors import TwiteError


def check_version(what: str, found: object, readable: Collection[int]) -> None:
    """Refuse, by name, any version that has no reader or migration. `what` is as in "the KB at PATH"."""
    if type(found) is int and found in readable:
        return
    known = " and ".join(map(str, sorted(readable)))
    if type(found) is int and found > max(readable):
        raise TwiteError(
            f"{what} has a newer format ({found}) than this Twite reads ({known}); upgrade Twite"
        )
    raise TwiteError(
        f"{what} has format version {found!r}, which no Twite has written; this one reads {known}"
    )
