"""One build from dumps: fetch, parse, assemble and compile, going on from wherever it last stopped."""

import hashlib
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import duckdb
import wordfreq

from twite.base import packaged
from twite.errors import TwiteError
from twite.kb.layout import language_of
from twite.kb_build.compile import build_errors, compile_kb
from twite.kb_build.dumps import plan
from twite.kb_build.dumps.accounts import fetch_accounts
from twite.kb_build.dumps.assemble import assemble
from twite.kb_build.dumps.catalogue import WIKIMEDIA, Catalogue
from twite.kb_build.dumps.extract import extract
from twite.kb_build.dumps.inventory import Inventory, files_in, take_inventory
from twite.kb_build.dumps.languages import join_languages
from twite.kb_build.fetching import Fetcher, FetchError, RemoteFile
from twite.kb_build.files import connect
from twite.kb_build.progress import progress_bar
from twite.kb_build.publishing import check_replaceable, locked_beside
from twite.kb_build.tables import TABLES_INFO
from twite.text.languages import language_named

_STOP_WORDS = 150
_NO_CLICKS = "so popularity comes from links and redirects, and ambiguous names have rougher priors"


@dataclass(frozen=True)
class DumpBuild:
    """With `dumps`, the files there are used; without, `wiki`'s are fetched from `mirror`."""

    out: Path
    wiki: str | None = None
    dumps: Path | None = None
    quick: bool = False
    month: str | None = None
    languages: tuple[str, ...] = ()
    mirror: str = WIKIMEDIA
    sparql: str | None = None
    contact: str | None = None
    wikidata: bool = False
    items_without_article: bool = False
    keep_tables: Path | None = None
    keep_dumps: Path | None = None
    dry_run: bool = False
    core_list: Path | None = packaged.CORE_LIST
    workers: int = 1
    report: Callable[[str], None] = lambda _: None


def build_from_dumps(build: DumpBuild) -> None:
    check_replaceable(build.out)
    _check_kept_folders(build)
    fetcher = Fetcher(build.contact, build.report)
    with build_errors(build.out), locked_beside(build.out, "work") as work:
        downloads = work / "downloads"
        files = [] if build.dumps else _plan_download(build, fetcher, downloads)
        inventories = _plan_from_disk(build, build.dumps, work) if build.dumps else []
        if build.sparql:
            build.report(f"Handles and websites come from one query to {build.sparql} (see --sparql).")
        if build.dry_run:
            return
        for folder in filter(None, (downloads, build.keep_tables, build.keep_dumps)):
            folder.mkdir(parents=True, exist_ok=True)
        fetched = _download(files, fetcher, downloads)
        inventories = inventories or _take_inventory(build, downloads, fetched)
        if build.sparql:
            fetched += _add_accounts(build.sparql, fetcher, inventories, downloads, build.report)
        own_work = work / f"{inventories[0].site.wiki}-{'quick' if build.quick else 'whole'}"
        tables = _make_tables(build, inventories, own_work)
        compile_kb(tables, build.out, core_list=build.core_list, report=build.report)
        _keep(list(tables.iterdir()), build.keep_tables)
        _keep(fetched, build.keep_dumps)
        shutil.rmtree(own_work)
        _delete_downloads(downloads, fetched)
    if work.exists():
        build.report(f"{work} holds another unfinished build. Delete it if you will not go on with that.")


def _check_kept_folders(build: DumpBuild) -> None:
    for folder in filter(None, (build.keep_tables, build.keep_dumps)):
        if folder.resolve().is_relative_to(build.out.resolve()):
            raise TwiteError(f"{folder} is inside the KB's folder, which each build replaces; name another")
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise TwiteError(f"{folder} is not empty; name a new or empty folder")


def _plan_download(build: DumpBuild, fetcher: Fetcher, downloads: Path) -> list[RemoteFile]:
    """Every file is found, and the disk is checked, before any is fetched."""
    have = {path.name.removesuffix(".part"): path.stat().st_size for path in downloads.glob("*")}
    catalogue, own = Catalogue(fetcher, build.mirror, have), build.wiki or "en"
    build.report(f"Looking for finished dumps at {build.mirror}")
    files = [catalogue.wikidata()] if build.wikidata else []
    if not build.quick:
        files += catalogue.whole_dump(own, needs_qids=not build.wikidata)
    for wiki in dict.fromkeys((own, *build.languages) if build.quick else ()):
        files += catalogue.small_files(wiki, with_articles=wiki == own)
        if clicks := catalogue.clickstream(wiki, build.month):
            files.append(clicks)
        else:
            build.report(f"There is no Clickstream of {wiki}wiki there, {_NO_CLICKS}.")
    build.report("\n".join([f"The {'quick' if build.quick else 'full'} build uses:", *plan.listing(files)]))
    sizes = [(plan.kind_by_name(file.name), file.size) for file in files]
    missing = sum(max(file.size - have.get(file.name, 0), 0) for file in files)
    build.report(plan.check_costs(sizes, missing, downloads.parent))
    return files


def _plan_from_disk(build: DumpBuild, source: Path, work: Path) -> list[Inventory]:
    inventories = _take_inventory(build, source, files_in(source))
    used = {path: kind for each in inventories for kind, paths in each.files.items() for path in paths}
    files = [RemoteFile("", path.name, path.stat().st_size) for path in used]
    build.report("\n".join(["This build uses:", *plan.listing(files)]))
    for each in inventories:
        if each.lists_every_title and "clickstream" not in each.files:
            build.report(f"There is no Clickstream of {each.site.wiki}wiki there, {_NO_CLICKS}.")
    if not inventories[0].files.keys() & {"page_props", "wikidata"}:
        build.report("There is no page_props table, so only the core list's entities will have QIDs.")
    build.report(plan.check_costs([(kind, path.stat().st_size) for path, kind in used.items()], 0, work))
    return inventories


def _take_inventory(build: DumpBuild, source: Path, paths: list[Path]) -> list[Inventory]:
    return take_inventory(
        source,
        paths,
        wiki=build.wiki or (None if build.dumps else "en"),
        languages=build.languages,
        month=build.month,
        wikidata=build.wikidata,
        report=build.report,
    )


def _download(files: list[RemoteFile], fetcher: Fetcher, folder: Path) -> list[Path]:
    paths = [folder / file.name for file in files]
    begun = [path if path.exists() else path.with_name(f"{path.name}.part") for path in paths]
    # These names tell a later run which dumps were chosen.
    for path in begun:
        if not path.exists():
            path.touch()
    total, have = sum(file.size for file in files), sum(path.stat().st_size for path in begun)
    with progress_bar("Downloading", total, have) as bar:
        return [fetcher.download(file, folder, bar.update) for file in files]


def _add_accounts(
    endpoint: str, fetcher: Fetcher, inventories: list[Inventory], folder: Path, report: Callable[[str], None]
) -> list[Path]:
    wikis = [each.site.wiki for each in inventories]
    path = folder / f"accounts-{'-'.join(wikis)}.csv"
    try:
        if not path.exists():
            report("Asking for handles and websites")
            fetch_accounts(fetcher, endpoint, wikis, path)
    except TwiteError as error:
        reason = error.reason if isinstance(error, FetchError) else error
        report(f"The query to {endpoint} failed ({reason}). Going on without its handles and websites.")
        return []
    for each in inventories:
        each.files["accounts"] = [path]
    return [path]


def _make_tables(build: DumpBuild, inventories: list[Inventory], work: Path) -> Path:
    if (language := language_named(language_of(inventories[0].site.wiki))).models is None:
        build.report(f"Twite has no model for {language.code}, so this KB will link by dictionary and prior.")
    tables = {each.site.wiki: _tables_of_wiki(build, each, work / each.site.wiki) for each in inventories}
    if len(tables) == 1:
        return tables[inventories[0].site.wiki]
    build.report("Joining the languages")
    with _scratch_database(work / "joined.tables") as database:
        join_languages(database, tables, work / "joined.tables")
    return work / "joined.tables"


def _tables_of_wiki(build: DumpBuild, inventory: Inventory, work: Path) -> Path:
    wiki, language = inventory.site.wiki, language_of(inventory.site.wiki)
    has_words = "pages" in inventory.files and language in wordfreq.available_languages()
    build.report(f"Parsing the dumps of {wiki}wiki")
    parts = extract(
        inventory,
        work / "parts",
        stop_words=frozenset(wordfreq.top_n_list(language, _STOP_WORDS) if has_words else []),
        without_article=build.items_without_article,
        workers=build.workers,
    )
    # The parts' names change with what they hold, so tables under this name are still right.
    tables = work / f"tables-{hashlib.sha256(repr(parts).encode()).hexdigest()[:12]}"
    if not (tables / TABLES_INFO).exists():
        build.report("Assembling the tables")
        with _scratch_database(tables) as database:
            assemble(database, parts, inventory, tables)
    return tables


@contextmanager
def _scratch_database(tables: Path) -> Iterator[duckdb.DuckDBPyConnection]:
    scratch = tables.with_name("scratch.folder")
    for folder in (tables, scratch):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
    try:
        with connect(scratch, keep_order=False) as database:
            yield database
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _keep(paths: list[Path], folder: Path | None) -> None:
    if folder:
        for path in paths:
            shutil.move(path, folder / path.name)


def _delete_downloads(folder: Path, used: list[Path]) -> None:
    """Those that were used, and their like from other dates. The rest are another build's."""
    undated = {re.sub(r"[\d-]", "", path.name) for path in used}
    for path in folder.iterdir():
        if re.sub(r"[\d-]", "", path.name.removesuffix(".part")) in undated:
            path.unlink()
