"""Making a gold set: the posts under review, a journal of every decision, and the gold file itself."""

import hashlib
import heapq
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice, pairwise
from pathlib import Path
from typing import Any, Literal

import filelock
import msgspec

from twite.base.files import JOURNAL_ENDING, check_free, flush_to_disk, stamp_of, written_whole
from twite.base.versions import check_version
from twite.errors import TwiteError, UsageError
from twite.reading.lines import at_line, read_lines
from twite.records import Post, Record, Span

FORMAT_VERSION = 1
MOST_POSTS = 100_000
Status = Literal["open", "accepted", "dropped"]


class Review(msgspec.Struct):
    """`mentions` is `None` for a post that nobody has touched."""

    status: Status
    mentions: list[Span] | None


class _Header(msgspec.Struct):
    format: Literal["twite label journal"]
    version: Any


class _Step(msgspec.Struct, omit_defaults=True):
    post: str
    before: Review
    after: Review
    is_undo: bool = False


def choose_posts(posts: Iterable[Post], sample: int | None, seed: int) -> list[Post]:
    """Each once. A sample comes in random order, and a larger one with the same seed starts the same way."""
    if sample is None:
        chosen = list(islice(posts, MOST_POSTS + 1))
        if len(chosen) > MOST_POSTS:
            raise UsageError(f"there are more than {MOST_POSTS:,} posts; draw some with --sample N")
        return list({_key(post): post for post in chosen}.values())
    drawn: dict[bytes, Post] = {}
    for post in posts:
        drawn.setdefault(hashlib.sha256(f"{seed} {_key(post)}".encode()).digest(), post)
        if len(drawn) > 2 * sample:
            drawn = {lot: drawn[lot] for lot in heapq.nsmallest(sample, drawn)}
    return [drawn[lot] for lot in heapq.nsmallest(sample, drawn)]


class Labelling:
    """The gold file says which posts are accepted, so edits to it hold. The journal has all the rest."""

    def __init__(self, posts: list[Post], gold: Path, journal: Path) -> None:
        self.posts, self.gold_path, self._journal = posts, gold, journal
        self._keys = list(map(_key, posts))
        self._place_of = {key: place for place, key in enumerate(self._keys)}
        self._reviews: dict[str, Review] = {}
        self._undoable: list[_Step] = []
        self._replay()
        self._gold: dict[str, bytes] = {}
        self._gold_as_seen: tuple[int, int] | None = None
        self._read_gold()
        if self._gold and self._place_of.keys().isdisjoint(self._gold):
            raise TwiteError(
                f"{gold} has labels for other posts; use the same input, --sample and --seed, or another -o"
            )

    def review(self, place: int) -> Review:
        self._read_gold()
        key = self._keys[place]
        if key in self._gold:
            return Review("accepted", msgspec.json.decode(self._gold[key], type=Record).mentions or [])
        review = self._reviews.get(key, Review("open", None))
        return Review("open", review.mentions) if review.status == "accepted" else review

    def progress(self) -> dict[str, Any]:
        self._read_gold()
        dropped = {
            key for key, review in self._reviews.items() if review.status == "dropped"
        } - self._gold.keys()
        still_open = (
            place for place, key in enumerate(self._keys) if key not in self._gold and key not in dropped
        )
        return {
            "file": self.gold_path.name,
            "posts": len(self.posts),
            "accepted": len(self._gold.keys() & self._place_of.keys()),
            "others": len(self._gold.keys() - self._place_of.keys()),
            "dropped": len(dropped & self._place_of.keys()),
            "first_open": next(still_open, None),
        }

    def decide(self, place: int, review: Review) -> None:
        """Returns only once the decision is on disk."""
        spans = sorted(review.mentions or (), key=lambda span: span.start)
        try:
            Post(self.posts[place].text, mentions=spans)
        except TwiteError as error:
            raise UsageError(str(error)) from error
        if any(one.end > other.start for one, other in pairwise(spans)):
            raise UsageError("two mentions overlap")
        self._take(_Step(self._keys[place], self.review(place), Review(review.status, spans)))

    def undo(self) -> int | None:
        """The post whose last change is taken back."""
        if not self._undoable or (last := self._undoable[-1]).post not in self._place_of:
            return None
        now = self.review(self._place_of[last.post])
        # What the user has since changed in the gold file stays.
        is_edited = now.mentions != last.after.mentions
        before = Review(last.before.status, now.mentions) if is_edited else last.before
        self._take(_Step(last.post, now, before, is_undo=True))
        return self._place_of[last.post]

    def _take(self, step: _Step) -> None:
        self._read_gold()
        gold = dict(self._gold)
        if step.after.status == "accepted":
            gold[step.post] = _gold_line(self.posts[self._place_of[step.post]], step.after.mentions or [])
        else:
            gold.pop(step.post, None)
        size = self._append(step)
        try:
            if gold != self._gold:
                with written_whole(self.gold_path, overwrite=True) as file:
                    file.writelines(line + b"\n" for line in gold.values())
                self._gold, self._gold_as_seen = gold, self._gold_stamp()
        except TwiteError:
            os.truncate(self._journal, size)
            raise
        self._note(step)

    def _note(self, step: _Step) -> None:
        self._reviews[step.post] = step.after
        if not step.is_undo:
            self._undoable.append(step)
        elif self._undoable:
            self._undoable.pop()

    def _append(self, entry: _Step | _Header) -> int:
        """The journal's size before. A write that fails leaves no half line."""
        size = self._journal.stat().st_size if self._journal.exists() else 0
        try:
            with self._journal.open("ab") as file:
                file.write(msgspec.json.encode(entry) + b"\n")
                flush_to_disk(file)
        except OSError as error:
            if self._journal.exists():
                os.truncate(self._journal, size)
            raise TwiteError(f"cannot write {self._journal}: {error.strerror}") from error
        return size

    def _replay(self) -> None:
        content = self._journal.read_bytes() if self._journal.exists() else b""
        *lines, torn = content.split(b"\n")
        for number, line in enumerate(lines, 1):
            with at_line(self._journal, number):
                if number > 1:
                    self._note(msgspec.json.decode(line, type=_Step))
                else:
                    check_version("the journal", msgspec.json.decode(line, type=_Header).version, [1])
        if torn:  # by a crash, before its decision was confirmed
            os.truncate(self._journal, len(content) - len(torn))
        if not lines:
            self._append(_Header("twite label journal", FORMAT_VERSION))

    def _read_gold(self) -> None:
        if (stamp := self._gold_stamp()) == self._gold_as_seen:
            return
        gold = {}
        for number, line in read_lines(self.gold_path) if stamp else ():
            if line.strip():
                with at_line(self.gold_path, number):
                    gold[_key(msgspec.json.decode(line, type=Record).as_post(number))] = line.encode()
        self._gold, self._gold_as_seen = gold, stamp

    def _gold_stamp(self) -> tuple[int, int] | None:
        return stamp_of(self.gold_path) if self.gold_path.exists() else None


@contextmanager
def open_labelling(posts: list[Post], gold: Path, inputs: Iterable[str]) -> Iterator[Labelling]:
    journal = gold.with_name(gold.name + JOURNAL_ENDING)
    check_free(gold, inputs=inputs, overwrite=True)
    if gold.exists() and not journal.exists():
        raise TwiteError(
            f"{gold} exists without {journal.name}, so `twite label` did not make it; name another file"
        )
    try:
        lock = filelock.FileLock(gold.with_name(f".{gold.name}.lock")).acquire(blocking=False)
    except filelock.Timeout as error:
        raise TwiteError(f"another `twite label` is writing {gold}") from error
    with lock:
        yield Labelling(posts, gold, journal)


def _key(post: Post) -> str:
    return hashlib.sha256(msgspec.json.encode((post.id, post.text))).hexdigest()[:24]


def _gold_line(post: Post, spans: list[Span]) -> bytes:
    mentions = [msgspec.structs.asdict(span) | {"text": post.text[span.start : span.end]} for span in spans]
    return msgspec.json.encode(msgspec.to_builtins(post) | {"mentions": mentions})
