"""The folder in which a run keeps its work until the result is whole."""

import os
import shutil
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import filelock
import msgspec

from twite.base.files import UNFINISHED_ENDING, flush_to_disk
from twite.base.versions import check_version
from twite.errors import TwiteError
from twite.run.engine import Engine
from twite.run.feeding import Piece, checksum_after
from twite.run.linking import Linked
from twite.run.recipe import difference

FORMAT_VERSION = 2
# The posts between two checkpoints. Waiting for the disk at each would hold up many cores.
_FEWEST_BETWEEN, _SHARE_BETWEEN, _MOST_BETWEEN = 1000, 0.02, 100_000
_MARK = "twite-run.txt"
_MARK_TEXT = "This folder holds an unfinished run of `twite link`. The same command goes on with it.\n"
# Anything else in the folder is the user's. The mark is removed last.
_OWN_NAMES = (
    *("state.json", "state.new", "linked.jsonl", "rejects.jsonl", "settings.json", "key"),
    *("result", "parts", "replaced", "lock", _MARK),
)


class Job(msgspec.Struct):
    """All that must stay the same for a run to go on. The settings file has it too."""

    linker: dict[str, Any]
    inputs: list[dict[str, Any]]
    reading: dict[str, Any]
    context: str
    engine: str
    pseudonyms: str | None = None

    def difference(self, other: "Job") -> str | None:
        if [file["sha256"] for file in self.inputs] != [file["sha256"] for file in other.inputs]:
            return "the input"
        if self.reading != other.reading:
            return "an option for reading"
        if self.pseudonyms != other.pseudonyms:
            return "--pseudonymise or its key"
        own, theirs = (job.linker | {"context": job.context, "engine": job.engine} for job in (self, other))
        return difference(own, theirs)


class _Stored(msgspec.Struct):
    """What every version of the state has."""

    version: int
    job: dict[str, Any]


class _State(msgspec.Struct):
    """`checksum` is of the pieces done, so that a changed pipe is noticed too."""

    version: int
    job: Job
    counts: dict[str, int] = {}
    pieces: int = 0
    size: int = 0
    checksum: int = 0


class _Move(NamedTuple):
    linked: Linked
    start: int
    end: int
    checksum: int


def _move_into(path: Path, move: _Move) -> None:
    if move.linked.file:
        with open(move.linked.file, "rb") as lines, path.open("rb+") as file:
            file.seek(move.start)
            shutil.copyfileobj(lines, file)
            flush_to_disk(file)
        os.remove(move.linked.file)


class Checkpoint:
    def __init__(self, folder: Path, job: Job, *, restart: bool) -> None:
        self.folder, self.job, self.linked = folder, job, folder / "linked.jsonl"
        if restart:
            (folder / "state.json").unlink(missing_ok=True)
        self._state = self._stored() or _State(FORMAT_VERSION, job)
        self.was_begun = (folder / _MARK).exists() and bool((folder / _MARK).read_text())
        (folder / _MARK).write_text(_MARK_TEXT)
        self._state.counts = self.counts = Counter(self._state.counts)
        self.saved_posts = self.counts["posts"]

    @property
    def pieces(self) -> int:
        return self._state.pieces

    def after_done(self, pieces: Iterable[Piece]) -> Iterator[tuple[int, Piece]]:
        """The pieces that are still to do, with their numbers."""
        remaining, checksum = enumerate(pieces), 0
        for _, piece in islice(remaining, self._state.pieces):
            checksum = checksum_after(piece, checksum)
        if checksum != self._state.checksum:
            raise self._refusal("the input has changed; put that back, or")
        return remaining

    def record(self, results: Iterable[tuple[Piece, Linked]], engine: Engine) -> None:
        """The workers also move their lines into the one file, once it is known where those go."""
        state = self._state
        with self.linked.open("ab") as file:
            file.truncate(state.size)

        def moves() -> Iterator[_Move]:
            end, checksum = state.size, state.checksum
            for piece, linked in results:
                start, end = end, end + (os.path.getsize(linked.file) if linked.file else 0)
                yield _Move(linked, start, end, checksum := checksum_after(piece, checksum))

        for move, _ in engine.map(partial(_move_into, self.linked), moves()):
            state.pieces, state.size, state.checksum = state.pieces + 1, move.end, move.checksum
            self.counts.update(move.linked.counts)
            between = min(max(_SHARE_BETWEEN * self.saved_posts, _FEWEST_BETWEEN), _MOST_BETWEEN)
            if self.counts["posts"] >= self.saved_posts + between:
                self._save()

    def _save(self) -> None:
        with (self.folder / "state.new").open("wb") as file:
            file.write(msgspec.json.encode(self._state))
            flush_to_disk(file)
        (self.folder / "state.new").replace(self.folder / "state.json")
        self.saved_posts = self.counts["posts"]

    def _stored(self) -> _State | None:
        if not (self.folder / "state.json").exists() or not self.linked.exists():
            return None
        written = (self.folder / "state.json").read_bytes()
        try:
            version = msgspec.json.decode(written, type=_Stored).version
            if version == 1:
                raise self._refusal("its checkpoint has format 1, of Twite 0.1.0; finish it with that, or")
            check_version(f"the checkpoint in {self.folder}", version, [1, FORMAT_VERSION])
            state = msgspec.json.decode(written, type=_State)
        except msgspec.MsgspecError as error:
            raise self._refusal("its checkpoint is damaged;") from error
        if self.linked.stat().st_size < state.size:
            raise self._refusal("its checkpoint is damaged;")
        if changed := state.job.difference(self.job):
            raise self._refusal(f"{changed} has changed; put that back, or")
        return state

    def _refusal(self, reason: str) -> TwiteError:
        return TwiteError(
            f"cannot go on with the run in {self.folder}, since {reason} pass --restart to begin again"
        )


@contextmanager
def work_folder(out: Path, *, is_private: bool) -> Iterator[Path]:
    """Locked. The folder goes when the block ends well, or if nothing has been saved in it."""
    folder = out.with_name(out.name + UNFINISHED_ENDING)
    try:
        folder.mkdir(0o700 if is_private else 0o777)
        (folder / _MARK).touch()
    except FileExistsError:
        if not _is_own(folder):
            raise TwiteError(
                f"{folder} is in the way, and Twite did not make it; move it, or name another -o"
            ) from None
    try:
        lock = filelock.FileLock(folder / "lock").acquire(blocking=False)
    except filelock.Timeout as error:
        raise TwiteError(f"another run is writing {out}") from error
    is_done = False
    try:
        with lock:
            with suppress(OSError):
                if is_private:
                    folder.chmod(0o700)
            yield folder
            is_done = True
    finally:
        if is_done or not (folder / "state.json").exists():
            with suppress(OSError):
                for path in map(folder.joinpath, _OWN_NAMES):
                    shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
                folder.rmdir()


def _is_own(folder: Path) -> bool:
    """Twite 0.1.0 left no mark, but its state tells."""
    with suppress(OSError, msgspec.MsgspecError, KeyError, TypeError):
        return (folder / _MARK).exists() or "twite" in msgspec.json.decode(
            (folder / "state.json").read_bytes(), type=_Stored
        ).job["linker"]
    return False
