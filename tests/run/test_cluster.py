"""Two Ray nodes, each in a network namespace that reaches nothing but the other."""

import os
import secrets
import shutil
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.run.clusters import commands_of, held_workers, kill, lines_of_posts, once, outcome, running

pytest.importorskip("ray", reason="needs the ray extra")
HEAD, OTHER, PORT = "10.77.0.1", "10.77.0.2", 6379


@pytest.fixture
def namespaces():
    """For each, the words that run a command in it."""
    if not all(map(shutil.which, ("unshare", "nsenter", "ip"))):
        pytest.skip("needs Linux's unshare, nsenter and ip")
    if subprocess.run(
        ["unshare", "--net", "ip", "link", "add", "type", "veth"], capture_output=True
    ).returncode:
        pytest.skip("needs root, to make network namespaces and join them")
    with ExitStack() as stack:
        holding = ("unshare", "--net", "sh", "-c", "echo; exec sleep 3600")
        holders = [stack.enter_context(running(*holding, stdout=subprocess.PIPE)) for _ in range(2)]
        for holder in holders:
            with holder.stdout:
                holder.stdout.readline()
        inside = [["nsenter", f"--net=/proc/{holder.pid}/ns/net"] for holder in holders]
        pair = f"ip link add wire0 type veth peer name wire1 netns {holders[1].pid}"
        subprocess.run([*inside[0], *pair.split()], check=True)
        for number, address in enumerate((HEAD, OTHER)):
            for step in (
                f"addr add {address}/24 dev wire{number}",
                f"link set wire{number} up",
                "link set lo up",
            ):
                subprocess.run([*inside[number], "ip", *step.split()], check=True)
        yield inside


def test_every_post_is_there_once_after_a_worker_a_node_and_the_driver_are_killed(namespaces, link):
    Path("in.jsonl").write_text(lines_of_posts(12_000))
    environment = os.environ | {
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_AUTH_MODE": "token",
        "RAY_AUTH_TOKEN": secrets.token_hex(32),
        "RAY_health_check_period_ms": "500",
        # Ray would lower its workers' priority, and other tests would starve them.
        "RAY_worker_niceness": "0",
        # Linking is so quick that the run could otherwise end before the kills.
        "PYTHONPATH": str(Path(__file__).with_name("holding")),
    }
    node = [sys.executable, Path(__file__).with_name("ray_node.py")]
    small = ["--num-cpus=1", "--object-store-memory=100000000"]
    driver = [*namespaces[0], sys.executable, "-m", "twite", "link", "in.jsonl", "-o", "parts", "--keep", "n"]
    driver += ["--engine", "ray", "--address", f"{HEAD}:{PORT}"]

    def parts():
        return len(list(Path("parts.unfinished/parts").glob("part-*")))

    def has_workers(process):
        return any("raylet/raylet" in command for command in commands_of(process).values())

    with ExitStack() as stack:

        def start(*command):
            return stack.enter_context(running(*command, env=environment))

        # Short, since the paths of Ray's sockets must be.
        scratch = stack.enter_context(tempfile.TemporaryDirectory())
        heading = ["--head", f"--port={PORT}", "--no-monitor", f"--temp-dir={scratch}"]
        head = start(*namespaces[0], *node, HEAD, *small, *heading)
        once(lambda: has_workers(head), head)
        other = start(*namespaces[1], *node, OTHER, *small, f"--address={HEAD}:{PORT}")
        once(lambda: has_workers(other), head, other)
        early, late = Path("hold-3"), Path("hold-40")
        early.touch()
        late.touch()
        run = start(*driver)

        killed = once(lambda: held_workers(other), run)[0]
        killed.kill()
        once(lambda: set(held_workers(other)) - {killed}, run)
        assert not any("dashboard/dashboard.py" in command for command in commands_of(head).values())
        kill(other)
        early.unlink()
        once(lambda: parts() >= 30 and Path("parts.unfinished/state.json").exists(), run)
        kill(run)
        assert not Path("parts").exists()
        late.unlink()
        resumed = subprocess.run(driver, env=environment, capture_output=True, text=True, timeout=300)
        assert (resumed.returncode, "Going on after" in resumed.stderr) == (3, True), resumed.stderr

    link("in.jsonl", "-o", "local.parquet", "--keep", "n", "--workers", "1", status=3)
    assert [row["n"] for row in outcome("parts")[0]] == list(map(str, range(12_000)))
    assert outcome("parts") == outcome("local.parquet")
