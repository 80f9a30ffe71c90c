"""What a build will download, and the time and disk that it needs."""

import re
import shutil
from collections.abc import Iterable
from pathlib import Path

from twite.errors import TwiteError
from twite.kb_build.fetching import RemoteFile

# For each compressed byte: bytes of disk while building, and seconds on two cores of a slowish laptop.
_COSTS = {"pages": (3.0, 3e-7), "wikidata": (0.1, 2e-7), "small": (5.0, 4.5e-7)}
_WIKIMEDIA_BYTES_A_SECOND = 5e6
_NUMBERED = re.compile(r"\d*(\.(?:xml|txt))?-p\d+p\d+")


def kind_by_name(name: str) -> str:
    return "pages" if ".xml" in name else "wikidata" if name.startswith("wikidata-") else "small"


def listing(files: Iterable[RemoteFile]) -> list[str]:
    """A line for each file, with the numbered parts of one together."""
    groups: dict[str, list[RemoteFile]] = {}
    for file in files:
        groups.setdefault(_NUMBERED.sub(r"*\1", file.name), []).append(file)
    return [
        f"{in_units(sum(file.size for file in group)):>10}  "
        + (group[0].name if len(group) == 1 else f"{name} ({len(group)} parts)")
        for name, group in groups.items()
    ]


def check_costs(sizes: list[tuple[str, int]], to_download: int, work: Path) -> str:
    """The costs in words, for files of these kinds and sizes, unless the disk is too small."""
    made = sum(path.stat().st_size for path in work.rglob("*.parquet"))
    needed = to_download + max(
        sum(_COSTS.get(kind, _COSTS["small"])[0] * size for kind, size in sizes) - made, 0
    )
    seconds = sum(_COSTS.get(kind, _COSTS["small"])[1] * size for kind, size in sizes)
    free = shutil.disk_usage(work).free
    disk = f"needs about {in_units(needed)} of disk in {work.parent}, which has {in_units(free)} free"
    if needed > free:
        raise TwiteError(f"this build {disk}; free some, or put --out on another disk")
    waiting = _duration(to_download / _WIKIMEDIA_BYTES_A_SECOND)
    download = f"Downloading {in_units(to_download)} takes about {waiting} at Wikimedia's usual speed.\n"
    building = f"Building takes about {_duration(seconds)} on two cores.\nIt {disk}."
    return download + building if to_download else building


def in_units(size: float) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{max(size / 1e6, 1):.0f} MB"


def _duration(seconds: float) -> str:
    if seconds < 90:
        return "a minute"
    return f"{seconds / 60:.0f} minutes" if seconds < 7200 else f"{seconds / 3600:.0f} hours"
