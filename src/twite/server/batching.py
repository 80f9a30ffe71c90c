"""The queue between requests and the worker processes, which links together whatever is waiting."""

import asyncio
import math
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import NamedTuple

from fastapi import HTTPException

from twite.errors import TwiteError
from twite.linking.batch import BATCH_POSTS, batches_of
from twite.records import LinkedPost, Post
from twite.run.recipe import Recipe
from twite.server.options import Options
from twite.server.worker import worker

MOST_QUEUED_POSTS, MOST_QUEUED_CHARACTERS = 20_000, 8_000_000
_CHARACTERS_A_BATCH = 40_000
_RETRY = {"Retry-After": "1"}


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
        ready = [asyncio.Event() for _ in range(self._workers)]
        tasks = [asyncio.create_task(self._serve(each)) for each in ready]
        try:
            for each in ready:
                await each.wait()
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
        return (options.method or self._recipe.method) != "collective"

    async def _serve(self, ready: asyncio.Event) -> None:
        """Feeds one worker, and replaces it if it dies."""
        while True:
            jobs: list[_Job] = []
            try:
                async with worker(self._recipe) as link:
                    await link(Options(), [Post("a first post, to load the models")])
                    ready.set()
                    while True:
                        jobs = await self._next_jobs()
                        linked = iter(
                            await link(jobs[0].options, [post for job in jobs for post in job.posts])
                        )
                        for job in jobs:
                            result = [next(linked) for _ in job.posts]
                            if not job.result.done():
                                job.result.set_result(result)
            except (TwiteError, OSError) as error:
                # A worker that cannot start must not leave requests waiting for ever.
                for job in jobs or [self._jobs.popleft() for _ in range(len(self._jobs))]:
                    if not job.result.done():
                        job.result.set_exception(HTTPException(503, str(error), _RETRY))
                ready.set()
                await asyncio.sleep(0.5)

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
