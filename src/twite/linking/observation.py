"""What a first reading of some posts says about their collection."""

from collections import Counter

import numpy as np

from twite.base.arrays import Floats
from twite.linking.candidates import Candidates
from twite.linking.collection import WHOLE, Collection, year_of
from twite.text.tokens import Case, Role

_LEAST_LIKELY, _LEAST_SURE = 0.05, 0.7


def observed(found: Candidates, probabilities: Floats) -> Collection:
    """`probabilities` are those of the candidates' rows."""
    tokens, matches, tagging = found.batch.tokens, found.batch.matches, found.tagging
    # Rejected matches count too: they show that a spelling is mostly an ordinary word here.
    proposed = tagging.proposals(_LEAST_LIKELY)
    runs = np.unique(
        np.append(matches.first, proposed[0]) * len(tokens) + np.append(matches.last, proposed[1])
    )
    first, last = np.divmod(runs, max(len(tokens), 1))
    is_capitalised, named = (
        tokens.case[first] > Case.LOWER,
        (tagging.probability(first, last) * WHOLE).astype(int),
    )
    uses: dict[str, tuple[int, int, int]] = {}
    for key, capitalised, share in zip(
        tokens.keys_of(first, last), is_capitalised.tolist(), named.tolist(), strict=True
    ):
        before = uses.get(key, (0, 0, 0))
        uses[key] = before[0] + 1, before[1] + capitalised, before[2] + share
    rows = np.flatnonzero(probabilities >= _LEAST_LIKELY)
    is_account = (tokens.role[found.spans.first] >= Role.HANDLE).tolist()
    links = [
        (
            "@" if is_account[span] else found.spans.keys[span],
            entity,
            share,
            share * (share >= _LEAST_SURE * WHOLE),
        )
        for span, entity, share in zip(
            found.owner[rows].tolist(),
            found.senses["entity"][rows].tolist(),
            (probabilities[rows].round(3) * WHOLE).astype(int).tolist(),
            strict=True,
        )
    ]
    years = Counter(filter(None, map(year_of, found.batch.posts)))
    return Collection(
        len(found.batch.posts), {}, years, uses, links, Counter(key for _, key in found.strangers)
    )
