"""What every method returns, and the protocol that it follows."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from twite.linking.batch import Batch
from twite.linking.taggers.names import Name
from twite.records import Explanation

Scored = tuple[int, float]
NO_CANDIDATES = Explanation("Not linked: the KB has no entity by this name.", {})


class Decision(NamedTuple):
    """A name and its entities with their probabilities, best first. If `linked`, the first won."""

    name: Name
    ranked: Sequence[Scored] = ()
    linked: bool = False
    explanation: Explanation | None = None


class Method(Protocol):
    # How many posts are decided together, or `None` if each post is decided alone.
    window: int | None

    def decide(self, batch: Batch) -> list[Decision]:
        """One decision for each mention, in order and without overlap."""
        ...


def decided_in_halves(method: Method, batch: Batch) -> list[Decision]:
    """For a batch that would take too much memory at once."""
    return [
        decision._replace(name=decision.name._replace(post=first + decision.name.post))
        for first, half in batch.halves()
        for decision in method.decide(half)
    ]
