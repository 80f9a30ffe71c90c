"""The tagger's labels: outside, or a place in a name (begin, inside, end, single) with a type."""

from twite.kb.kinds import KIND_NAMES
from twite.records import TYPES
from twite.text.pieces import TOPIC_WIDTH

OUTSIDE = 0
BEGIN, INSIDE, END, SINGLE = range(4)
LABEL_COUNT = 1 + 4 * len(TYPES)
# After the labels, the network gives the kind and the topic that it expects of a name's entity.
KIND_COLUMNS = slice(LABEL_COUNT, LABEL_COUNT + len(KIND_NAMES))
TOPIC_COLUMNS = slice(KIND_COLUMNS.stop, KIND_COLUMNS.stop + TOPIC_WIDTH)
OUTPUT_WIDTH = TOPIC_COLUMNS.stop


def label(place: int, type_number: int) -> int:
    return 1 + place * len(TYPES) + type_number
