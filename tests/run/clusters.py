"""What the tests of Ray set up: posts, processes that are sure to end, and a way to wait."""

import json
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pyarrow.parquet as pq

NAMES = ["Barack Obama", "Barack", "Lionel Messi", "Liverpool and Arsenal"]


def lines_of_posts(count):
    """Padded, so that a part has few of them. None has an id, and some are broken."""
    records = (
        {"text": f"{n} days until {NAMES[n % 4]} in Paris", "lang": "en", "n": n, "padding": "x" * 1500}
        for n in range(count)
    )
    return "".join(
        json.dumps(record) + ("\nbroken\n\n" if record["n"] % 999 == 5 else "\n") for record in records
    )


def outcome(name):
    settings = json.loads(Path(f"{name}.settings.json").read_text())
    del settings["finished_at"]
    return pq.read_table(name).to_pylist(), Path(f"{name}.rejects.jsonl").read_text(), settings


def family(process):
    with suppress(psutil.Error):
        return [process, *process.children(recursive=True)]
    return []


def commands_of(process):
    found = {}
    for each in family(process):
        with suppress(psutil.Error):
            found[each] = " ".join(each.cmdline())
    return found


def held_workers(process):
    """Those that `holding/sitecustomize.py` has stopped."""
    return [each for each in family(process) if Path(f"held-{each.pid}").exists()]


def kill(process):
    for each in family(process):
        with suppress(psutil.Error):
            each.kill()
    process.wait()


@contextmanager
def running(*command, **options):
    process = psutil.Popen(list(map(str, command)), **{"stdout": subprocess.DEVNULL} | options)
    try:
        yield process
    finally:
        kill(process)


def once(condition, *needed):
    """Its first true value, which must come while the `needed` processes run."""
    deadline = time.monotonic() + 180
    while not (value := condition()):
        assert all(process.poll() is None for process in needed)
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return value
