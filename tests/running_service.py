import re
import subprocess
import sys
from contextlib import contextmanager

import httpx
import pytest

from twite.base import packaged


@contextmanager
def started(*arguments, cwd=None):
    """A client of the running command. Its `log` is filled when the command has ended."""
    pytest.importorskip("fastapi", reason="needs the serve extra")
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
