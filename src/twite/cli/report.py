"""`twite report`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from twite.base.files import check_free, written_whole
from twite.cli.options import PATH, json_option, note, overwrite_option
from twite.cli.tables import printable, write_rows
from twite.errors import UsageError

if TYPE_CHECKING:
    from twite.report.selection import Question
    from twite.report.study import Study

_MARKS = {"point": ".", "comma": ","}
_TABLES = ("", ".csv", ".tsv", ".jsonl")
_PAGES, _NETWORKS = (".html", ".htm"), (".graphml", ".gexf")


class _Wanted(NamedTuple):
    """What to write."""

    out: Path | None
    audit: bool
    methods: bool
    network: str | None
    min_posts: int | None
    suggest_entities: Path | None
    suggest_merges: Path | None
    overwrite: bool
    as_json: bool

    @property
    def ending(self) -> str:
        return self.out.suffix.lower() if self.out else ""

    @property
    def is_network(self) -> bool:
        return bool(self.network) or self.ending in _NETWORKS


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="LINKED...")
@click.option(
    "-o",
    "--out",
    type=PATH,
    metavar="FILE",
    help="A table (.csv, .tsv, .jsonl), a page (.html) or a network (.graphml, .gexf).",
)
@click.option(
    "--by", multiple=True, metavar="C", help="Group by kept columns, author, hour, day, week, month or year."
)
@click.option("--where", multiple=True, metavar="C=V", help="Only these posts. Also !=, <, <=, > and >=.")
@click.option("--decimal-mark", type=click.Choice(_MARKS), help="For --where, if a column leaves it unclear.")
@click.option("--type", "types", multiple=True, metavar="T", help="Only these types: PER, LOC, ORG, MISC.")
@click.option("--kind", "kinds", multiple=True, metavar="K", help="Only these kinds, such as politician.")
@click.option("--min-confidence", default=0.0, metavar="P", help="Count a link below this as unlinked.")
@click.option("--timezone", metavar="ZONE", help="Such as Europe/Paris. Default: each post's own offset.")
@click.option("--count-once", is_flag=True, help="Count a retweeted or repeated post only once.")
@click.option(
    "--merge", type=PATH, metavar="CSV", help="Count entities as one; the columns are entity and into."
)
@click.option("--unlinked", is_flag=True, help="Count unlinked names too, with their variants joined.")
@click.option("--gold", type=PATH, metavar="GOLD", help="Correct the shares by a labelled random sample.")
@click.option("--kb", type=PATH, metavar="DIR", help="For --gold. Default: the KB that linked the posts.")
@click.option("--compare", metavar="C", help="The entities that set this column's groups apart.")
@click.option("--audit", is_flag=True, help="How often the top entities' spellings have no link.")
@click.option("--network", type=click.Choice(["entities", "authors"]), help="Edges to entities, from either.")
@click.option("--min-posts", type=click.IntRange(1), metavar="N", help="Leave out edges with fewer posts.")
@click.option("--methods", is_flag=True, help="Draft a methods paragraph.")
@click.option(
    "--suggest-entities", type=PATH, metavar="CSV", help="Write spellings to correct, for --entities."
)
@click.option("--suggest-merges", type=PATH, metavar="CSV", help="Write likely merges, for --merge.")
@overwrite_option
@json_option
def report(files: tuple[str, ...], gold: Path | None, kb: Path | None, **options: Any) -> None:
    """Count who and what linked posts are about.

    LINKED is the JSON Lines or Parquet that `twite link` wrote. The table has a row for each entity
    in each group. The handles that open a reply are counted apart, as "addressed".
    """
    from twite.reading.reader import split_names
    from twite.report.selection import Question
    from twite.report.study import open_study

    wanted = _Wanted(*map(options.pop, _Wanted._fields))
    question = Question(**options)._replace(
        by=split_names(options["by"]),
        types=split_names(map(str.upper, options["types"])),
        kinds=split_names(map(str.lower, options["kinds"])),
        decimal_mark=_MARKS.get(options["decimal_mark"]),
    )
    _check(wanted, question, gold)
    if gold and gold.resolve() in (Path(file).resolve() for file in files):
        raise UsageError("the linked file cannot be its own gold; label a sample with `twite label`")
    for path in filter(None, (wanted.out, wanted.suggest_entities, wanted.suggest_merges)):
        check_free(path, inputs=[*files, *filter(None, (gold, question.merge))], overwrite=wanted.overwrite)
    with open_study(files, question, gold, kb, wanted.audit or wanted.ending in _PAGES) as study:
        note("\n".join(study.remarks))
        is_suggesting = wanted.suggest_entities or wanted.suggest_merges
        if wanted.out or wanted.audit or wanted.methods or wanted.network or not is_suggesting:
            _write_result(study, wanted)
        _write_suggestions(study, wanted)


def _check(wanted: _Wanted, question: "Question", gold: Path | None) -> None:
    """Before the work, which may take a while."""
    results = {"--audit": wanted.audit, "--methods": wanted.methods, "a network": wanted.is_network}
    if len(asked := [name for name, is_asked in results.items() if is_asked]) > 1:
        raise UsageError(f"{asked[0]} and {asked[1]} are two results; ask for one at a time")
    tables = _TABLES[1:] if wanted.out and str(wanted.out) != "-" else _TABLES
    endings = (*tables, *_NETWORKS) if wanted.is_network else (*tables, *_PAGES)
    endings = (".txt", ".md", *_PAGES, *tables[:-3]) if wanted.methods else endings
    if wanted.ending not in endings:
        raise UsageError(f"cannot tell the format of {wanted.out}; end its name in {', '.join(endings)}")
    if wanted.is_network and (question.by or question.compare or gold):
        raise UsageError(
            "a network has no groups or shares; leave out --by, --compare and --gold, or use --where"
        )
    if wanted.min_posts and not wanted.is_network:
        raise UsageError("--min-posts is for a network, as in -o network.graphml")
    suggestions = [path for path in (wanted.suggest_entities, wanted.suggest_merges) if path]
    if any(path.suffix.lower() != ".csv" for path in suggestions):
        raise UsageError("suggestions are written as CSV; name a file that ends in .csv")
    paths = [path.resolve() for path in (wanted.out, *suggestions) if path]
    if len(set(paths)) < len(paths):
        raise UsageError("two results cannot go to the same file")


def _write_result(study: "Study", wanted: _Wanted) -> None:
    from twite.report import audit, comparison, counts, methods, network, page

    corpus, selection, out = study.corpus, study.selection, None if str(wanted.out) == "-" else wanted.out
    if wanted.is_network:
        network.build_network(corpus, wanted.network or "entities", wanted.min_posts or 1)
    if wanted.methods:
        draft = printable(methods.draft_methods(corpus, study.paths, selection, study.correction))
    if out and wanted.ending not in _TABLES:
        with written_whole(out, overwrite=wanted.overwrite) as file:
            if wanted.is_network:
                network.write_network(corpus, file, wanted.ending)
            else:
                file.write(
                    (page.render(study) if wanted.ending in _PAGES else f"{draft}\n").encode(errors="replace")
                )
        note(f"Wrote {out}.")
    elif wanted.methods:
        click.echo(draft)
    else:
        if wanted.is_network:
            table = network.edge_list(corpus)
        elif wanted.audit:
            table = audit.audit_table(corpus, selection)
        else:
            tabulate = comparison.comparison_table if selection.question.compare else counts.counts_table
            table = tabulate(corpus, selection, bool(study.correction))
        write_rows(out, *table, overwrite=wanted.overwrite, as_json=wanted.as_json)


def _write_suggestions(study: "Study", wanted: _Wanted) -> None:
    from twite.report import merge_suggestions, suggestions

    if path := wanted.suggest_entities:
        rows = suggestions.suggestions(study.corpus)
        write_rows(path, suggestions.HEADER, rows, overwrite=wanted.overwrite, as_json=False)
        note(f"Change, fill in or clear titles, then link again with --entities {path}.")
    if path := wanted.suggest_merges:
        merges = merge_suggestions.likely_merges(study.corpus)
        write_rows(path, merge_suggestions.HEADER, merges, overwrite=wanted.overwrite, as_json=False)
        note(
            f"Likely merges: {len(merges):,}. Delete the rows that you do not want, then add --merge {path}."
        )
