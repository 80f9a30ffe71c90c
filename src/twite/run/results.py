"""From a run's work folder to its result, which appears whole, and the files beside it."""

import io
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import IO, Any

import msgspec

from twite.base.files import REJECTS_ENDING, SETTINGS_ENDING, check_free, copy_permissions, flush_to_disk
from twite.base.versions import check_version
from twite.errors import TwiteError
from twite.reading.reader import Reject
from twite.reading.sources import Source
from twite.records import RECORD_VERSION
from twite.run.checkpoint import Checkpoint
from twite.run.engine import Engine
from twite.writing import WRITERS, compression_of
from twite.writing.parquet import BYTES_A_ROW_GROUP, write_lines_as_parquet
from twite.writing.parquet_joining import write_joined
from twite.writing.record_lines import read_record_lines

SETTINGS_VERSION = 1
_LONGEST_REJECT = 1 << 22


@dataclass(frozen=True)
class Result:
    """One file. `path` also gives the work folder its name."""

    path: Path
    format: str
    overwrite: bool = False

    def beside(self, ending: str) -> str:
        return f"{self.path}{ending}"

    @property
    def replaces_something(self) -> bool:
        return any(Path(self.beside(ending)).exists() for ending in ("", SETTINGS_ENDING, REJECTS_ENDING))

    def check_free(self, inputs: Sequence[str]) -> None:
        self._check_place(inputs)
        for ending in (SETTINGS_ENDING, REJECTS_ENDING):
            check_free(companion := Path(self.beside(ending)), inputs=inputs, overwrite=True)
            if companion.exists():
                check_own(Source(str(companion)))

    def folder_for_parts(self, run: Checkpoint, *, restart: bool) -> str:
        """Where the workers write, made ready."""
        parts = run.folder / "parts"
        if not run.pieces:
            shutil.rmtree(parts, ignore_errors=True)
        parts.mkdir(exist_ok=True)
        return str(parts.absolute())

    def publish(self, run: Checkpoint, summary: dict[str, Any], engine: Engine) -> None:
        whole, settings = self._whole(run, engine), self._write_settings(run, summary)
        self.check_free([])
        copy_permissions(self.path, whole)
        for new, ending in ((settings, SETTINGS_ENDING), (run.folder / "rejects.jsonl", REJECTS_ENDING)):
            old = Path(self.beside(ending))
            # Readable by those who could read both the result and the file that this replaces.
            copy_permissions(self.path if self.path.exists() else old, new)
            with suppress(OSError):
                new.chmod(new.stat().st_mode & old.stat().st_mode)
            new.replace(old) if new.stat().st_size else old.unlink(missing_ok=True)
        if self.path.is_dir():
            shutil.rmtree(run.folder / "replaced", ignore_errors=True)
            self.path.replace(run.folder / "replaced")
        whole.replace(self.path)

    def _check_place(self, inputs: Sequence[str]) -> None:
        check_free(self.path, inputs=inputs, overwrite=self.overwrite)

    def _write_settings(self, run: Checkpoint, summary: dict[str, Any]) -> Path:
        settings = {
            "version": SETTINGS_VERSION,
            "record_version": RECORD_VERSION,
            "finished_at": datetime.now(UTC).isoformat(timespec="seconds"),
            "format": self.format,
            **msgspec.structs.asdict(run.job),
            **summary,
        }
        del settings["engine"]  # it changes nothing in the result
        (path := run.folder / "settings.json").write_bytes(
            msgspec.json.format(msgspec.json.encode(settings)) + b"\n"
        )
        return path

    def _whole(self, run: Checkpoint, engine: Engine) -> Path:
        from xopen import xopen

        compression, kept, path = compression_of(self.path), run.job.reading["keep"], run.folder / "result"
        if self.format == "jsonl" and not compression:
            return run.linked
        with ExitStack() as stack:
            lines = stack.enter_context(run.linked.open("rb"))
            file: IO[bytes] = stack.enter_context(path.open("wb"))
            if compression:
                file = stack.enter_context(xopen(file, "wb", threads=0, format=compression))
            if self.format == "parquet":
                groups = engine.map(
                    partial(_row_group, run.linked, kept), list(_row_groups(lines)) or [range(0)]
                )
                write_joined(file, (group for _, group in groups))
            elif self.format == "jsonl":
                shutil.copyfileobj(lines, file)
            else:
                WRITERS[self.format](file, read_record_lines(lines, kept), kept)
        with path.open("rb+") as written:
            flush_to_disk(written)
        return path


def _row_groups(lines: IO[bytes]) -> Iterator[range]:
    start, size = 0, lines.seek(0, 2)
    while start < size:
        end = lines.seek(min(start + BYTES_A_ROW_GROUP, size)) + len(lines.readline())
        yield range(start, end)
        start = end


def _row_group(path: Path, kept: Sequence[str], place: range) -> bytes:
    with path.open("rb") as lines:
        lines.seek(place.start)
        write_lines_as_parquet(group := io.BytesIO(), [lines.read(len(place))], kept)
    return group.getvalue()


def check_own(companion: Source) -> None:
    """Refuse to replace a file of settings or rejects that Twite did not write."""
    with (
        companion.open() as file,
        suppress(msgspec.MsgspecError, RecursionError, ValueError, KeyError, TypeError),
    ):
        if companion.path.endswith(REJECTS_ENDING):
            msgspec.json.decode(file.readline(_LONGEST_REJECT), type=Reject)
            return
        if "twite" in (settings := msgspec.json.decode(file.read()))["linker"]:
            check_version(companion.name, settings["version"], [SETTINGS_VERSION])
            return
    raise TwiteError(
        f"{companion.name} is in the way, and Twite did not write it; move it, or name another -o"
    )
