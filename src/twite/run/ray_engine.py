"""The Ray engine: the same linker on Ray Data, fed and collected in order by this process."""

import logging
import os
import secrets
import socket
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any
from unittest import mock

import msgspec
import pyarrow as pa

from twite.base.extras import import_extra
from twite.errors import TwiteError, UsageError
from twite.records import Post
from twite.run.recipe import Recipe, link_packed

# Ray Data cannot pull from a stream, so the input goes in waves, which bounds the memory.
_BATCHES_A_WAVE_PER_CORE = 100
_MOST_BATCHES_A_WAVE = 2000
_BATCHES_A_TASK = 4
_CONNECT_SECONDS = 10
_QUIET = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_DATA_DISABLE_PROGRESS_BARS": "1",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
}


def link_on_ray(
    recipe: Recipe, address: str | None, workers: int, batches: Iterable[list[Post]]
) -> Generator[list[bytes], None, None]:
    if not recipe.can_travel:
        raise UsageError("with --engine ray, --entities and --model must be files, not pipes")
    remaining = iter(batches)
    with _connected(address, workers) as ray:
        cores = max(int(ray.cluster_resources().get("CPU", 1)), 1)
        size = min(cores * _BATCHES_A_WAVE_PER_CORE, _MOST_BATCHES_A_WAVE)
        while wave := list(map(msgspec.msgpack.encode, islice(remaining, size))):
            blocks = [
                pa.table({"place": range(at, at + len(posts)), "posts": posts})
                for at in range(0, len(wave), _BATCHES_A_TASK)
                for posts in [wave[at : at + _BATCHES_A_TASK]]
            ]
            linked = ray.data.from_arrow(blocks).map_batches(
                _link, fn_args=[recipe], batch_size=None, batch_format="pyarrow"
            )
            yield from _in_order(linked.iter_batches(batch_size=None, batch_format="pyarrow"), len(wave))


def _link(block: pa.Table, recipe: Recipe) -> pa.Table:
    """Ray runs this again if its worker dies. Our errors come back as values, with their message whole."""
    try:
        results = [msgspec.msgpack.encode(link_packed(recipe, posts)) for posts in block["posts"].to_pylist()]
    except TwiteError as error:
        results = [msgspec.msgpack.encode(str(error))] * len(block)
    return pa.table({"place": block["place"], "result": results})


def _in_order(blocks: Iterable[pa.Table], count: int) -> Iterator[list[bytes]]:
    """Each place once, whatever order the tasks end in and however often they are retried."""
    early: dict[int, bytes] = {}
    due = 0
    for block in blocks:
        early.update(zip(block["place"].to_pylist(), block["result"].to_pylist(), strict=True))
        while due in early:
            result = msgspec.msgpack.decode(early.pop(due))
            if isinstance(result, str):
                raise TwiteError(f"on a Ray worker: {result}")
            due += 1
            yield result
    if due != count:
        raise TwiteError(f"Ray returned {due} of {count} batches")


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
    import_extra("ray.data", "ray")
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
        logging.getLogger("ray.data").setLevel(logging.CRITICAL)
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
