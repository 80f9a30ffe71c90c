"""The page's maps, in units of a thousandth of their width. All share one scale for their dots."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from twite.geo.outlines import Outline, outlines
from twite.geo.places import Place

WIDTH = 1000
_LARGEST_RADIUS, _SMALLEST_RADIUS = 24, 2
_MOST_DOTS, _MOST_LABELS, _LONGEST_LABEL = 2000, 14, 24
# Labels are laid out once for each size of screen, so that they can be read on both.
_FONT_SIZES = {"wide": 14, "narrow": 30}
_GAPS = (2, 14, 30, 55)
_DIRECTIONS = ((0, -1), (1, 0), (-1, 0), (0, 1), (0.7, -0.7), (-0.7, -0.7), (0.7, 0.7), (-0.7, 0.7))


class _View(NamedTuple):
    west: float
    east: float
    south: float
    north: float
    stretch: float

    def point(self, lon: float, lat: float) -> tuple[float, float]:
        scale = WIDTH / (self.east - self.west)
        return round((lon - self.west) * scale, 1), round((self.north - lat) * scale * self.stretch, 1)

    def holds(self, place: Place) -> bool:
        return self.west <= place.lon <= self.east and self.south <= place.lat <= self.north


_CONTIGUOUS_STATES = _View(-127, -65, 23, 51, 1.25)


class Dot(NamedTuple):
    x: float
    y: float
    radius: float
    place: Place


class Label(NamedTuple):
    """`line` leads to it from the edge of its dot."""

    text: str
    x: float
    y: float
    anchor: str
    line: tuple[float, float, float, float]


class Map(NamedTuple):
    title: str
    height: float
    outline: str
    dots: list[Dot]
    labels: dict[tuple[str, int], list[Label]]
    key: list[tuple[str, float]]
    left_out: int


def draw_maps(places: Sequence[Place]) -> list[Map]:
    """`places` come with the commonest first."""
    at_home = [place for place in places if place.state and _CONTIGUOUS_STATES.holds(place)]
    elsewhere = [place for place in places if not (place.state and _CONTIGUOUS_STATES.holds(place))]
    maps = []
    if elsewhere:
        lats = [place.lat for place in elsewhere]
        world = _View(-188, 192, min(-58, min(lats) - 8), max(78, max(lats) + 8), 1.15)
        title = "The world" + ", without places inside the contiguous United States" * bool(at_home)
        maps.append(_map(title, world, outlines().countries.values(), elsewhere, places[0].posts))
    if at_home:
        title = "The contiguous United States"
        maps.append(_map(title, _CONTIGUOUS_STATES, outlines().states.values(), at_home, places[0].posts))
    return maps


def _map(title: str, view: _View, shapes: Iterable[Outline], places: Sequence[Place], most: int) -> Map:
    rings = (ring for shape in shapes for ring in shape.rings)
    outline = "".join(
        "M" + " ".join("{},{}".format(*view.point(*each)) for each in ring) + "Z" for ring in rings
    )
    dots = [
        Dot(*view.point(each.lon, each.lat), _radius(each.posts, most), each) for each in places[:_MOST_DOTS]
    ]
    height = view.point(view.east, view.south)[1]
    labels = {(name, size): list(_labels(dots, size, height)) for name, size in _FONT_SIZES.items()}
    return Map(title, height, outline, dots, labels, _key(most), len(places) - len(dots))


def _radius(posts: int, most: int) -> float:
    # Among few posts no dot is drawn at full size, which would suggest a crowd.
    return round(max(_LARGEST_RADIUS * math.sqrt(posts / max(most, 10)), _SMALLEST_RADIUS), 1)


def _key(most: int) -> list[tuple[str, float]]:
    least = max(int(most * (_SMALLEST_RADIUS / _LARGEST_RADIUS) ** 2), 1)
    sizes = sorted({least, max(int(float(f"{most / 5:.1g}")), least), most})
    return [
        (f"{'up to ' * (size == least > 1)}{size:,} post{'s' * (size > 1)}", _radius(size, most))
        for size in sizes
    ]


def _labels(dots: Sequence[Dot], size: int, height: float) -> Iterator[Label]:
    """Each goes to the nearest place where it covers no dot and no other label, or is left out."""
    taken = np.array([(dot.x, dot.y, dot.radius, dot.radius) for dot in dots])
    for dot in dots[:_MOST_LABELS]:
        name = dot.place.name
        text = name if len(name) <= _LONGEST_LABEL else f"{name[: _LONGEST_LABEL - 1]}…"
        half_width, half_height = sum(map(_letter_width, text)) * size / 2, size * 0.65
        for gap, (across, down) in ((gap, each) for gap in _GAPS for each in _DIRECTIONS):
            end = (dot.x + across * (dot.radius + gap), dot.y + down * (dot.radius + gap))
            x, y = end[0] + np.sign(across) * half_width, end[1] + np.sign(down) * half_height
            box = np.array((x, y, half_width, half_height))
            is_inside = half_width <= x <= WIDTH - half_width and half_height <= y <= height - half_height
            if is_inside and not (abs(taken[:, :2] - box[:2]) < taken[:, 2:] + box[2:]).all(axis=1).any():
                taken = np.vstack((taken, box))
                edge = (dot.x + across * dot.radius, dot.y + down * dot.radius)
                anchor = "start" if across > 0 else "end" if across else "middle"
                yield Label(text, end[0], y, anchor, (*edge, *end))
                break


def _letter_width(letter: str) -> float:
    """In font sizes, and on the wide side, since the browser chooses the font."""
    if letter in " .,'()fijlrtI":
        return 0.36
    return 1 if letter in "mwMW@…" or letter > "\u052f" else 0.76 if letter.isupper() else 0.6
