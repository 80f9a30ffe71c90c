"""Times as exports write them, in ISO 8601 with their own offset."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, timezone
from functools import lru_cache

from twite.reading import DATE_ORDERS

_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:T\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)?)?", re.ASCII)
_TWITTER = re.compile(r"\w{3} (\w{3}) (\d\d) (\d\d:\d\d:\d\d) ([+-]\d{4}) (\d{4})")
_MONTHS = "JanFebMarAprMayJunJulAugSepOctNovDec"
_NUMERIC_DATE = re.compile(r"(\d\d?)[/.-](\d\d?)[/.-](\d{4}|\d\d)(?!\d)")
# Seconds since 1970, or thousandths, millionths or billionths of them.
_EPOCH = re.compile(r"(?:1\d|[6-9])\d{8}(?:\d{3}){0,3}(?:[.,]\d+)?")
_OTHER_NUMBER = re.compile(r"(?!(?:19|20)\d{6}$)\d+(?:[.,]\d+)?(?:[eE]\+?\d+)?")
# Days since 1900, as a spreadsheet shows a date that has lost its format. These are 1995 to 2064.
_SERIAL = re.compile(r"(?:3[5-9]|[45]\d)\d{3}(?:[.,]\d+)?")
_NAMED_OFFSET = re.compile(r"\b(?:GMT|UTC) ?(?=[+-]\d)|\s*\(.*\)$|[·@]")
# Hours ahead of UTC. IST is missing, since India, Ireland and Israel all use it.
_ZONES = {
    -10: "HST", -9: "AKST", -8: "PST AKDT", -7: "MST PDT", -6: "CST MDT", -5: "EST CDT COT PET ECT",
    -4: "EDT BOT VET CLT", -3.5: "NST", -3: "BRT ART UYT CLST ADT", -2.5: "NDT", -2: "BRST",
    0: "UTC GMT WET", 1: "CET BST WEST WAT MEZ", 2: "CEST EET SAST CAT MESZ", 3: "EEST MSK EAT TRT",
    5: "PKT", 5.75: "NPT", 7: "WIB ICT", 8: "SGT HKT PHT MYT AWST WITA", 9: "JST KST WIT", 9.5: "ACST",
    10: "AEST", 10.5: "ACDT", 11: "AEDT", 12: "NZST", 13: "NZDT",
}  # fmt: skip
_ZONE_HOURS = {name: hours for hours, names in _ZONES.items() for name in names.split()}
_DOTTED_CLOCK = re.compile(r"[ T]\d\d\.\d\d(?:\.\d\d)?")
_LONGEST_TIME = 80


class AmbiguousDateError(ValueError):
    """The day, the month and the year could be in more than one order."""


def iso_time(value: object, orders: Sequence[str] = DATE_ORDERS) -> str:
    """A time with no offset keeps none. Raises `ValueError` for what is no time."""
    if isinstance(value, date):
        return value.isoformat()
    written = str(value).strip()
    if (bare := written.strip("\"'")) != written:
        return datetime.fromisoformat(iso_time(bare, orders)).isoformat()
    if _ISO.fullmatch(written):
        datetime.fromisoformat(written)
        return written
    if found := _TWITTER.fullmatch(written):
        month, day, clock, offset, year = found.groups()
        written = f"{year}-{_MONTHS.find(month) // 3 + 1:02}-{day}T{clock}{offset[:3]}:{offset[3:]}"
        datetime.fromisoformat(written)
        return written
    if _EPOCH.fullmatch(written):
        written = written.replace(",", ".")
        per_second = 1000 ** ((len(written.partition(".")[0]) - 9) // 3)
        return (datetime.fromtimestamp(0, UTC) + timedelta(seconds=float(written) / per_second)).isoformat()
    if _SERIAL.fullmatch(written):
        seconds = round(float(written.replace(",", ".")) * 86_400)
        return (datetime(1899, 12, 30) + timedelta(seconds=seconds)).isoformat()
    if _OTHER_NUMBER.fullmatch(written):
        raise ValueError(written)
    if found := _NUMERIC_DATE.match(written):
        readings = {order: day for order, day in _readings(found.groups()).items() if order in orders}
        days = {readings["dmy"]} if "." in found[0] and "dmy" in readings else set(readings.values())
        if len(days) != 1:
            raise AmbiguousDateError if days else ValueError
        written = days.pop().isoformat() + written[found.end() :]
    try:
        return datetime.fromisoformat(
            _DOTTED_CLOCK.sub(lambda clock: clock[0].replace(".", ":"), written)
        ).isoformat()
    except ValueError:
        return _in_words(written).isoformat()


def date_orders_of(values: Iterable[str]) -> tuple[str, ...]:
    """The orders that fit all of these dates, as only "dmy" fits 24/2/2015. Any, if they disagree."""
    dates = [
        _readings(found.groups()) for value in values if (found := _NUMERIC_DATE.match(value.strip("\"' ")))
    ]
    return (
        tuple(order for order in DATE_ORDERS if all(order in each for each in dates if each)) or DATE_ORDERS
    )


@lru_cache(4096)
def _readings(parts: tuple[str, ...]) -> dict[str, date]:
    """The day that each order gives. No post is from the future."""
    readings = {}
    for order in DATE_ORDERS:
        year, month, day = (parts[order.index(part)] for part in "ymd")
        with suppress(ValueError):
            century = 0 if len(year) == 4 else 1900 if year >= "70" else 2000
            if len(year) > 1 and len(day) < 3:
                readings[order] = date(century + int(year), int(month), int(day))
    past = {order: day for order, day in readings.items() if day <= date.today() + timedelta(2)}
    return past or readings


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
