"""The stored form of a KB: its record types, its manifest, and the checks on opening it."""

import hashlib
import zlib
from enum import IntFlag
from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np

from twite.base.versions import check_version
from twite.errors import TwiteError

FORMAT_VERSION = 2
# Version 1 lacks the index of titles and the later columns, and is read as it is.
_READABLE_VERSIONS = (1, 2)
MANIFEST = "manifest.json"
NO_ENTITY = -1
QID_PATTERN = "Q[1-9][0-9]{0,8}"
# Longer aliases are stored, but not sought in posts.
LONGEST_KEY = 64
CODE_PATTERN = "[a-z][a-z-]{1,19}"
WikiCode = Annotated[str, msgspec.Meta(pattern=rf"^{CODE_PATTERN}\Z")]
SUBFOLDER_PATTERN = "build-[0-9a-f]{12}"

# One meaning of an alias. An alias's senses are consecutive, the likeliest first.
SENSE = np.dtype(
    [
        ("entity", "<i4"),
        ("anchors", "<u4"),
        ("prior", "<f4"),
        ("flags", "<u2"),
        ("word_counts", "u1"),  # bit n - 1 is set if the alias is written as n words
        ("lower_case", "u1"),  # the percentage of its anchors that are in lower case
    ]
)
ALIAS = np.dtype([("first", "<u4"), ("senses", "<u4"), ("anchors", "<u4")])


class Flag(IntFlag):
    """Where a sense comes from, and how it has been written."""

    ANCHOR = 1
    REDIRECT = 2
    OTHER_NAME = 4  # from Wikidata, a lead's bold type or a disambiguation page
    TITLE = 8
    SHORT_TITLE = 16
    CORE_MAIN = 32
    CORE_OTHER = 64
    HANDLE = 128
    TICKER = 256
    SURNAME = 512
    INITIALS = 1024
    PART = 2048
    SEEN_LOWER = 4096
    SEEN_UPPER = 8192
    SEEN_CAPITALISED = 16384
    IN_LANGUAGE = 32768  # a name in the language of a `LanguageView`, not a fallback


GUESSED = Flag.SURNAME | Flag.INITIALS | Flag.PART
SOURCES = Flag(Flag.SEEN_LOWER - 1)
ATTESTED = SOURCES & ~GUESSED


class FileCheck(msgspec.Struct):
    size: int
    spot_checksum: int
    checksum: int


class ClassCount(msgspec.Struct):
    qid: str
    label: str | None
    type: str | None
    entities: int


class Manifest(msgspec.Struct):
    version: int
    build_id: str
    built_at: str
    wiki: WikiCode
    has_core_list: bool
    anchors: int
    commonest_classes: list[ClassCount]
    files: dict[Annotated[str, msgspec.Meta(pattern=r"^[a-z][a-z_.-]*\.(npy|marisa)\Z")], FileCheck]
    # Each further language, with the number of its first alias.
    languages: dict[WikiCode, int] = {}
    # Where the files are, if the last build's were in use and could not be moved away.
    subfolder: Annotated[str, msgspec.Meta(pattern=rf"^({SUBFOLDER_PATTERN})?\Z")] = ""


class _Versioned(msgspec.Struct):
    version: object


def decode_manifest(stored: bytes, what: str) -> Manifest:
    check_version(what, msgspec.json.decode(stored, type=_Versioned).version, _READABLE_VERSIONS)
    return msgspec.json.decode(stored, type=Manifest)


def read_manifest(folder: Path, *, check_every_byte: bool = False) -> Manifest:
    """The manifest of a KB whose files are what it says they are."""
    if not folder.is_dir():
        raise TwiteError(f"there is no KB folder at {folder}; `twite kb build` makes one")
    if not (folder / MANIFEST).exists():
        hint = f"compile these tables with `twite kb build --tables {folder} --out DIR`"
        advice = hint if (folder / "entities.parquet").exists() else "build it with `twite kb build`"
        raise TwiteError(f"{folder} is not a finished KB, as it has no {MANIFEST}; {advice}")
    try:
        manifest = decode_manifest((folder / MANIFEST).read_bytes(), f"the KB at {folder}")
        for name, check in manifest.files.items():
            path = folder / manifest.subfolder / name
            intact = path.stat().st_size == check.size and _spot_checksum(path) == check.spot_checksum
            if not intact or (check_every_byte and _checksum(path) != check.checksum):
                raise damaged(folder, f"{name} has changed since the build")
    except (OSError, msgspec.MsgspecError) as error:
        raise damaged(folder, str(error)) from error
    return manifest


def title_hash(title: str) -> int:
    """Titles and redirects are indexed as they are spelled, by a hash that DuckDB can compute too."""
    return int(hashlib.sha256(title.encode(errors="replace")).hexdigest()[:16], 16)


def in_language(stem: str, code: str | None) -> str:
    """The stem of a further language's own copy of a file."""
    return f"{stem}.{code}" if code else stem


def language_of(wiki: str) -> str:
    return "en" if wiki == "simple" else wiki


def damaged(folder: Path, reason: str) -> TwiteError:
    return TwiteError(
        f"the KB at {folder} is damaged ({reason}); `twite kb build --overwrite` makes a new one"
    )


def check_of(path: Path) -> FileCheck:
    return FileCheck(path.stat().st_size, _spot_checksum(path), _checksum(path))


def _spot_checksum(path: Path) -> int:
    """Of 32 blocks spread from end to end, so that opening takes the same time at any size."""
    block, checksum = 4096, 0
    last = max(path.stat().st_size - block, 0)
    with path.open("rb", buffering=0) as file:
        for offset in sorted({last * step // 31 for step in range(32)}):
            file.seek(offset)
            checksum = zlib.crc32(file.read(block), checksum)
    return checksum


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return checksum
