"""The report as one page that needs nothing else."""

import jinja2

from twite.base.highlighting import COLOURS
from twite.base.release import __version__
from twite.geo.places import mentioned_places
from twite.reading.linked import LinkedCorpus
from twite.report import charts
from twite.report.findings import Findings
from twite.report.selection import Selection, remarks

_TOP_IN_THE_CHART = 10
_TYPE_NAMES = {
    "PER": "People",
    "LOC": "Places",
    "ORG": "Organisations",
    "MISC": "Other entities",
    None: "Of unknown type",
}


def render(corpus: LinkedCorpus, selection: Selection, name: str) -> str:
    findings = Findings(corpus)
    top, timeline = findings.top_entities(), findings.timeline()
    places, unplaced = mentioned_places(corpus, "(from mentions where not is_addressee)")
    in_the_states = charts.within([place for place in places if place.state], charts.CONTIGUOUS_STATES)
    maps = [charts.place_map(in_the_states, charts.CONTIGUOUS_STATES)] if in_the_states else []
    elsewhere = sorted(set(places) - set(in_the_states), key=lambda place: (-place.posts, place.name))
    maps += [charts.place_map(elsewhere, charts.WORLD)] if elsewhere else []
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader("twite.report", "."), autoescape=True, undefined=jinja2.StrictUndefined
    )
    pages.filters |= {"count": "{:,}".format, "share": "{:.1%}".format}
    return pages.get_template("page.html").render(
        name=name,
        version=__version__,
        question=selection.question,
        remarks=remarks(selection._replace(uses_time=timeline is not None)),
        totals=findings.totals(),
        coverage=findings.coverage(),
        top=top,
        top_chart=charts.top_chart(top[:_TOP_IN_THE_CHART]) if top else None,
        timeline=timeline,
        time_chart=charts.time_chart(timeline) if timeline and timeline.by_name else None,
        maps=maps,
        places=len(places),
        unplaced=unplaced,
        pairs=findings.pairs(),
        addressed=findings.addressed(),
        unlinked=findings.unlinked(),
        type_names=_TYPE_NAMES,
        colours=COLOURS,
    )
