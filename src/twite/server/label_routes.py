"""The routes that only the labelling page uses."""

import zlib
from typing import Any

import msgspec
from fastapi import APIRouter, HTTPException, Request, Response

from twite.labelling.session import Labelling, Review
from twite.server.batching import Batcher
from twite.server.messages import message_of, reply
from twite.server.options import Options


class _Decision(Review):
    """`seen` tells what the page showed, which another tab or another run may have changed since."""

    seen: int


def label_routes(labelling: Labelling, batcher: Batcher) -> APIRouter:
    router = APIRouter(prefix="/label")

    def checked(place: int) -> int:
        if not 0 <= place < len(labelling.posts):
            raise HTTPException(404, "there is no such post")
        return place

    def state_of(place: int) -> int:
        return zlib.crc32(msgspec.json.encode((labelling.posts[place].text, labelling.review(place))))

    async def shown(place: int) -> Response:
        post, review = labelling.posts[place], labelling.review(place)
        seen = state_of(place)
        mentions: list[Any] | None = review.mentions
        if mentions is None:
            mentions = (await batcher.link([post], Options()))[0].mentions
        about = {"place": place, "seen": seen, "status": review.status, "progress": labelling.progress()}
        return reply(msgspec.to_builtins(post) | about | {"mentions": mentions})

    @router.get("")
    async def resume() -> Response:
        first_open = labelling.progress()["first_open"]
        return await shown(len(labelling.posts) - 1 if first_open is None else first_open)

    @router.get("/posts/{place}")
    async def show(place: int) -> Response:
        return await shown(checked(place))

    @router.put("/posts/{place}")
    async def decide(place: int, request: Request) -> Response:
        decision = await message_of(request, _Decision)
        if decision.seen != state_of(checked(place)):
            raise HTTPException(409, "the page is out of date; reload it")
        labelling.decide(place, decision)
        return await shown(place)

    @router.post("/undo")
    async def undo() -> Response:
        if (place := labelling.undo()) is None:
            raise HTTPException(409, "there is nothing to undo")
        return await shown(place)

    return router
