"""Choosing the posts to label, and telling afterwards how they were chosen."""

import hashlib
import heapq
from array import array
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from twite.errors import UsageError
from twite.labelling.gold_file import GoldFile
from twite.labelling.journal import Draw, Journal, journal_path, key_of
from twite.records import Post

MOST_POSTS = 100_000


class Chosen(NamedTuple):
    posts: list[Post]
    draw: Draw


class Sample(NamedTuple):
    """`is_random` is true if every reviewed post was drawn by lot from one input.

    `skipped` posts are not reviewed, though a later one is. An old journal tells only what was `dropped`.
    """

    is_random: bool | None
    population: int | None
    dropped: int
    skipped: int = 0
    size: int | None = None
    seed: int | None = None


def choose_posts(posts: Iterable[Post], size: int | None = None, seed: int = 0) -> Chosen:
    """Each once. A sample comes in random order, and a larger one with the same seed starts the same way."""
    if size is None:
        chosen = list(islice(posts, MOST_POSTS + 1))
        if len(chosen) > MOST_POSTS:
            raise UsageError(f"there are more than {MOST_POSTS:,} posts; draw some with --sample N")
        chosen = list({key_of(post.id, post.text): post for post in chosen}.values())
        population = len(chosen)
    else:
        chosen, population = _drawn_by_lot(posts, size, seed)
    keys = [key_of(post.id, post.text) for post in chosen]
    return Chosen(chosen, Draw(size, seed if size else None, population, keys))


def _drawn_by_lot(posts: Iterable[Post], size: int, seed: int) -> tuple[list[Post], int]:
    """The posts with the lowest lots, and the number of distinct posts."""
    drawn: dict[bytes, Post] = {}
    lots = array("Q")
    for post in posts:
        lot = hashlib.sha256(f"{seed} {key_of(post.id, post.text)}".encode()).digest()
        lots.frombytes(lot[:8])
        drawn.setdefault(lot, post)
        if len(drawn) > 2 * size:
            drawn = {lot: drawn[lot] for lot in heapq.nsmallest(size, drawn)}
    return [drawn[lot] for lot in heapq.nsmallest(size, drawn)], len(np.unique(lots))


def sample_of(gold: Path) -> Sample | None:
    """`None` for gold that has no journal. This takes no lock and changes nothing."""
    if not journal_path(gold).exists():
        return None
    journal, accepted = Journal(journal_path(gold)), GoldFile(gold).posts.keys()
    statuses = {step.post: step.after.status for step in journal.steps}
    dropped = {key for key, status in statuses.items() if status == "dropped"} - accepted
    if not journal.draws:
        return Sample(None, None, len(dropped))
    reviewed = dropped | accepted
    # The gold may have been opened with other options since, so take the draw that explains it best.
    draw = max(reversed(journal.draws), key=lambda each: (len(reviewed & {*each.posts}), bool(each.size)))
    samples = (each for each in journal.draws if each.size and each.population == draw.population)
    by_lot = {key for each in samples for key in each.posts}
    places = [place for place, key in enumerate(draw.posts) if key in reviewed]
    skipped = places[-1] + 1 - len(places) if places else 0
    return Sample(
        bool(by_lot) and reviewed <= by_lot, draw.population, len(dropped), skipped, draw.size, draw.seed
    )
