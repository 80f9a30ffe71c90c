"""`twite kb build`, `twite kb pack` and `twite kb install`."""

import re
import sys
from pathlib import Path
from typing import Any

import click

from twite.base import packaged
from twite.cli.options import PATH, kb_option, note, overwrite_option, workers_option
from twite.errors import UsageError

_out_option = click.option(
    "--out", type=PATH, metavar="DIR", help="Default: your data folder, where Twite finds it."
)
_replace_option = click.option("--overwrite", is_flag=True, help="Replace the KB that is there.")
_contact_option = click.option(
    "--contact",
    metavar="ADDRESS",
    help="Your mail or web address, sent with each request. Wikimedia asks for one.",
)


@click.command()
@click.option(
    "--quick", is_flag=True, help="Use Wikipedia's small files. The default, unless --wiki is given."
)
@click.option("--wiki", metavar="CODE", help="Which Wikipedia: en, simple, de and so on.")
@click.option("--month", metavar="YYYY-MM", help="Take popularity from this month. Default: the latest.")
@click.option("--languages", metavar="es,de", help="Add the names and entities of these Wikipedias.")
@click.option(
    "--dumps", type=PATH, metavar="DIR", help="Use the dumps in this folder. --wiki picks among wikis."
)
@click.option("--tables", type=PATH, metavar="DIR", help="Compile the KB tables in this folder.")
@_out_option
@_replace_option
@click.option("--dry-run", is_flag=True, help="Only show what would be downloaded, and what the build needs.")
@click.option("--mirror", metavar="URL", help="Download from here, not from dumps.wikimedia.org.")
@click.option("--sparql", metavar="URL|off", help="Ask here for handles and websites, not at qlever.dev.")
@_contact_option
@click.option("--wikidata", is_flag=True, help="Add Wikidata's names, classes and handles (a 150 GB dump).")
@click.option("--items-without-article", is_flag=True, help="With --wikidata: items with no article too.")
@click.option("--keep-dumps", type=PATH, metavar="DIR", help="Keep the downloaded files here.")
@click.option("--keep-tables", type=PATH, metavar="DIR", help="Keep the KB tables here, as Parquet.")
@click.option("--no-core", is_flag=True, help="Leave out the core list's nicknames, handles and types.")
@workers_option
def build(
    tables: Path | None, out: Path | None, no_core: bool, overwrite: bool, workers: int | None, **options: Any
) -> None:
    """Build a KB from Wikipedia, from dumps on disk, or from KB tables.

    With no options this is the quick build of all of English Wikipedia. `--wiki CODE` without
    `--quick` is the full build, which reads every article and takes hours. If a build stops, the
    same command goes on from there. An old KB stays in use until the new one is complete.
    """
    from twite.base.processes import default_workers
    from twite.kb_build.compile import compile_kb
    from twite.kb_build.dumps.pipeline import DumpBuild, build_from_dumps

    _check_options(tables, options)
    out = _destination(out, overwrite or options["dry_run"])
    core_list, workers = None if no_core else packaged.CORE_LIST, workers or default_workers()
    if tables:
        compile_kb(tables, out, core_list=core_list, report=note)
    else:
        build_from_dumps(
            DumpBuild(out, core_list=core_list, workers=workers, report=note, **_settled(options))
        )
    if not options["dry_run"]:
        _announce("Built", out)


@click.command()
@click.argument("file", type=PATH)
@kb_option
@overwrite_option
def pack(file: Path, kb: Path | None, overwrite: bool) -> None:
    """Write a KB as one compressed file with checksums, to share or to archive."""
    from twite.kb.store import find_kb
    from twite.kb_build import packs

    folder = find_kb(kb)
    checksum = packs.pack(folder, file, overwrite=overwrite)
    note(f"Packed {'the built-in KB' if folder == packaged.BUILTIN_KB else folder} into {file}.")
    if checksum:
        note(f"Its SHA-256 is {checksum}.")


@click.command()
@click.argument("source", metavar="FILE-OR-URL")
@_out_option
@_replace_option
@click.option("--sha256", metavar="SUM", help="Refuse a file that does not have this checksum.")
@_contact_option
def install(source: str, out: Path | None, overwrite: bool, sha256: str | None, contact: str | None) -> None:
    """Check a KB that `twite kb pack` wrote, and install it."""
    from twite.kb_build import packs
    from twite.kb_build.compile import build_errors
    from twite.kb_build.fetching import Fetcher, checked_address

    out = _destination(out, overwrite)
    if "://" in source:
        with build_errors(out):
            packs.install_from(checked_address(source, "install"), Fetcher(contact, note), out, sha256)
    else:
        packs.install(Path(source).expanduser(), out, sha256)
    _announce("Installed", out)


def _destination(out: Path | None, overwrite: bool) -> Path:
    from twite.kb.store import user_kb_folder
    from twite.kb_build.publishing import check_replaceable

    check_replaceable(out := out or user_kb_folder(), overwrite=overwrite)
    return out


def _announce(done: str, out: Path) -> None:
    from twite.kb.store import KnowledgeBase, find_kb

    built = KnowledgeBase(out)
    use = (
        "Twite now uses it by default" if out.resolve() == find_kb().resolve() else f"use it with --kb {out}"
    )
    note(f"{done} {out}, with {len(built.entities):,} entities and {len(built.aliases):,} aliases; {use}.")


def _check_options(tables: Path | None, options: dict[str, Any]) -> None:
    given = ["--" + name.replace("_", "-") for name, value in options.items() if value]
    if tables and given:
        raise UsageError(f"{given[0]} has no use with --tables")
    if options["dumps"] and (idle := [name for name in given if name in ("--mirror", "--keep-dumps")]):
        raise UsageError(f"{idle[0]} has no use with --dumps, which downloads nothing")
    if options["items_without_article"] and not options["wikidata"]:
        raise UsageError("--items-without-article needs --wikidata")
    if options["month"] is not None and not re.fullmatch(r"20[0-9]{2}-(0[1-9]|1[0-2])", options["month"]):
        raise UsageError(f"--month takes a year and a month such as 2022-11, not {options['month']!r}")


def _settled(options: dict[str, Any]) -> dict[str, Any]:
    """The options as `DumpBuild` takes them, with the defaults that depend on each other."""
    from twite.kb_build.dumps.accounts import ENDPOINT
    from twite.kb_build.dumps.catalogue import WIKIMEDIA
    from twite.kb_build.fetching import checked_address

    wiki = options["wiki"] and _wiki_code(options["wiki"], "--wiki")
    codes = (_wiki_code(code, "--languages") for code in re.findall(r"[^\s,]+", options["languages"] or ""))
    languages = tuple(code for code in codes if code != (wiki or "en"))
    downloads = not options["dumps"]
    quick = downloads and bool(options["quick"] or options["month"] or options["languages"] or not wiki)
    sparql = options["sparql"] or (ENDPOINT if quick else "off")
    contact = options["contact"]
    if downloads and not (contact or options["mirror"] or options["dry_run"]):
        contact = _asked_contact()
    return options | {
        "wiki": wiki,
        "languages": languages,
        "quick": quick,
        "mirror": checked_address(options["mirror"] or WIKIMEDIA, "--mirror"),
        "sparql": None if sparql.lower() in ("off", "none") else checked_address(sparql, "--sparql"),
        "contact": contact,
    }


def _wiki_code(text: str, option: str) -> str:
    code = text.lower().removesuffix("wiki").replace("_", "-")
    if not re.fullmatch(r"[a-z][a-z-]{1,19}", code):
        raise UsageError(f"{option} takes a language code such as en, de or simple, not {text!r}")
    return code


def _asked_contact() -> str | None:
    """Twite sends no address that the user has not given for this."""
    reason = "Wikimedia asks programs that download from it for a mail or web address to reach their user."
    if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        note(f"{reason} Give yours with --contact.")
        return None
    return str(click.prompt(f"{reason}\nYours, or Enter for none", "", show_default=False, err=True)).strip()
