"""The speed and memory of `joint` on the built-in KB, beside two yardsticks in the same run.

python -m benchmarks.speed [--no-yardsticks]

The yardsticks need the hf and spacy extras, and spaCy's en_core_web_sm.
"""

import argparse
import random
import statistics
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec
from threadpoolctl import threadpool_limits

from benchmarks.running import print_markdown, run_twite
from training import datasets
from twite import Linker, Post
from twite.base import packaged
from twite.config import Config
from twite.linking.batch import batches_of
from twite.linking.candidates import open_candidates
from twite.linking.collection import sample_of
from twite.linking.collection_index import CollectionIndex
from twite.linking.features import local_evidence
from twite.linking.methods.joint.method import JointMethod
from twite.linking.methods.joint.ranker import Ranking, add_context, probabilities_of
from twite.linking.methods.joint.stored import load_ranker
from twite.linking.pipeline import Pipeline
from twite.linking.taggers.bundled import BundledTagger
from twite.text.languages import ENGLISH, language_of

POSTS = 10_000
# The reference tagger would take minutes over them all, and its rate does not change.
REFERENCE_POSTS = 1_000


def tweets(count: int) -> list[str]:
    texts = sorted({post.text for name in datasets.CORPORA for post in datasets.corpus(name).values()})
    return random.Random(0).sample(texts, count)


def seconds_of(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def yardsticks(texts: list[str]) -> dict[str, float]:
    """Posts a second, with start-up left out."""
    import spacy
    import transformers

    reference = transformers.pipeline("ner", "dslim/bert-base-NER")
    reference(texts[-16:], batch_size=8)
    nlp = spacy.load("en_core_web_sm")
    return {
        "Reference tagger": REFERENCE_POSTS
        / seconds_of(lambda: reference(texts[:REFERENCE_POSTS], batch_size=8)),
        "spaCy `en_core_web_sm`, one process": len(texts) / seconds_of(lambda: list(nlp.pipe(texts))),
    }


def stages(linker: Linker, texts: list[str]) -> Counter[str]:
    """Seconds in each stage, in one process whose caches start empty."""
    spent: Counter[str] = Counter()

    def timed(stage: str, function: Callable[..., Any], *arguments: Any) -> Any:
        began = time.perf_counter()
        result = function(*arguments)
        spent[stage] += time.perf_counter() - began
        return result

    kb, tagger, ranker = linker.kb, BundledTagger(), load_ranker()
    pipeline, method = Pipeline(kb, ENGLISH), JointMethod(tagger, Config(), ranker)
    collection = CollectionIndex(Linker(kb).learn(sample_of(map(Post, texts))), kb)
    for posts in batches_of(map(Post, texts)):
        timed("Language", list, map(language_of, posts))
        batch = timed("Tokens and word pieces", pipeline.batch, posts, collection)
        timed("Alias matches", getattr, batch, "matches")
        tagging = timed("Tagger", tagger.read, batch)
        found = timed("Candidates", open_candidates, batch, tagging)
        evidence = timed("Local evidence", local_evidence, found)
        found, evidence = timed("First ranking and context", add_context, found, evidence, ranker.local)
        probabilities = timed("Second ranking", probabilities_of, ranker.full, found, evidence)
        names = timed("Choosing spans", tagging.names)
        timed("Choosing spans", method.choose, Ranking(found, evidence, probabilities), names)
    return spent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--no-yardsticks", action="store_true")
    options = parser.parse_args()
    texts, rates, memory = tweets(10 * POSTS), {}, {}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "posts.jsonl"
        for count, workers, repeats in ((POSTS, 2, 3), (POSTS, 1, 3), (10 * POSTS, 2, 1)):
            path.write_bytes(msgspec.json.Encoder().encode_lines(map(Post, texts[:count])))
            runs = sorted(
                run_twite("link", path, "--kb", packaged.BUILTIN_KB, "--workers", workers)
                for _ in range(repeats)
            )
            name = f"`twite link`, {count:,} posts, `--workers {workers}`"
            rates[name], memory[name] = (
                count / runs[repeats // 2].seconds,
                runs[repeats // 2].peak_unmapped_megabytes,
            )
    texts = texts[:POSTS]
    cold = statistics.median(
        run_twite("link", "--text", texts[0], "--kb", packaged.BUILTIN_KB).seconds for _ in range(5)
    )
    linker = Linker(packaged.BUILTIN_KB)
    with threadpool_limits(1):
        spent = stages(linker, texts)
    one_post = statistics.median(seconds_of(lambda text=text: linker.link(text)) for text in texts[:2000])
    rates |= {} if options.no_yardsticks else yardsticks(texts)
    reference = rates.get("Reference tagger", float("nan"))
    print_markdown(
        "Throughput",
        ("", "Posts a second", "Times the reference", "Peak memory, MB"),
        [
            (name, f"{rate:,.0f}", f"{rate / reference:.0f}", f"{memory[name]:.0f}" if name in memory else "")
            for name, rate in rates.items()
        ],
    )
    print_markdown(
        "Stages",
        ("Stage", "Microseconds a post", "Share"),
        [
            (stage, f"{1e6 * seconds / POSTS:.0f}", f"{seconds / spent.total():.0%}")
            for stage, seconds in spent.items()
        ],
    )
    print(f"\nCold start to the first link: {cold:.2f} s\nOne post, warm, median: {1000 * one_post:.2f} ms")


if __name__ == "__main__":
    main()
