"""From posts to examples: each gets its origin, and the places that it mentions."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import msgspec

from twite.base.processes import default_workers
from twite.errors import TwiteError
from twite.geo.examples import Example
from twite.geo.locating import Whereabouts, coordinate_fault, locate_place
from twite.geo.origins import OriginColumns
from twite.kb.store import KnowledgeBase
from twite.linker import Linker
from twite.records import Post, is_linked
from twite.run.linking import link_posts

# These tell a file that `twite link` wrote.
LINK_FIELDS = ("mentions", "row")
Tell = Callable[[str], None]


class Linking(NamedTuple):
    """Posts that are linked already keep their links, unless `again` is set."""

    open_kb: Callable[[], KnowledgeBase]
    workers: int | None = None
    again: bool = False


class _Mention(msgspec.Struct):
    type: str | None = None
    title: str | None = None
    kind: str | None = None
    lat: float | None = None
    lon: float | None = None


def examples_of(
    posts: Sequence[Post], columns: OriginColumns | None, linking: Linking | None, tell: Tell = lambda _: None
) -> list[Example]:
    """With `columns`, only the posts from the United States. Without `linking`, they get no places."""
    origins = _origins(posts, columns, tell) if columns else [None] * len(posts)
    places = _places(posts, linking, tell) if linking else [()] * len(posts)
    return [
        Example(post.id or "", post.author, post.text, mentioned, origin)
        for post, mentioned, origin in zip(posts, places, origins, strict=True)
        if not columns or (origin and origin.state)
    ]


def _origins(posts: Sequence[Post], columns: OriginColumns, tell: Tell) -> Sequence[Whereabouts | None]:
    origins = []
    for post in posts:
        with _at_row(post):
            origins.append(columns.origin_of(post))
    missing, abroad = origins.count(None), sum(not each.state for each in origins if each)
    if missing or abroad:
        tell(
            f"Posts left out: {abroad:,} from outside the United States, and {missing:,} with no coordinates."
        )
    if missing + abroad == len(posts):
        raise TwiteError("no post has coordinates in the United States, where longitudes are negative")
    return origins


def _places(posts: Sequence[Post], linking: Linking, tell: Tell) -> Iterator[tuple[Whereabouts, ...]]:
    needs_links = [linking.again or not _is_linked(post) for post in posts]
    unlinked = [post for post, is_needed in zip(posts, needs_links, strict=True) if is_needed]
    found: Iterator[tuple[Whereabouts, ...]] = iter(())
    if unlinked:
        linker = Linker(linking.open_kb())
        tell(f"Linking {len(unlinked):,} posts.")
        linked = link_posts(linker, unlinked, linking.workers or default_workers())
        found = iter([_in_united_states(post.mentions) for post in linked])
    for post, is_needed in zip(posts, needs_links, strict=True):
        with _at_row(post):
            stored = () if is_needed else msgspec.convert(post.kept["mentions"], list[_Mention])
            yield next(found) if is_needed else _in_united_states(stored)


def _is_linked(post: Post) -> bool:
    return is_linked(
        {"text": post.text} | {name: value for name, value in post.kept.items() if value is not None}
    )


def _in_united_states(mentions: Iterable[Any]) -> tuple[Whereabouts, ...]:
    found = []
    for each in mentions:
        if each.type == "LOC":
            if (each.lat, each.lon) != (None, None) and (fault := coordinate_fault(each.lat, each.lon)):
                raise TwiteError(f"the mention of {each.title}: {fault}")
            found.append(locate_place(each.title, each.kind, each.lat, each.lon))
    return tuple(place for place in found if place and place.state)


@contextmanager
def _at_row(post: Post) -> Iterator[None]:
    try:
        yield
    except (TwiteError, msgspec.ValidationError) as error:
        file = f"{post.file}, " if post.file else ""
        raise TwiteError(f"{file}row {post.row} (id {post.id}): {error}") from error
