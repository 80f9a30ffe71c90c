import re
import subprocess
import sys
from contextlib import contextmanager

import httpx
import pytest

from twite import packaged

pytest.importorskip("fastapi", reason="needs the serve extra")


@contextmanager
def started(*arguments, cwd=None):
    """A client of the running command. Its `log` is filled when the command has ended."""
    command = [
        sys.executable,
        "-m",
        "twite",
        *map(str, arguments),
        "--port",
        "0",
        "--kb",
        packaged.BUILTIN_KB,
    ]
    with subprocess.Popen(
        command, cwd=cwd, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        try:
            address = next(found for line in process.stdout if (found := re.search(r"http://\S+", line)))[0]
            with httpx.Client(base_url=address, timeout=60, trust_env=False) as client:
                client.process = process
                client.get("/healthz")
                yield client
        finally:
            process.terminate()
        client.log = process.stdout.read()


@pytest.fixture(scope="session")
def client():
    with started("serve", "--workers", "1") as running:
        yield running
    assert running.log == ""
