"""One service for the tests of the pages. It runs in this process, so that a test can slow or break it."""

import asyncio
import re
import socket
import threading
from contextlib import ExitStack

import pytest
import uvicorn
from starlette.responses import PlainTextResponse

from twite.labelling.sample import choose_posts
from twite.labelling.session import open_labelling
from twite.records import Post
from twite.server.app import make_app


class InProcessBatcher:
    def __init__(self, linker):
        self._linker, self._by_options = linker, {}

    async def link(self, posts, options):
        if options not in self._by_options:
            given = {name: getattr(options, name) for name in options.__struct_fields__}
            self._by_options[options] = self._linker.with_options(**given)
        return list(self._by_options[options].link_many(posts))


class Service:
    """`held`, `broken` and `unanswered` are patterns for requests, such as "PUT /label"."""

    def __init__(self, linker, address):
        self.linker, self.address, self.batcher = linker, address, InProcessBatcher(linker)
        self.start()

    def start(self, token=None, labelling=None):
        self.held = self.broken = self.unanswered = None
        self.app = make_app(self.linker, self.batcher, token, labelling)

    async def __call__(self, scope, receive, send):
        def matches(pattern):
            return pattern and re.match(pattern, f"{scope['method']} {scope['path']}")

        app = self.app
        while matches(self.held):
            await asyncio.sleep(0.01)
        if matches(self.unanswered):
            await app(scope, receive, lambda _: asyncio.sleep(0))
        if matches(self.broken) or matches(self.unanswered):
            app = PlainTextResponse("", 502)
        await app(scope, receive, send)


@pytest.fixture(scope="session")
def running_service(linker):
    with socket.create_server(("127.0.0.1", 0)) as port:
        service = Service(linker, f"http://127.0.0.1:{port.getsockname()[1]}/")
        server = uvicorn.Server(uvicorn.Config(service, lifespan="off", log_config=None, ws="none"))
        thread = threading.Thread(target=server.run, args=([port],))
        thread.start()
        yield service
        server.should_exit = True
        thread.join()


@pytest.fixture
def service(running_service):
    yield running_service
    running_service.start()


@pytest.fixture
def gold(tmp_path):
    return tmp_path / "gold.jsonl"


@pytest.fixture
def labelling(service, gold):
    """Starts the service on these texts."""
    with ExitStack() as stack:

        def start(texts):
            posts = [Post(text, str(number)) for number, text in enumerate(texts, 1)]
            opened = stack.enter_context(open_labelling(choose_posts(posts), gold))
            service.start(labelling=opened)
            return opened

        yield start
