"""The pool of worker processes, which links posts for the command and the service, and parses dumps."""

import gc
import multiprocessing
import os
import signal
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Any, TypeVar

from twite.errors import TwiteError

Returned = TypeVar("Returned")
_MOST_DEFAULT_WORKERS = 8
# Spawned, not forked: a fork copies the locks of whatever threads the libraries have started.
_SPAWN = multiprocessing.get_context("spawn")


def default_workers(tagger: str = "") -> int:
    if tagger.startswith("hf:"):
        return 1  # PyTorch uses every core by itself
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, _MOST_DEFAULT_WORKERS)


def collect_garbage_rarely() -> None:
    """A batch makes many small objects and no cycles, so the default collector only costs time."""
    gc.set_threshold(100_000)


class _Pool(Executor):
    """Each worker has a pipe of its own, and a thread here that waits on it.

    In `ProcessPoolExecutor` they share one, so a worker that dies or is killed breaks or hangs the rest.
    """

    def __init__(self, workers: int) -> None:
        self._threads = ThreadPoolExecutor(workers)
        self._own = threading.local()
        self._processes: list[BaseProcess] = []
        self._starting, self._is_closed = threading.Lock(), False

    def submit(self, function: Callable[..., Returned], /, *arguments: Any, **named: Any) -> Future[Returned]:
        return self._threads.submit(self._call, function, arguments, named)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = True) -> None:
        with self._starting:
            self._is_closed = True
        for process in self._processes:
            process.kill()
        self._threads.shutdown(cancel_futures=True)
        for process in self._processes:
            process.join()

    def _call(self, function: object, *arguments: object) -> Any:
        own = self._own
        if not getattr(own, "pipe", None):
            own.pipe, own.function = self._start(), None
        try:
            # The function may hold much, so the worker keeps the last one.
            own.pipe.send((None if function is own.function else function, *arguments))
            own.function = function
            result, error = own.pipe.recv()
        except (EOFError, OSError) as loss:
            own.pipe = None
            raise TwiteError(
                "a worker process died, perhaps for lack of memory; try fewer --workers"
            ) from loss
        if error:
            raise error
        return result

    def _start(self) -> Connection:
        with self._starting:
            if self._is_closed:
                raise TwiteError("the workers have been stopped")
            pipe, other_end = _SPAWN.Pipe()
            process = _SPAWN.Process(target=_work, args=(other_end,), daemon=True)
            process.start()
            self._processes.append(process)
        other_end.close()
        return pipe


def process_pool(workers: int) -> Executor:
    """Workers start when needed, and one that dies fails only its own job. Leaving its `with` kills them."""
    return _Pool(workers)


def _work(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    collect_garbage_rarely()
    threading.Thread(target=_end_with_parent, daemon=True).start()
    function: Any = None
    with suppress(EOFError, OSError):
        while True:
            sent, arguments, named = pipe.recv()
            function = sent or function
            try:
                reply: tuple[object, Exception | None] = function(*arguments, **named), None
            except Exception as error:
                error.add_note(f"In a worker:\n{traceback.format_exc()}")
                reply = None, error
            pipe.send(reply)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        wait([parent.sentinel])
        os._exit(1)
