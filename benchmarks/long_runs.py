"""What the first process of `twite link` takes of a run's CPU time, and so how many cores it can feed.

python -m benchmarks.long_runs [--posts N] [INPUT:OUTPUT]...    # an output without an ending is for Ray
"""

import argparse
import csv
import gzip
import json
import tempfile
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.running import print_markdown, run_twite
from training.paths import SHARED
from twite.base.packaged import BUILTIN_KB

PAIRS = ["jsonl:jsonl", "parquet:parquet", "jsonl.gz:parquet", "csv:csv"]
FIELDS = ("id", "author", "created_at", "text")


def distinct_posts(count: int, corpus: str = "stocknet") -> Iterator[dict[str, str]]:
    """A corpus, over and over. A number makes each text new, so that every one is linked."""
    with gzip.open(SHARED / "corpora" / f"{corpus}.jsonl.gz") as lines:
        posts = list(map(json.loads, lines))
    for number, post in enumerate(islice(cycle(posts), count)):
        yield post | {"id": str(number), "text": f"{post['text']} {number}"}


def write_input(path: Path, count: int) -> None:
    posts = [{name: post.get(name) for name in FIELDS} for post in distinct_posts(count, "recent-en")]
    if path.suffix == ".parquet":
        pq.write_table(pa.Table.from_pylist(posts), path)
        return
    with (gzip.open if path.suffix == ".gz" else open)(path, "wt", newline="", encoding="utf-8") as file:
        if path.suffix == ".csv":
            csv.writer(file).writerows([FIELDS, *(post.values() for post in posts)])
        else:
            file.writelines(json.dumps(post, ensure_ascii=False) + "\n" for post in posts)


def measured(pair: str, count: int) -> list[object]:
    """Ray's workers are not this command's children, so there only the first process is measured."""
    source, out = pair.split(":")
    with tempfile.TemporaryDirectory() as folder:
        write_input(path := Path(folder, f"posts.{source}"), count)
        result = ["-o", Path(folder, f"out.{out}")] if out else ["-o", Path(folder, "out"), "--engine", "ray"]
        run = run_twite("link", path, *result, "--kb", BUILTIN_KB, "--workers", 2)
        sizes = [
            sum(each.stat().st_size for each in Path(folder).rglob(name)) // count
            for name in ("posts.*", f"out.{out}" if out else "part-*")
        ]
    share = run.first_cpu_seconds / run.cpu_seconds
    of_all = (run.cpu_seconds, f"{share:.2%}", round(1 / share)) if out else ("", "", "")
    return [source, out or "Ray", f"{run.first_cpu_seconds:.2f}", *of_all, round(run.peak_megabytes), *sizes]


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("pairs", nargs="*", default=PAIRS)
    parser.add_argument("--posts", type=int, default=300_000)
    asked = parser.parse_args()
    header = ["Input", "Output", "First process, CPU s", "All, CPU s", "Share", "Cores", "Its peak MB"]
    header += ["Bytes a post, in", "Out"]
    print_markdown(f"{asked.posts:,} posts", header, (measured(pair, asked.posts) for pair in asked.pairs))
