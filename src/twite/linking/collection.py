"""What a collection of posts is about, as learned from a bounded sample of it."""

import heapq
import zlib
from collections import Counter
from collections.abc import Iterable
from typing import Self

import msgspec
from msgspec.structs import replace

from twite.records import Post

SAMPLE_POSTS = 4_000
# Posts that open alike are copies of one another, and count once.
_OPENING, _LONGEST_SAMPLED = 70, 1_500
# Probabilities are summed in these whole units, so that the order of the sum cannot matter.
WHOLE = 1000


class Collection(msgspec.Struct, frozen=True):
    """Sums over the sample's posts. A key is a folded spelling, and an entity its number in the KB."""

    posts: int = 0
    languages: dict[str, int] = {}
    years: dict[int, int] = {}
    # By key: its occurrences, how many were capitalised, and the probability that they are names.
    uses: dict[str, tuple[int, int, int]] = {}
    # By key and entity: the probability of that link, and the part of it that came from sure links.
    links: list[tuple[str, int, int, int]] = []
    # By key: how often it is the first or last word of a person's name that the KB lacks.
    strangers: dict[str, int] = {}

    @classmethod
    def of(cls, observations: Iterable["Collection"]) -> Self:
        """The sum of what was observed in each batch of the sample."""
        posts, languages, years, strangers = 0, Counter[str](), Counter[int](), Counter[str]()
        uses: dict[str, tuple[int, int, int]] = {}
        links: dict[tuple[str, int], tuple[int, int]] = {}
        for part in observations:
            posts += part.posts
            languages.update(part.languages)
            years.update(part.years)
            strangers.update(part.strangers)
            for key, (seen, capitalised, named) in part.uses.items():
                before = uses.get(key, (0, 0, 0))
                uses[key] = before[0] + seen, before[1] + capitalised, before[2] + named
            for key, entity, likely, sure in part.links:
                earlier = links.get((key, entity), (0, 0))
                links[key, entity] = earlier[0] + likely, earlier[1] + sure
        listed = [(*pair, *sums) for pair, sums in sorted(links.items())]
        return cls(posts, dict(languages), dict(years), uses, listed, dict(strangers))

    @property
    def language(self) -> str | None:
        """The language of most posts, if there is one."""
        total = sum(self.languages.values())
        return next((code for code, count in self.languages.items() if 2 * count > total), None)

    @property
    def year(self) -> int:
        """The year of most posts, or 0."""
        total = sum(self.years.values())
        return next((year for year, count in self.years.items() if 2 * count > total), 0)


NO_COLLECTION = Collection()


def sample_of(posts: Iterable[Post], size: int = SAMPLE_POSTS) -> list[Post]:
    """The distinct posts with the lowest hashes, whatever their order. A sample of samples is the same."""
    chosen: dict[int, Post] = {}
    highest: list[int] = []
    for post in posts:
        mark = mark_of(post)
        if len(highest) == size and mark > -highest[0]:
            continue
        reduced = replace(evidence_of(post), text=post.text[:_LONGEST_SAMPLED], mentions=[], display_names={})
        if mark in chosen:
            chosen[mark] = min(chosen[mark], reduced, key=_order)
            continue
        chosen[mark] = reduced
        heapq.heappush(highest, -mark)
        if len(highest) > size:
            del chosen[-heapq.heappop(highest)]
    return [chosen[mark] for mark in sorted(chosen)]


def mark_of(post: Post) -> int:
    """The hash by which a sample is drawn and ordered."""
    return zlib.crc32(post.text[:_OPENING].encode(errors="replace"))


def evidence_of(post: Post) -> Post:
    """All that decides a post's links, where posts are linked apart."""
    return Post(
        post.text,
        created_at=str(year) if (year := year_of(post)) else None,
        lang=post.lang,
        mentions=post.mentions,
        display_names=post.display_names,
        platform=post.platform,
    )


def year_of(post: Post) -> int:
    opening = (post.created_at or "")[:4]
    return int(opening) if opening.isdecimal() and opening[:2] in ("19", "20") else 0


def _order(post: Post) -> tuple[str, ...]:
    return post.text, post.created_at or "", post.lang or "", post.platform or ""
