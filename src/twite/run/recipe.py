"""What makes a linker, in a form that another process can use and a settings file can hold."""

import hashlib
from functools import lru_cache
from io import BufferedReader
from pathlib import Path
from typing import Any, Self, cast
from weakref import WeakValueDictionary

import msgspec

from twite.base import packaged
from twite.base.release import __version__
from twite.config import OPTIONS, Config
from twite.errors import TwiteError, cannot_read
from twite.linker import Linker
from twite.reading.sources import Source

# So that the process which made a recipe does not load its linker again.
_LOADED: WeakValueDictionary["Recipe", Linker] = WeakValueDictionary()


class KbBuild(msgspec.Struct, frozen=True):
    """`folder` is `None` for the built-in KB, which each installation has in its own place."""

    folder: str | None
    build_id: str
    built_at: str
    wiki: str
    entities: int


class Recipe(msgspec.Struct, frozen=True):
    """`checksums` has one for each option of `config` that names a file."""

    twite: str
    kb: KbBuild
    config: Config
    checksums: tuple[tuple[str, str | None], ...]

    @classmethod
    def of(cls, linker: Linker) -> Self:
        kb, manifest, config = linker.kb, linker.kb.manifest, linker.config
        folder = None if kb.is_builtin else str(kb.folder)
        files = {name: getattr(config, name) for name, (_, option) in OPTIONS.items() if option.is_file}
        recipe = cls(
            __version__,
            KbBuild(folder, manifest.build_id, manifest.built_at, manifest.wiki, len(kb.entities)),
            config.changed(**{name: path and absolute(path) for name, path in files.items()}),
            tuple((name, checksum_of(Source(path))) for name, path in files.items() if path),
        )
        _LOADED[recipe] = linker
        return recipe

    @property
    def files(self) -> list[str]:
        return [getattr(self.config, name) for name, _ in self.checksums]

    @property
    def can_travel(self) -> bool:
        """Whether another process can read the same files."""
        return all(checksum for _, checksum in self.checksums)

    def described(self) -> dict[str, Any]:
        """As the settings file and the checkpoint have it."""
        options = msgspec.structs.asdict(self.config)
        options |= {name: described_file(options[name], checksum) for name, checksum in self.checksums}
        kb = msgspec.structs.asdict(self.kb) | {"folder": self.kb.folder and _as_text(self.kb.folder)}
        described: dict[str, Any] = msgspec.to_builtins({"twite": self.twite, "kb": kb, **options})
        return described


def difference(one: dict[str, Any], other: dict[str, Any]) -> str | None:
    """The first thing that would make two described recipes link differently. Where a file lies does not."""

    def essence(value: Any) -> Any:
        return value.get("build_id") or value.get("sha256") if isinstance(value, dict) else value

    for name in one | other:
        if essence(one.get(name)) != essence(other.get(name)):
            return {"twite": "the version of Twite", "kb": "the KB"}.get(name, f"--{name.replace('_', '-')}")
    return None


@lru_cache(1)
def linker_from(recipe: Recipe) -> Linker:
    """A worker's own linker, checked to be the same as the one that the recipe came from."""
    if linker := _LOADED.get(recipe):
        return linker
    linker = Linker(recipe.kb.folder or packaged.BUILTIN_KB, **msgspec.structs.asdict(recipe.config))
    if changed := difference(recipe.described(), Recipe.of(linker).described()):
        raise TwiteError(f"{changed} is not the same for a worker as it was when the run began")
    return linker


def checksum_of(source: Source) -> str | None:
    if is_pipe(source):
        return None
    try:
        with source._replace(member=None).open() as file:
            return hashlib.file_digest(cast(BufferedReader, file), "sha256").hexdigest()
    except OSError as error:
        raise cannot_read(source.path, error) from error


def is_pipe(source: Source) -> bool:
    """It can be read only once, or only by this process."""
    return source.is_stream or source.path.startswith(("/dev/stdin", "/proc/self/"))


def absolute(path: str) -> str:
    return path if is_pipe(Source(path)) else str(Path(path).absolute())


def described_file(path: str, checksum: str | None) -> dict[str, str | None]:
    return {"path": _as_text(absolute(path)), "sha256": checksum}


def _as_text(path: str) -> str:
    return path.encode(errors="replace").decode()
