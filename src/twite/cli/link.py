"""`twite link`."""

import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import click

from twite.base.files import STANDARD_INPUT, check_not_an_input, is_device
from twite.base.terminal import safe_for_terminal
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
    from twite.run.run import Run

_REJECTED_STATUS = 3
_WHAT_PSEUDONYMS_LEAVE = (
    "Ids, authors and the names of files are replaced. The result is not anonymous: texts (with their "
    "@handles and addresses), times, row numbers and kept columns remain, and a search for a text "
    "finds its author."
)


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
@click.option(
    "--pseudonymise",
    "--pseudonymize",
    is_flag=True,
    help="Replace ids, authors and the names of files by codes.",
)
@click.option(
    "--key",
    type=PATH,
    metavar="FILE",
    help="Keep the secret key of those codes here, to get the same ones again.",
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
    pseudonymise: bool,
    key: Path | None,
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
    from twite.run.engine import local_engine
    from twite.run.pseudonyms import Pseudonyms
    from twite.run.recipe import Recipe
    from twite.run.results import Result
    from twite.run.run import Run

    began = time.monotonic()
    out = None if str(out) == STANDARD_INPUT else out
    format = _format(out, format, as_json, engine, address, keep)
    given = _given_posts(files, texts)
    if key and not pseudonymise:
        raise UsageError("--key is for --pseudonymise")
    collect_garbage_rarely()
    reader = open_reader(files, options, keep)
    linker = Linker(open_kb(kb), **options)
    recipe = Recipe.of(linker)
    inputs = [
        *dict.fromkeys(source.path for source in reader.sources),
        *recipe.files,
        *([str(key)] if key else ()),
    ]
    check_not_an_input(sys.stdout.buffer, inputs)
    pseudonyms = Pseudonyms.kept_in(key) if key else None
    result = None
    if out and format and not is_device(out):
        result = Result(out.resolve() if out.is_symlink() else out, format, engine == "ray", overwrite)
        result.check_free(inputs)
    workers = (workers or default_workers(linker.tagger)) if recipe.can_travel else 1
    if engine == "ray":
        from twite.run.ray_engine import ray_engine

        if not recipe.can_travel:
            raise UsageError("with --engine ray, --entities and --model must be files, not pipes")
    with ray_engine(address, workers) if engine == "ray" else local_engine(workers) as started:
        run = Run(reader, given, linker, recipe, started, note, pseudonymise, pseudonyms)
        if result:
            counts = run.write(result, restart=restart)
            seconds = time.monotonic() - began
            note(f"Wrote {out}: {counts['links']:,} links in {counts['posts']:,} posts, in {seconds:.1f} s.")
        else:
            with out.open("ab") if out else nullcontext(sys.stdout.buffer) as file:
                _stream(run, safe_for_terminal(file) if out else file, format)
    note_counts(reader)
    if pseudonymise:
        note(_WHAT_PSEUDONYMS_LEAVE)
    if rejected := reader.counts["rejected"]:
        where = f"in {result.rejects}, with their lines and reasons" if result else "listed above"
        note(f"Records rejected: {rejected:,}. They are {where}. All others are linked.")
        raise click.exceptions.Exit(_REJECTED_STATUS)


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


def _stream(run: "Run", file: IO[bytes], format: str | None) -> None:
    from twite.writing import WRITERS
    from twite.writing.record_lines import read_record_lines

    kept = run.reader.options.keep

    def posts() -> Iterator[LinkedPost]:
        for linked in run.stream(shows_progress=not file.isatty()):
            if format == "jsonl":
                file.write(linked.lines)
            else:
                yield from read_record_lines(linked.lines.splitlines(), kept)
            file.flush()

    if format:
        WRITERS[format](file, posts(), kept)
    else:
        _print_posts(posts())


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
