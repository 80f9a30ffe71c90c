"""What makes a linker, in a form that another process can use and a settings file can hold."""

import hashlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, Self

import msgspec

from twite.base import packaged
from twite.base.release import __version__
from twite.errors import TwiteError, cannot_read
from twite.linker import Linker
from twite.records import Post


class OwnFile(msgspec.Struct, frozen=True):
    """A pipe has no checksum, since it can be read only once."""

    path: str
    sha256: str | None

    @classmethod
    def at(cls, path: str | Path) -> Self:
        if not Path(path).is_file() or str(path).startswith(("/dev/fd", "/dev/stdin")) or str(path) == "-":
            return cls(str(path).encode(errors="replace").decode(), None)
        try:
            with open(path, "rb") as file:
                checksum = hashlib.file_digest(file, "sha256").hexdigest()
        except OSError as error:
            raise cannot_read(path, error) from error
        return cls(str(Path(path).absolute()).encode(errors="replace").decode(), checksum)


class KbBuild(msgspec.Struct, frozen=True):
    """`folder` is `None` for the built-in KB, which each installation has in its own place."""

    folder: str | None
    build_id: str
    built_at: str
    wiki: str
    entities: int


class Recipe(msgspec.Struct, frozen=True):
    twite: str
    kb: KbBuild
    method: str
    tagger: str
    entities: OwnFile | None
    model: OwnFile | None
    min_confidence: float | None
    candidates: int
    explain: bool

    @classmethod
    def of(cls, linker: Linker, options: dict[str, Any]) -> Self:
        """`options` are those that the linker was made with."""
        kb, manifest = linker.kb, linker.kb.manifest
        folder = None if kb.is_builtin else str(kb.folder)
        return cls(
            __version__,
            KbBuild(folder, manifest.build_id, manifest.built_at, manifest.wiki, len(kb.entities)),
            linker.method,
            linker.tagger,
            OwnFile.at(options["entities"]) if options.get("entities") else None,
            OwnFile.at(options["model"]) if options.get("model") else None,
            options.get("min_confidence"),
            linker.config.candidates,
            linker.config.explain,
        )

    @property
    def can_travel(self) -> bool:
        """Whether another process can read the same files."""
        return all(file.sha256 for file in (self.entities, self.model) if file)

    def difference(self, other: "Recipe") -> str | None:
        """The first thing that would make the other's links differ. Where a file lies does not."""
        if self.twite != other.twite:
            return "the version of Twite"
        if self.kb.build_id != other.kb.build_id:
            return "the KB"
        for name in self.__struct_fields__[2:]:
            own, theirs = getattr(self, name), getattr(other, name)
            if getattr(own, "sha256", own) != getattr(theirs, "sha256", theirs):
                return f"--{name.replace('_', '-')}"
        return None


@cache
def linker_from(recipe: Recipe) -> Linker:
    """A worker's own linker, checked to be the same as the one that the recipe came from."""
    options: dict[str, Any] = {name: getattr(recipe, name) for name in recipe.__struct_fields__[2:]}
    options |= {name: options[name].path for name in ("entities", "model") if options[name]}
    linker = Linker(recipe.kb.folder or packaged.BUILTIN_KB, **options)
    if difference := recipe.difference(Recipe.of(linker, options)):
        raise TwiteError(f"{difference} is not the same for a worker as it was when the run began")
    return linker


def packed_mentions(linker: Linker, posts: Sequence[Post]) -> list[bytes]:
    """Each post's mentions, in a form that is small to send and to remember."""
    encode = msgspec.msgpack.Encoder().encode
    return [encode(post.mentions) for post in linker.link_batch(posts)] if posts else []


def link_packed(recipe: Recipe, posts: bytes) -> list[bytes]:
    return packed_mentions(linker_from(recipe), msgspec.msgpack.decode(posts, type=list[Post]))
