"""What the taggers from other libraries share: mending their spans."""

from collections.abc import Iterable

import numpy as np

from twite.linking.batch import Batch
from twite.linking.taggers.names import Name, handles_and_cashtags, names_at, without_overlap
from twite.text.tokens import Role

# Labels of spaCy and OntoNotes that are not names of entities.
NOT_NAMES = frozenset({"DATE", "TIME", "PERCENT", "MONEY", "QUANTITY", "ORDINAL", "CARDINAL"})


def on_tokens(batch: Batch, names: Iterable[Name]) -> list[Name]:
    """Widen names to whole tokens, trim their punctuation, and keep them off URLs and handles."""
    tokens, mended = batch.tokens, []
    for name in names:
        first, last = tokens.covering(name.post, name.start, name.end)
        while first <= last and tokens.role[first] > Role.TAG_REST:
            first += 1
        if barriers := tokens.barrier[first : last + 1].nonzero()[0].tolist():
            last = first + barriers[0] - 1
        while last >= first and not tokens.keyed[last]:
            last -= 1
        if first <= last:
            mended += names_at(tokens, np.array([first]), np.array([last]), [name.type], [name.probability])
    return without_overlap(tokens, handles_and_cashtags(tokens) + mended)
