"""Posts as the location models see them: their words, the places they mention, and their origin."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from statistics import median
from typing import Any, NamedTuple

import msgspec

from twite.errors import TwiteError
from twite.geo.locating import Whereabouts, coordinate_fault, locate, locate_place
from twite.records import LinkedPost, Post

LAT_NAMES = ("lat", "latitude", "geo.coordinates.0", "coordinates.latitude")
LON_NAMES = ("lon", "longitude", "lng", "long", "geo.coordinates.1", "coordinates.longitude")
# These tell a file that `twite link` wrote, whose links are used as they are.
LINK_FIELDS = ("mentions", "row")
_WORD = re.compile(r"[@#]?\w+(?:'\w+)*")
_ADDRESS = re.compile(r"https?://\S+")
_DEGREES = re.compile(r"([-+]?\d+(?:\.\d*)?(?:[eE][-+]?\d+)?)°? ?([NSEW]?)")


class Example(NamedTuple):
    id: str
    author: str | None
    text: str
    places: Sequence[Whereabouts]
    origin: Whereabouts | None = None


class _Mention(msgspec.Struct):
    type: str | None = None
    title: str | None = None
    kind: str | None = None
    lat: float | None = None
    lon: float | None = None


def words_of(example: Example, *, with_places: bool, most: int | None = None) -> list[str]:
    """As in the paper, each place's nearest city and its state follow the text. Each is one token here."""
    words = _WORD.findall(_ADDRESS.sub(" ", example.text).lower().replace("’", "'"))[:most]
    for place in example.places[:most] if with_places else ():
        words += [f"in {place.city.name}, {place.city.state}"] if place.city else []
        words.append(f"in {place.state}")
    return words


def by_author(examples: Sequence[Example]) -> list[list[int]]:
    """Each author's posts. A post without an author stands alone."""
    groups: dict[str | int, list[int]] = defaultdict(list)
    for index, example in enumerate(examples):
        groups[example.author or index].append(index)
    return list(groups.values())


def home_of(examples: Iterable[Example]) -> Whereabouts:
    """Where an author mostly posts from: their commonest city and state, and the middle of those posts."""
    origins = [example.origin for example in examples if example.origin]
    ((commonest, _),) = Counter((labels_of(origin)) for origin in origins).most_common(1)
    there = [origin for origin in origins if labels_of(origin) == commonest]
    return there[0]._replace(lat=median(each.lat for each in there), lon=median(each.lon for each in there))


def labels_of(origin: Whereabouts) -> tuple[str, str]:
    """The state and the city of a point in the United States."""
    return origin.state or "", f"{origin.city.name}, {origin.city.state}" if origin.city else ""


def origin_of(post: Post, lat_names: Sequence[str], lon_names: Sequence[str]) -> Whereabouts | None:
    """`None` for a post with no coordinates at all."""
    written = [
        next((post.kept[name] for name in names if post.kept[name] not in (None, "")), None)
        for names in (lat_names, lon_names)
    ]
    try:
        lat, lon = map(_degrees, written)
    except ValueError as error:
        raise TwiteError(f"{row_of(post)}: {error}") from error
    if lat is None and lon is None:
        return None
    if (fault := coordinate_fault(lat, lon)) or lat is None or lon is None:
        hint = "; see --lat-column and --lon-column" * (None in (lat, lon))
        raise TwiteError(f"{row_of(post)}: {fault}{hint}")
    origin = locate(lat, lon)
    if origin.country is None and abs(lon) <= 90 and locate(lon, lat).state:
        raise TwiteError(f"{row_of(post)}: lat {lat} and lon {lon} look swapped")
    return origin


def row_of(post: Post) -> str:
    return f"{post.file + ', ' if post.file else ''}row {post.row} (id {post.id})"


def examples_of(
    located: Iterable[tuple[Post, Whereabouts | None]],
    link: Callable[[list[Post]], Iterable[LinkedPost]] | None,
) -> list[Example]:
    """Posts that are not linked yet go through `link`. With `None`, places are not needed."""
    examples: list[Example] = []
    unlinked: list[int] = []
    for post, origin in located:
        mentions = post.kept.get("mentions")
        is_linked = isinstance(mentions, list) and (
            post.kept["row"] is not None or any("form" in str(each) for each in mentions[:1])
        )
        if link and not is_linked:
            unlinked.append(len(examples))
        try:
            places = _places(msgspec.convert(mentions, list[_Mention])) if link and is_linked else ()
        except (msgspec.ValidationError, TwiteError) as error:
            raise TwiteError(f"{row_of(post)}: {error}") from error
        examples.append(Example(post.id or "", post.author, post.text, places, origin))
    if link and unlinked:
        for index, linked in zip(
            unlinked, link([Post(examples[index].text) for index in unlinked]), strict=True
        ):
            examples[index] = examples[index]._replace(
                places=_places(each for each in linked.mentions if each.linked)
            )
    return examples


def _places(mentions: Iterable[Any]) -> tuple[Whereabouts, ...]:
    """Those in the United States."""
    found = []
    for each in mentions:
        if each.type == "LOC":
            if (each.lat, each.lon) != (None, None) and (fault := coordinate_fault(each.lat, each.lon)):
                raise TwiteError(f"the mention of {each.title}: {fault}")
            found.append(locate_place(each.title, each.kind, each.lat, each.lon))
    return tuple(place for place in found if place and place.state)


def _degrees(value: object) -> float | None:
    written = str(value).strip().replace(",", ".").replace("−", "-").upper()
    if written in ("NONE", "NAN", "NA", "N/A", "NULL", ""):
        return None
    if not (found := _DEGREES.fullmatch(written)):
        raise ValueError(f"{value!r} is not a number of degrees, such as -73.95")
    return -abs(float(found[1])) if found[2] in ("S", "W") else float(found[1])
