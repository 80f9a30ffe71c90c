"""Finding the files of the newest finished dump on a mirror."""

import re
from collections.abc import Collection
from typing import NamedTuple

import msgspec

from twite.errors import TwiteError
from twite.kb_build.dumps.mirror import Mirror, RemoteFile

_DATES_TRIED = 6
_DATED_FOLDER = re.compile(r"""href=["']?(?:[^"'>\s]*/)?(\d{4}-?\d\d-?\d\d)/?["'>]""")
_SAFE_NAME = re.compile(r"\w[\w.-]*", re.ASCII)
_PAGES_JOB, _PROPS_JOB, _GEO_JOB = "articlesmultistreamdump", "pagepropstable", "geotagstable"


class Dump(NamedTuple):
    date: str
    files: list[RemoteFile]


class _File(msgspec.Struct):
    size: int = 0
    sha1: str | None = None


class _Job(msgspec.Struct):
    status: str
    files: dict[str, _File] = {}


class _Status(msgspec.Struct):
    jobs: dict[str, _Job]


def newest_wikipedia(mirror: Mirror, wiki: str, begun: Collection[str] = ()) -> Dump:
    """`begun` names the files of an unfinished download, whose dump comes before any newer one."""
    database = wiki.replace("-", "_") + "wiki"
    begun = [name for name in begun if name.startswith(database)]
    classic = _newest_classic(mirror, database, (_PAGES_JOB, _PROPS_JOB), begun)
    is_settled = classic and any(classic.date in name for name in begun if ".xml" in name)
    if not is_settled and (
        export := _newest_export(mirror, database, classic.date if classic else "", begun)
    ):
        # An export has pages only. Page ids never change, so the newest tables fit it.
        tables = _newest_classic(mirror, database, (_PROPS_JOB,), begun)
        return Dump(export.date, export.files + (tables.files if tables else []))
    if classic is None:
        raise TwiteError(
            f"{mirror.address} has no finished dump of {database}; "
            "--wiki takes a language code such as en or simple"
        )
    return classic


def newest_wikidata(mirror: Mirror, begun: Collection[str] = ()) -> Dump:
    for date in _dates(mirror, "wikidatawiki/entities", [name for name in begun if "wikidata" in name]):
        folder = f"wikidatawiki/entities/{date}"
        sums = _checksums(mirror, f"{folder}/wikidata-{date}-sha1sums.txt")
        # gzip is half as large again, and ten times as fast to read.
        for name in (f"wikidata-{date}-all.json.gz", f"wikidata-{date}-all.json.bz2"):
            if name in sums:
                return Dump(
                    date,
                    [RemoteFile(f"{folder}/{name}", mirror.size(f"{folder}/{name}"), "sha1", sums[name])],
                )
    raise TwiteError(f"{mirror.address} has no finished dump of Wikidata")


def _newest_classic(
    mirror: Mirror, database: str, needed: tuple[str, ...], begun: Collection[str]
) -> Dump | None:
    """A date's folder exists before its jobs finish, so its status file decides."""
    for date in _dates(mirror, database, begun):
        folder = f"{database}/{date}"
        try:
            jobs = msgspec.json.decode(mirror.text(f"{folder}/dumpstatus.json") or "", type=_Status).jobs
        except msgspec.MsgspecError:
            continue
        done = {name: job for name, job in jobs.items() if job.status == "done" and job.files}
        if not all(name in done for name in needed):
            continue
        listed = {
            name: file
            for job in (*needed, _GEO_JOB)
            for name, file in (done[job].files.items() if job in done else ())
            if "-index" not in name
        }
        sums = {name: file.sha1 for name, file in listed.items() if file.sha1}
        if len(sums) < len(listed):
            sums |= _checksums(mirror, f"{folder}/{database}-{date}-sha1sums.txt")
        if listed.keys() <= sums.keys():
            return Dump(
                date,
                [
                    RemoteFile(f"{folder}/{_safe(name)}", file.size, "sha1", sums[name])
                    for name, file in listed.items()
                ],
            )
    return None


def _newest_export(mirror: Mirror, database: str, later_than: str, begun: Collection[str]) -> Dump | None:
    """An export's checksums appear only once it is complete."""
    root = f"other/mediawiki_content_current/{database}"
    for date in _dates(mirror, root, begun):
        if date.replace("-", "") <= later_than and not any(date in name for name in begun):
            break
        folder = f"{root}/{date}/xml/bzip2"
        sums = {
            name: value
            for name, value in _checksums(mirror, f"{folder}/SHA256SUMS").items()
            if name.endswith(".xml.bz2")
        }
        if sums:
            paths = {f"{folder}/{_safe(name)}": value for name, value in sums.items()}
            return Dump(
                date, [RemoteFile(path, mirror.size(path), "sha256", value) for path, value in paths.items()]
            )
    return None


def _dates(mirror: Mirror, folder: str, begun: Collection[str]) -> list[str]:
    """The dated folders in a listing: those with a download begun, then the newest."""
    dates = set(_DATED_FOLDER.findall(mirror.text(f"{folder}/") or ""))
    ranked = sorted(dates, key=lambda date: (any(date in name for name in begun), date), reverse=True)
    return ranked[:_DATES_TRIED]


def _checksums(mirror: Mirror, path: str) -> dict[str, str]:
    found = re.findall(r"^([0-9a-fA-F]{40,64}) +\*?(?:\./)?(\S+)", mirror.text(path) or "", re.M)
    return {name: checksum for checksum, name in found}


def _safe(name: str) -> str:
    """A mirror's names become local file names."""
    if not _SAFE_NAME.fullmatch(name):
        raise TwiteError(f"the mirror lists a file with an unsafe name, {name!r}")
    return name
