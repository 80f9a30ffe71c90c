"""The Ray engine: the same jobs as on one machine, as tasks of a Ray cluster."""

import logging
import os
import secrets
import socket
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from functools import partial
from typing import Any
from unittest import mock

from twite.base.extras import import_extra
from twite.errors import TwiteError
from twite.run.engine import Engine

_RETRIES = 5
_CONNECT_SECONDS = 10
_QUIET = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
}


class _Tasks(Executor):
    """Ray runs a task again if its worker or its node dies."""

    def __init__(self, ray: Any) -> None:
        self._remote = ray.remote(max_retries=_RETRIES)(_outcome)

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **named: Any) -> Future[Any]:
        unwrapped: Future[Any] = Future()

        def unwrap(task: Future[Any]) -> None:
            outcome = task.exception() or task.result()
            (unwrapped.set_exception if isinstance(outcome, BaseException) else unwrapped.set_result)(outcome)

        self._remote.remote(partial(function, *arguments, **named)).future().add_done_callback(unwrap)
        return unwrapped


def _outcome(job: Callable[[], object]) -> object:
    """Twite's errors come back as values, since Ray would bury their message in a traceback."""
    try:
        return job()
    except TwiteError as error:
        return error


@contextmanager
def ray_engine(address: str | None, workers: int) -> Iterator[Engine]:
    with _connected(address, workers) as ray:
        yield Engine(_Tasks(ray), max(int(ray.cluster_resources().get("CPU", 1)), 1))


@contextmanager
def _connected(address: str | None, workers: int) -> Iterator[Any]:
    # Ray reads these as it is imported, and its processes inherit them.
    os.environ.update(_QUIET)
    if address is None:
        # Despite its name, the first holds every socket to loopback on any system.
        os.environ.update(
            RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0", RAY_AUTH_MODE="token", RAY_AUTH_TOKEN=secrets.token_hex(32)
        )
    ray = import_extra("ray", "ray")
    quiet = {"logging_level": logging.ERROR, "log_to_driver": False}
    try:
        if address is None:
            # Ray's API server asks cloud metadata addresses where it is, even with usage reporting off.
            with mock.patch("ray._private.node.Node.start_api_server"):
                ray.init(
                    "local",
                    num_cpus=workers,
                    num_gpus=0,
                    resources={"TPU": 0},
                    include_dashboard=False,
                    **quiet,
                )
        else:
            _check_reachable(address)
            ray.init(address, **quiet)
        yield ray
    except (ConnectionError, ray.exceptions.RayError) as error:
        raise TwiteError(f"Ray failed: {str(error).strip().splitlines()[-1]}") from error
    finally:
        ray.shutdown()


def _check_reachable(address: str) -> None:
    """Ray itself would keep trying for many minutes."""
    host, _, port = address.rpartition(":")
    try:
        if address != "auto":
            socket.create_connection((host.strip("[]"), int(port)), _CONNECT_SECONDS).close()
    except (OSError, ValueError, OverflowError) as error:
        raise TwiteError(
            f"no Ray cluster answers at {address}; give its HOST:PORT, or auto on one of its nodes"
        ) from error
