"""Tweeki's Tables 8 and 9, on GeoText.

python -m benchmarks.geolocation          # train on geotext-train, report on geotext-test
python -m benchmarks.geolocation --dev    # for design: hold out a third of geotext-train's authors instead
"""

import os
import sys
import time
import zlib
from functools import cache
from itertools import product

import numpy as np

from benchmarks.running import print_markdown, run_twite
from training.paths import SAMPLE_KB, SHARED, WORK
from twite.base.processes import process_pool
from twite.geo import evaluation, training
from twite.geo.examples import Example, by_author, groups_at
from twite.geo.origins import OriginColumns
from twite.geo.pipeline import LINK_FIELDS, Linking, examples_of
from twite.kb.store import KnowledgeBase
from twite.reading.options import ReadOptions
from twite.reading.reader import PostReader
from twite.records import Post

IS_DEV = "--dev" in sys.argv
SEEDS = (0,) if IS_DEV else (0, 1, 2)
LEARNERS, PLACES, LEVELS = ("bilstm", "linear"), ("none", "names", "coordinates"), ("post", "author")
HEADER = ("State", "City", "Within 161 km", "Median error, km")


def posts_of(half: str) -> list[Post]:
    name = "train" if IS_DEV else half
    options = ReadOptions(keep=("lat", "lon", *LINK_FIELDS))
    posts = PostReader([str(WORK / f"geotext-{name}.jsonl")], options).posts()
    return [
        post
        for post in posts
        if not IS_DEV or (zlib.crc32(post.author.encode()) % 3 == 0) == (half == "test")
    ]


@cache
def examples(half: str) -> list[Example]:
    return examples_of(posts_of(half), OriginColumns(), Linking(lambda: KnowledgeBase(SAMPLE_KB)))


def statistics(half: str) -> list[object]:
    ids = {example.id for example in examples(half)}
    names = [
        each
        for post in posts_of(half)
        if post.id in ids
        for each in post.kept["mentions"]
        if each["type"] == "LOC"
    ]
    links = sum(bool(each["title"] or each["qid"]) for each in names)
    placed = sum(bool(example.places) for example in examples(half))
    counts = (len(ids), len(by_author(examples(half))), len(names), links)
    return [
        half,
        *(f"{count:,}" for count in counts),
        f"{links / len(names):.0%}",
        f"{placed / len(ids):.1%}",
    ]


def run(learner, places, seed):
    """The seconds of training, and by level the resampled figures of the model and the majority class."""
    train, test = examples("train"), examples("test")
    began = time.perf_counter()
    model = training.train(train, learner, places, seed)
    seconds, figures = time.perf_counter() - began, {}
    for level in LEVELS:
        groups = groups_at(test, level)
        predictions = model.predict(test, groups, level), [evaluation.majority_of(model)] * len(groups)
        figures[level] = [
            evaluation.resampled(evaluation.outcomes_of(test, level, each)) for each in predictions
        ]
    return seconds, figures


def with_intervals(figures, sign=""):
    low, high = np.percentile(figures[1:], [2.5, 97.5], axis=0)
    shapes = [f"{{:{sign}.1f}}"] * 3 + [f"{{:{sign}.0f}}"]
    return [
        f"{shape} ({shape} to {shape})".format(*each)
        for shape, *each in zip(shapes, figures[0], low, high, strict=True)
    ]


def main() -> None:
    for half in ("train",) if IS_DEV else ("train", "test"):
        source, linked = SHARED / "corpora" / f"geotext-{half}.jsonl.gz", WORK / f"geotext-{half}.jsonl"
        run_twite("link", source, "--kb", SAMPLE_KB, "--keep", "lat,lon", "-o", linked, "--overwrite")
    header = ("", "Posts", "Authors", "LOC mentions", "Linked", "Coverage", "Posts with a US place")
    print_markdown("Table 8", header, map(statistics, ("train", "test")))
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    settings = list(product(LEARNERS, PLACES, SEEDS))
    with process_pool(2) as pool:
        results = dict(zip(settings, pool.map(run, *zip(*settings, strict=True)), strict=True))
    for level in LEVELS:
        by_seed = {
            setting: np.array([results[*setting, seed][1][level][0] for seed in SEEDS])
            for setting in product(LEARNERS, PLACES)
        }
        rows = [("majority class", "", *with_intervals(results[settings[0]][1][level][1]), "")]
        for setting, figures in by_seed.items():
            seeds = ", ".join(f"{each:.1f}" for each in figures[:, 0, 0])
            rows.append((*setting, *with_intervals(figures.mean(axis=0)), seeds))
        print_markdown(f"Table 9, per {level}", ("Learner", "Places", *HEADER, "State, by seed"), rows)
        gains = [
            (
                learner,
                f"{more} over {less}",
                *with_intervals((by_seed[learner, more] - by_seed[learner, less]).mean(axis=0), "+"),
            )
            for learner in LEARNERS
            for less, more in (("none", "names"), ("none", "coordinates"), ("names", "coordinates"))
        ]
        print_markdown(f"Gains, per {level}", ("Learner", "Places", *HEADER), gains)
    for learner in LEARNERS:
        longest = max(seconds for (name, _, _), (seconds, _) in results.items() if name == learner)
        print(f"\nThe longest {learner} training took {longest:.0f} s on one core.")


if __name__ == "__main__":
    main()
