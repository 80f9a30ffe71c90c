"""Files in S3-compatible storage, at addresses such as s3://bucket/posts."""

import io
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import PurePosixPath
from typing import IO, Any

from twite.base.files import REJECTS_ENDING, SETTINGS_ENDING, UNFINISHED_ENDING, ending_of
from twite.errors import TwiteError, cannot_read
from twite.reading.sources import Source

SCHEME = "s3://"
# Where the storage is. A cluster's workers get these from the command, but never its keys.
PLACE_VARIABLES = ("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL", "AWS_REGION", "AWS_DEFAULT_REGION")
_DATA_ENDINGS = (".jsonl", ".ndjson", ".json", ".parquet", ".csv", ".tsv")
_BUFFER = 1 << 20


def is_in_bucket(path: object) -> bool:
    return str(path).startswith(SCHEME)


def key_of(address: str) -> str:
    return address.removeprefix(SCHEME).rstrip("/")


def storage() -> Any:
    endpoint, other_endpoint, region, other_region = map(os.environ.get, PLACE_VARIABLES)
    return _storage(endpoint or other_endpoint, region or other_region)


@lru_cache(1)
def _storage(endpoint: str | None, region: str | None) -> Any:
    # Unless it is told not to, the AWS library asks a cloud metadata address for a region and for keys.
    os.environ.setdefault("AWS_EC2_METADATA_DISABLED", "true")
    from pyarrow.fs import S3FileSystem

    # Not from an address, for which PyArrow would ask Amazon where the bucket is.
    return S3FileSystem(endpoint_override=endpoint, region=region, request_timeout=120)


def listing(address: str) -> dict[str, Any]:
    """By address, what the storage says of the file itself or of each file below it."""
    from pyarrow.fs import FileSelector

    try:
        found = [storage().get_file_info(key_of(address))]
        if not found[0].is_file:
            found = storage().get_file_info(
                FileSelector(key_of(address), allow_not_found=True, recursive=True)
            )
    except (OSError, ValueError) as error:
        raise cannot_read(address, error) from error
    return {SCHEME + each.path: each for each in sorted(found, key=lambda each: each.path) if each.is_file}


def upload(file: IO[bytes], address: str) -> None:
    file.seek(0)
    with storage().open_output_stream(key_of(address), compression=None) as stored:
        shutil.copyfileobj(file, stored)


class BucketSource(Source):
    @property
    def is_stream(self) -> bool:
        return False

    @property
    def size(self) -> int:
        return _size_of(self.path)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        try:
            stored = storage().open_input_file(key_of(self.path))
        except OSError as error:
            raise cannot_read(self.path, error) from error
        with io.BufferedReader(stored, _BUFFER) as file:
            yield file


def sources_at(address: str) -> tuple[list[Source], list[str]]:
    """The files of posts, and the names of the others."""
    found = listing(address)
    posts = [each for each in found if each == address or _may_hold_posts(each.removeprefix(address))]
    if not posts:
        raise TwiteError(f"there is no file of posts at {address}")
    return list(map(BucketSource, posts)), sorted(found.keys() - set(posts))


def stamp_in_bucket(address: str) -> tuple[int, int] | None:
    about = listing(address).get(address)
    return about and (about.mtime_ns, about.size)


def _may_hold_posts(path: str) -> bool:
    return ending_of(path) in _DATA_ENDINGS and not any(
        name.startswith((".", "_")) or name.endswith((SETTINGS_ENDING, REJECTS_ENDING, UNFINISHED_ENDING))
        for name in PurePosixPath(path).parts
    )


@lru_cache(None)
def _size_of(address: str) -> int:
    return int(storage().get_file_info(key_of(address)).size or 0)
