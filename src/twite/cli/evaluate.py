"""`twite eval`."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from twite.cli.options import PATH, json_option, kb_option, linker_options, open_kb
from twite.cli.tables import print_json, print_table, wants_table
from twite.errors import UsageError

if TYPE_CHECKING:
    from twite.evaluation.report import Report


@click.command("eval")
@click.argument("gold", type=PATH)
@kb_option
@linker_options
@click.option(
    "--context",
    type=click.Choice(["collection", "post"]),
    help="Learn first what all the gold's texts are about (default), or link each post by itself.",
)
@click.option("--predictions", type=PATH, metavar="FILE", help="Score these links, and run no linker.")
@click.option("--errors", is_flag=True, help="List each error with its cause.")
@json_option
def evaluate(
    gold: Path, kb: Path | None, predictions: Path | None, errors: bool, as_json: bool, **options: Any
) -> None:
    """Score links against a gold set.

    GOLD is in the record format, CoNLL, or the format of TweekiGold, NEEL 2016, Meij or ELEVANT.
    """
    from twite.evaluation import report as reports
    from twite.evaluation.gold import read_gold
    from twite.evaluation.predictions import read_predictions
    from twite.linker import Linker

    given = [f"--{name.replace('_', '-')}" for name, value in options.items() if value is not None]
    if predictions and given:
        raise UsageError(f"{given[0]} has no effect with --predictions, which runs no linker")
    opened = open_kb(kb)
    posts = read_gold(gold, opened)
    if predictions:
        predicted = read_predictions(predictions, [each.post for each in posts], opened)
        report = reports.evaluate(posts, predicted, opened, with_errors=errors)
    else:
        context = options.pop("context")
        linker = Linker(opened, **options)
        if context != "post":
            linker = linker.adapted_to(each.post for each in posts)
        report = reports.evaluate_linker(posts, linker, with_errors=errors)
    if wants_table(as_json):
        _print(report)
    else:
        print_json([report])


def _print(report: "Report") -> None:
    if report.errors:
        rows = [(error.id, error.cause, error.text, error.gold, error.predicted) for error in report.errors]
        print_table(("Post", "Cause", "Mention", "Gold", "Predicted"), rows)
        print()
        print_table(("Cause", "Errors"), Counter(error.cause for error in report.errors).most_common())
        print()
    scores = {"Links": report.links} if report.links else {}
    if detection := report.detection:
        scores |= {"Mentions, by span": detection.spans, "Mentions, by token": detection.tokens}
        if detection.typed_spans:
            scores |= {"Mentions, by span and type": detection.typed_spans}
            scores |= {f"  {type_}": score for type_, score in detection.by_type.items()}
    print_table(
        ("", "Precision", "Recall", "F1", "Right", "Predicted", "Gold"),
        [
            (name, f"{s.precision:.1f}", f"{s.recall:.1f}", f"{s.f1:.1f}", s.right, s.offered, s.wanted)
            for name, s in scores.items()
        ],
    )
    print(f"\n{report.posts:,} posts.")
    if detection and not report.scores_handles:
        print("Handles are not scored: the gold leaves them out.")
    if report.f1_interval:
        print("95% interval of link F1: {:.1f} to {:.1f}".format(*report.f1_interval))
    if report.candidate_recall is not None:
        print(f"Candidate recall: {report.candidate_recall:.1f}")
    if report.calibration_error is not None:
        print(f"Expected calibration error: {report.calibration_error:.3f}")
