"""The rate of a default run beside that of release 0.1.0, each with its own built-in KB.

python -m benchmarks.against_release [--repeats N]

The release is unpacked from this repository's history into work/.
"""

import argparse
import compileall
import gzip
import os
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from itertools import product
from pathlib import Path
from unittest import mock

from benchmarks.running import Run, print_markdown, run_twite
from training.paths import REPOSITORY, SHARED, WORK

RELEASE = "b143234"
CORPUS = SHARED / "corpora" / "recent-en.jsonl.gz"


def unpacked_release() -> Path:
    source = WORK / RELEASE / "src"
    if not (source / "twite" / "data" / "builtin-kb").exists():
        source.parent.mkdir(parents=True, exist_ok=True)
        archive = subprocess.check_output(["git", "archive", RELEASE, "src"], cwd=REPOSITORY)
        subprocess.run(["tar", "x"], input=archive, cwd=source.parent, check=True)
        subprocess.run([sys.executable, "-m", "twite.build.builtin"], cwd=source, check=True)
    return source


def run_from(source: Path, *arguments: object) -> Run:
    with mock.patch.dict(os.environ, PYTHONPATH=str(source)):
        return run_twite(*arguments)


def marked_as_english(path: Path) -> Path:
    """The same posts, which then need neither the detector nor another language's models."""
    with gzip.open(CORPUS) as lines, gzip.open(path, "wb", 1) as marked:
        marked.writelines(b'{"lang": "en", ' + line[1:] for line in lines)
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    repeats = parser.parse_args().repeats
    runs: dict[str, list[Run]] = defaultdict(list)
    starts: dict[str, list[float]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        contenders = {
            "0.1.0": (unpacked_release(), CORPUS),
            "Now": (REPOSITORY / "src", CORPUS),
            "Now, marked as English": (REPOSITORY / "src", marked_as_english(Path(folder, "en.jsonl.gz"))),
        }
        # As pip does, so that neither release is timed compiling itself.
        for source, _ in contenders.values():
            compileall.compile_dir(source, quiet=1)
        for repeat, (name, (source, posts)) in product(range(repeats), contenders.items()):
            runs[name].append(run_from(source, "link", posts, "-o", f"{folder}/{name}-{repeat}.parquet"))
            starts[name] += [run_from(source, "link", "--text", "Obama in Berlin").seconds for _ in range(3)]
    # Other work on the machine only ever adds time.
    fastest = {name: min(each) for name, each in runs.items()}
    print_markdown(
        "The default run to Parquet",
        ("Release", "Seconds", "Rate against 0.1.0", "Processor seconds", "Cold start, s"),
        [
            (
                name,
                run.seconds,
                f"{fastest['0.1.0'].seconds / run.seconds:.2f}",
                run.cpu_seconds,
                f"{statistics.median(starts[name]):.2f}",
            )
            for name, run in fastest.items()
        ],
    )


if __name__ == "__main__":
    main()
