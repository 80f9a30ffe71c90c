"""Running `twite` as a user would, and measuring the run."""

import os
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

_POLL_SECONDS = 0.01


class Run(NamedTuple):
    seconds: float
    peak_megabytes: float
    peak_unmapped_megabytes: float
    cpu_seconds: float  # user and system, of all processes
    first_cpu_seconds: float  # of the first process alone


def run_twite(*arguments: object) -> Run:
    """Memory is that of the first process, read from /proc, so this needs Linux."""
    command = [sys.executable, "-m", "twite", *map(str, arguments)]
    began, peak, unmapped = time.perf_counter(), 0.0, 0.0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while not os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT):
            status = Path(f"/proc/{process.pid}/status").read_text()
            if "RssAnon:" in status:
                # Not the exit status's peak, which counts this process's memory from before the fork.
                peak = int(status.split("VmHWM:")[1].split()[0]) / 1024
                unmapped = max(unmapped, int(status.split("RssAnon:")[1].split()[0]) / 1024)
            time.sleep(_POLL_SECONDS)
        ticks = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()[11:15]
        times = [int(each) / os.sysconf("SC_CLK_TCK") for each in ticks]
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return Run(time.perf_counter() - began, peak, unmapped, sum(times), sum(times[:2]))


def print_markdown(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n{title}\n\n| {' | '.join(header)} |\n" + "| --- " * len(header) + "|")
    for row in rows:
        cells = (f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)
