"""What a column holds, to judge by its values."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import datetime
from itertools import islice

from twite.reading.times import AmbiguousDateError, iso_time

MISSING = frozenset(("", "nan", "NaN", "NaT", "None", "null", "NULL", "NA", "N/A"))
NUMBER = re.compile(r"\s*[-+]?\d[\d.,:/eE+ TZ-]*")
_CLOCK = re.compile(r"\d\d?:\d\d(?::\d\d)?(?:\.\d+)? ?(?:[AaPp][Mm])?")
# Two words, or a run of a script that is written without spaces.
_PROSE = re.compile(r"[^\W\d]\S{0,30}\s+(?:\S{0,30}\s+)?\S{0,30}[^\W\d]|[\u0e00-\u0eff\u3040-\u9fff]{5}")
_DATA = re.compile(r"https?://\S+$|\[?\{['\"]|\[['\"]|<a href|.{0,20}\d\d:\d\d.{0,20}$")
_JUDGED = 50
_QUARTER_HOUR, _WIDEST_OFFSET, _DAY = 900, 14 * 3600, 86_400


def is_filled(value: object) -> bool:
    if isinstance(value, str):
        return value.strip() not in MISSING
    return value is not None and value == value and value not in ([], {})


def mostly(test: Callable[[object], object], values: Iterable[object]) -> bool:
    """Whether more than half of the first filled values pass."""
    results = [bool(test(value)) for value in islice(filter(is_filled, values), _JUDGED)]
    return 2 * sum(results) > len(results)


def is_wording(value: object) -> bool:
    """Text, as against a number, an address or a time."""
    return isinstance(value, str) and not NUMBER.fullmatch(value) and not _DATA.match(value)


def is_prose(value: object) -> bool:
    return is_wording(value) and bool(_PROSE.search(str(value)[:300])) and not is_time(value)


def is_clock(value: object) -> bool:
    return bool(_CLOCK.fullmatch(str(value).strip()))


def is_day(value: object) -> bool:
    return is_time(value) and ":" not in str(value).replace("00:00:00", "") and not is_number(value)


def is_number(value: object) -> bool:
    return bool(re.fullmatch(r"\d+(?:[.,]\d+)?", str(value).strip()))


def is_time(value: object) -> bool:
    if isinstance(value, dict | list) or not re.match(r"\W*(?:[^\W\d]+\W+){0,2}\d.*\d\d", str(value)[:100]):
        return False
    try:
        return bool(iso_time(value))
    except ValueError as error:
        return isinstance(error, AmbiguousDateError)


def moment_of(value: object) -> datetime | None:
    with suppress(ValueError):
        return datetime.fromisoformat(iso_time(value))
    return None


def are_same_moments(ours: Sequence[object], theirs: Sequence[object]) -> bool:
    """Perhaps in another zone, or to the day or the minute."""
    for our, their in islice(zip(ours, theirs, strict=True), _JUDGED):
        one, other = moment_of(our), moment_of(their)
        if one is None or other is None:
            continue
        apart = abs((one.replace(tzinfo=None) - other.replace(tzinfo=None)).total_seconds())
        if is_day(our) or is_day(their):
            is_same = apart < _DAY + _WIDEST_OFFSET
        else:
            is_same = apart <= _WIDEST_OFFSET and (apart + 59) % _QUARTER_HOUR < 119
        if not is_same:
            return False
    return True
