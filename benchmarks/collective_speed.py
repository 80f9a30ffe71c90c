"""The time and memory of `collective` on StockNet, beside `tweeki`, and on a tenth of the posts.

python -m benchmarks.collective_speed
"""

import gzip
import tempfile
from pathlib import Path

from benchmarks.running import print_markdown, run_twite
from training.paths import SAMPLE_KB, SHARED

CORPUS = SHARED / "corpora" / "stocknet.jsonl.gz"


def main() -> None:
    lines, rows = gzip.decompress(CORPUS.read_bytes()).splitlines(keepends=True), []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "posts.jsonl"
        for method, posts in (("tweeki", lines), ("collective", lines), ("collective", lines[::10])):
            path.write_bytes(b"".join(posts))
            run = run_twite("link", path, "--kb", SAMPLE_KB, "--method", method, "--workers", 1)
            rows.append((f"`{method}`", f"{len(posts):,}", run.seconds, f"{run.peak_megabytes:.0f}"))
    print_markdown("StockNet", ("Method", "Posts", "Seconds", "Peak memory, MB"), rows)


if __name__ == "__main__":
    main()
