"""`twite report`."""

from pathlib import Path
from typing import Any

import click

from twite.base.files import check_free, written_whole
from twite.cli.options import PATH, json_option, note, overwrite_option
from twite.cli.tables import write_rows
from twite.errors import UsageError

_MARKS = {"point": ".", "comma": ","}


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="LINKED...")
@click.option(
    "-o", "--out", type=PATH, metavar="FILE", help="A .csv, .tsv or .jsonl table, or an .html page."
)
@click.option("--by", multiple=True, metavar="C", help="Group by author, day, week, month or kept columns.")
@click.option("--where", multiple=True, metavar="C=V", help="Only these posts. Also !=, <, <=, > and >=.")
@click.option("--decimal-mark", type=click.Choice(_MARKS), help="For --where, if a column leaves it unclear.")
@click.option("--type", "types", multiple=True, metavar="T", help="Only these types: PER, LOC, ORG, MISC.")
@click.option("--kind", "kinds", multiple=True, metavar="K", help="Only these kinds, such as politician.")
@click.option("--min-confidence", default=0.0, metavar="P", help="Count a link below this as unlinked.")
@click.option("--timezone", metavar="ZONE", help="Such as Europe/Paris. Default: each post's own offset.")
@click.option("--count-once", is_flag=True, help="Count a retweeted or repeated post only once.")
@click.option(
    "--suggest-entities", type=PATH, metavar="CSV", help="Write spellings to correct, for --entities."
)
@overwrite_option
@json_option
def report(
    files: tuple[str, ...],
    out: Path | None,
    suggest_entities: Path | None,
    overwrite: bool,
    as_json: bool,
    **asked: Any,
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

    question = Question(**asked)._replace(
        by=split_names(asked["by"]),
        types=split_names(map(str.upper, asked["types"])),
        kinds=split_names(map(str.lower, asked["kinds"])),
        decimal_mark=_MARKS.get(asked["decimal_mark"]),
    )
    page = out if out and out.suffix.lower() in (".html", ".htm") else None
    if suggest_entities and suggest_entities.suffix.lower() != ".csv":
        raise UsageError("--suggest-entities writes CSV; name a file that ends in .csv")
    if page and question.by:
        raise UsageError("--by is for the table, as in -o counts.csv; --where narrows the page")
    if out and suggest_entities and out.resolve() == suggest_entities.resolve():
        raise UsageError("-o and --suggest-entities name the same file")
    for path in filter(None, (out, suggest_entities)):
        check_free(path, inputs=files, overwrite=overwrite)
    with open_linked(files) as corpus:
        selection = select(corpus, question)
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
