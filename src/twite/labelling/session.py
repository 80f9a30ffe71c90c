"""Making a gold set: the posts under review, and the checks on every change to them."""

import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock
import msgspec

from twite.base.files import check_free
from twite.errors import TwiteError, UsageError
from twite.labelling.gold_file import GoldFile, in_order
from twite.labelling.history import Direction, History
from twite.labelling.journal import Journal, Review, Step, journal_path
from twite.labelling.sample import Chosen


class OutOfDateError(TwiteError):
    """A change was meant for something that is no longer as the user saw it."""


class Progress(msgspec.Struct):
    """`others` are posts of the gold file that are not on offer now. `fault` is the gold file's."""

    file: str
    posts: int
    accepted: int
    dropped: int
    others: int
    next_open: int | None
    fault: str | None


class Labelling:
    """The gold file says which posts are accepted, so edits to it hold. The journal has all the rest.

    A post is known by its place among those on offer, counted from 0.
    """

    def __init__(self, chosen: Chosen, gold: Path) -> None:
        self.posts, self._keys = chosen.posts, chosen.draw.posts
        self._place_of = {key: place for place, key in enumerate(self._keys)}
        self._journal, self._gold = Journal(journal_path(gold)), GoldFile(gold)
        if self._gold.posts and self._place_of.keys().isdisjoint(self._gold.posts):
            raise TwiteError(
                f"{gold} has labels for other posts; use the same input, --sample and --seed, or another -o"
            )
        self._journal.begin(chosen.draw)
        self._reviews = {step.post: step.after for step in self._journal.steps}
        self._history = History(self._journal.steps)

    def review(self, place: int) -> Review:
        self._gold.refresh()
        noted = self._reviews.get(self._keys[place], Review("open", None))
        if line := self._gold.posts.get(self._keys[place]):
            accepted = Review("accepted", line.mentions)
            return Review("accepted", noted.mentions or []) if noted.spans() == accepted.spans() else accepted
        return Review("open", noted.mentions) if noted.status == "accepted" else noted

    def revision(self, place: int) -> int:
        """Changes if the place gets another post, or the post another review."""
        return zlib.crc32(msgspec.json.encode((self._keys[place], self.review(place))))

    def progress(self, after: int = -1) -> Progress:
        """`next_open` is the first unreviewed post after this place, or else from the start."""
        self._gold.refresh()
        gold, count = self._gold.posts.keys(), len(self.posts)
        dropped = {key for key, review in self._reviews.items() if review.status == "dropped"} - gold
        accepted, dropped = gold & self._place_of.keys(), dropped & self._place_of.keys()
        reviewed, places = accepted | dropped, ((after + step) % count for step in range(1, count + 1))
        next_open = next((place for place in places if self._keys[place] not in reviewed), None)
        counts = count, len(accepted), len(dropped), len(gold) - len(accepted)
        return Progress(self._gold.path.name, *counts, next_open, self._gold.fault)

    def decide(self, place: int, review: Review, seen: int, tab: str = "") -> None:
        """`seen` is the revision that the user saw. Returns only once the decision is on disk."""
        if seen != self.revision(place):
            raise OutOfDateError("the post has been changed elsewhere since this page showed it")
        try:
            after = Review(review.status, in_order(self.posts[place].text, review.mentions or []))
        except TwiteError as error:
            raise UsageError(str(error)) from error
        if after != (before := self.review(place)):
            self._take(Step(self._keys[place], before, after, tab=tab))

    def next_step(self, direction: Direction, tab: str = "") -> int | None:
        """The number of the step that this tab would undo or redo."""
        number = self._history.next_step(direction, tab)
        return number if number is not None and self._journal.steps[number].post in self._place_of else None

    def reverse(self, direction: Direction, seen: int | None = None, tab: str = "") -> int:
        """Undo or redo the step that the tab was offered, and return the place of its post."""
        if (number := self.next_step(direction, tab)) is None:
            raise OutOfDateError(f"there is nothing to {direction}")
        if seen not in (None, number):
            raise OutOfDateError(f"the step to {direction} is no longer the one that this page offered")
        step = self._journal.steps[number]
        place = self._place_of[step.post]
        if self._reviews[step.post] != step.after:
            raise OutOfDateError(f"post {place + 1} has been changed elsewhere since")
        now = self.review(place)
        # What the user has since changed in the gold file stays.
        after = step.before if now.spans() == step.after.spans() else Review(step.before.status, now.mentions)
        self._take(Step(step.post, now, after, direction == "undo", number, tab))
        return place

    def _take(self, step: Step) -> None:
        if self._gold.fault:
            raise TwiteError(f"{self._gold.path.name} must be mended first")
        self._journal.append(step)
        try:
            spans = step.after.spans() if step.after.status == "accepted" else None
            self._gold.put(self.posts[self._place_of[step.post]], spans)
        except TwiteError:
            self._journal.retract()
            raise
        self._reviews[step.post] = step.after
        self._history.add(step)


@contextmanager
def open_labelling(chosen: Chosen, gold: Path, inputs: Iterable[str] = ()) -> Iterator[Labelling]:
    check_free(gold, inputs=inputs, overwrite=True)
    if gold.exists() and not (journal := journal_path(gold)).exists():
        raise TwiteError(
            f"{gold} exists without {journal.name}, so `twite label` did not make it; name another file"
        )
    try:
        lock = filelock.FileLock(gold.with_name(f".{gold.name}.lock")).acquire(blocking=False)
    except filelock.Timeout as error:
        raise TwiteError(f"another `twite label` is writing {gold}") from error
    except OSError as error:
        raise TwiteError(f"cannot write {gold}: {error.strerror}") from error
    with lock:
        yield Labelling(chosen, gold)
