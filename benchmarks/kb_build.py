"""Build the sample KB, which the other scripts use, and measure the build and the opening.

python -m benchmarks.kb_build
"""

import time

from benchmarks.running import run_twite
from training.paths import SAMPLE_KB, SHARED
from twite.kb.store import KnowledgeBase


def main() -> None:
    run = run_twite("kb", "build", "--tables", SHARED / "kb", "--out", SAMPLE_KB, "--overwrite")
    began = time.perf_counter()
    kb = KnowledgeBase(SAMPLE_KB)
    opening = time.perf_counter() - began
    size = sum(check.size for check in kb.manifest.files.values())
    print(f"Built in {run.seconds:.0f} s and {run.peak_megabytes:,.0f} MB, into {size / 1e6:.0f} MB")
    print(f"Opened in {1000 * opening:.0f} ms")


if __name__ == "__main__":
    main()
