"""`twite link`."""

import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import click

from twite.base.files import STANDARD_INPUT, is_device
from twite.cli.options import (
    PATH,
    detail_options,
    json_option,
    kb_option,
    linker_options,
    note,
    open_kb,
    overwrite_option,
    workers_option,
)
from twite.cli.reading import note_counts, open_reader, reading_options
from twite.cli.tables import print_table, printable, wants_table
from twite.errors import UsageError
from twite.records import LinkedPost, Post
from twite.writing import OUTPUT_FORMATS

if TYPE_CHECKING:
    from twite.linker import Linker
    from twite.reading.reader import PostReader
    from twite.run.linking import Engine


@click.command()
@click.argument("files", nargs=-1, metavar="[FILE]...")
@click.option("--text", "texts", multiple=True, help="Link this text. May be repeated.")
@click.option(
    "-o", "--out", type=PATH, metavar="FILE", help="Write .jsonl, .parquet, .csv or .conll, with checkpoints."
)
@click.option(
    "--format",
    type=click.Choice(OUTPUT_FORMATS),
    metavar="F",
    help=f"{', '.join(OUTPUT_FORMATS)}. Default: by the ending of -o.",
)
@click.option(
    "--keep", multiple=True, metavar="C", help="Carry these input columns through, such as airline,likes."
)
@overwrite_option
@click.option("--restart", is_flag=True, help="Begin again, where an unfinished run cannot go on.")
@json_option
@reading_options
@kb_option
@linker_options
@detail_options
@workers_option
@click.option(
    "--engine",
    type=click.Choice(["local", "ray"]),
    default="local",
    help="With ray, -o is a folder of Parquet parts.",
)
@click.option("--address", metavar="HOST:PORT", help="A Ray cluster. Default: start a local Ray.")
def link(
    files: tuple[str, ...],
    texts: tuple[str, ...],
    out: Path | None,
    format: str | None,
    keep: tuple[str, ...],
    overwrite: bool,
    restart: bool,
    as_json: bool,
    kb: Path | None,
    workers: int | None,
    engine: str,
    address: str | None,
    **options: Any,
) -> None:
    """Find and link the names in posts.

    Each FILE is a table (CSV, TSV, xlsx, Parquet), JSON from Twitter, X, Bluesky, Mastodon or your
    own code, plain text with a post a line, or a folder or zip of these. It may be compressed, and
    "-" is standard input. Without -o, results are a table on a terminal and JSON Lines otherwise.
    """
    from twite.base.processes import collect_garbage_rarely, default_workers
    from twite.linker import Linker
    from twite.run.recipe import Recipe
    from twite.run.results import Result
    from twite.run.run import link_to_result
    from twite.run.workers import link_locally

    began = time.monotonic()
    out = None if str(out) == STANDARD_INPUT else out
    format = _format(out, format, as_json, engine, address, keep)
    given = _given_posts(files, texts)
    collect_garbage_rarely()
    reader = open_reader(files, options, keep)
    linker = Linker(open_kb(kb), **options)
    recipe = Recipe.of(linker, options)
    workers = workers or default_workers(linker.tagger)
    run: Engine = partial(link_locally, linker, recipe, workers)
    if engine == "ray":
        from twite.run.ray_engine import link_on_ray

        run = partial(link_on_ray, recipe, address, workers)
    if out and format and not is_device(out):
        result = Result(out.resolve() if out.is_symlink() else out, format, engine == "ray", overwrite)
        posts, links = link_to_result(reader, given, linker, recipe, run, result, restart=restart, tell=note)
        note(f"Wrote {out}: {links:,} links in {posts:,} posts, in {time.monotonic() - began:.1f} s.")
        rejected_to = f"They are in {result.rejects}, with their lines and reasons."
    else:
        with ExitStack() as stack:
            file = stack.enter_context(out.open("wb")) if out else sys.stdout.buffer
            _stream(reader, given, linker, run, file, format)
        rejected_to = "They are listed above."
    note_counts(reader)
    if reader.counts["rejected"]:
        raise click.ClickException(
            f"records rejected: {reader.counts['rejected']:,}. {rejected_to} All others are linked."
        )


def _format(
    out: Path | None,
    format: str | None,
    as_json: bool,
    engine: str,
    address: str | None,
    keep: tuple[str, ...],
) -> str | None:
    """`None` is the table for people."""
    from twite.writing import KEEPS_COLUMNS, format_of

    if address and engine != "ray":
        raise UsageError("--address is for --engine ray")
    if address and address.startswith("ray://"):
        raise UsageError("Ray Data does not work through ray://; run this on a node, with --address auto")
    if engine == "ray":
        if not out or not out.name or format not in (None, "parquet") or out.suffix not in ("", ".parquet"):
            raise UsageError(
                "--engine ray writes a folder of Parquet parts; name it with -o, as in -o linked"
            )
        return "parquet"
    if out and not out.name:
        raise UsageError(f"{out} is a folder; name a file")
    format = format or (format_of(out) if out else None if wants_table(as_json) else "jsonl")
    if keep and format and format not in KEEPS_COLUMNS:
        raise UsageError(f"the {format} format has no place for the columns of --keep")
    if format == "parquet" and not out and sys.stdout.isatty():
        raise UsageError("Parquet is not text; name a file with -o")
    return format


def _given_posts(files: tuple[str, ...], texts: tuple[str, ...]) -> list[Post]:
    if bool(files) == bool(texts):
        raise UsageError('give either files ("-" for standard input) or --text')
    if any(text.encode(errors="ignore").decode() != text for text in texts):
        raise UsageError("--text is not valid UTF-8")
    return [Post(text, str(number)) for number, text in enumerate(texts, 1)]


def _stream(
    reader: "PostReader",
    given: list[Post],
    linker: "Linker",
    engine: "Engine",
    file: IO[bytes],
    format: str | None,
) -> None:
    from twite.run.linking import link_all
    from twite.run.pauses import with_pauses
    from twite.run.run import with_progress
    from twite.writing import WRITERS

    def flushed(batches: Iterable[list[LinkedPost]]) -> Iterator[LinkedPost]:
        for batch in batches:
            yield from batch
            file.flush()

    posts = given or reader.posts(lambda reject: note(f"Rejected {reject}"))
    is_live = any(source.is_stream for source in reader.sources)
    with closing(link_all(linker, engine, with_pauses(posts) if is_live else posts)) as batches:
        linked = flushed(batches if file.isatty() or is_live else with_progress(batches, reader, 0))
        if format:
            WRITERS[format](file, linked, reader.options.keep)
        else:
            _print_posts(linked)


def _print_posts(posts: Iterable[LinkedPost]) -> None:
    for post in posts:
        print(printable(post.text))
        rows: list[tuple[object, ...]] = []
        for found in post.mentions:
            outcome = (found.title, found.qid, f"{found.confidence:.3f}", found.url)
            rows.append(
                (found.text, found.type, *(outcome if found.linked else ("(not linked)", "", "", "")))
            )
            rows += [
                ("", "or", each.title, each.qid, f"{each.confidence:.3f}", each.url)
                for each in found.candidates or ()
            ]
        if rows:
            print_table(("Mention", "Type", "Entity", "QID", "Confidence", "URL"), rows, indent="  ")
        else:
            print("  (no names)")
        for found in post.mentions:
            if found.explanation:
                print(printable(f"  {found.text}: {found.explanation.summary}"))
        print(flush=True)
