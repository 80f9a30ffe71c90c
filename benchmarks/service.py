"""The throughput of `twite serve` under 32 clients that send one post each, against that of `twite link`.

python -m benchmarks.service
"""

import asyncio
import json
import re
import subprocess
import sys
import time
from collections import Counter

import numpy as np
import uvloop

from benchmarks.long_runs import distinct_posts
from benchmarks.running import print_markdown, run_twite
from training.paths import SAMPLE_KB, WORK

CLIENTS, POSTS = 32, 50_000


def request(path: str, body: bytes = b"") -> bytes:
    head = f"{'POST' if body else 'GET'} {path} HTTP/1.1\r\nHost: localhost\r\n"
    head += f"Content-Length: {len(body)}\r\n\r\n"
    return head.encode() + body


async def client(port: int, requests, pause: float = 0) -> list[tuple[int, float]]:
    """On bare sockets, since the clients share the cores with the service."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    replies = []
    for each in requests:
        began = time.perf_counter()
        writer.write(each)
        head = await reader.readuntil(b"\r\n\r\n")
        await reader.readexactly(int(re.search(rb"content-length: (\d+)", head)[1]))
        replies.append((int(head[9:12]), time.perf_counter() - began))
        if pause:
            await asyncio.sleep(pause)
    writer.close()
    return replies


async def load(port: int, texts: list[str]):
    await client(port, [request("/healthz")])
    requests = iter([request("/link", json.dumps({"posts": [{"text": text}]}).encode()) for text in texts])
    began = time.perf_counter()
    linking = asyncio.gather(*(client(port, requests) for _ in range(CLIENTS)))
    checks = await client(port, iter(lambda: not linking.done() and request("/healthz"), False), 0.1)
    return time.perf_counter() - began, [reply for each in await linking for reply in each], checks


def main() -> None:
    texts = [post["text"] for post in distinct_posts(POSTS)]
    (WORK / "service.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    linking = run_twite("link", WORK / "service.jsonl", "--kb", SAMPLE_KB).seconds
    command = [sys.executable, "-m", "twite", "serve", "--port", "0", "--kb", SAMPLE_KB]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as service:
        try:
            serving, replies, checks = uvloop.run(
                load(int(re.search(r":(\d+)/", service.stderr.readline())[1]), texts)
            )
        finally:
            service.terminate()
    waits = 1000 * np.array([seconds for _, seconds in replies])
    rows = [
        ("`twite link`, posts a second", f"{POSTS / linking:,.0f}"),
        ("`twite serve`, posts a second", f"{POSTS / serving:,.0f}"),
        ("Ratio", f"{linking / serving:.2f}"),
        ("Statuses", dict(Counter(status for status, _ in replies + checks))),
        (
            "A request's time in ms: median, 99th percentile",
            f"{np.median(waits):.0f}, {np.percentile(waits, 99):.0f}",
        ),
        ("The slowest health check, ms", f"{1000 * max(seconds for _, seconds in checks):.0f}"),
    ]
    print_markdown("The service", ("", ""), rows)


if __name__ == "__main__":
    main()
