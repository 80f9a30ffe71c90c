"""A process that links for the service, and both ends of the pipe to it.

A process pool would pass each batch through two threads, which must wait for their turn.
"""

import asyncio
import os
import signal
import sys
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from functools import lru_cache

import msgspec

from twite.base.processes import collect_garbage_rarely
from twite.errors import TwiteError
from twite.linker import Linker
from twite.records import LinkedPost, Post
from twite.run.recipe import Recipe, linker_from
from twite.server.options import Options

Link = Callable[[Options, list[Post]], Awaitable[list[LinkedPost]]]
_SIZE_BYTES = 8
_REQUESTS = msgspec.msgpack.Decoder(tuple[Recipe, Options, list[Post]])
_REPLIES = msgspec.msgpack.Decoder(list[LinkedPost] | str)


@asynccontextmanager
async def worker(recipe: Recipe) -> AsyncIterator[Link]:
    """The function raises `TwiteError` if linking fails or the process has died."""
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(
        sys.executable, "-P", "-m", __name__, stdin=pipe, stdout=pipe
    )
    requests, replies = process.stdin, process.stdout
    assert requests
    assert replies

    async def link(options: Options, posts: list[Post]) -> list[LinkedPost]:
        try:
            requests.write(_framed((recipe, options, posts)))
            size = int.from_bytes(await replies.readexactly(_SIZE_BYTES))
            reply: list[LinkedPost] | str = _REPLIES.decode(await replies.readexactly(size))
        except (EOFError, OSError, RuntimeError) as error:
            raise TwiteError("a worker process died, perhaps for lack of memory") from error
        if isinstance(reply, str):
            raise TwiteError(reply)
        return reply

    try:
        yield link
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()


def _framed(message: object) -> bytes:
    packed = msgspec.msgpack.encode(message)
    return len(packed).to_bytes(_SIZE_BYTES) + packed


@lru_cache(12)
def _linker(recipe: Recipe, options: Options) -> Linker:
    return linker_from(recipe).with_options(**msgspec.structs.asdict(options))


def _main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    collect_garbage_rarely()
    if hasattr(os, "nice"):
        os.nice(10)  # the clients wait on the service's own process too
    # Whatever a library prints must not end up in the pipe.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    while size := int.from_bytes(sys.stdin.buffer.read(_SIZE_BYTES)):
        reply: list[LinkedPost] | str
        try:
            recipe, options, posts = _REQUESTS.decode(sys.stdin.buffer.read(size))
            reply = list(_linker(recipe, options).link_many(posts))
        except Exception as error:  # another error's words may quote a post
            reply = (
                str(error) if isinstance(error, TwiteError) else f"linking failed ({type(error).__name__})"
            )
        replies.write(_framed(reply))
        replies.flush()


if __name__ == "__main__":
    with suppress(BrokenPipeError):
        _main()
