"""The options that several commands share."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from twite.cli.tables import printable_lines
from twite.config import OPTIONS
from twite.text.languages import TRAINED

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
    """The fields of `Config` that decide links."""
    return with_options(command, *_config_options(only_reports=False))


def detail_options(command: Command) -> Command:
    """The fields of `Config` that add detail to the output."""
    return with_options(command, *_config_options(only_reports=True))


def _config_options(*, only_reports: bool) -> Iterator[Callable[[Command], Command]]:
    for name, (type_, option) in OPTIONS.items():
        if option.only_reports == only_reports:
            number: Any = click.IntRange if type_ is int else click.FloatRange
            yield click.option(
                f"--{name.replace('_', '-')}",
                type=number(*option.limits) if option.limits else PATH if option.is_file else type_,
                is_flag=type_ is bool,
                metavar=option.metavar,
                help=option.help,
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
            "for a full one, run `twite kb build`."
        )
    if kb.language not in TRAINED:
        note(
            "Twite has no model for this KB's language, so it defaults to --method prior --tagger dictionary."
        )
    return kb


def note(message: str) -> None:
    click.echo(printable_lines(message), err=True)
