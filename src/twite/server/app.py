"""The service's routes."""

import asyncio
import mimetypes
from pathlib import Path
from typing import Annotated, Any

import msgspec
from fastapi import FastAPI, HTTPException, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Receive, Scope, Send

from twite.base.release import __version__
from twite.errors import TwiteError, UsageError
from twite.kb.layout import QID_PATTERN
from twite.labelling.session import Labelling, OutOfDateError
from twite.linker import Linker
from twite.reading.parsing import parse_record
from twite.server import messages, search
from twite.server.batching import Batcher
from twite.server.guard import Guard
from twite.server.label_routes import label_routes
from twite.server.messages import LONGEST_NAME, MOST_POSTS, Refusal, documented, options_of, reply
from twite.server.nif_requests import read_documents
from twite.writing import nif

_STATIC = Path(__file__).parent / "static"
# OpenTelemetry, where a machine has it set up, would otherwise get what people search for.
_NO_TELEMETRY: Any = dict.fromkeys(("tracing", "metrics", "logs", "operation_spans", "auto_configure"), False)
_TURTLE = "application/x-turtle"
_REFUSED = (TwiteError, HTTPException, RequestValidationError, ClientDisconnect)
_MOST_NIF_AT_ONCE = 64
# Windows may have another type on record, and browsers then refuse the page's scripts.
mimetypes.add_type("text/javascript", ".js")


def make_app(
    linker: Linker, batcher: Batcher, token: str | None, labelling: Labelling | None = None
) -> ASGIApp:
    # FastAPI's own documentation pages load scripts from the network.
    app = FastAPI(
        title="Twite",
        version=__version__,
        telemetry=_NO_TELEMETRY,
        docs_url=None,
        redoc_url=None,
        lifespan=lambda _: batcher.running(),
    )
    nif_requests, one_parser = asyncio.Semaphore(_MOST_NIF_AT_ONCE), asyncio.Lock()

    @app.post("/link", **documented(messages.LinkReply, messages.LinkRequest))
    async def link(request: Request) -> Response:
        """Link posts. The reply has a record for each, in order."""
        asked = await messages.message_of(request, messages.LinkRequest)
        if len(asked.posts) > MOST_POSTS:
            raise UsageError(
                f"there are {len(asked.posts):,} posts, and the limit is {MOST_POSTS:,} at a time"
            )
        posts = [parse_record(msgspec.to_builtins(post), at) for at, post in enumerate(asked.posts, 1)]
        return reply(messages.LinkReply(await batcher.link(posts, options_of(request, asked))))

    @app.post("/nif", **documented(f"{_TURTLE} text/turtle", f"{_TURTLE} text/turtle text/plain"))
    async def link_nif(request: Request) -> Response:
        """GERBIL's protocol. If a document has spans, those are linked; if not, its names are found."""
        options, body = options_of(request), await messages.body_of(request, messages.LARGEST_NIF_BODY)
        if nif_requests.locked():
            raise HTTPException(503, "too many NIF requests are waiting; try again shortly")
        async with nif_requests, one_parser:
            posts = await asyncio.to_thread(read_documents, body)
        linked = await batcher.link([post for post in posts if not post.mentions], options)
        given = msgspec.structs.replace(options, tagger="given")
        linked += await batcher.link([post for post in posts if post.mentions], given)
        is_plain = "text/turtle" in request.headers.get("accept", "")
        turtle = nif.PREFIXES + "".join(nif.document(post.id, post) for post in linked)
        return Response(turtle, media_type=f"{'text/turtle' if is_plain else _TURTLE}; charset=utf-8")

    @app.get("/search", **documented(messages.SearchReply))
    def find(
        q: Annotated[str, Query(max_length=LONGEST_NAME)], limit: Annotated[int, Query(ge=1, le=100)] = 10
    ) -> Response:
        """The entities of a name, @handle or $ticker, then of the aliases that start with it."""
        return reply(messages.SearchReply(search.search(linker.kb, q, limit)))

    @app.get("/entity", **documented(messages.Entity, None, 404))
    def entity(
        qid: Annotated[str, Query(pattern=f"^({QID_PATTERN})?$")] = "",
        title: Annotated[str, Query(max_length=LONGEST_NAME)] = "",
    ) -> Response:
        """One entity, by its QID or else by its title."""
        found = search.look_up(linker.kb, qid, title)
        return reply(found) if found else reply(Refusal("the KB has no entity with this qid or title"), 404)

    @app.get("/healthz", **documented(messages.Health))
    async def health() -> Response:
        """Answers at once, however long the queue."""
        kb = linker.kb.manifest.build_id, len(linker.kb.entities)
        return reply(messages.Health("ok", __version__, *kb, linker.method, bool(labelling)))

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return FileResponse(_STATIC / "index.html")

    if labelling:
        app.include_router(label_routes(labelling, linker), include_in_schema=False)
    app.mount("/static", StaticFiles(directory=_STATIC))
    for error in _REFUSED:
        app.add_exception_handler(error, _refuse)
    app.openapi_schema = app.openapi() | {"components": {"schemas": messages.schemas()}}

    async def with_shortcut(scope: Scope, receive: Receive, send: Send) -> None:
        """FastAPI's layers would take half of this process's time on a request to link one post."""
        if scope.get("path") != "/link" or scope["method"] != "POST":
            return await app(scope, receive, send)
        request = Request(scope, receive)
        try:
            response = await link(request)
        except _REFUSED as error:
            response = await _refuse(request, error)
        return await response(scope, receive, send)

    return Guard(with_shortcut, token)


async def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return reply(Refusal(error.detail), error.status_code, error.headers)
    if isinstance(error, RequestValidationError):
        return reply(Refusal("; ".join(f"{each['loc'][-1]}: {each['msg']}" for each in error.errors())), 422)
    if isinstance(error, OutOfDateError):
        return reply(Refusal(str(error)), 409)
    return reply(Refusal(str(error)), 422 if isinstance(error, UsageError | ClientDisconnect) else 503)
