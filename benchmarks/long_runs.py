"""What reading and writing add to linking, memory at 100,000 and 1,000,000 posts, and reports on the million.

python -m benchmarks.long_runs [io] [memory] [report]    # report reads what memory wrote
"""

import csv
import gzip
import json
import sys
import tempfile
import timeit
from collections.abc import Iterator
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.running import print_markdown, run_twite
from training.paths import SAMPLE_KB, SHARED, WORK
from twite import Linker, read_posts
from twite.base.processes import collect_garbage_rarely
from twite.reading.options import ReadOptions
from twite.reading.reader import PostReader
from twite.run.recipe import Recipe, packed_mentions
from twite.run.results import Result
from twite.run.run import link_to_result
from twite.writing import format_of

POSTS_FOR_IO = 40_000
MILLION = WORK / "linked-1000000.jsonl"
PAIRS = [
    ("posts.jsonl", "out.jsonl"),
    ("posts.csv", "out.csv"),
    ("posts.csv", "out.parquet"),
    ("posts.parquet", "out.conll"),
    ("posts.jsonl", "out.ttl"),
    ("tweets.jsonl.gz", "out.jsonl"),
    ("tweets.jsonl.gz", "out.parquet"),
    ("posts.xlsx", "out.jsonl"),
]


def distinct_posts(count: int) -> Iterator[dict[str, str]]:
    """StockNet, over and over. A number makes each text new, so that every one is linked."""
    with gzip.open(SHARED / "corpora" / "stocknet.jsonl.gz") as lines:
        posts = list(map(json.loads, lines))
    for number, post in enumerate(islice(cycle(posts), count)):
        yield post | {"id": str(number), "text": f"{post['text']} {number}"}


def write_inputs(folder: Path) -> None:
    import openpyxl

    posts = list(distinct_posts(POSTS_FOR_IO))
    rows = [list(posts[0]), *(list(post.values()) for post in posts)]
    (folder / "posts.jsonl").write_text("".join(json.dumps(post) + "\n" for post in posts))
    with (folder / "posts.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    pq.write_table(pa.Table.from_pylist(posts), folder / "posts.parquet")
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(
            [openpyxl.cell.cell.ILLEGAL_CHARACTERS_RE.sub(" ", cell).lstrip("=") for cell in row]
        )
    book.save(folder / "posts.xlsx")
    # Each text goes into a real v1.1 tweet, with all its other fields.
    tweets = cycle(map(json.loads, (SHARED / "exports" / "twitter-v1.json").read_text().splitlines()))
    with gzip.open(folder / "tweets.jsonl.gz", "wt", compresslevel=3) as file:
        for post, tweet in zip(posts, tweets, strict=False):
            file.write(
                json.dumps(tweet | {"extended_tweet": {"full_text": post["text"]}, "retweeted_status": None})
                + "\n"
            )


def best_of_two(work) -> float:
    return min(timeit.repeat(work, "import gc; gc.enable()", repeat=2, number=1))


def reading_and_writing() -> None:
    """A whole run whose engine replays stored links, so all that is timed is not linking."""
    collect_garbage_rarely()
    linker = Linker(SAMPLE_KB)
    with tempfile.TemporaryDirectory() as name:
        write_inputs(folder := Path(name))
        batches = list(linker.batches(read_posts(folder / "posts.jsonl")))
        stored = []
        linking = best_of_two(lambda: stored.extend(packed_mentions(linker, batch) for batch in batches))
        mentions = {
            post.text.rpartition(" ")[2]: each
            for pair in zip(batches, stored, strict=False)
            for post, each in zip(*pair, strict=True)
        }
        batches.clear()

        def replay(batches):
            return ([mentions[post.text.rpartition(" ")[2]] for post in batch] for batch in batches)

        def run(source, out):
            reader = PostReader([str(folder / source)], ReadOptions())
            result = Result(folder / out, format_of(Path(out)), overwrite=True)
            link_to_result(
                reader, [], linker, Recipe.of(linker, {}), replay, result, restart=False, tell=print
            )

        rows = [(*pair, f"{best_of_two(partial(run, *pair)) / linking:.1%}") for pair in PAIRS]
    print_markdown(f"Added to {linking:.0f} s of linking on one core", ("Input", "Output", "Added"), rows)


def memory() -> None:
    rows = []
    for count in (100_000, 1_000_000):
        with (source := WORK / "posts.jsonl").open("w") as file:
            file.writelines(json.dumps(post) + "\n" for post in distinct_posts(count))
        run = run_twite(
            "link",
            source,
            "--kb",
            SAMPLE_KB,
            "-o",
            WORK / f"linked-{count}.jsonl",
            "--overwrite",
            "--restart",
        )
        rows.append(
            (f"{count:,}", *(f"{each:,.0f}" for each in (run.seconds, count / run.seconds, *run[1:])))
        )
    print_markdown("Linking", ("Posts", "Seconds", "A second", "Peak MB", "Without the mapped KB"), rows)


def reports() -> None:
    questions = [
        ("counts.csv",),
        ("counts.csv", "--by", "day", "--count-once", "--timezone", "UTC"),
        ("counts.csv", "--by", "author"),
        ("report.html",),
    ]
    runs = [
        run_twite("report", MILLION, "--overwrite", "-o", WORK / out, *options) for out, *options in questions
    ]
    rows = [
        (" ".join(question), run.seconds, f"{run.peak_megabytes:,.0f}")
        for question, run in zip(questions, runs, strict=True)
    ]
    print_markdown("Reports on 1,000,000 posts", ("-o", "Seconds", "Peak MB"), rows)


if __name__ == "__main__":
    steps = {"io": reading_and_writing, "memory": memory, "report": reports}
    for step in sys.argv[1:] or steps:
        steps[step]()
