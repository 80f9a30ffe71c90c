import threading
import time
from http.server import ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from tests.kb_build.imitation import Handler
from twite.kb_build import fetching


@pytest.fixture
def server(monkeypatch):
    """An imitation of Wikimedia's server and of a SPARQL endpoint. Waits are recorded, and take no time."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.statuses, server.faults, server.requests, server.waits = {}, {}, [], [], []
        server.address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(fetching, "time", SimpleNamespace(**vars(time) | {"sleep": server.waits.append}))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
