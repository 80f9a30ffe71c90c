"""Times as exports write them, in ISO 8601 with their own offset."""

import re
from collections.abc import Iterable
from datetime import UTC, date, datetime, timedelta, timezone
from typing import Literal

DateOrder = Literal["dmy", "mdy"]
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:T\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)?)?", re.ASCII)
_TWITTER = re.compile(r"\w{3} (\w{3}) (\d\d) (\d\d:\d\d:\d\d) ([+-]\d{4}) (\d{4})")
_MONTHS = "JanFebMarAprMayJunJulAugSepOctNovDec"
_NUMERIC_DATE = re.compile(r"(\d\d?)[/.-](\d\d?)[/.-](\d{4}|(?<!-)\d\d)(?!\d)")
# Seconds since 1970, or thousandths, millionths or billionths of them.
_EPOCH = re.compile(r"(?:1\d|[6-9])\d{8}(?:\.?(\d{3}){1,3}|\.\d+)?")
# Days since 1900, as a spreadsheet shows a date that has lost its format. These are 1995 to 2064.
_SERIAL = re.compile(r"(?:3[5-9]|[45]\d)\d{3}(?:[.,]\d+)?")
_NAMED_OFFSET = re.compile(r"\b(?:GMT|UTC) ?(?=[+-]\d)|\s*\(.*\)$|·")
_ZONE_HOURS = {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_ZONE_HOURS |= {
    "CET": 1,
    "CEST": 2,
    "BST": 1,
    "EET": 2,
    "EEST": 3,
    "JST": 9,
    "KST": 9,
    "AEST": 10,
    "AEDT": 11,
    "UTC": 0,
    "GMT": 0,
}
_DOTTED_CLOCK = re.compile(r"[ T]\d\d\.\d\d(?:\.\d\d)?")
_LONGEST_TIME = 80


class AmbiguousDateError(ValueError):
    """The day and the month could be either way round."""


def iso_time(value: object, order: DateOrder | None) -> str:
    """A time with no offset keeps none. Raises `ValueError` for what is no time."""
    if isinstance(value, date):
        return value.isoformat()
    written = str(value).strip()
    if _ISO.fullmatch(written):
        datetime.fromisoformat(written)
        return written
    if found := _TWITTER.fullmatch(written):
        month, day, clock, offset, year = found.groups()
        written = f"{year}-{_MONTHS.find(month) // 3 + 1:02}-{day}T{clock}{offset[:3]}:{offset[3:]}"
        datetime.fromisoformat(written)
        return written
    if _EPOCH.fullmatch(written):
        whole = written.partition(".")[0]
        per_second = 1000 ** ((len(whole) - 9) // 3)
        return (datetime.fromtimestamp(0, UTC) + timedelta(seconds=float(written) / per_second)).isoformat()
    if _SERIAL.fullmatch(written):
        seconds = round(float(written.replace(",", ".")) * 86_400)
        return (datetime(1899, 12, 30) + timedelta(seconds=seconds)).isoformat()
    if found := _NUMERIC_DATE.match(written):
        written = _year_first(found, order) + written[found.end() :]
    try:
        return datetime.fromisoformat(
            _DOTTED_CLOCK.sub(lambda clock: clock[0].replace(".", ":"), written)
        ).isoformat()
    except ValueError:
        return _in_words(written).isoformat()


def date_order_of(values: Iterable[str]) -> DateOrder | None:
    """The order that dates such as 24/2/2015 give away, unless they disagree."""
    dates = [found for value in values if (found := _NUMERIC_DATE.match(value.strip()))]
    day_first, month_first = (any(int(found[part]) > 12 for found in dates) for part in (1, 2))
    return None if day_first == month_first else "dmy" if day_first else "mdy"


def _year_first(found: re.Match[str], order: DateOrder | None) -> str:
    first, second, year = map(int, found.groups())
    order = order or ("dmy" if "." in found[0] and second <= 12 else None)
    if order is None and first != second and max(first, second) <= 12:
        raise AmbiguousDateError
    day, month = (first, second) if order == "dmy" or (order is None and first > 12) else (second, first)
    return date(year if year > 99 else 2000 + year - 100 * (year >= 70), month, day).isoformat()


def _in_words(written: str) -> datetime:
    from dateutil import parser

    def zone(name: str | None, offset: int | None) -> timezone | None:
        seconds = _ZONE_HOURS[name] * 3600 if name and offset is None else offset
        return None if seconds is None else timezone(timedelta(seconds=seconds))

    if len(written) > _LONGEST_TIME or not re.search(r"[A-Za-z]{3}|^\d{4}\D", written):
        raise ValueError(written)
    # dateutil reads "GMT+2" as POSIX does, with the sign reversed, and fills in whatever is missing.
    written = _NAMED_OFFSET.sub(" ", written)
    try:
        early, late = (
            parser.parse(written, default=datetime(year, year, year), tzinfos=zone) for year in (1, 3)
        )
    except (ArithmeticError, KeyError) as error:
        raise ValueError(written) from error
    if early != late:
        raise ValueError(written)
    return early
