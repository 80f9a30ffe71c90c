"""The `twite` command, and how its errors reach the user."""

import glob
import io
import os
import signal
import sys
from pathlib import Path
from typing import Any

import click

from twite.base.release import __version__
from twite.base.terminal import safe_for_terminal
from twite.cli.evaluate import evaluate
from twite.cli.geo import geo
from twite.cli.inspect import inspect
from twite.cli.kb import kb
from twite.cli.link import link
from twite.cli.report import report
from twite.cli.serve import label, serve
from twite.cli.tables import printable_lines
from twite.cli.train import train
from twite.errors import TwiteError, UsageError


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            result = super().invoke(ctx)
            sys.stdout.flush()
        except click.UsageError as error:
            if (cleaned := printable_lines(error.format_message())) != error.format_message():
                raise click.UsageError(cleaned, error.ctx) from error
            raise
        except TwiteError as error:
            shown = click.UsageError if isinstance(error, UsageError) else click.ClickException
            raise shown(printable_lines(str(error))) from error
        except OSError as error:
            # Python would otherwise fail again, as it flushes standard output on its way out.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            if isinstance(error, BrokenPipeError):
                ctx.exit(0)
            raise click.ClickException(printable_lines(str(error))) from error
        return result


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(__version__, prog_name="twite")
def commands() -> None:
    """Link the names in tweets and other short posts to Wikipedia and Wikidata.

    Try: twite link --text "Liverpool beat Arsenal in the #FACup"
    """


for command in (link, inspect, report, geo, serve, label, kb, evaluate, train):
    commands.add_command(command)


def main() -> None:
    # The matrices are small, so threads would only take cores from the worker processes.
    for variable in ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ.setdefault(variable, "1")
    # On Linux, workers then keep a batch's memory for the next, and are spared the page faults.
    for variable in ("MALLOC_TRIM_THRESHOLD_", "MALLOC_MMAP_THRESHOLD_"):
        os.environ.setdefault(variable, str(32 << 20))
    # A worker must not take a random.py in the user's folder for Python's own.
    os.environ["PYTHONSAFEPATH"] = "1"
    if isinstance(sys.stdout, io.TextIOWrapper):
        if sys.stdout.isatty():
            screen = safe_for_terminal(sys.stdout.buffer)
            sys.stdout = io.TextIOWrapper(screen, sys.stdout.encoding, line_buffering=True)
        sys.stdout.reconfigure(errors="backslashreplace")
    # Ending as on Ctrl-C removes half-written files.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if os.name == "nt":
        expand_paths(commands)
    # Click would expand every argument on Windows, and so rewrite --text "$PATH is up".
    commands(prog_name="twite", windows_expand_args=False)


def expand_paths(command: click.Command) -> None:
    """Do for the names of files what the shells of Windows leave undone: expand ~ and wildcards."""
    for inner in getattr(command, "commands", {}).values():
        expand_paths(inner)
    for parameter in command.params:
        if isinstance(parameter, click.Argument) and parameter.nargs == -1:
            parameter.callback = lambda _, __, names: tuple(each for name in names for each in _matches(name))
        elif isinstance(parameter.type, click.Path) and not parameter.multiple:
            parameter.callback = lambda _, __, path: path and type(path)(os.path.expanduser(path))


def _matches(name: str | Path) -> list[str | Path]:
    path = os.path.expanduser(name)
    found = [] if os.path.exists(path) else sorted(glob.glob(path, recursive=True))
    return [type(name)(each) for each in found or [path]]
