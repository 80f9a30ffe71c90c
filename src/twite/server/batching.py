"""The queue between requests and the worker processes, which links together whatever is waiting."""

import asyncio
import math
import os
from collections import deque
from collections.abc import AsyncIterator
from concurrent.futures import Executor
from contextlib import asynccontextmanager
from functools import lru_cache
from typing import NamedTuple

import msgspec
from fastapi import HTTPException

from twite.base.processes import process_pool
from twite.errors import TwiteError
from twite.linker import Linker
from twite.linking.batch import BATCH_POSTS, batches_of
from twite.records import LinkedPost, Post
from twite.run.recipe import Recipe, linker_from
from twite.server.options import Options

MOST_QUEUED_POSTS, MOST_QUEUED_CHARACTERS = 20_000, 8_000_000
_CHARACTERS_A_BATCH = 40_000
_RETRY = {"Retry-After": "1"}
_POSTS, _LINKED = msgspec.msgpack.Decoder(list[Post]), msgspec.msgpack.Decoder(list[LinkedPost])


class _Job(NamedTuple):
    options: Options
    posts: list[Post]
    characters: int
    result: asyncio.Future[list[LinkedPost]]


class Batcher:
    """Linking runs in other processes, so this one is always free to answer."""

    def __init__(self, recipe: Recipe, workers: int) -> None:
        self._recipe, self._workers = recipe, workers
        self._jobs: deque[_Job] = deque()
        self._has_jobs = asyncio.Event()
        self._posts = self._characters = 0

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        with process_pool(self._workers) as pool:
            first = [Post("a first post, to load the models")]
            loading = (self._link(pool, Options(), first) for _ in range(self._workers))
            await asyncio.gather(*loading, return_exceptions=True)
            tasks = [asyncio.create_task(self._serve(pool)) for _ in range(self._workers)]
            try:
                yield
            finally:
                for task in tasks:
                    task.cancel()
                await asyncio.gather(*tasks, return_exceptions=True)

    async def link(self, posts: list[Post], options: Options) -> list[LinkedPost]:
        characters = sum(len(post.text) for post in posts)
        if (
            self._posts + len(posts) > MOST_QUEUED_POSTS
            or self._characters + characters > MOST_QUEUED_CHARACTERS
        ):
            raise HTTPException(503, "the queue is full; try again shortly", _RETRY)
        loop = asyncio.get_running_loop()
        batches = batches_of(posts) if self._links_apart(options) else filter(None, [posts])
        jobs = [
            _Job(options, batch, sum(len(post.text) for post in batch), loop.create_future())
            for batch in batches
        ]
        self._jobs += jobs
        self._has_jobs.set()
        self._posts += len(posts)
        self._characters += characters
        try:
            return [post for job in jobs for post in await job.result]
        finally:
            self._posts -= len(posts)
            self._characters -= characters
            for job in jobs:
                job.result.cancel()

    def _links_apart(self, options: Options) -> bool:
        return (options.method or self._recipe.config.method) != "collective"

    async def _serve(self, pool: Executor) -> None:
        """Keeps one worker busy."""
        while True:
            jobs = await self._next_jobs()
            try:
                linked = iter(
                    await self._link(pool, jobs[0].options, [post for job in jobs for post in job.posts])
                )
                for job in jobs:
                    result = [next(linked) for _ in job.posts]
                    if not job.result.done():
                        job.result.set_result(result)
            except Exception as error:  # another error's words may quote a post
                said = (
                    str(error)
                    if isinstance(error, TwiteError)
                    else f"linking failed ({type(error).__name__})"
                )
                for job in jobs:
                    if not job.result.done():
                        job.result.set_exception(HTTPException(503, said, _RETRY))

    async def _link(self, pool: Executor, options: Options, posts: list[Post]) -> list[LinkedPost]:
        reply = pool.submit(_link_packed, self._recipe, options, msgspec.msgpack.encode(posts))
        return _LINKED.decode(await asyncio.wrap_future(reply))

    async def _next_jobs(self) -> list[_Job]:
        """One client's posts never sway another's, so `collective` requests are not joined."""
        while not self._jobs:
            self._has_jobs.clear()
            await self._has_jobs.wait()
        jobs = [self._jobs.popleft()]
        # A worker that took all that is waiting would leave the others idle.
        share = min(math.ceil(self._posts / self._workers), BATCH_POSTS)
        posts, characters = len(jobs[0].posts), jobs[0].characters
        while self._jobs and self._jobs[0].options == jobs[0].options and self._links_apart(jobs[0].options):
            posts, characters = posts + len(self._jobs[0].posts), characters + self._jobs[0].characters
            if posts > share or characters > _CHARACTERS_A_BATCH:
                break
            jobs.append(self._jobs.popleft())
        return jobs


def _link_packed(recipe: Recipe, options: Options, posts: bytes) -> bytes:
    """Runs in a worker. MessagePack is several times quicker than the pool's own pickling."""
    return msgspec.msgpack.encode(list(_linker(recipe, options).link_many(_POSTS.decode(posts))))


@lru_cache(12)
def _linker(recipe: Recipe, options: Options) -> Linker:
    if hasattr(os, "nice"):
        os.nice(max(10 - os.nice(0), 0))  # the clients wait on the service's own process too
    return linker_from(recipe).with_options(**msgspec.structs.asdict(options))
