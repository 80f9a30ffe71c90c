"""The tagger's labels: outside, or a place in a name (begin, inside, end, single) with a type."""

from twite.records import TYPES

OUTSIDE = 0
BEGIN, INSIDE, END, SINGLE = range(4)
LABEL_COUNT = 1 + 4 * len(TYPES)


def label(place: int, type_number: int) -> int:
    return 1 + place * len(TYPES) + type_number
