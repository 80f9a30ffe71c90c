"""`twite kb build`."""

import re
from pathlib import Path
from typing import Any

import click

from twite.base import packaged
from twite.cli.options import PATH, note, workers_option
from twite.errors import UsageError


@click.command()
@click.option("--wiki", metavar="CODE", help="Download this Wikipedia: en, simple, de and so on.")
@click.option(
    "--dumps", type=PATH, metavar="DIR", help="Use the dumps in this folder. --wiki picks among wikis."
)
@click.option("--tables", type=PATH, metavar="DIR", help="Compile the KB tables in this folder.")
@click.option("--out", type=PATH, metavar="DIR", help="Default: your data folder, where Twite finds it.")
@click.option("--wikidata", is_flag=True, help="Add Wikidata's names, classes and handles (a 150 GB dump).")
@click.option("--items-without-article", is_flag=True, help="With --wikidata: items with no article too.")
@click.option("--mirror", metavar="URL", help="Download from here, not from dumps.wikimedia.org.")
@click.option("--contact", metavar="ADDRESS", help="Sent with each request, as Wikimedia asks of programs.")
@click.option("--keep-dumps", type=PATH, metavar="DIR", help="Keep the downloaded files here.")
@click.option("--keep-tables", type=PATH, metavar="DIR", help="Keep the KB tables here, as Parquet.")
@click.option("--no-core", is_flag=True, help="Leave out the core list's nicknames, handles and types.")
@click.option("--overwrite", is_flag=True, help="Replace the KB that is there.")
@workers_option
def build(tables: Path | None, out: Path | None, no_core: bool, overwrite: bool, **options: Any) -> None:
    """Build a KB from Wikipedia, from dumps on disk, or from KB tables.

    `--wiki simple` is the quick way in, and `--wiki en` the full one. If a build stops, the same
    command goes on from there. An old KB stays in use until the new one is complete.
    """
    from twite.kb.store import KnowledgeBase, user_kb_folder
    from twite.kb_build.compile import compile_kb
    from twite.kb_build.publishing import check_replaceable

    _check_options(tables, options)
    out = out or user_kb_folder()
    check_replaceable(out, overwrite=overwrite)
    core_list = None if no_core else packaged.CORE_LIST
    if tables:
        compile_kb(tables, out, core_list=core_list, report=note)
    else:
        _build_from_dumps(out, core_list, **options)
    built = KnowledgeBase(out)
    use = "Twite now uses it by default" if out == user_kb_folder() else f"use it with --kb {out}"
    note(f"Built {out}, with {len(built.entities):,} entities and {len(built.aliases):,} aliases; {use}.")


def _check_options(tables: Path | None, options: dict[str, Any]) -> None:
    given = ["--" + name.replace("_", "-") for name, value in options.items() if value]
    if tables and given:
        raise UsageError(f"{given[0]} has no use with --tables")
    if not (tables or options["wiki"] or options["dumps"]):
        raise UsageError("say what to build from: --wiki en, --dumps DIR or --tables DIR")
    if options["dumps"] and (
        idle := [name for name in given if name in ("--mirror", "--contact", "--keep-dumps")]
    ):
        raise UsageError(f"{idle[0]} has no use with --dumps, which downloads nothing")
    if options["items_without_article"] and not options["wikidata"]:
        raise UsageError("--items-without-article needs --wikidata")
    if options["wiki"] and not re.fullmatch(r"[a-zA-Z][a-zA-Z_-]+", options["wiki"]):
        raise UsageError(f"--wiki takes a language code such as en or simple, not {options['wiki']!r}")


def _build_from_dumps(
    out: Path,
    core_list: Path | None,
    wiki: str | None,
    mirror: str | None,
    contact: str | None,
    workers: int | None,
    **options: Any,
) -> None:
    from twite.base.processes import default_workers
    from twite.kb_build.dumps.mirror import WIKIMEDIA, Mirror
    from twite.kb_build.dumps.pipeline import DumpBuild, build_from_dumps

    build_from_dumps(
        DumpBuild(
            out,
            wiki and wiki.lower().removesuffix("wiki").replace("_", "-"),
            mirror=Mirror(mirror or WIKIMEDIA, contact, note),
            core_list=core_list,
            workers=workers or default_workers(),
            report=note,
            **options,
        )
    )
