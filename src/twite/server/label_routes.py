"""The routes that only the labelling page uses. Each request names its browser tab, for undo and redo."""

import asyncio
from typing import Annotated, Any

import msgspec
from fastapi import APIRouter, HTTPException, Query, Request, Response

from twite.labelling.history import Direction
from twite.labelling.journal import Review
from twite.labelling.session import Labelling
from twite.linker import Linker
from twite.server.messages import message_of, reply

Tab = Annotated[str, Query(max_length=64)]


class _Decision(Review):
    """`seen` is the revision that the page showed, which another tab or an editor may have changed since."""

    seen: int


class _Reversal(msgspec.Struct):
    step: int | None = None


def label_routes(labelling: Labelling, linker: Linker) -> APIRouter:
    """All are `async`, so they share a thread, and nothing comes between a check and its write."""
    router = APIRouter(prefix="/label")

    def checked(place: int) -> int:
        if not 0 <= place < len(labelling.posts):
            raise HTTPException(404, "there is no such post")
        return place

    def described(place: int, tab: str) -> dict[str, Any]:
        post, review = labelling.posts[place], labelling.review(place)
        return {
            **{name: getattr(post, name) for name in ("id", "text", "author", "created_at")},
            "place": place,
            "seen": labelling.revision(place),
            "status": review.status,
            "mentions": review.mentions,
            "progress": labelling.progress(place),
            "undo": labelling.next_step("undo", tab),
            "redo": labelling.next_step("redo", tab),
        }

    @router.get("")
    async def resume(tab: Tab = "") -> Response:
        first_open = labelling.progress().next_open
        return await show(len(labelling.posts) - 1 if first_open is None else first_open, tab)

    @router.get("/posts/{place}")
    async def show(place: int, tab: Tab = "") -> Response:
        shown = described(checked(place), tab)
        if shown["mentions"] is None:
            shown["mentions"] = (await asyncio.to_thread(linker.link, labelling.posts[place])).mentions
        return reply(shown)

    # These two link nothing, so that a refusal always means that nothing was saved.
    @router.put("/posts/{place}")
    async def decide(place: int, request: Request, tab: Tab = "") -> Response:
        decision = await message_of(request, _Decision)
        labelling.decide(checked(place), decision, decision.seen, tab)
        return reply(described(place, tab))

    @router.post("/{direction}")
    async def reverse(direction: Direction, request: Request, tab: Tab = "") -> Response:
        offered = await message_of(request, _Reversal)
        return reply({"place": labelling.reverse(direction, offered.step, tab)})

    return router
