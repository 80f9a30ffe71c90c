"""The time and memory of `twite report` on a million posts.

    python -m benchmarks.large_report LINKED.jsonl [POSTS]

LINKED is repeated with new ids. Each of its 30 stretches is a `source`, and its links stand in for gold.
"""

import os
import random
import subprocess
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

import msgspec

from benchmarks.running import print_markdown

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


def measure(options, folder):
    """Seconds of CPU time, over all threads, and the peak megabytes."""
    command = [sys.executable, "-m", "twite", "report", "linked.jsonl", "--overwrite", *options.split()]
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss // 1024


def main(linked, size=1_000_000):
    with tempfile.TemporaryDirectory() as folder:
        write_posts(Path(linked), Path(folder), int(size))
        rows = ((f"`{options}`", *measure(options, folder)) for options in REPORTS)
        print_markdown(f"{int(size):,} posts", ("Options", "CPU seconds", "Peak MB"), rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
