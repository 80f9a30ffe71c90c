"""From a run's checkpoint folder to its result, which appears whole, and the files beside it."""

import re
import shutil
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, suppress
from datetime import UTC, datetime
from itertools import chain, count, islice
from pathlib import Path
from typing import IO, Any, NamedTuple

import msgspec

from twite.base.files import REJECTS_ENDING, SETTINGS_ENDING, check_free, copy_permissions, flush_to_disk
from twite.base.versions import check_version
from twite.errors import TwiteError
from twite.reading.reader import Reject
from twite.records import RECORD_VERSION, LinkedPost
from twite.run.checkpoint import Checkpoint
from twite.writing import WRITERS, compression_of
from twite.writing.record_lines import read_record_lines

SETTINGS_VERSION = 1
_POSTS_A_PART = 100_000
_PART = re.compile(r"part-\d+\.parquet")


class Result(NamedTuple):
    """With `in_parts`, `path` is a folder of Parquet files."""

    path: Path
    format: str
    in_parts: bool = False
    overwrite: bool = False

    @property
    def settings(self) -> Path:
        return self.path.with_name(self.path.name + SETTINGS_ENDING)

    @property
    def rejects(self) -> Path:
        return self.path.with_name(self.path.name + REJECTS_ENDING)

    def check_free(self, inputs: Sequence[str]) -> None:
        if not self.in_parts or not self.path.is_dir():
            check_free(self.path, inputs=inputs, overwrite=self.overwrite)
        elif any(Path(each).resolve().is_relative_to(self.path.resolve()) for each in inputs):
            raise TwiteError(f"{self.path} is also the input; name another folder")
        elif not all(_PART.fullmatch(each.name) for each in self.path.iterdir()):
            raise TwiteError(f"{self.path} holds other files; name another folder")
        elif not self.overwrite and any(self.path.iterdir()):
            raise TwiteError(f"{self.path} exists; name another folder, or pass --overwrite")
        for companion, is_own in ((self.settings, _is_settings), (self.rejects, _is_rejects)):
            check_free(companion, inputs=inputs, overwrite=True)
            if companion.exists() and not is_own(companion):
                raise TwiteError(
                    f"{companion} is in the way, and Twite did not write it; move it, or name another -o"
                )

    @property
    def replaces_something(self) -> bool:
        return any(path.exists() for path in (self.path, self.settings, self.rejects))

    def publish(self, run: Checkpoint, summary: dict[str, Any]) -> None:
        whole, rejects = self._converted(run), run.folder / "rejects.jsonl"
        settings = {
            "version": SETTINGS_VERSION,
            "record_version": RECORD_VERSION,
            "finished_at": datetime.now(UTC).isoformat(timespec="seconds"),
            "format": self.format,
            **msgspec.structs.asdict(run.job),
            **summary,
        }
        (run.folder / "settings.json").write_bytes(msgspec.json.format(msgspec.json.encode(settings)) + b"\n")
        self.check_free([])
        copy_permissions(self.path, whole)
        for part in whole.iterdir() if self.in_parts else ():
            copy_permissions(self.path / "part-00000.parquet", part)
        for old, new in ((self.settings, run.folder / "settings.json"), (self.rejects, rejects)):
            # Readable by those who could read both the result and the file that this replaces.
            copy_permissions(self.path if self.path.exists() else old, new)
            if old.exists():
                with suppress(OSError):
                    new.chmod(new.stat().st_mode & old.stat().st_mode)
        (run.folder / "settings.json").replace(self.settings)
        if rejects.stat().st_size:
            rejects.replace(self.rejects)
        else:
            self.rejects.unlink(missing_ok=True)
        if self.in_parts and self.path.exists():
            shutil.rmtree(run.folder / "replaced", ignore_errors=True)
            self.path.replace(run.folder / "replaced")
        whole.replace(self.path)

    def _converted(self, run: Checkpoint) -> Path:
        if self.format == "jsonl" and not compression_of(self.path):
            return run.linked
        kept = run.job.reading["keep"]
        with run.linked.open("rb") as lines:
            posts = read_record_lines(lines, kept)
            if not self.in_parts:
                self._write(run.folder / "result", posts, kept)
                return run.folder / "result"
            parts = run.folder / "parts"
            shutil.rmtree(parts, ignore_errors=True)
            parts.mkdir()
            for number in count():
                first = list(islice(posts, 1))
                if number and not first:
                    break
                self._write(
                    parts / f"part-{number:05}.parquet", chain(first, islice(posts, _POSTS_A_PART - 1)), kept
                )
            return parts

    def _write(self, path: Path, posts: Iterable[LinkedPost], kept: Sequence[str]) -> None:
        from xopen import xopen

        with ExitStack() as stack:
            file: IO[bytes] = stack.enter_context(path.open("wb"))
            if not self.in_parts and (compression := compression_of(self.path)):
                file = stack.enter_context(xopen(file, "wb", threads=0, format=compression))
            WRITERS[self.format](file, posts, kept)
        with path.open("rb+") as file:
            flush_to_disk(file)


def _is_settings(path: Path) -> bool:
    with suppress(msgspec.MsgspecError, RecursionError, ValueError, KeyError, TypeError):
        settings = msgspec.json.decode(path.read_bytes())
        if "twite" in settings["linker"]:
            check_version(str(path), settings["version"], [SETTINGS_VERSION])
            return True
    return False


def _is_rejects(path: Path) -> bool:
    with suppress(msgspec.MsgspecError, RecursionError, ValueError), path.open("rb") as file:
        return bool(msgspec.json.decode(file.readline(1 << 22), type=Reject))
    return False
