"""The raw posts that a teacher labels for the bundled tagger, and the file that holds its labels."""

import json
import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from training import datasets
from training.paths import teacher_labels
from twite.records import Post
from twite.text.languages import TRAINED
from twite.text.tokens import Tokens

# Of the older corpora, how many posts are labelled. Of the recent ones, all are.
OLDER_POSTS = {"geotext-train": 45_000, "stocknet": 2_000}
_WHOLE = 255


@dataclass
class Taught:
    """A raw post with the teacher's view of the tokens at these offsets, which outlives a new tokenizer."""

    post: Post
    source: str
    starts: np.ndarray
    shares: np.ndarray

    def probabilities(self, rows: np.ndarray) -> np.ndarray:
        return self.shares[rows] / np.float32(_WHOLE)


def raw_posts(languages: str) -> Iterator[tuple[str, list[Post]]]:
    """Distinct posts that have no labels, by source and language."""
    is_english, labelled = languages == "english", datasets.labelled(languages)
    recent = datasets.collections(datasets.RECENT_ENGLISH if is_english else datasets.RECENT_OTHER)
    seen = {datasets.wording(example.post.text) for example in labelled}
    for source in [*recent, *(OLDER_POSTS if is_english else ())]:
        distinct = {datasets.wording(post.text): post for post in _posts_of(source).values()}
        posts = [post for key, post in distinct.items() if key not in seen and (post.lang or "en") in TRAINED]
        by_language = defaultdict(list)
        for post in random.sample(posts, min(len(posts), OLDER_POSTS.get(source, len(posts)))):
            by_language[post.lang].append(post)
        yield from ((source, each) for each in by_language.values())


def save_taught(languages: str, parts: Iterable[tuple[str, Sequence[Post], Tokens, np.ndarray]]) -> None:
    """Each part is a source, its posts, their tokens, and the tokens' probabilities."""
    names, sizes, starts, shares = [], [], [], []
    for source, posts, tokens, probabilities in parts:
        names += [(source, post.id) for post in posts]
        sizes.append(np.diff(tokens.bounds))
        starts.append(tokens.start.astype(np.int32))
        shares.append((probabilities * _WHOLE).round().astype(np.uint8))
    np.savez_compressed(
        teacher_labels(languages),
        names=np.frombuffer(json.dumps(names).encode(), np.uint8),
        sizes=np.concatenate(sizes),
        starts=np.concatenate(starts),
        shares=np.concatenate(shares),
    )


def taught_posts(languages: str) -> list[Taught]:
    with np.load(teacher_labels(languages)) as stored:
        names, cuts = json.loads(stored["names"].tobytes()), stored["sizes"].cumsum()[:-1]
        by_post = zip(names, np.split(stored["starts"], cuts), np.split(stored["shares"], cuts), strict=True)
        return [Taught(_posts_of(source)[id_], source, *arrays) for (source, id_), *arrays in by_post]


def _posts_of(source: str) -> dict[str, Post]:
    return datasets.corpus(source) if source in OLDER_POSTS else datasets.collections()[source]
