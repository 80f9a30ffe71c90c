"""Finding the files that a build needs on a mirror of Wikimedia's dumps."""

import re
from collections.abc import Collection, Iterator
from urllib.parse import urljoin

import msgspec

from twite.errors import TwiteError
from twite.kb_build.fetching import Fetcher, FetchError, RemoteFile

WIKIMEDIA = "https://dumps.wikimedia.org"
_DATES_TRIED, _MONTHS_TRIED = 6, 3
_DATED_FOLDER = re.compile(r"""href=["']?(?:[^"'>\s]*/)?(\d{8}|\d{4}-\d\d(?:-\d\d)?)/?["'>]""")
_SAFE_NAME = re.compile(r"\w[\w.-]*", re.ASCII)
_PART = re.compile(r"(\d+)\.(?:xml|txt)(?:-p(\d+)p\d+)?\.bz2$")
_PAGES, _JOINED_PAGES = "articlesmultistreamdump", "articlesmultistreamdumprecombine"
_PROPS, _GEO, _REDIRECTS = "pagepropstable", "geotagstable", "redirecttable"


class _File(msgspec.Struct):
    size: int = 0
    sha1: str | None = None


class _Job(msgspec.Struct):
    status: str
    files: dict[str, _File] = {}


class _Status(msgspec.Struct):
    jobs: dict[str, _Job]


class Catalogue:
    """`begun` names the files of an unfinished download, whose dump comes before any newer one."""

    def __init__(self, fetcher: Fetcher, address: str, begun: Collection[str] = ()) -> None:
        self._fetcher, self._address, self._begun = fetcher, address.rstrip("/"), begun

    def small_files(self, wiki: str, *, with_articles: bool) -> list[RemoteFile]:
        """The index, the tables of redirects, properties and coordinates, and the first part of the pages."""
        for jobs in self._classic_dumps(wiki, _PAGES, _PROPS, _REDIRECTS):
            files = sorted(jobs[_PAGES] + jobs.get(_JOINED_PAGES, []), key=_part_number)
            indexes, pages = ([file for file in files if ("-index" in file.name) == is_] for is_ in (1, 0))
            whole_index = [file for file in indexes if not _PART.search(file.name)][:1]
            if indexes:
                tables = jobs[_REDIRECTS] + jobs[_PROPS] + jobs.get(_GEO, [])
                return (whole_index or indexes) + tables + pages[: int(with_articles)]
        raise self._no_dump(wiki, "with its index, redirect and page_props files")

    def whole_dump(self, wiki: str, *, needs_qids: bool = True) -> list[RemoteFile]:
        """The classic dump if one is finished, since the newer export is larger and slower to read."""
        began_export = any(re.match(rf"{_database(wiki)}-\d{{4}}-", name) for name in self._begun)
        export = self._export(wiki) if began_export else []
        if not export:
            for jobs in self._classic_dumps(wiki, _PAGES, _PROPS):
                pages = [file for file in jobs[_PAGES] if "-index" not in file.name]
                return pages + jobs[_PROPS] + jobs.get(_GEO, [])
            export = self._export(wiki)
        if not export:
            raise self._no_dump(wiki, "with its pages and page_props files")
        # An export has pages only. Page ids never change, so the newest tables fit it.
        for jobs in self._classic_dumps(wiki, _PROPS):
            return export + jobs[_PROPS] + jobs.get(_GEO, [])
        if needs_qids:
            raise self._no_dump(wiki, "with the page_props file, which has the QIDs")
        return export

    def clickstream(self, wiki: str, month: str | None) -> RemoteFile | None:
        """That month's, or the newest. `None` if the wiki has none at all."""
        stem = f"clickstream-{_database(wiki)}-"
        root, months = self._dates(self._other("clickstream"), stem, is_optional=True)
        # An older month that was begun was another command's choice.
        recent = [each for each in months if each in sorted(months)[-_MONTHS_TRIED:]]
        for each in dict.fromkeys(filter(None, [month, *recent] if root else [])):
            url = f"{root}/{each}/{stem}{each}.tsv.gz"
            if (size := self._fetcher.size(url)) is None:
                continue
            if month and each != month:
                raise TwiteError(
                    f"{self._address} has no Clickstream of {_database(wiki)} for {month}; "
                    f"its months run from {min(months)} to {max(months)}, and smaller wikis start later"
                )
            return RemoteFile(url, f"{stem}{each}.tsv.gz", size)
        return None

    def wikidata(self) -> RemoteFile:
        folders = [*self._classic("wikidatawiki/entities"), *self._other("wikibase/wikidatawiki")]
        root, dates = self._dates(folders, "wikidata-")
        for date in dates[:_DATES_TRIED]:
            sums = self._checksums(f"{root}/{date}/wikidata-{date}-sha1sums.txt")
            # gzip is half as large again, and ten times as fast to read.
            for name in (f"wikidata-{date}-all.json.gz", f"wikidata-{date}-all.json.bz2"):
                if name in sums:
                    return self._sized(f"{root}/{date}", name, "sha1", sums[name])
        raise TwiteError(f"{self._address} has no finished dump of Wikidata")

    def _classic_dumps(self, wiki: str, *needed: str) -> Iterator[dict[str, list[RemoteFile]]]:
        """The files of each finished job. A date's folder exists before its jobs finish."""
        database = _database(wiki)
        root, dates = self._dates(self._classic(database), f"{database}-")
        for date in dates[:_DATES_TRIED]:
            try:
                status = self._fetcher.text(f"{root}/{date}/dumpstatus.json")
                jobs = msgspec.json.decode(status or "", type=_Status).jobs
            except msgspec.MsgspecError:
                continue
            done = {
                name: jobs[name].files
                for name in (_PAGES, _JOINED_PAGES, _PROPS, _GEO, _REDIRECTS)
                if name in jobs and jobs[name].status == "done" and jobs[name].files
            }
            sums = {name: file.sha1 for files in done.values() for name, file in files.items() if file.sha1}
            if len(sums) < sum(map(len, done.values())):
                sums |= self._checksums(f"{root}/{date}/{database}-{date}-sha1sums.txt")
            checked = {
                job: [
                    RemoteFile(f"{root}/{date}/{_safe(name)}", name, file.size, "sha1", sums[name])
                    for name, file in files.items()
                    if name in sums
                ]
                for job, files in done.items()
                if all(name in sums or "-index" in name for name in files)
            }
            if all(job in checked for job in needed):
                yield checked

    def _export(self, wiki: str) -> list[RemoteFile]:
        """An export's checksums appear only once it is complete."""
        folders = self._other(f"mediawiki_content_current/{_database(wiki)}")
        root, dates = self._dates(folders, f"{_database(wiki)}-", is_optional=True)
        for date in dates[:_DATES_TRIED]:
            folder = f"{root}/{date}/xml/bzip2"
            sums = self._checksums(f"{folder}/SHA256SUMS")
            if names := [_safe(name) for name in sums if name.endswith(".xml.bz2")]:
                return [self._sized(folder, name, "sha256", sums[name]) for name in names]
        return []

    def _classic(self, folder: str) -> list[str]:
        """Some mirrors have `dumps/` and `other/` side by side, and the user may name either level."""
        return [f"{self._address}/{folder}", f"{self._address}/dumps/{folder}"]

    def _other(self, folder: str) -> list[str]:
        beside = [urljoin(self._address, f"other/{folder}")] if self._address.endswith("/dumps") else []
        return [f"{self._address}/other/{folder}", *beside]

    def _dates(self, folders: list[str], stem: str, *, is_optional: bool = False) -> tuple[str, list[str]]:
        """The first folder that lists dates, and those: any with a download begun, then the newest."""
        refusals = []
        for folder in folders:
            try:
                dates = set(_DATED_FOLDER.findall(self._fetcher.text(f"{folder}/") or ""))
            except FetchError as error:
                if error.status != 403:
                    raise
                refusals.append(error)
                continue
            begun = {date for date in dates if any(name.startswith(stem + date) for name in self._begun)}
            if dates:
                return folder, sorted(dates, key=lambda date: (date in begun, date), reverse=True)
        if refusals and not is_optional:
            raise refusals[0]
        return "", []

    def _checksums(self, url: str) -> dict[str, str]:
        found = re.findall(r"^([0-9a-fA-F]{40,64}) +\*?(?:\./)?(\S+)", self._fetcher.text(url) or "", re.M)
        return {name: checksum for checksum, name in found}

    def _sized(self, folder: str, name: str, algorithm: str, checksum: str) -> RemoteFile:
        if (size := self._fetcher.size(f"{folder}/{name}")) is None:
            raise TwiteError(f"{folder} lists {name} but lacks it; try another --mirror")
        return RemoteFile(f"{folder}/{name}", name, size, algorithm, checksum)

    def _no_dump(self, wiki: str, with_files: str) -> TwiteError:
        return TwiteError(
            f"{self._address} has no finished dump of {_database(wiki)} {with_files}; "
            "check the wiki's code, such as en or simple, or try another --mirror"
        )


def _database(wiki: str) -> str:
    return wiki.replace("-", "_") + "wiki"


def _part_number(file: RemoteFile) -> tuple[float, int]:
    """The undivided file comes last."""
    part = _PART.search(file.name)
    return (int(part[1]), int(part[2] or 0)) if part else (float("inf"), 0)


def _safe(name: str) -> str:
    """A mirror's names become local file names."""
    if not _SAFE_NAME.fullmatch(name):
        raise TwiteError(f"the mirror lists a file with an unsafe name, {name!r}")
    return name
