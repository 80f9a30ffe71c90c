"""What requests and replies hold, their limits, and how the OpenAPI schema describes them."""

from collections.abc import Mapping
from typing import Annotated, Any, TypeVar

import msgspec
from fastapi import HTTPException, Request, Response
from msgspec import Meta

from twite.records import LONGEST_POST, EntityType, LinkedPost, Span
from twite.server.options import Options

LARGEST_BODY, LARGEST_NIF_BODY = 4_000_000, 1_000_000
MOST_POSTS, LONGEST_NAME = 1000, 500
_REFUSALS = {
    401: "The token is missing or wrong",
    403: "The Host or the Origin is another site's",
    413: "The body is too large",
    422: "The request is malformed, or past a limit",
    503: "The queue is full, or a worker died; try again",
}
Message = TypeVar("Message")


# These limits only describe. They are checked after parsing, so that a refusal is in plain words.
class PostToLink(msgspec.Struct, omit_defaults=True):
    text: Annotated[str, Meta(extra_json_schema={"maxLength": LONGEST_POST})]
    id: str | int | None = None
    author: str | int | None = None
    created_at: str | int | float | None = None
    lang: str | None = None
    mentions: list[Span] | None = None
    display_names: dict[str, str] | None = None
    source_platform: str | None = None


class LinkRequest(Options, frozen=True):
    posts: Annotated[list[PostToLink], Meta(extra_json_schema={"maxItems": MOST_POSTS})]


class LinkReply(msgspec.Struct):
    posts: list[LinkedPost]


class Entity(msgspec.Struct):
    title: str | None
    qid: str | None
    url: str | None
    type: EntityType | None = None
    kind: str | None = None
    lat: float | None = None
    lon: float | None = None
    entity_id: str | None = None
    description: str | None = None
    in_kb: bool = True


class SearchReply(msgspec.Struct):
    entities: list[Entity]


class Health(msgspec.Struct):
    status: str
    version: str
    kb_build_id: str
    kb_entities: int
    method: str
    labelling: bool


class Refusal(msgspec.Struct):
    detail: str


def reply(message: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(msgspec.json.encode(message), status, headers, "application/json")


async def body_of(request: Request, largest: int = LARGEST_BODY) -> bytes:
    too_large = HTTPException(413, f"this is too much text at a time; the limit is {largest // 1_000_000} MB")
    if int(request.headers.get("content-length", 0)) > largest:
        raise too_large
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > largest:
            raise too_large
    return bytes(body).removeprefix(b"\xef\xbb\xbf")


async def message_of(request: Request, type_: type[Message]) -> Message:
    try:
        return msgspec.json.decode(await body_of(request), type=type_)
    except (msgspec.MsgspecError, ValueError, RecursionError) as error:
        raise HTTPException(422, str(error)) from error


def options_of(request: Request, body: Options | None = None) -> Options:
    """Those of the body, else those of the query."""
    query = request.query_params.items() if request.scope["query_string"] else ()
    chosen = {name: value for name, value in query if name != "token"}
    chosen |= {
        name: value for name in Options.__struct_fields__ if (value := getattr(body, name, None)) is not None
    }
    try:
        return msgspec.convert(chosen, Options, strict=False)
    except msgspec.ValidationError as error:
        raise HTTPException(422, str(error)) from error


def documented(replies: type | str, takes: type | str | None = None, *also: int) -> dict[str, Any]:
    """A route's part of the schema. A string lists media types, and a class is JSON."""

    def content(shape: type | str) -> dict[str, Any]:
        if isinstance(shape, str):
            return {media: {"schema": {"type": "string"}} for media in shape.split()}
        return {"application/json": {"schema": {"$ref": f"#/components/schemas/{shape.__name__}"}}}

    reasons = _REFUSALS | dict.fromkeys(also, "There is none")
    responses = {
        status: {"description": reason, "content": content(Refusal)} for status, reason in reasons.items()
    }
    extra: dict[str, Any] = {}
    if takes:
        shapes = schemas()["Options"]["properties"]
        extra["requestBody"] = {"required": True, "content": content(takes)}
        extra["parameters"] = [
            {"name": name, "in": "query", "schema": shape["anyOf"][0]} for name, shape in shapes.items()
        ]
    return {
        "response_class": Response,
        "responses": {200: {"content": content(replies)}, **responses},
        "openapi_extra": extra,
    }


def schemas() -> dict[str, Any]:
    messages = (Options, LinkRequest, LinkReply, SearchReply, Health, Refusal)
    found: dict[str, Any] = msgspec.json.schema_components(
        messages, ref_template="#/components/schemas/{name}"
    )[1]
    for name in ("kept", "row", "file"):  # only posts from files have these
        del found["LinkedPost"]["properties"][name]
    return found
