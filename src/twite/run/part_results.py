"""The results of the Ray engine: a folder of Parquet parts, on a shared disk or in a bucket."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from twite.base.files import REJECTS_ENDING, SETTINGS_ENDING, UNFINISHED_ENDING, copy_permissions
from twite.errors import TwiteError
from twite.run.buckets import BucketSource, key_of, listing, storage, upload
from twite.run.checkpoint import Checkpoint
from twite.run.engine import Engine
from twite.run.parts import PART, part_name, write_part
from twite.run.results import Result, check_own


class FolderOfParts(Result):
    def _check_place(self, inputs: Sequence[str]) -> None:
        if not self.path.is_dir():
            super()._check_place(inputs)
        elif any(Path(each).resolve().is_relative_to(self.path.resolve()) for each in inputs):
            raise TwiteError(f"{self.path} is also the input; name another folder")
        else:
            _check_only_parts(str(self.path), [each.name for each in self.path.iterdir()], self.overwrite)

    def _whole(self, run: Checkpoint, engine: Engine) -> Path:
        parts = run.folder / "parts"
        names = _all_parts(run, str(parts), {path.name for path in parts.iterdir()})
        for path in list(parts.iterdir()):
            # A worker that was killed leaves half a file.
            copy_permissions(self.path / part_name(0), path) if path.name in names else path.unlink()
        return parts


@dataclass(frozen=True)
class PartsInBucket(Result):
    """`path` only names the work folder, on this machine. The settings are written last."""

    address: str = ""

    def beside(self, ending: str) -> str:
        return f"{self.address}{ending}"

    def check_free(self, inputs: Sequence[str]) -> None:
        if any(f"{each}/".startswith(f"{self.address}/") for each in inputs):
            raise TwiteError(f"{self.address} is also the input; name another folder")
        for companion in map(self.beside, (SETTINGS_ENDING, REJECTS_ENDING)):
            if listing(companion):
                check_own(BucketSource(companion))
        # A run that was stopped as it copied its parts may copy them again.
        was_copying = bool(listing(self.beside(UNFINISHED_ENDING))) and not listing(
            self.beside(SETTINGS_ENDING)
        )
        _check_only_parts(self.address, _names_in(self.address), self.overwrite or was_copying)

    def folder_for_parts(self, run: Checkpoint, *, restart: bool) -> str:
        names = _names_in(staged := self.beside(UNFINISHED_ENDING))
        _check_only_parts(staged, names, overwrite=True)
        if names and not run.pieces and not run.was_begun and not restart:
            raise TwiteError(
                f"{staged} holds the parts of a run whose checkpoint is not in this folder; "
                "go on where that began, or pass --restart to begin again"
            )
        return staged

    def publish(self, run: Checkpoint, summary: dict[str, Any], engine: Engine) -> None:
        staged, settings = self.beside(UNFINISHED_ENDING), self._write_settings(run, summary)
        names = _all_parts(run, staged, _names_in(staged))
        self.check_free([])
        for old in (self.beside(SETTINGS_ENDING), self.beside(REJECTS_ENDING), self.address):
            _remove(old)
        for _ in engine.map(partial(_copy, staged, self.address), sorted(names)):
            pass
        for path, ending in ((run.folder / "rejects.jsonl", REJECTS_ENDING), (settings, SETTINGS_ENDING)):
            if path.stat().st_size:
                with path.open("rb") as file:
                    upload(file, self.beside(ending))
        _remove(staged)


def _check_only_parts(folder: str, names: Collection[str], overwrite: bool) -> None:
    if not all(map(PART.fullmatch, names)):
        raise TwiteError(f"{folder} holds other files; name another folder")
    if names and not overwrite:
        raise TwiteError(f"{folder} exists; name another folder, or pass --overwrite")


def _all_parts(run: Checkpoint, folder: str, found: set[str]) -> set[str]:
    """The names of a finished run's parts. Even an input without posts gets one, for its columns."""
    if not run.pieces:
        write_part(folder, 0, [], run.job.reading["keep"])
    if missing := set(map(part_name, range(run.pieces))) - found:
        raise TwiteError(f"{min(missing)} is missing from {folder}; pass --restart to begin again")
    return set(map(part_name, range(max(run.pieces, 1))))


def _names_in(address: str) -> set[str]:
    return {each.removeprefix(f"{address}/") for each in listing(address)}


def _copy(source: str, target: str, name: str) -> None:
    storage().copy_file(f"{key_of(source)}/{name}", f"{key_of(target)}/{name}")


def _remove(address: str) -> None:
    if found := listing(address):
        (storage().delete_file if address in found else storage().delete_dir)(key_of(address))
