"""The user's choices about how files are read."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from twite.errors import UsageError
from twite.reading import DATE_ORDERS, INPUT_FORMATS
from twite.reading.columns import ROLES


@dataclass(frozen=True)
class ReadOptions:
    format: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    header: bool | None = None
    sheet: str | None = None
    date_order: str | None = None
    keep: tuple[str, ...] = ()
    keep_if_present: tuple[str, ...] = ()
    lang: tuple[str, ...] = ()
    include_private: bool = False
    encoding: str | None = None


def read_options(
    format: str | None = None,
    *,
    header: bool | None = None,
    sheet: str | int | None = None,
    date_order: str | None = None,
    keep: str | Iterable[str] = (),
    lang: str | Iterable[str] = (),
    include_private: bool = False,
    encoding: str | None = None,
    **columns: str | int | None,
) -> ReadOptions:
    for what, value, known in (("format", format, INPUT_FORMATS), ("date order", date_order, DATE_ORDERS)):
        if value not in (None, *known):
            raise UsageError(f"unknown {what} {value!r}; use one of {', '.join(known)}")
    try:
        "a".encode("utf-8" if encoding is None else encoding)
    except (LookupError, ValueError) as error:
        raise UsageError(
            f"unknown encoding {encoding!r}; use a name such as utf-8, utf-16 or cp1252"
        ) from error
    asked = {role: str(name) for role in ROLES if (name := columns.pop(f"{role}_column", None)) is not None}
    if columns:
        raise UsageError(f"unknown option {next(iter(columns))!r}")
    sheet, lang = None if sheet is None else str(sheet), tuple(map(str.lower, split_names(lang)))
    return ReadOptions(
        format, asked, header, sheet, date_order, split_names(keep), (), lang, include_private, encoding
    )


def split_names(names: str | Iterable[str]) -> tuple[str, ...]:
    """Each once, whether they come as a list or with commas."""
    parts = (names if isinstance(names, str) else ",".join(names)).split(",")
    return tuple(dict.fromkeys(filter(None, map(str.strip, parts))))
