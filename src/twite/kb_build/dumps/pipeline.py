"""One build from dumps: fetch, parse, assemble and compile, going on from wherever it last stopped."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import wordfreq

from twite.base import packaged
from twite.errors import TwiteError
from twite.kb.layout import language_of
from twite.kb_build.compile import build_errors, compile_kb
from twite.kb_build.dumps.assemble import assemble
from twite.kb_build.dumps.catalogue import newest_wikidata, newest_wikipedia
from twite.kb_build.dumps.extract import extract
from twite.kb_build.dumps.inventory import Inventory, take_inventory
from twite.kb_build.dumps.mirror import Mirror
from twite.kb_build.files import connect
from twite.kb_build.progress import progress_bar
from twite.kb_build.publishing import check_replaceable, locked_beside

# Disk for parts, scratch tables and the KB, for each byte of compressed pages or of Wikidata.
_DISK_FOR_PAGES, _DISK_FOR_WIKIDATA = 3.0, 0.1
_STOP_WORDS = 150


@dataclass(frozen=True)
class DumpBuild:
    """With `dumps`, the files there are used; without, `wiki`'s are fetched from `mirror`."""

    out: Path
    wiki: str | None = None
    dumps: Path | None = None
    mirror: Mirror | None = None
    wikidata: bool = False
    items_without_article: bool = False
    keep_tables: Path | None = None
    keep_dumps: Path | None = None
    core_list: Path | None = packaged.CORE_LIST
    workers: int = 1
    report: Callable[[str], None] = lambda _: None


def build_from_dumps(build: DumpBuild) -> None:
    check_replaceable(build.out)
    with build_errors(build.out), locked_beside(build.out, "work") as work:
        _prepare_kept_folders(build)
        source = build.dumps or _fetch(build, work)
        inventory = take_inventory(source, build.wiki, build.wikidata, build.report)
        if build.dumps:
            _check_disk(
                build,
                work,
                0,
                *(
                    sum(path.stat().st_size for path in paths)
                    for paths in (inventory.pages, inventory.wikidata)
                ),
            )
        tables = _make_tables(build, inventory, work)
        compile_kb(tables, build.out, core_list=build.core_list, report=build.report)
        if build.keep_tables:
            _move_files(tables, build.keep_tables)
        if build.keep_dumps:
            _move_files(source, build.keep_dumps)
        for folder in work.iterdir():
            if folder.is_dir():
                shutil.rmtree(folder)


def _prepare_kept_folders(build: DumpBuild) -> None:
    for folder in filter(None, (build.keep_tables, build.keep_dumps)):
        if folder.resolve().is_relative_to(build.out.resolve()):
            raise TwiteError(f"{folder} is inside the KB's folder, which each build replaces; name another")
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise TwiteError(f"{folder} is not empty; name a new or empty folder")
        folder.mkdir(parents=True, exist_ok=True)


def _fetch(build: DumpBuild, work: Path) -> Path:
    mirror, wiki, folder = build.mirror or Mirror(report=build.report), build.wiki or "en", work / "downloads"
    folder.mkdir(exist_ok=True)
    begun = [path.name for path in folder.iterdir()]
    build.report(f"Looking for a finished dump at {mirror.address}")
    pages = newest_wikipedia(mirror, wiki, begun)
    items = newest_wikidata(mirror, begun).files if build.wikidata else []
    files = pages.files + items
    for path in folder.iterdir():
        if path.name.removesuffix(".part") not in {file.name for file in files}:
            path.unlink()
    total, have = sum(file.size for file in files), sum(path.stat().st_size for path in folder.iterdir())
    build.report(f"Found {wiki}wiki of {pages.date}: {len(files)} files, {_gigabytes(total)}")
    _check_disk(
        build, work, total - have, *(sum(file.size for file in each) for each in (pages.files, items))
    )
    with progress_bar("Downloading", total, have) as bar:
        for file in files:
            mirror.download(file, folder, bar.update)
    return folder


def _check_disk(build: DumpBuild, work: Path, download: int, pages: int, wikidata: int) -> None:
    made = sum(
        path.stat().st_size
        for name in ("parts", "tables")
        for path in work.glob(f"{name}/*")
        if path.is_file()
    )
    needed = download + max(_DISK_FOR_PAGES * pages + _DISK_FOR_WIKIDATA * wikidata - made, 0)
    free = shutil.disk_usage(work).free
    message = f"needs about {_gigabytes(needed)} of disk in {work.parent}, which has {_gigabytes(free)} free"
    if needed > free:
        raise TwiteError(f"this build {message}; free some, or put --out on another disk")
    build.report(f"This build {message}")


def _make_tables(build: DumpBuild, inventory: Inventory, work: Path) -> Path:
    language = language_of(inventory.site.wiki)
    used = [*inventory.pages, *(path for _, path in inventory.tables), *inventory.wikidata]
    build.report(
        f"Parsing {', '.join(path.name for path in used) if len(used) < 5 else f'{len(used)} files'}"
    )
    if not inventory.wikidata and "page_props" not in dict(inventory.tables):
        build.report("There is no page_props table, so only the core list's entities will have QIDs.")
    if language != "en":
        build.report("Twite's trained models are English, so this KB will link by dictionary and prior.")
    stop_words = (
        wordfreq.top_n_list(language, _STOP_WORDS) if language in wordfreq.available_languages() else []
    )
    parts = extract(
        inventory,
        work / "parts",
        stop_words=frozenset(stop_words),
        without_article=build.items_without_article,
        workers=build.workers,
    )
    build.report("Assembling the tables")
    tables, scratch = work / "tables", work / "scratch"
    for folder in (tables, scratch):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
    with connect(scratch, keep_order=False) as database:
        assemble(database, parts, inventory.site.wiki, tables)
    shutil.rmtree(scratch)
    return tables


def _move_files(source: Path, target: Path) -> None:
    for path in source.iterdir():
        shutil.move(path, target / path.name)


def _gigabytes(size: float) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"
