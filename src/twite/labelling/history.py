"""What each browser tab can undo and redo."""

from collections.abc import Iterable
from typing import Literal

from twite.labelling.journal import Step

Direction = Literal["undo", "redo"]


class History:
    """Steps are known by their number in the journal."""

    def __init__(self, earlier: Iterable[Step]) -> None:
        self._done: dict[int, Step] = {}
        self._undone: dict[int, Step] = {}
        self._count = 0
        for step in earlier:
            self.add(step)
        self._before_this_run = self._count

    def add(self, step: Step) -> None:
        if step.is_undo:
            # Version 1 of the journal always undid the last step.
            last = next(reversed(self._done), -1)
            self._done.pop(last if step.reverses is None else step.reverses, None)
        elif step.reverses is not None:
            self._undone.pop(step.reverses, None)
        else:
            self._undone = {number: each for number, each in self._undone.items() if each.tab != step.tab}
        (self._undone if step.is_undo else self._done)[self._count] = step
        self._count += 1

    def next_step(self, direction: Direction, tab: str) -> int | None:
        """The tab's own last step. One that has none to undo may go on with those from before a restart."""
        steps = self._done if direction == "undo" else self._undone
        own = next((number for number in reversed(steps) if steps[number].tab == tab), None)
        if own is not None or direction == "redo":
            return own
        return next((number for number in reversed(steps) if number < self._before_this_run), None)
