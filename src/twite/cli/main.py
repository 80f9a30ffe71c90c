"""The `twite` command, and how its errors reach the user."""

import io
import os
import signal
import sys
from typing import Any

import click

from twite.base.release import __version__
from twite.cli.evaluate import evaluate
from twite.cli.geo import geo
from twite.cli.kb import kb
from twite.cli.link import link
from twite.cli.report import report
from twite.cli.serve import label, serve
from twite.cli.train import train
from twite.errors import TwiteError, UsageError


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            result = super().invoke(ctx)
            sys.stdout.flush()
        except UsageError as error:
            raise click.UsageError(str(error)) from error
        except TwiteError as error:
            raise click.ClickException(str(error)) from error
        except OSError as error:
            # Python would otherwise fail again, as it flushes standard output on its way out.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            if isinstance(error, BrokenPipeError):
                ctx.exit(0)
            raise click.ClickException(str(error)) from error
        return result


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(__version__, prog_name="twite")
def commands() -> None:
    """Link the names in tweets and other short posts to Wikipedia and Wikidata.

    Try: twite link --text "Syracuse and Pitt in the #ACC"
    """


for command in (link, report, geo, serve, label, kb, evaluate, train):
    commands.add_command(command)


def main() -> None:
    # The matrices are small, so threads would only take cores from the worker processes.
    for variable in ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ.setdefault(variable, "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # Ending as on Ctrl-C removes half-written files.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    commands(prog_name="twite")
