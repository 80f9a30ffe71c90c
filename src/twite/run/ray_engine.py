"""The Ray engine: the same jobs as on one machine, as tasks of a Ray cluster."""

import logging
import os
import secrets
import socket
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager, suppress
from typing import Any
from unittest import mock

from twite.base.extras import import_extra
from twite.base.processes import collect_garbage_rarely
from twite.errors import TwiteError
from twite.run.buckets import PLACE_VARIABLES
from twite.run.cutting import CannotCutError
from twite.run.engine import Engine

_CHECKED_RELEASE = "2.61"
_RETRIES = 5
_CONNECT_SECONDS = 10
_QUIET = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
    # Despite its name, this holds a local Ray to loopback on any system. It also keeps Ray from aiming a
    # socket at a public DNS server to learn this machine's address.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
}


class _Tasks(Executor):
    """Ray runs a task again if its worker or its node dies."""

    def __init__(self, ray: Any) -> None:
        self._put, self._remote = ray.put, ray.remote(max_retries=_RETRIES)(_outcome)
        self._surroundings = os.getcwd(), {name: os.environ.get(name) for name in PLACE_VARIABLES}
        self._last: tuple[object, object] = None, None

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **named: Any) -> Future[Any]:
        unwrapped: Future[Any] = Future()

        def unwrap(task: Future[Any]) -> None:
            outcome = task.exception() or task.result()
            (unwrapped.set_exception if isinstance(outcome, BaseException) else unwrapped.set_result)(outcome)

        # The function may hold much, so it goes to each node only once.
        if function is not self._last[0]:
            self._last = function, self._put(function)
        task = self._remote.remote(self._last[1], arguments, *self._surroundings)
        task.future().add_done_callback(unwrap)
        return unwrapped


def _outcome(
    function: Callable[..., object], arguments: tuple[object, ...], folder: str, place: dict[str, str | None]
) -> object:
    """Expected errors come back as values, since Ray would bury their message in a traceback."""
    collect_garbage_rarely()
    with suppress(OSError):
        os.chdir(folder)
    for name, value in place.items():
        os.environ.update({name: value}) if value else os.environ.pop(name, None)
    try:
        return function(*arguments)
    except (CannotCutError, OSError) as error:
        return error
    except TwiteError as error:
        return TwiteError(f"on a Ray worker: {error}")


@contextmanager
def ray_engine(address: str | None, workers: int) -> Iterator[Engine]:
    # Ray reads these as it is imported, and its processes inherit them.
    os.environ.update(_QUIET)
    if address is None:
        os.environ.update(RAY_AUTH_MODE="token", RAY_AUTH_TOKEN=secrets.token_hex(32))
    ray = import_extra("ray", "ray")
    quiet = {"logging_level": logging.ERROR, "log_to_driver": False}
    try:
        if address is None:
            _start_locally(ray, workers, quiet)
        else:
            _check_reachable(address)
            ray.init(address, **quiet)
        yield Engine(_Tasks(ray), max(int(ray.cluster_resources().get("CPU", 1)), 1))
    except (ConnectionError, ray.exceptions.RayError) as error:
        raise TwiteError(f"Ray failed: {str(error).strip().splitlines()[-1]}") from error
    finally:
        ray.shutdown()


def _start_locally(ray: Any, workers: int, quiet: dict[str, Any]) -> None:
    if not ray.__version__.startswith(f"{_CHECKED_RELEASE}."):
        raise TwiteError(
            f"Twite starts only Ray {_CHECKED_RELEASE}, which it can keep off the network, and this is "
            f"{ray.__version__}; install that, or start Ray yourself and pass --address"
        )
    # Ray's API server asks cloud metadata addresses where it is. It starts even with the dashboard and
    # usage reporting off, and no public setting stops it. A count of 0 TPUs saves another such question.
    with mock.patch("ray._private.node.Node.start_api_server"):
        try:
            ray.init(
                "local", num_cpus=workers, num_gpus=0, resources={"TPU": 0}, include_dashboard=False, **quiet
            )
        except Exception as error:  # on a busy machine, Ray gives up with a bare Exception
            raise TwiteError(f"Ray did not start: {error}") from error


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
