"""`twite inspect`."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from itertools import islice
from typing import TYPE_CHECKING, Any

import click

from twite.cli.reading import note_counts, open_reader, reading_options
from twite.cli.tables import print_json, print_table
from twite.records import Post

if TYPE_CHECKING:
    from twite.reading.parts import Reject
    from twite.reading.reader import PostReader

_SHOWN_TEXT = 70


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option("--show", type=click.IntRange(0), default=5, metavar="N", help="Posts to show. Default: 5.")
@click.option(
    "--limit",
    type=click.IntRange(1),
    default=1_000_000,
    metavar="N",
    help="Records to read from each file. Default: a million.",
)
@click.option("--json", "as_json", is_flag=True, help="Print a line of JSON for each file.")
@reading_options
def inspect(files: tuple[str, ...], show: int, limit: int, as_json: bool, **options: Any) -> None:
    """Show how files would be read, and link nothing.

    For each FILE it prints the format, the encoding, the columns that were chosen, the number of
    posts, their range of times and the first few.
    """
    remarks: list[str] = []
    reader = open_reader(files, options, tell=remarks.append)
    for summary in _summaries(reader, remarks, show, limit):
        if as_json:
            print_json([summary])
        else:
            _print(summary)
    note_counts(reader)


def _summaries(reader: "PostReader", remarks: list[str], show: int, limit: int) -> Iterator[dict[str, Any]]:
    from twite.reading.parts import posts_in
    from twite.reading.text import ENCODING_IS

    for source, plan, rows in reader.files():
        how: list[str] = []
        items = posts_in(
            islice(rows, limit),
            source.name,
            plan,
            reader.tally,
            how.append,
            is_one_of_many=len(reader.sources) > 1,
        )
        found = _counted(items, show)
        said = [remark.removeprefix(f"Reading {source.name}: ") for remark in remarks]
        encodings = [remark.removeprefix(ENCODING_IS) for remark in said if remark.startswith(ENCODING_IS)]
        yield {
            "file": source.name,
            "format": plan.format,
            "encoding": None if plan.format in ("xlsx", "parquet") else [*encodings, "UTF-8"][0],
            "columns": "a post a line" if plan.format == "text" else "".join(how),
            "remarks": [remark for remark in said if not remark.startswith(ENCODING_IS)],
            "is_whole": next(rows, None) is None,
            **found,
        }
        remarks.clear()
        reader.remarks.clear()


def _counted(items: Iterable["Post | Reject"], show: int) -> dict[str, Any]:
    posts: list[Post] = []
    ends: list[str] = []
    total = timed = rejected = 0
    first_reject = None
    for item in items:
        if not isinstance(item, Post):
            rejected, first_reject = rejected + 1, first_reject or f"line {item.line}: {item.reason}"
            continue
        total += 1
        posts += [item] * (total <= show)
        if item.created_at:
            timed, ends = timed + 1, sorted([*ends, item.created_at], key=_moment)
            del ends[1:-1]
    return {
        "posts": total,
        "posts_with_a_time": timed,
        "earliest": ends[0] if ends else None,
        "latest": ends[-1] if ends else None,
        "rejected": rejected,
        "first_reject": first_reject,
        "first_posts": posts,
    }


def _moment(time: str) -> datetime:
    moment = datetime.fromisoformat(time)
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _print(summary: dict[str, Any]) -> None:
    untimed = summary["posts"] - summary["posts_with_a_time"]
    times = f"{summary['earliest']} to {summary['latest']}" + f" (posts with none: {untimed:,})" * bool(
        untimed
    )
    facts = [
        ("File", summary["file"]),
        ("Format", "; ".join([summary["format"], *summary["remarks"]])),
        ("Encoding", summary["encoding"]),
        ("Read as", summary["columns"]),
        ("Posts", f"{summary['posts']:,}" + " so far; raise --limit to read on" * (not summary["is_whole"])),
        ("Times", times if summary["earliest"] else "none"),
        (
            "Rejected",
            summary["rejected"] and f"{summary['rejected']:,}, the first at {summary['first_reject']}",
        ),
    ]
    print_table((), [fact for fact in facts if fact[1]])
    print()
    if posts := summary["first_posts"]:
        rows = [(post.id, post.author, post.created_at, post.lang, _shortened(post.text)) for post in posts]
        print_table(("Id", "Author", "Time", "Language", "Text"), rows)
        print()


def _shortened(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _SHOWN_TEXT else text[: _SHOWN_TEXT - 1] + "…"
