"""The options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from twite.cli.tables import printable

if TYPE_CHECKING:
    from twite.kb.store import KnowledgeBase

Command = TypeVar("Command", bound=Callable[..., Any])
PATH = click.Path(path_type=Path, readable=False)

kb_option = click.option(
    "--kb",
    type=PATH,
    metavar="DIR",
    help="The KB. Default: TWITE_KB, else your own build, else the built-in one.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, also on a terminal.")
overwrite_option = click.option("--overwrite", is_flag=True, help="Replace the output file if it exists.")
workers_option = click.option(
    "--workers", type=click.IntRange(1, 60), metavar="N", help="Processes. Default: one a core, up to 8."
)


def linker_options(command: Command) -> Command:
    """Options named after the arguments of `Linker`."""
    return with_options(
        command,
        click.option("--method", metavar="M", help="joint (default), tweeki, collective or prior."),
        click.option(
            "--tagger",
            metavar="T",
            help="bundled (default), dictionary, given, hf:NAME or spacy:NAME.",
        ),
        click.option(
            "--entities", type=PATH, metavar="CSV", help="Your own entities and aliases, laid over the KB."
        ),
        click.option("--model", type=PATH, metavar="FILE", help="A model from `twite train`."),
        click.option(
            "--min-confidence",
            type=click.FloatRange(0, 1),
            metavar="P",
            help="Leave a name unlinked below this confidence.",
        ),
    )


def with_options(command: Command, *options: Callable[[Command], Command]) -> Command:
    for option in reversed(options):
        command = option(command)
    return command


def open_kb(folder: Path | None) -> "KnowledgeBase":
    from twite.kb.store import KnowledgeBase

    kb = KnowledgeBase(folder)
    if kb.is_builtin:
        note(
            f"Using the small built-in KB ({len(kb.entities):,} entities); "
            "for a full one, run `twite kb build --wiki en`."
        )
    if not kb.is_english:
        note("The trained models are English, so this KB defaults to --method prior --tagger dictionary.")
    return kb


def note(message: str) -> None:
    click.echo("\n".join(map(printable, message.split("\n"))), err=True)
