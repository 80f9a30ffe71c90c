"""Every labelled and unlabelled post that training may see, and the validation split."""

import gzip
import json
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import msgspec

from training.marked_posts import read_marked_posts
from training.paths import LABELS, SHARED
from twite.reading.conll import read_conll
from twite.records import Post, Span, type_named

CORPORA = ("geotext-train", "stocknet")
# neel2016-dev shares its topics with a test set, so it is trained on but never validated on.
VALIDATED_GOLD = ("neel2016", "brian")
RECENT_ENGLISH, RECENT_OTHER = "recent-en", "recent-other"
# Designs are compared on these, with models that have seen none of their posts. The shipped models see them.
HELD_OUT_COLLECTIONS = (
    "bsky-search", "rd-film", "rd-ipl", "rd-titles-2025", "x-games", "x-ukraine", "x-worldcup", "yt-f1",
    "de-btw21", "es-news", "fr-quoted", "it-voters", "pt-hashnews",
)  # fmt: skip
_MASK = re.compile(r"\S*TUSERUSER")


@dataclass
class Example:
    post: Post
    source: str
    has_links: bool = True
    marks_misc: bool = True
    labels_handles: bool = True
    validation: bool = False


def is_public_gold(example: Example) -> bool:
    return example.source.startswith(("neel", "brian", "reddit"))


def stable_hash(text: str) -> int:
    return zlib.crc32(text.encode())


def fold_of(example: Example) -> int:
    """Recent posts go by whole collections, since a user's topic is never one that was trained on."""
    if example.source in collections():
        return fold_of_collection(example.source)
    return stable_hash("fold" + (example.post.author or wording(example.post.text))) // 7 % 2


def fold_of_collection(source: str) -> int:
    return sorted(collections()).index(source) % 2


def wording(text: str) -> str:
    """What a post and its retweets have in common."""
    return " ".join(re.findall(r"[a-z]+", re.sub(r"[@$]\w+|http\S+|\brt\b", "", text.lower()))[:8])


@cache
def corpus(name: str) -> dict[str, Post]:
    with gzip.open(SHARED / "corpora" / f"{name}.jsonl.gz", "rt") as lines:
        records = [json.loads(line) for line in lines]
    return {record["id"]: Post(record["text"], record["id"], record["author"]) for record in records}


@cache
def collections(name: str | None = None) -> dict[str, dict[str, Post]]:
    """The recent posts, by source and id: those of one corpus, or of both."""
    if name is None:
        return collections(RECENT_ENGLISH) | collections(RECENT_OTHER)
    by_source: dict[str, dict[str, Post]] = {}
    with gzip.open(SHARED / "corpora" / f"{name}.jsonl.gz", "rt") as lines:
        for record in map(json.loads, lines):
            known = (record.get(field) for field in ("text", "id", "author", "created_at", "lang"))
            by_source.setdefault(record["source"], {})[record["id"]] = Post(*known)
    return by_source


def _labelled_posts(path: Path, posts: dict[str, Post]) -> Iterator[Post]:
    for post_id, names in map(json.loads, path.read_bytes().splitlines()):
        spans = [Span(start, end, type_, None, title) for start, end, type_, title in names]
        yield msgspec.structs.replace(posts[post_id], mentions=spans)


@cache
def recent(name: str) -> list[Example]:
    """Recent posts with our own labels."""
    return [
        Example(post, path.stem, validation=path.stem in HELD_OUT_COLLECTIONS)
        for path in sorted((LABELS / name).glob("*.jsonl"))
        for post in _labelled_posts(path, collections(name)[path.stem])
    ]


def chosen() -> list[Example]:
    """Recent English posts that were labelled for holding a hard name, such as "X". No random sample."""
    sources = {id_: source for source, posts in collections(RECENT_ENGLISH).items() for id_ in posts}
    posts = {id_: collections(RECENT_ENGLISH)[source][id_] for id_, source in sources.items()}
    paths = sorted((LABELS / "recent-en-chosen").glob("*.jsonl"))
    found = [(post, sources[str(post.id)]) for path in paths for post in _labelled_posts(path, posts)]
    return [Example(post, source, validation=source in HELD_OUT_COLLECTIONS) for post, source in found]


@cache
def ner_sets() -> dict[str, dict[str, Post]]:
    return {
        path.stem: {str(post.id): post for post in read_conll(path, join_handles="btc" in path.stem)}
        for path in sorted((SHARED / "ner" / "train").glob("*.conll"))
    }


@cache
def model_labelled() -> list[Example]:
    """Real posts with our own labels. A seventh of their authors is held out."""
    examples = []
    for path in sorted((LABELS / "model-labelled").glob("*.jsonl")):
        posts = corpus(path.stem) if path.stem in CORPORA else ner_sets()[path.stem]
        for post in _labelled_posts(path, posts):
            held_out = stable_hash(post.author or wording(post.text)) % 7 == 0
            source = path.stem if path.stem in CORPORA else "ner-linked"
            examples.append(Example(post, source, validation=held_out))
    return examples


def ner_examples() -> list[Example]:
    """The NER sets' posts that have no link labels."""
    linked = {example.post.text for example in model_labelled()}
    return [
        Example(post, name, has_links=False, marks_misc="btc" not in name, labels_handles=False)
        for name, posts in ner_sets().items()
        for post in posts.values()
        if post.text not in linked
    ]


def written(files: str = "*.txt") -> list[Example]:
    paths = sorted((LABELS / "model-written").glob(files))
    return [Example(post, "written") for path in paths for post in read_marked_posts(path)]


def hard() -> list[Example]:
    """English posts of the kinds that a random sample has too few of."""
    return [*chosen(), *written("letters.txt") * 3]


def gold() -> list[Example]:
    """The gold sets, split by topic. Training posts that touch a held-out topic are dropped."""
    examples = [
        Example(msgspec.json.decode(line, type=Post), path.stem, labels_handles=path.stem.startswith("neel"))
        for path in sorted((SHARED / "gold" / "train").glob("*.jsonl"))
        if path.stem != RECENT_ENGLISH
        for line in path.read_bytes().splitlines()
    ]
    topics = [_topics(example.post) for example in examples]
    counts = Counter(topic for found in topics for topic in found)
    held_out: set[str] = set()
    for example, found in zip(examples, topics, strict=True):
        main = max(found, key=lambda topic: (counts[topic], topic))
        if example.source in VALIDATED_GOLD and stable_hash(main) % 4 == 0:
            example.validation = True
            held_out |= {main, wording(example.post.text)}
    return [e for e, found in zip(examples, topics, strict=True) if e.validation or not found & held_out]


def _topics(post: Post) -> set[str]:
    titles = {span.title for span in post.mentions if span.title}
    return titles | set(re.findall(r"#\w+", post.text.lower())) | {wording(post.text)}


def other_ner_examples() -> list[Example]:
    """xLiMe's tweets. They mark types but no borders, so a run of one type is taken as one name."""
    examples = []
    for path in sorted((SHARED / "ner" / "other").glob("xlime-*.txt")):
        for block in path.read_text("utf-8").strip().split("\n\n"):
            rows = [line.rsplit(maxsplit=1) for line in block.splitlines() if len(line.split()) == 2]
            text, spans = "", []
            for tag, run in groupby(rows, key=itemgetter(1)):
                words = _MASK.sub(
                    "@user", " ".join(word for word, _ in run).replace("TURLURL", "http://t.co")
                )
                if tag != "O" and words[0].isalnum():
                    spans.append(Span(len(text), len(text) + len(words), type_named(tag)))
                text += words + " "
            post = Post(text, lang=path.stem[-2:], mentions=spans)
            examples.append(Example(post, path.stem, has_links=False, marks_misc=False, labels_handles=False))
    return [example for example in examples if example.post.mentions]


def labelled(languages: str = "english") -> list[Example]:
    """All labelled posts. No training post repeats the wording of a validation post."""
    if languages != "english":
        return [*recent(RECENT_OTHER), *other_ner_examples()]
    examples = [*recent(RECENT_ENGLISH), *model_labelled(), *written(), *gold(), *ner_examples()]
    held_out = {wording(example.post.text) for example in examples if example.validation}
    return [e for e in examples if e.validation or wording(e.post.text) not in held_out]


def unlabelled(posts: Iterable[Post], labelled: Iterable[Example]) -> list[str]:
    """The distinct texts of posts, apart from the labelled ones."""
    seen = {wording(example.post.text) for example in labelled}
    by_wording = {wording(post.text): post.text for post in posts}
    return [text for key, text in by_wording.items() if key not in seen]
