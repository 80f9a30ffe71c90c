"""The folder in which a run keeps its work until the result is whole."""

import shutil
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path

import filelock
import msgspec

from twite.base.files import UNFINISHED_ENDING, flush_to_disk
from twite.errors import TwiteError
from twite.reading.files import ReadOptions
from twite.records import LinkedPost, Post
from twite.run.recipe import OwnFile, Recipe
from twite.writing.record_lines import record_line

FORMAT_VERSION = 1
# A batch has at most 1,000 posts, so no more than 2,000 lie between two checkpoints.
_POSTS_BETWEEN = 1000


class Job(msgspec.Struct):
    linker: Recipe
    inputs: list[OwnFile]
    reading: ReadOptions

    def difference(self, other: "Job") -> str | None:
        if [file.sha256 for file in self.inputs] != [file.sha256 for file in other.inputs]:
            return "the input"
        return (
            "an option for reading" if self.reading != other.reading else self.linker.difference(other.linker)
        )


class State(msgspec.Struct):
    """`checksum` is of the posts done, so that a changed pipe is noticed too."""

    version: int
    job: Job
    posts: int = 0
    links: int = 0
    size: int = 0
    checksum: int = 0


class Checkpoint:
    def __init__(self, folder: Path, job: Job, *, restart: bool) -> None:
        self.folder = folder
        self.linked = folder / "linked.jsonl"
        self.state = (None if restart else self._stored(job)) or State(FORMAT_VERSION, job)
        self.saved_posts = self.state.posts
        if not self.saved_posts:
            (folder / "state.json").unlink(missing_ok=True)

    def after_done(self, posts: Iterable[Post]) -> Iterator[Post]:
        """The posts that are still to do."""
        remaining, checksum = iter(posts), 0
        for post in islice(remaining, self.state.posts):
            checksum = _checksum(post, checksum)
        if checksum != self.state.checksum:
            raise self._refusal("the input")
        return remaining

    def record(self, batches: Iterable[list[LinkedPost]]) -> None:
        state = self.state
        with self.linked.open("ab") as file:
            file.truncate(state.size)
            for batch in batches:
                state.size += file.write(b"".join(map(record_line, batch)))
                state.posts += len(batch)
                for post in batch:
                    state.links += sum(mention.linked for mention in post.mentions)
                    state.checksum = _checksum(post, state.checksum)
                if state.posts >= self.saved_posts + _POSTS_BETWEEN:
                    flush_to_disk(file)
                    self._save()
            flush_to_disk(file)

    def _save(self) -> None:
        with (self.folder / "state.new").open("wb") as file:
            file.write(msgspec.json.encode(self.state))
            flush_to_disk(file)
        (self.folder / "state.new").replace(self.folder / "state.json")
        self.saved_posts = self.state.posts

    def _stored(self, job: Job) -> State | None:
        if not (self.folder / "state.json").exists() or not self.linked.exists():
            return None
        try:
            state = msgspec.json.decode((self.folder / "state.json").read_bytes(), type=State)
        except msgspec.MsgspecError as error:
            raise self._refusal("the checkpoint") from error
        if state.version != FORMAT_VERSION or self.linked.stat().st_size < state.size:
            raise self._refusal("the checkpoint")
        if difference := state.job.difference(job):
            raise self._refusal(difference)
        return state

    def _refusal(self, changed: str) -> TwiteError:
        return TwiteError(
            f"cannot go on with the run in {self.folder}, since {changed} has changed; "
            "put that back, or pass --restart to begin again"
        )


@contextmanager
def checkpointed(out: Path, job: Job, *, restart: bool) -> Iterator[Checkpoint]:
    """The folder goes when the block ends well, or if nothing has been saved in it."""
    folder = out.with_name(out.name + UNFINISHED_ENDING)
    folder.mkdir(exist_ok=True)
    try:
        lock = filelock.FileLock(folder / "lock").acquire(blocking=False)
    except filelock.Timeout as error:
        raise TwiteError(f"another run is writing {out}") from error
    is_done = False
    try:
        with lock:
            yield Checkpoint(folder, job, restart=restart)
            is_done = True
    finally:
        if is_done or not (folder / "state.json").exists():
            with suppress(OSError):
                shutil.rmtree(folder)


def _checksum(post: Post | LinkedPost, so_far: int) -> int:
    fields = (post.id, post.text, post.author, post.created_at, post.lang, post.row, post.file, post.kept)
    return zlib.crc32(msgspec.json.encode(fields), so_far)
