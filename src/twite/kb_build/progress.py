"""Progress through a large number of bytes, on standard error when that is a terminal."""

from typing import NoReturn

from tqdm import tqdm


def progress_bar(action: str, total: int, done: int) -> "tqdm[NoReturn]":
    return tqdm(
        desc=action, total=total, initial=done, unit="B", unit_scale=True, disable=None if total else True
    )
