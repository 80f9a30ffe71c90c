"""The time and memory of `collective` on StockNet, beside `tweeki`, and at ten times the posts.

python -m benchmarks.collective_speed
"""

import gzip
import tempfile
from pathlib import Path

from benchmarks.running import print_markdown, run_twite
from training.paths import SAMPLE_KB, SHARED

CORPUS = SHARED / "corpora" / "stocknet.jsonl.gz"


def main() -> None:
    lines = gzip.decompress(CORPUS.read_bytes())
    rows, count = [], lines.count(b"\n")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "posts.jsonl"
        for method, copies in (("tweeki", 1), ("collective", 1), ("collective", 10)):
            # Copies fall in different windows, so each costs as much as the first.
            path.write_bytes(lines * copies)
            run = run_twite("link", path, "--kb", SAMPLE_KB, "--method", method, "--workers", 2)
            rows.append((f"`{method}`", f"{count * copies:,}", run.seconds, f"{run.peak_megabytes:.0f}"))
    print_markdown("StockNet", ("Method", "Posts", "Seconds", "Peak memory of a process, MB"), rows)


if __name__ == "__main__":
    main()
