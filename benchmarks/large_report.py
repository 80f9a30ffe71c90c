"""The time and memory of `twite report` on a million posts.

    python -m benchmarks.large_report LINKED.jsonl [POSTS]

LINKED is repeated with new ids. Each of its 30 stretches is a `source`, and its links stand in for gold.
"""

import random
import sys
import tempfile
from contextlib import chdir
from itertools import cycle, islice
from pathlib import Path

import msgspec

from benchmarks.running import print_markdown, run_twite

REPORTS = [
    "-o counts.csv",
    "--by source,day --count-once -o counts.csv",
    "--by source --gold gold.jsonl -o counts.csv",
    "-o page.html",
    "--compare source --gold gold.jsonl --count-once -o page.html",
    "--unlinked -o network.graphml",
    "--suggest-entities mine.csv",
]
SOURCES, LABELS = 30, 1000


def write_posts(linked, folder, size):
    lines, sampled = linked.read_bytes().splitlines(), set(random.Random(0).sample(range(size), LABELS))
    with (folder / "linked.jsonl").open("wb") as posts, (folder / "gold.jsonl").open("wb") as gold:
        for number, line in enumerate(islice(cycle(lines), size)):
            post = msgspec.json.decode(line)
            post |= {
                "id": str(10**18 + 7 * number + 1),
                "source": number % len(lines) * SOURCES // len(lines),
            }
            for file in (posts, gold) if number in sampled else (posts,):
                file.write(msgspec.json.encode(post) + b"\n")


def measure(options):
    run = run_twite("report", "linked.jsonl", "--overwrite", *options.split())
    return run.cpu_seconds, round(run.peak_megabytes)


def main(linked, size=1_000_000):
    with tempfile.TemporaryDirectory() as folder:
        write_posts(Path(linked), Path(folder), int(size))
        with chdir(folder):
            rows = ((f"`{options}`", *measure(options)) for options in REPORTS)
            print_markdown(f"{int(size):,} posts", ("Options", "CPU seconds", "Peak MB"), rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
