"""A KB as one file: a zip archive of its manifest, its files and their SHA-256 sums."""

import hashlib
import re
import shutil
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import IO

import msgspec

from twite.base.files import written_whole
from twite.errors import TwiteError
from twite.kb.layout import MANIFEST, decode_manifest, read_manifest
from twite.kb.store import KnowledgeBase
from twite.kb_build.fetching import Fetcher, FetchError, RemoteFile
from twite.kb_build.progress import progress_bar
from twite.kb_build.publishing import is_part_of_a_kb, locked_beside, published_whole

_SUMS = "SHA256SUMS"
_LARGEST_LIST = 1 << 20


def pack(folder: Path, target: Path, *, overwrite: bool = False) -> str:
    """Returns the file's own SHA-256. The same KB always gives the same bytes."""
    if target.resolve().is_relative_to(folder.resolve()):
        raise TwiteError(f"{target} is inside the KB's folder, which each build replaces; name another file")
    with written_whole(target, overwrite=overwrite) as file, zipfile.ZipFile(file, "w") as archive:
        manifest, sums = read_manifest(folder, check_every_byte=True), {}
        with progress_bar("Packing", sum(check.size for check in manifest.files.values()), 0) as bar:
            for name in manifest.files:
                with (
                    (folder / manifest.subfolder / name).open("rb") as source,
                    _entry(archive, name) as entry,
                ):
                    sums[name] = _copy(source, entry, bar.update)
        stored = (folder / MANIFEST).read_bytes()
        stored = stored.replace(manifest.subfolder.encode(), b"") if manifest.subfolder else stored
        sums[MANIFEST] = hashlib.sha256(stored).hexdigest()
        listed = "".join(f"{checksum}  {name}\n" for name, checksum in sums.items()).encode()
        for name, content in ((MANIFEST, stored), (_SUMS, listed)):
            with _entry(archive, name) as entry:
                entry.write(content)
    return _sha256(target) if target.is_file() else ""


def install(source: Path, out: Path, sha256: str | None = None, *, shown_as: object = None) -> None:
    """Only the files that the manifest names are read, and never to a path that the archive gives."""
    shown = shown_as or source
    try:
        if sha256 and _sha256(source) != sha256.lower():
            raise TwiteError(f"{shown} does not have the SHA-256 that --sha256 gives")
        with zipfile.ZipFile(source) as archive, published_whole(out) as (folder, _):
            _unpack(archive, folder, shown)
            read_manifest(folder, check_every_byte=True)
            KnowledgeBase(folder)
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        KeyError,
        ValueError,
        RuntimeError,
        msgspec.MsgspecError,
    ) as error:
        raise TwiteError(f"{shown} is damaged, or was not made by `twite kb pack` ({error})") from error
    except OSError as error:
        raise TwiteError(f"cannot install {shown} at {out}: {error.strerror or error}") from error


def install_from(url: str, fetcher: Fetcher, out: Path, sha256: str | None = None) -> None:
    """A download that breaks off is kept, and the same command goes on with it."""
    try:
        size = fetcher.size(url) or 0
    except FetchError as error:
        if error.status is None:
            raise
        size = 0  # some hosts answer only GET
    file = RemoteFile(url, hashlib.sha256(f"{url} {size}".encode()).hexdigest()[:16], size)
    with locked_beside(out, "work") as work:
        (folder := work / "packs").mkdir(exist_ok=True)
        _check_room(size, folder, url)
        partial = folder / f"{file.name}.part"
        try:
            with progress_bar("Downloading", size, partial.stat().st_size if partial.exists() else 0) as bar:
                path = fetcher.download(file, folder, bar.update)
        finally:
            if partial.exists() and not (size and partial.stat().st_size):
                partial.unlink()
        try:
            install(path, out, sha256, shown_as=url)
        finally:
            path.unlink()


def _unpack(archive: zipfile.ZipFile, folder: Path, shown: object) -> None:
    stored, listed = (_small_entry(archive, name) for name in (MANIFEST, _SUMS))
    sums = {name: checksum for checksum, name in re.findall(r"(\w+)  (.+)", listed.decode())}
    manifest = decode_manifest(stored, f"the KB in {shown}")
    sizes = {name: check.size for name, check in manifest.files.items()} | {MANIFEST: len(stored)}
    strays = set(archive.namelist()) - {*sizes, _SUMS} | {name for name in sizes if not is_part_of_a_kb(name)}
    if strays or manifest.subfolder:
        raise ValueError(f"it holds {min(strays or [manifest.subfolder])!r}, which is no part of a KB")
    _check_room(sum(sizes.values()), folder, shown)
    with progress_bar("Unpacking", sum(sizes.values()), 0) as bar:
        for name, size in sizes.items():
            # An entry never gives more bytes than it declares.
            if archive.getinfo(name).file_size != size:
                raise ValueError(f"{name} has the wrong size")
            with archive.open(name) as entry, (folder / name).open("wb") as file:
                if _copy(entry, file, bar.update) != sums[name]:
                    raise ValueError(f"{name} does not match its checksum")


def _small_entry(archive: zipfile.ZipFile, name: str) -> bytes:
    with archive.open(name) as entry:
        return entry.read(_LARGEST_LIST)


def _entry(archive: zipfile.ZipFile, name: str) -> IO[bytes]:
    entry = zipfile.ZipInfo(name)
    entry.compress_type, entry.external_attr = zipfile.ZIP_DEFLATED, 0o644 << 16
    return archive.open(entry, "w", force_zip64=True)


def _copy(source: IO[bytes], target: IO[bytes], advance: Callable[[int], object]) -> str:
    checksum = hashlib.sha256()
    while block := source.read(1 << 20):
        checksum.update(block)
        advance(target.write(block))
    return checksum.hexdigest()


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _check_room(size: int, folder: Path, shown: object) -> None:
    if size > (free := shutil.disk_usage(folder).free):
        raise TwiteError(f"{shown} needs {size / 1e9:.1f} GB of disk, and {free / 1e9:.1f} GB are free")
