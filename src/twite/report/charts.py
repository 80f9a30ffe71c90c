"""The report's charts and maps, as SVG to put in its page."""

import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib
import numpy as np
import regex
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter, date2num
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, StrMethodFormatter
from matplotlib.transforms import Bbox

from twite.base.highlighting import COLOURS
from twite.geo.outlines import outlines
from twite.geo.places import Place
from twite.report.findings import Timeline, TopEntity

WORLD = (-170.0, 180.0, -56.0, 76.0)
CONTIGUOUS_STATES = (-126.0, -66.0, 24.0, 50.0)
_LINE_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#333333")
_STYLE: dict[Any, object] = {
    # Text stays text, for the browser's fonts to draw, and "$AAPL $MSFT" is no formula.
    "svg.fonttype": "none",
    "text.parse_math": False,
    "text.usetex": False,
    "svg.hashsalt": "twite",
    "font.size": 9,
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#9ca3af",
    "legend.frameon": False,
}
_WIDTH_INCHES = 9.5
_LONGEST_LABEL = 36
_MOST_DOTS, _MOST_LABELS = 1000, 14


def top_chart(entities: Sequence[TopEntity]) -> Markup:
    with _axes(0.8 + 0.25 * len(entities)) as axes:
        places = range(len(entities))
        colours = [COLOURS.get(each.type, COLOURS[None]) for each in entities]
        bars = axes.barh(places, [each.posts for each in entities], color=colours, height=0.7)
        axes.bar_label(bars, fmt="{:,.0f}", padding=3)
        axes.set_yticks(places, [_label(each.name) for each in entities])
        axes.set_ylim(len(entities) - 0.4, -0.6)
        axes.margins(x=0.1)
        axes.tick_params(axis="y", length=0)
        axes.set_xlabel("Posts that mention it")
        axes.xaxis.set(
            major_locator=MaxNLocator(integer=True), major_formatter=StrMethodFormatter("{x:,.0f}")
        )
        shown = [name for name, colour in COLOURS.items() if colour in colours]
        keys = [Patch(color=COLOURS[name], label=name or "unknown") for name in shown]
        axes.legend(handles=keys, loc="upper left", bbox_to_anchor=(1, 1))
        return _svg(axes)


def time_chart(timeline: Timeline) -> Markup:
    with _axes(3.4) as axes:
        starts = date2num(timeline.starts)  # type: ignore[no-untyped-call]
        marker = "o" if len(starts) < 40 else None
        lines = [
            axes.plot(starts, counts, color=colour, marker=marker, markersize=3, linewidth=1.4)[0]
            for (_, counts), colour in zip(timeline.by_name, _LINE_COLOURS, strict=False)
        ]
        axes.legend(
            lines, [_label(name) for name, _ in timeline.by_name], loc="upper left", bbox_to_anchor=(1, 1)
        )
        if len(starts) == 1:
            axes.set_xlim(starts[0] - 0.2, starts[0] + 0.2)
        locator = AutoDateLocator(minticks=2 if timeline.period == "day" else 4)  # type: ignore[no-untyped-call]
        axes.xaxis.set(major_locator=locator, major_formatter=ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
        axes.yaxis.set(
            major_locator=MaxNLocator(integer=True), major_formatter=StrMethodFormatter("{x:,.0f}")
        )
        axes.set_ylim(bottom=0)
        axes.set_ylabel(f"Posts per {timeline.period}")
        return _svg(axes)


def within(places: Sequence[Place], view: tuple[float, float, float, float]) -> list[Place]:
    west, east, south, north = view
    return [place for place in places if west <= place.lon <= east and south <= place.lat <= north]


def place_map(places: Sequence[Place], view: tuple[float, float, float, float]) -> Markup:
    """`places` come with the commonest first. A dot's area follows its posts, and an area's dot is hollow."""
    places = places[:_MOST_DOTS]
    west, east, south, north = view if view != WORLD else _around(places)
    stretch = 1 / np.cos(np.radians((south + north) / 2)) if view != WORLD else 1.15
    with _axes(_WIDTH_INCHES * stretch * (north - south) / (east - west)) as axes:
        shapes = outlines().countries if view == WORLD else outlines().states
        rings = [ring for shape in shapes.values() for ring in shape.rings]
        axes.add_collection(PolyCollection(rings, facecolors="#e8eaed", edgecolors="white", linewidths=0.6))
        sizes = np.maximum([400 * place.posts / places[0].posts for place in places], 7)
        fills = ["none" if place.is_area else f"{COLOURS['LOC']}77" for place in places]
        lons, lats = [place.lon for place in places], [place.lat for place in places]
        axes.scatter(lons, lats, sizes, facecolors=fills, edgecolors=COLOURS["LOC"], linewidths=0.8)
        axes.set(xlim=(west, east), ylim=(south, north), aspect=stretch)
        axes.set_axis_off()
        _label_places(axes, places, sizes.tolist())
        return _svg(axes)


def _around(places: Sequence[Place]) -> tuple[float, float, float, float]:
    """The world, widened to any place near its edge."""
    lons, lats = [place.lon for place in places], [place.lat for place in places]
    return (
        min(WORLD[0], min(lons) - 3),
        WORLD[1] + 2,
        min(WORLD[2], min(lats) - 3),
        max(WORLD[3], max(lats) + 3),
    )


def _label_places(axes: Axes, places: Sequence[Place], sizes: list[float]) -> None:
    axes.figure.draw_without_rendering()  # type: ignore[union-attr]
    taken: list[Bbox] = []
    for place, size in list(zip(places, sizes, strict=True))[:_MOST_LABELS]:
        across = axes.transLimits.transform((place.lon, place.lat))[0]
        side = "left" if across < 0.15 else "right" if across > 0.85 else "center"
        above = (0, size**0.5 / 2 + 2)
        label = axes.annotate(
            _label(place.name), (place.lon, place.lat), above, textcoords="offset points", ha=side, size=8
        )
        label.set_in_layout(False)
        if (box := label.get_window_extent()).count_overlaps(taken):
            label.remove()
        else:
            taken.append(box)


@contextmanager
def _axes(height: float) -> Iterator[Axes]:
    # Matplotlib warns of glyphs that its own font lacks, but it is the browser that draws them.
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings(action="ignore"):
        yield Figure((_WIDTH_INCHES, height), layout="constrained").add_subplot()


def _svg(axes: Axes) -> Markup:
    file = io.StringIO()
    axes.figure.savefig(file, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))  # type: ignore[union-attr]
    # HTML needs no namespaces, and their addresses would look like something to load.
    return Markup(
        regex.sub(r' xmlns(?::xlink)?="[^"]*"', "", "<svg" + file.getvalue().partition("<svg")[2], count=2)
    )


def _label(name: str) -> str:
    name = regex.sub(r"[\p{Cc}\p{Bidi_Control}]", " ", name)
    return name if len(name) <= _LONGEST_LABEL else f"{name[: _LONGEST_LABEL - 1]}…"
