"""The time and memory of the longest and densest posts that Twite takes.

python -m benchmarks.long_posts
"""

import tempfile
from pathlib import Path

from benchmarks.running import print_markdown, run_twite
from twite.records import LONGEST_POST

UNITS = {
    "`a.`": "a.",
    "Ambiguous names": "Paris Jordan Washington Chelsea Liverpool Georgia Lincoln Victoria Springfield ",
}


def main() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "post.txt"
        for name, unit in UNITS.items():
            path.write_text(unit * (LONGEST_POST // len(unit)))
            for method in ("joint", "collective"):
                run = run_twite("link", path, "--method", method, "--workers", 1)
                rows.append((name, f"`{method}`", run.cpu_seconds, f"{run.peak_megabytes:.0f}"))
    print_markdown("One post", ("Text, repeated", "Method", "Processor seconds", "Peak memory, MB"), rows)


if __name__ == "__main__":
    main()
