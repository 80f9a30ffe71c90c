"""The options and notes of every command that reads posts."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from twite.cli.options import Command, note, with_options
from twite.reading import INPUT_FORMATS
from twite.reading.columns import ROLES

if TYPE_CHECKING:
    from twite.reading.reader import PostReader

_NAMES = (*(f"{role}_column" for role in ROLES), "header", "sheet", "date_order", "lang")
_COUNTED = {
    "other_events": "Records that carry no post (notices, likes, deletions): {}.",
    "not_english": "Posts that the export marks as not English: {}. --lang en leaves them out.",
    "other_language": "Posts left out for their language: {}.",
    "unmarked_language": "Posts left out for having no language marked: {}. Add und to --lang to keep them.",
    "unreadable_times": "Times that could not be read: {}. They are kept as created_at_raw.",
    "ambiguous_dates": "Dates whose day and month could be either way round: {}. They are kept as "
    "created_at_raw; pass --date-order dmy or mdy to read them.",
    "empty_texts": "Posts whose text is empty: {}.",
    "rounded_ids": "Ids that were rounded before Twite read them, as spreadsheets do (5.7E+17): {}.",
}


def reading_options(command: Command) -> Command:
    return with_options(
        command,
        click.option(
            "--input-format",
            type=click.Choice(INPUT_FORMATS),
            metavar="F",
            help=f"{', '.join(INPUT_FORMATS)}. Default: as the file shows.",
        ),
        click.option(
            "--text-column", metavar="C", help="By name, or by position from 1. Default: a usual name."
        ),
        *(click.option(f"--{role}-column", metavar="C", help='Likewise, or "none".') for role in ROLES[1:]),
        click.option(
            "--header/--no-header", default=None, help="Whether a table has one. Default: as it looks."
        ),
        click.option("--sheet", metavar="NAME", help="The sheet of a workbook that has several."),
        click.option(
            "--date-order", type=click.Choice(["dmy", "mdy"]), help="How to read dates such as 01/02/2024."
        ),
        click.option("--lang", multiple=True, metavar="L", help="Keep only these languages, such as en,es."),
    )


def open_reader(
    files: Iterable[str], options: dict[str, Any], keep: Iterable[str] = (), if_present: tuple[str, ...] = ()
) -> "PostReader":
    """Takes the reading options out of `options`."""
    from twite.reading.reader import PostReader, read_options

    chosen = read_options(
        options.pop("input_format"), keep=keep, **{name: options.pop(name) for name in _NAMES}
    )
    reader = PostReader(files, replace(chosen, keep_if_present=if_present), note)
    if others := reader.passed_over:
        note(f"Passing over {len(others):,} other files: {', '.join(others[:3])}{', …' * (len(others) > 3)}")
    reader.check()
    return reader


def note_counts(reader: "PostReader") -> None:
    for name, message in _COUNTED.items():
        if reader.counts[name]:
            note(message.format(f"{reader.counts[name]:,}"))
    unused = [
        *(f"--keep {name}" for name in reader.never_filled),
        *(f"--{role}-column" for role in reader.never_found),
    ]
    if unused and reader.counts["posts_read"]:
        note(f"No post has a value for {', '.join(sorted(unused))}; check the spelling.")
