"""The options and notes of every command that reads posts."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from twite.cli.options import Command, note, with_options
from twite.reading import DATE_ORDERS, INPUT_FORMATS
from twite.reading.columns import ROLES

if TYPE_CHECKING:
    from twite.reading.reader import PostReader
    from twite.reading.sources import Source

_NAMES = (
    *(f"{role}_column" for role in ROLES),
    "header",
    "sheet",
    "date_order",
    "lang",
    "include_private",
    "encoding",
)
_COUNTED = {
    "private": "Private posts left out: {}. --include-private takes them.",
    "other_events": "Records that carry no post (notices, likes, deletions): {}.",
    "repeated_rows": "Further rows of a post that has been read, as NodeXL writes for each edge: {}.",
    "other_language": "Posts left out for their language: {}.",
    "unmarked_language": "Posts left out for an unclear language: {}. Add und to --lang to keep them.",
    "unreadable_times": "Times that could not be read: {}. They are kept as created_at_raw.",
    "ambiguous_dates": "Dates whose day, month and year could be in another order: {}. They are kept as "
    "created_at_raw; pass --date-order dmy, mdy or ymd to read them.",
    "empty_texts": "Posts whose text is empty: {}.",
    "rounded_ids": "Ids that a spreadsheet has rounded (to 5.7E+17, or to end in zeros): {}.",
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
            "--text-column",
            metavar="C",
            help="By name, or by position from 1. Default: by its name and values.",
        ),
        *(click.option(f"--{role}-column", metavar="C", help='Likewise, or "none".') for role in ROLES[1:]),
        click.option(
            "--header/--no-header", default=None, help="Whether a table has one. Default: as it looks."
        ),
        click.option("--encoding", metavar="NAME", help="Such as cp1252 or utf-16. Default: detected."),
        click.option("--sheet", metavar="NAME", help="The sheet of a workbook that has several."),
        click.option(
            "--date-order", type=click.Choice(DATE_ORDERS), help="How to read dates such as 01/02/2024."
        ),
        click.option("--lang", multiple=True, metavar="L", help="Keep only these languages, such as en,es."),
        click.option("--include-private", is_flag=True, help="Take direct and followers-only posts too."),
    )


def open_reader(
    files: Iterable["str | Source"],
    options: dict[str, Any],
    keep: Iterable[str] = (),
    if_present: tuple[str, ...] = (),
    tell: Callable[[str], None] = note,
) -> "PostReader":
    """Takes the reading options out of `options`."""
    from twite.reading.options import read_options
    from twite.reading.reader import PostReader

    chosen = read_options(
        options.pop("input_format"), keep=keep, **{name: options.pop(name) for name in _NAMES}
    )
    reader = PostReader(files, replace(chosen, keep_if_present=if_present), tell)
    if reader.passed_over or reader.sources[1:]:
        note(f"Files to read: {_some([source.name for source in reader.sources])}")
    for reason, names in reader.passed_over.items():
        note(f"Passing over {reason}: {_some(names)}")
    return reader


def _some(names: list[str]) -> str:
    return ", ".join(names[:10]) + (f", and {len(names) - 10:,} more" if names[10:] else "")


def note_counts(reader: "PostReader") -> None:
    for name, message in _COUNTED.items():
        # One exact id in a thousand ends in zeros by chance.
        if reader.counts[name] > (reader.counts["posts_read"] / 100 if name == "rounded_ids" else 0):
            note(message.format(f"{reader.counts[name]:,}"))
    from twite.reading.parts import watched_options

    unused = set(watched_options(reader.options)) - reader.tally.filled
    if unused and reader.counts["posts_read"]:
        note(f"No post has a value for {', '.join(sorted(unused))}; check the spelling.")
