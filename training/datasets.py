"""Every labelled and unlabelled post that training may see, and the validation split."""

import gzip
import json
import re
import zlib
from collections import Counter
from dataclasses import dataclass
from functools import cache

import msgspec

from training.paths import LABELS, SHARED
from twite.reading.conll import read_conll
from twite.reading.lines import read_lines
from twite.records import Post, Span

CORPORA = ("geotext-train", "stocknet")
# neel2016-dev shares its topics with a test set, so it is trained on but never validated on.
VALIDATED_GOLD = ("neel2016", "brian")
_INLINE_NAME = re.compile(r"\[\[([^|\]]+)\|([PLOMA])\|([^\]]+)\]\]")
_TYPE_BY_LETTER = {"P": "PER", "L": "LOC", "O": "ORG", "M": "MISC"}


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
    return stable_hash("fold" + (example.post.author or wording(example.post.text))) // 7 % 2


def wording(text: str) -> str:
    """What a post and its retweets have in common."""
    return " ".join(re.findall(r"[a-z]+", re.sub(r"[@$]\w+|http\S+|\brt\b", "", text.lower()))[:8])


@cache
def corpus(name: str) -> dict[str, Post]:
    with gzip.open(SHARED / "corpora" / f"{name}.jsonl.gz", "rt") as lines:
        records = [json.loads(line) for line in lines]
    return {record["id"]: Post(record["text"], record["id"], record["author"]) for record in records}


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
        for _, line in read_lines(path):
            post_id, names = json.loads(line)
            spans = [Span(start, end, type_, None, title) for start, end, type_, title in names]
            post = msgspec.structs.replace(posts[post_id], mentions=spans)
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


def written() -> list[Example]:
    """Invented posts, with their names marked as [[text|type letter|title]]."""
    examples = []
    for path in sorted((LABELS / "model-written").glob("*.txt")):
        for number, line in read_lines(path):
            text, spans, done = "", [], 0
            for found in _INLINE_NAME.finditer(line):
                name, letter, title = found.groups()
                text += line[done : found.start()] + name
                done = found.end()
                if letter in _TYPE_BY_LETTER:
                    title = {"=": name, "-": None}.get(title, title)
                    spans.append(Span(len(text) - len(name), len(text), _TYPE_BY_LETTER[letter], None, title))
            examples.append(
                Example(Post(text + line[done:], f"{path.stem}-{number}", mentions=spans), "written")
            )
    return examples


def gold() -> list[Example]:
    """The gold sets, split by topic. Training posts that touch a held-out topic are dropped."""
    examples = [
        Example(msgspec.json.decode(line, type=Post), path.stem, labels_handles=path.stem.startswith("neel"))
        for path in sorted((SHARED / "gold" / "train").glob("*.jsonl"))
        for _, line in read_lines(path)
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


def labelled() -> list[Example]:
    """All labelled posts. No training post repeats the wording of a validation post."""
    examples = [*model_labelled(), *written(), *gold(), *ner_examples()]
    held_out = {wording(example.post.text) for example in examples if example.validation}
    return [e for e in examples if e.validation or wording(e.post.text) not in held_out]


def unlabelled() -> list[str]:
    """Distinct raw posts, apart from the labelled ones."""
    seen = {wording(example.post.text) for example in model_labelled()}
    texts = []
    for name in CORPORA:
        for post in corpus(name).values():
            if wording(post.text) not in seen:
                seen.add(wording(post.text))
                texts.append(post.text)
    return texts
