"""Who may use the service: no other web site, and beyond loopback only those who have the token."""

import hmac
import ipaddress
from functools import lru_cache
from urllib.parse import urlsplit

from fastapi import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from twite.server.messages import Refusal, reply

# The page must load before it can send the token, and holds no data.
_OPEN_PATHS = ("/", "/healthz")
_HEADERS = [
    (
        b"content-security-policy",
        b"default-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (b"cache-control", b"no-store"),
]


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


class Guard:
    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        refusal = self._refusal(Request(scope)) if scope["type"] == "http" else None
        app = reply(Refusal(refusal[1]), refusal[0]) if refusal else self._app
        await app(scope, receive, send_with_headers)

    def _refusal(self, request: Request) -> tuple[int, str] | None:
        path = request.scope["path"]
        headers = request.headers
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        # A site that points its own name at 127.0.0.1 shows in the Host. With a token it gains nothing.
        if not self._token and not _is_this_machine(host):
            return 403, "the Host is not this machine; to serve under another name, set a token"
        is_foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site") and path != "/"
        if is_foreign or (origin is not None and origin.lower().partition("://")[2] != host):
            return 403, "requests from other sites are refused"
        if self._token and path not in _OPEN_PATHS and not path.startswith("/static/"):
            scheme, _, sent = headers.get("authorization", "").partition(" ")
            sent = sent if scheme.lower() == "bearer" else request.query_params.get("token", "")
            if not hmac.compare_digest(sent.encode(), self._token.encode()):
                return 401, "the token is wrong" if sent else "send the token, as Authorization: Bearer TOKEN"
        return None


@lru_cache(16)
def _is_this_machine(host: str) -> bool:
    try:
        return "@" not in host and "/" not in host and is_loopback(urlsplit(f"//{host}").hostname or "")
    except ValueError:
        return False
