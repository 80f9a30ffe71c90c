"""`twite report`."""

from pathlib import Path

import click

from twite.base.files import check_free, written_whole
from twite.cli.options import PATH, json_option, note, overwrite_option
from twite.cli.tables import write_rows
from twite.errors import UsageError
from twite.records import TYPES


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="LINKED...")
@click.option(
    "-o",
    "--out",
    type=PATH,
    metavar="FILE",
    help="Write the table as .csv, .tsv or .jsonl, or a page as .html.",
)
@click.option(
    "--by",
    multiple=True,
    metavar="C",
    help="Group by author, day, week, month or a kept column, as in airline,day.",
)
@click.option(
    "--where",
    multiple=True,
    metavar="C=V",
    help="Only these posts. Also !=, <, <=, > and >=. May be repeated.",
)
@click.option("--type", "types", multiple=True, metavar="T", help="Only these types: PER, LOC, ORG, MISC.")
@click.option(
    "--kind", "kinds", multiple=True, metavar="K", help="Only these kinds, such as airport or politician."
)
@click.option(
    "--min-confidence",
    type=click.FloatRange(0, 1),
    default=0,
    metavar="P",
    help="Count a link below this confidence as unlinked.",
)
@click.option(
    "--timezone", metavar="ZONE", help="Such as UTC or Europe/Paris. Default: each post's own offset."
)
@click.option(
    "--count-once", is_flag=True, help="Count a post once, however often it is retweeted or repeated."
)
@click.option(
    "--suggest-entities",
    type=PATH,
    metavar="CSV",
    help="Write the commonest spellings, to correct and pass to --entities.",
)
@overwrite_option
@json_option
def report(
    files: tuple[str, ...],
    out: Path | None,
    by: tuple[str, ...],
    where: tuple[str, ...],
    types: tuple[str, ...],
    kinds: tuple[str, ...],
    min_confidence: float,
    timezone: str | None,
    count_once: bool,
    suggest_entities: Path | None,
    overwrite: bool,
    as_json: bool,
) -> None:
    """Count who and what linked posts are about.

    LINKED is the JSON Lines or Parquet that `twite link` wrote. The table has a row for each entity
    in each group. The handles that open a reply are counted apart, as "addressed".
    """
    from twite.reading.linked import open_linked
    from twite.reading.reader import split_names
    from twite.report import counts, suggestions
    from twite.report.selection import Question, remarks, select
    from twite.writing.spreadsheet import write_spreadsheet

    types, kinds = split_names(name.upper() for name in types), split_names(name.lower() for name in kinds)
    if unknown := [name for name in types if name not in TYPES]:
        raise UsageError(f"unknown type {unknown[0]!r}; the types are {', '.join(TYPES)}")
    page = out if out and out.suffix.lower() in (".html", ".htm") else None
    if suggest_entities and suggest_entities.suffix.lower() != ".csv":
        raise UsageError("--suggest-entities writes CSV; name a file that ends in .csv")
    if not 0 <= min_confidence <= 1:
        raise UsageError(f"the least confidence must be from 0 to 1, not {min_confidence}")
    if page and by:
        raise UsageError("--by is for the table, as in -o counts.csv; --where narrows the page")
    if out and suggest_entities and out.resolve() == suggest_entities.resolve():
        raise UsageError("-o and --suggest-entities name the same file")
    for path in filter(None, (out, suggest_entities)):
        check_free(path, inputs=files, overwrite=overwrite)
    with open_linked(files) as corpus:
        selection = select(
            corpus, Question(split_names(by), where, types, kinds, min_confidence, timezone, count_once)
        )
        note(" ".join(remarks(selection)))
        if page:
            from twite.report.page import render

            name = ", ".join(Path(file).name for file in files[:3]) + ", …" * (len(files) > 3)
            with written_whole(page, overwrite=overwrite) as file:
                file.write(render(corpus, selection, name).encode(errors="replace"))
            note(f"Wrote {page}.")
        elif out or not suggest_entities:
            rows = counts.count_rows(corpus, selection)
            write_rows(out, counts.header(selection), rows, overwrite=overwrite, as_json=as_json)
        if suggest_entities:
            with written_whole(suggest_entities, overwrite=overwrite) as file:
                write_spreadsheet(file, suggestions.HEADER, suggestions.suggestions(corpus))
            note(
                f"Wrote {suggest_entities}. Change, fill in or clear titles, "
                f"then link again with --entities {suggest_entities}."
            )
