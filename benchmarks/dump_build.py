"""The time of a whole build from a dump, over that of `bzip2 -dc`, at two sizes.

python -m benchmarks.dump_build
"""

import bz2
import re
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.running import print_markdown, run_twite
from training.paths import SHARED, WORK

BENCH = SHARED / "dumps/bench/benchwiki-pages-articles-multistream.xml.bz2"
LARGER = WORK / "ten-times" / "pages.xml.bz2"
COPIES, PAGES_A_STREAM = 10, 100


def write_larger_dump() -> None:
    """Each copy has its own titles and ids, and its links lead to its own pages."""
    header, *pages = re.split(
        rb"(?=  <page>)", bz2.decompress(BENCH.read_bytes()).replace(b"</mediawiki>", b"")
    )

    def stream(job: tuple[int, int]) -> bytes:
        copy, start = job
        text = b"".join(pages[start : start + PAGES_A_STREAM])
        prefix = b"\\g<0>%c%d " % (b"ABCDEFGHIJ"[copy], copy)
        text = re.sub(rb'<title>|<redirect title="|\[\[(?![^\[\]|]*:)', prefix, text)
        return bz2.compress(text.replace(b"<id>", b"<id>%d00" % (copy + 1)))

    LARGER.parent.mkdir(parents=True, exist_ok=True)
    jobs = [(copy, start) for copy in range(COPIES) for start in range(0, len(pages), PAGES_A_STREAM)]
    with ThreadPoolExecutor(2) as pool:
        LARGER.write_bytes(
            b"".join([bz2.compress(header), *pool.map(stream, jobs), bz2.compress(b"</mediawiki>\n")])
        )


def measure(dump: Path) -> list[object]:
    began = time.perf_counter()
    subprocess.run(["bzip2", "-dc", dump], stdout=subprocess.DEVNULL, check=True)
    yardstick = time.perf_counter() - began
    with tempfile.TemporaryDirectory() as folder:
        run = run_twite("kb", "build", "--dumps", dump.parent, "--out", Path(folder) / "kb", "--workers", 2)
    return [
        f"{dump.stat().st_size / 1e6:.0f} MB",
        yardstick,
        run.seconds,
        run.seconds / yardstick,
        f"{run.peak_megabytes:.0f}",
    ]


def main() -> None:
    if not LARGER.exists():
        write_larger_dump()
    print_markdown(
        "Builds",
        ("Dump", "`bzip2 -dc`, s", "Build, s", "Ratio", "Peak memory, MB"),
        map(measure, (BENCH, LARGER)),
    )


if __name__ == "__main__":
    main()
