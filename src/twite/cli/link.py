"""`twite link`."""

import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from twite.base.files import REJECTS_ENDING, STANDARD_INPUT, check_not_an_input, is_device
from twite.base.terminal import safe_for_terminal
from twite.cli.link_output import note_outcome, stream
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
from twite.cli.tables import wants_table
from twite.errors import UsageError
from twite.records import Post
from twite.writing import OUTPUT_FORMATS

if TYPE_CHECKING:
    from twite.reading.reader import PostReader
    from twite.reading.sources import Source
    from twite.run.engine import Engine
    from twite.run.recipe import Recipe
    from twite.run.results import Result

_REJECTED_STATUS = 3


@click.command()
@click.argument("files", nargs=-1, metavar="[FILE]...")
@click.option("--text", "texts", multiple=True, help="Link this text. May be repeated.")
@click.option(
    "-o",
    "--out",
    type=click.Path(readable=False),
    metavar="FILE",
    help="Write .jsonl, .parquet, .csv or .conll, with checkpoints.",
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
@click.option(
    "--context",
    type=click.Choice(["collection", "post"]),
    help="Learn first what all the posts are about (default for files), or link each post by itself.",
)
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
    out: str | None,
    format: str | None,
    keep: tuple[str, ...],
    pseudonymise: bool,
    key: Path | None,
    overwrite: bool,
    restart: bool,
    as_json: bool,
    kb: Path | None,
    context: str | None,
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
    from twite.base.processes import collect_garbage_rarely
    from twite.linker import Linker
    from twite.run.pseudonyms import Pseudonyms
    from twite.run.recipe import Recipe
    from twite.run.run import Run

    began, on_cluster = time.monotonic(), engine == "ray"
    out = None if out == STANDARD_INPUT else out
    format = _format(out, format, as_json, on_cluster, address, keep)
    given = _given_posts(files, texts)
    if key and not pseudonymise:
        raise UsageError("--key is for --pseudonymise")
    collect_garbage_rarely()
    reader = open_reader(_sources(files), options, keep)
    linker = Linker(open_kb(kb), **options)
    recipe, context = Recipe.of(linker), _context(context, reader, linker.method)
    inputs = [*dict.fromkeys(source.path for source in reader.sources), *recipe.files]
    inputs += [str(key)] if key else []
    check_not_an_input(sys.stdout.buffer, inputs)
    if result := _result(out, format, on_cluster, overwrite):
        result.check_free(inputs)
    pseudonyms = Pseudonyms.kept_in(key) if key else None
    with _engine(on_cluster, address, workers, recipe, reader) as started:
        run = Run(reader, given, linker, recipe, started, note, context, on_cluster, pseudonymise, pseudonyms)
        if result:
            counts = run.write(result, restart=restart)
            seconds = time.monotonic() - began
            note(f"Wrote {out}: {counts['links']:,} links in {counts['posts']:,} posts, in {seconds:.1f} s.")
        else:
            with open(out, "ab") if out else nullcontext(sys.stdout.buffer) as file:
                counts = stream(run, safe_for_terminal(file) if out else file, format)
    note_counts(reader)
    note_outcome(run, counts)
    if rejected := reader.counts["rejected"]:
        where = (
            f"in {result.beside(REJECTS_ENDING)}, with their lines and reasons" if result else "listed above"
        )
        note(f"Records rejected: {rejected:,}. They are {where}. All others are linked.")
        raise click.exceptions.Exit(_REJECTED_STATUS)


def _sources(files: tuple[str, ...]) -> Iterator["str | Source"]:
    from twite.run.buckets import is_in_bucket, sources_at

    for name in files:
        if not is_in_bucket(name):
            yield name
            continue
        sources, others = sources_at(name)
        if others:
            note(f"Passing over files of other kinds: {len(others):,}, such as {others[0]}")
        yield from sources


def _context(asked: str | None, reader: "PostReader", method: str) -> str:
    from twite.run.recipe import is_pipe

    pipes = [source.name for source in reader.sources if is_pipe(source)]
    if asked == "collection" and pipes:
        raise UsageError(
            f"--context collection reads the input twice, and {pipes[0]} can be read only once; "
            "save it to a file, or pass --context post"
        )
    if asked == "collection" and method != "joint":
        raise UsageError(f"only --method joint learns from the collection, and this is {method}")
    return asked or ("collection" if reader.sources and not pipes and method == "joint" else "post")


def _result(out: str | None, format: str | None, on_cluster: bool, overwrite: bool) -> "Result | None":
    """`None` for standard output and other devices."""
    from twite.run.buckets import is_in_bucket
    from twite.run.part_results import FolderOfParts, PartsInBucket
    from twite.run.results import Result

    if not out or not format or is_device(path := Path(out)):
        return None
    if is_in_bucket(out):
        return PartsInBucket(Path(path.name), format, overwrite, out.rstrip("/"))
    return (FolderOfParts if on_cluster else Result)(
        path.resolve() if path.is_symlink() else path, format, overwrite
    )


def _engine(
    on_cluster: bool, address: str | None, workers: int | None, recipe: "Recipe", reader: "PostReader"
) -> AbstractContextManager["Engine"]:
    from twite.base.processes import default_workers
    from twite.run.engine import local_engine

    workers = workers or default_workers(str(recipe.config.tagger))
    if not on_cluster:
        known_size = sum(source.size for source in reader.sources if not source.is_stream)
        return local_engine(workers if recipe.can_travel else 1, known_size)
    if not recipe.can_travel:
        raise UsageError("with --engine ray, --entities and --model must be files, not pipes")
    from twite.run.ray_engine import ray_engine

    return ray_engine(address, workers)


def _format(
    name: str | None,
    format: str | None,
    as_json: bool,
    on_cluster: bool,
    address: str | None,
    keep: tuple[str, ...],
) -> str | None:
    """`None` is the table for people."""
    from twite.run.buckets import is_in_bucket, key_of
    from twite.writing import KEEPS_COLUMNS, format_of

    out = None if name is None else Path(name)
    if address and not on_cluster:
        raise UsageError("--address is for --engine ray")
    if address and address.startswith("ray://"):
        raise UsageError("Twite does not work through ray://; run this on a node, with --address auto")
    if name and is_in_bucket(name) and not (on_cluster and "/" in key_of(name)):
        raise UsageError("to write to S3, pass --engine ray and name a folder, as in -o s3://bucket/linked")
    if on_cluster:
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
