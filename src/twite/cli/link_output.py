"""What `twite link` prints: results on standard output, and its notes after a run."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import IO, TYPE_CHECKING

from twite.cli.options import note
from twite.cli.tables import print_table, printable
from twite.records import LinkedPost

if TYPE_CHECKING:
    from twite.run.run import Run

_WHAT_PSEUDONYMS_LEAVE = (
    "Ids, authors and the names of files are replaced. The result is not anonymous: texts (with their "
    "@handles and addresses), times, row numbers and kept columns remain, and a search for a text "
    "finds its author."
)


def note_outcome(run: "Run", counts: Counter[str]) -> None:
    from twite.kb.store import QUICK_BUILD_COST

    if counts["without_model"]:
        note(
            f"Posts in languages that Twite has no model for: {counts['without_model']:,}. "
            "Only their clear names, handles and hashtags are linked."
        )
    if run.linker.kb.is_builtin and counts["unlinked_names"] and not run.given:
        note(
            f"Names that stayed unlinked: {counts['unlinked_names']:,} of {counts['names']:,} "
            f"({counts['unlinked_names'] / counts['names']:.0%}), not counting @handles. To link more, "
            f"`twite kb build` makes a KB of all Wikipedia; {QUICK_BUILD_COST}."
        )
    if run.hides_names:
        note(_WHAT_PSEUDONYMS_LEAVE)


def stream(run: "Run", file: IO[bytes], format: str | None) -> Counter[str]:
    """A `format` of `None` is the table for people."""
    from twite.writing import WRITERS
    from twite.writing.record_lines import read_record_lines

    kept, counts = run.reader.options.keep, Counter[str]()

    def posts() -> Iterator[LinkedPost]:
        for linked in run.stream(shows_progress=not file.isatty()):
            counts.update(linked.counts)
            if format == "jsonl":
                file.write(linked.lines)
            else:
                yield from read_record_lines(linked.lines.splitlines(), kept)
            file.flush()

    if format:
        WRITERS[format](file, posts(), kept)
    else:
        _print_posts(posts())
    return counts


def _print_posts(posts: Iterable[LinkedPost]) -> None:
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
