"""The Parquet files that a cluster's workers write, on a shared disk or in a bucket."""

import os
import re
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from twite.base.files import flush_to_disk
from twite.errors import TwiteError
from twite.run.buckets import is_in_bucket, upload
from twite.writing.parquet import write_lines_as_parquet

PART = re.compile(r"part-\d+\.parquet")


def part_name(number: int) -> str:
    return f"part-{number:05}.parquet"


def write_part(folder: str, number: int, lines: Iterable[bytes], kept: Sequence[str]) -> None:
    """A part's name follows from its place in the input, so one that is done twice is still there once."""
    if is_in_bucket(folder):
        # Uploaded only once it is whole, since closing the stream would store even half a part.
        with tempfile.TemporaryFile() as whole:
            write_lines_as_parquet(whole, lines, kept)
            upload(whole, f"{folder}/{part_name(number)}")
        return
    if not os.path.isdir(folder):
        raise TwiteError(f"a worker cannot see {folder}; every node needs it at that path, on a shared disk")
    partial = Path(folder, f"{os.urandom(8).hex()}.part")
    with partial.open("wb") as file:
        write_lines_as_parquet(file, lines, kept)
        flush_to_disk(file)
    partial.replace(Path(folder, part_name(number)))
