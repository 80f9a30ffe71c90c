"""Worker processes that never outlive their parent."""

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from multiprocessing.connection import wait

from twite.errors import TwiteError

_MOST_DEFAULT_WORKERS = 8


def default_workers(tagger: str = "") -> int:
    if tagger.startswith("hf:"):
        return 1  # PyTorch uses every core by itself
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, _MOST_DEFAULT_WORKERS)


def collect_garbage_rarely() -> None:
    """A batch makes many small objects and no cycles, so the default collector only costs time."""
    gc.set_threshold(100_000)


@contextmanager
def process_pool(workers: int, *, long_jobs: bool = False) -> Iterator[ProcessPoolExecutor]:
    """Leaving the block waits for running jobs or, for `long_jobs`, kills them.

    Those must return little: a worker that is killed halfway through a large result hangs the pool.
    """
    earlier = set(multiprocessing.active_children())
    # Spawned, not forked: a fork copies the locks of whatever threads the libraries have started.
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start)
    try:
        yield pool
    except BrokenProcessPool as error:
        raise TwiteError("a worker process died, perhaps for lack of memory; try fewer --workers") from error
    finally:
        for worker in set(multiprocessing.active_children()) - earlier if long_jobs else ():
            worker.kill()
        pool.shutdown(cancel_futures=True)


def _start() -> None:
    collect_garbage_rarely()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        wait([parent.sentinel])
        os._exit(1)
