"""Opening the port, and serving until Ctrl-C."""

import socket
from collections.abc import Callable
from contextlib import suppress

import uvicorn

from twite.base.processes import collect_garbage_rarely
from twite.errors import TwiteError, UsageError
from twite.labelling.session import Labelling
from twite.linker import Linker
from twite.run.recipe import Recipe
from twite.server.app import make_app
from twite.server.batching import Batcher
from twite.server.guard import is_loopback

_MOST_CONNECTIONS = 1000
_SHORTEST_TOKEN = 8


def listen(host: str, port: int, token: str | None) -> socket.socket:
    if not is_loopback(host) and not token:
        raise UsageError(f"other machines could reach {host}, so set a token with TWITE_TOKEN or --token")
    if token and not (len(token) >= _SHORTEST_TOKEN and token.isascii() and token.isprintable()):
        raise UsageError(f"the token must have at least {_SHORTEST_TOKEN} characters, all of them ASCII")
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=2048
        )
    except (OSError, UnicodeError) as error:
        reason = str(getattr(error, "strerror", error)).partition(" (")[0]
        raise TwiteError(f"cannot listen on {host}, port {port}: {reason}; try another --port") from error


def run(
    port: socket.socket,
    linker: Linker,
    recipe: Recipe,
    workers: int,
    tell: Callable[[str], None],
    token: str | None = None,
    labelling: Labelling | None = None,
) -> None:
    if not recipe.can_travel:
        raise UsageError("to serve, --entities and --model must be files, not pipes")
    app = make_app(linker, Batcher(recipe, workers), token, labelling)
    # An access log would hold the names that people search for, and tokens.
    settings = uvicorn.Config(
        app,
        access_log=False,
        log_level="error",
        ws="none",
        proxy_headers=False,
        limit_concurrency=_MOST_CONNECTIONS,
        timeout_graceful_shutdown=5,
    )
    host, number = port.getsockname()[:2]
    address = f"http://{f'[{host}]' if ':' in host else host}:{number}/"
    tell(f"{'Label' if labelling else 'Serving'} at {address} (Ctrl-C stops it)")
    collect_garbage_rarely()
    with suppress(KeyboardInterrupt):
        uvicorn.Server(settings).run([port])
