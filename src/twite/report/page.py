"""The report as one page that needs nothing else.

Its charts are SVG in shares of their width, with HTML for their labels, so that they fit any screen or paper.
A plotting library's picture can only shrink whole, text and all.
"""

import math
from collections.abc import Iterable
from contextlib import suppress
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from twite.base.highlighting import COLOURS
from twite.base.release import __version__
from twite.errors import TwiteError
from twite.geo.places import mentioned_places
from twite.report.findings import SHOWN_GROUPS, Findings, Row
from twite.report.maps import draw_maps
from twite.report.merge_suggestions import likely_merges
from twite.report.methods import draft_methods
from twite.report.study import Study
from twite.report.templates import template
from twite.report.timeline import timeline

_NAMED_FILES, _SHOWN_MERGES = 3, 8
_TYPE_NAMES = {
    "PER": "People",
    "LOC": "Places",
    "ORG": "Organisations",
    "MISC": "Other entities",
    None: "Of unknown type",
}


def render(study: Study) -> str:
    corpus, paths, selection, correction, remarks = study
    findings, question = Findings(corpus), selection.question
    mentioned = findings.places()
    located = mentioned_places(corpus, "(from mentions where not is_addressee)")[0] if mentioned else []
    places = [place for place in located if place.entity in mentioned]
    shares = findings.shares(bool(correction)) if correction or selection.groups else []
    apart = findings.apart() if question.compare else []
    methods = None
    with suppress(TwiteError):  # a file that came through a pipe has no settings
        methods = draft_methods(corpus, paths, selection, correction)
    return template("page.html").render(
        name=", ".join(Path(path).name for path in paths[:_NAMED_FILES])
        + ", …" * (len(paths) > _NAMED_FILES),
        version=__version__,
        question=question,
        grouped_by=selection.groups,
        shown_groups=SHOWN_GROUPS,
        remarks=remarks,
        correction=correction,
        totals=findings.totals(),
        types=findings.types(),
        top=findings.top_entities(),
        shares=_runs(shares, "entity"),
        share_axis=_round_up(max(row["share"], row.get("share_high") or 0) for row in shares),
        apart=_runs(apart, "group_id"),
        odds_axis=_round_up(row["log_odds_high"] for row in apart),
        audit=_runs(findings.audit(), "entity"),
        timeline=timeline(corpus, question.timezone),
        places=places,
        maps=draw_maps(places),
        pairs=findings.pairs(),
        merges=likely_merges(corpus)[:_SHOWN_MERGES],
        addressed=findings.addressed(),
        unlinked=findings.unlinked(),
        methods=methods,
        type_names=_TYPE_NAMES,
        colours=COLOURS,
    )


def _runs(rows: list[Row], key: str) -> list[list[Row]]:
    return [list(run) for _, run in groupby(rows, itemgetter(key))]


def _round_up(values: Iterable[float]) -> float:
    """The end of an axis."""
    most = max(values, default=0) or 1
    unit = 10.0 ** math.floor(math.log10(most))
    return next(step * unit for step in (1, 2, 3, 4, 5, 6, 8, 10) if step * unit >= most)
