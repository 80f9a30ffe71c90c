"""`twite link`."""

import os
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import Any

import click
import msgspec

from twite.cli.options import (
    PATH,
    json_option,
    kb_option,
    linker_options,
    note,
    open_kb,
    overwrite_option,
    workers_option,
)
from twite.cli.tables import print_json, print_table, printable, wants_table
from twite.errors import TwiteError, UsageError
from twite.formats.output import written_whole
from twite.formats.posts import INPUT_FORMATS, read_posts
from twite.records import LinkedPost, Post
from twite.text.lines import STANDARD_INPUT

_OTHER_ENDINGS = (".csv", ".tsv", ".xlsx", ".parquet", ".gz", ".zip", ".html")


@click.command()
@click.argument("files", nargs=-1, metavar="[FILE]...")
@click.option("--text", "texts", multiple=True, help="Link this text. May be repeated.")
@click.option("-o", "--out", type=PATH, metavar="FILE", help="Write JSON Lines to this file.")
@kb_option
@linker_options
@click.option("--candidates", type=click.IntRange(0), default=0, metavar="N", help="List up to N runners-up.")
@click.option("--explain", is_flag=True, help="Say why each mention came out as it did.")
@workers_option
@click.option(
    "--input-format", type=click.Choice(INPUT_FORMATS), help="Default: by the file's ending and first line."
)
@json_option
@overwrite_option
def link(
    files: tuple[str, ...],
    texts: tuple[str, ...],
    out: Path | None,
    kb: Path | None,
    workers: int | None,
    input_format: str | None,
    as_json: bool,
    overwrite: bool,
    **options: Any,
) -> None:
    """Find and link the names in posts.

    Each FILE is JSON Lines with a "text" field, or plain text with a post a line, and may be
    gzipped. "-" is standard input. Results are a table on a terminal, and JSON Lines otherwise.
    """
    from twite.corpus.workers import link_batches
    from twite.linker import Linker
    from twite.processes import collect_garbage_rarely, default_workers

    if out and out.suffix.lower() in _OTHER_ENDINGS:
        raise UsageError(f"Twite writes JSON Lines, not {out.suffix}; name a file that ends in .jsonl")
    collect_garbage_rarely()
    posts = _posts(files, texts, input_format)
    linker = Linker(open_kb(kb), **options)
    # PyTorch uses every core by itself.
    workers = workers or (1 if (options["tagger"] or "").startswith("hf:") else default_workers())
    own_files = [path for path in (options["entities"], options["model"]) if path]
    if not all(path.is_file() and not path.is_relative_to("/dev") for path in own_files):
        workers = 1  # each worker reads these files, and a pipe can be read only once
    with closing(
        link_batches(linker, {"kb": linker.kb.folder, **options}, linker.batches(posts), workers)
    ) as batches:
        if out and str(out) != STANDARD_INPUT:
            _write(batches, out, [*files, *own_files], overwrite)
            return
        for batch in batches:
            (_print_posts if wants_table(as_json) else print_json)(batch)


def _posts(files: tuple[str, ...], texts: tuple[str, ...], input_format: str | None) -> Iterable[Post | None]:
    from twite.corpus.pauses import with_pauses

    if bool(files) == bool(texts):
        raise UsageError('give either files ("-" for standard input) or --text')
    if any(text.encode(errors="ignore").decode() != text for text in texts):
        raise UsageError("--text is not valid UTF-8")
    for file in files:
        if file != STANDARD_INPUT and not os.path.exists(file):
            hint = "; to link a text, use --text" if " " in file else ""
            raise TwiteError(f"there is no file {file}{hint}")
    readers = [read_posts(file, format=input_format) for file in files]
    posts = chain((Post(text, str(number)) for number, text in enumerate(texts, 1)), *readers)
    return with_pauses(posts) if STANDARD_INPUT in files else posts


def _write(batches: Iterator[list[LinkedPost]], out: Path, inputs: list[str | Path], overwrite: bool) -> None:
    began, posts, links = time.monotonic(), 0, 0
    with written_whole(out, inputs=inputs, overwrite=overwrite) as file:
        for batch in batches:
            file.write(msgspec.json.Encoder().encode_lines(batch))
            posts += len(batch)
            links += sum(mention.linked for post in batch for mention in post.mentions)
            if sys.stderr.isatty():
                click.echo(f"{posts:,} posts\r", err=True, nl=False)
    note(f"Wrote {out}: {links:,} links in {posts:,} posts, in {time.monotonic() - began:.1f} s.")


def _print_posts(posts: list[LinkedPost]) -> None:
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
