"""Model files: JSON that names its format and version."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import msgspec

from twite.base.versions import check_version
from twite.errors import TwiteError


class ModelFile(msgspec.Struct):
    format: str
    version: int


Stored = TypeVar("Stored", bound=ModelFile)


@contextmanager
def model_file(path: Path, type_: type[Stored], format: str, version: int) -> Iterator[Stored]:
    """The file's content. A `ValueError` in the block counts as damage too."""
    try:
        content = path.read_bytes()
        header = msgspec.json.decode(content, type=ModelFile)
        if header.format != format:
            raise TwiteError(f"{path} is a {header.format}, not a {format}; check --method")
        check_version(f"the model {path}", header.version, range(1, version + 1))
        yield msgspec.json.decode(content, type=type_)
    except OSError as error:
        raise TwiteError(f"cannot read the model {path}: {error.strerror}") from error
    except (msgspec.MsgspecError, ValueError, RecursionError) as error:
        raise TwiteError(f"{path} is damaged, or not a model from `twite train` ({error})") from error
