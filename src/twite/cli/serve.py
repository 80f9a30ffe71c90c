"""`twite serve` and `twite label`."""

from pathlib import Path
from typing import Any

import click

from twite.base.extras import import_extra
from twite.cli.options import PATH, kb_option, linker_options, note, open_kb, workers_option
from twite.cli.reading import note_counts, open_reader, reading_options
from twite.errors import TwiteError, UsageError

_LOOPBACK = "127.0.0.1"
_PORT = click.IntRange(0, 65535)


@click.command()
@click.option("--port", type=_PORT, default=8000, metavar="N", help="Default: 8000. With 0, any free port.")
@click.option(
    "--host", default=_LOOPBACK, metavar="ADDRESS", help=f"Default: {_LOOPBACK}. Any other needs a token."
)
@click.option(
    "--token", envvar="TWITE_TOKEN", metavar="SECRET", help="What clients must send. Default: TWITE_TOKEN."
)
@kb_option
@linker_options
@workers_option
def serve(
    port: int, host: str, token: str | None, kb: Path | None, workers: int | None, **options: Any
) -> None:
    """Serve a page for trying Twite, and an HTTP API.

    The routes are POST /link, POST /nif, GET /search, /entity, /healthz and /openapi.json.
    """
    _check_extra()
    from twite.base.processes import default_workers
    from twite.linker import Linker
    from twite.run.recipe import Recipe
    from twite.server.running import listen, run

    with listen(host, port, token) as opened:
        linker = Linker(open_kb(kb), **options)
        workers = workers or default_workers(linker.tagger)
        run(opened, linker, Recipe.of(linker), workers, note, token)


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="POSTS...")
@click.option(
    "-o", "--out", type=PATH, metavar="GOLD", required=True, help="The .jsonl file of accepted posts."
)
@click.option("--sample", type=click.IntRange(1, 100_000), metavar="N", help="Label N posts drawn at random.")
@click.option("--seed", type=int, default=0, metavar="S", help="For --sample. Default: 0.")
@click.option("--port", type=_PORT, default=8001, metavar="N", help="Default: 8001. With 0, any free port.")
@reading_options
@kb_option
@linker_options
def label(
    files: tuple[str, ...],
    out: Path,
    sample: int | None,
    seed: int,
    port: int,
    kb: Path | None,
    **options: Any,
) -> None:
    """Review linked posts in a browser, to make a gold set.

    POSTS are in any format that `twite link` reads. The same command goes on where you stopped.
    GOLD is for `twite eval` and `twite train`.
    """
    _check_extra()
    from twite.labelling.sample import choose_posts
    from twite.labelling.session import open_labelling
    from twite.linker import Linker
    from twite.run.recipe import Recipe
    from twite.server.running import listen, run

    if out.suffix.lower() != ".jsonl":
        raise UsageError("gold is JSON Lines; name a file that ends in .jsonl")
    reader = open_reader(files, options)
    chosen = choose_posts(reader.posts(lambda reject: note(f"Rejected {reject}")), sample, seed)
    note_counts(reader)
    if not chosen.posts:
        raise TwiteError("there are no posts to label")
    linker = Linker(open_kb(kb), **options)
    with open_labelling(chosen, out, files) as labelling, listen(_LOOPBACK, port, None) as opened:
        if others := labelling.progress().others:
            note(f"{out} also keeps {others:,} other posts. Is --sample or --seed different?")
        reads_again = sample and not any(source.is_stream for source in reader.sources)
        adapted = linker.adapted_to(reader.again().posts(lambda _: None) if reads_again else chosen.posts)
        run(opened, adapted, Recipe.of(linker), 1, note, labelling=labelling)
        done = labelling.progress()
        note(f"{done.accepted:,} of {done.posts:,} posts are in {out}, and {done.dropped:,} are dropped.")


def _check_extra() -> None:
    for module in ("fastapi", "rdflib", "uvicorn"):
        import_extra(module, "serve")
