import ipaddress
import socket
import subprocess
import time
from contextlib import suppress

import psutil
import pyarrow.parquet as pq
import pytest

from tests.run.test_long_runs import command

pytest.importorskip("ray", reason="needs the ray extra")


def look(run):
    """The addresses that the run's processes use, their commands, and the workers that are linking."""
    addresses, commands, busy = set(), set(), []
    with suppress(psutil.Error):
        for process in [run, *run.children(recursive=True)]:
            with suppress(psutil.Error):
                addresses |= {
                    end.ip for each in process.net_connections() for end in (each.laddr, each.raddr) if end
                }
                commands.add(line := " ".join(process.cmdline()))
                busy += [process] * line.startswith("ray::_outcome")
    return addresses, commands, busy


def test_a_local_ray_stays_on_loopback_and_outlives_a_killed_worker(twite, tmp_path):
    (tmp_path / "in.txt").write_text(
        "".join(f"Liverpool beat Arsenal {n} times in Paris\n" for n in range(9000))
    )
    run = psutil.Popen(
        command("in.txt", "-o", "parts", "--engine", "ray", "--workers", "2"),
        cwd=tmp_path,
        stderr=subprocess.DEVNULL,
    )
    addresses, commands, killed = set(), set(), False
    while run.poll() is None:
        seen, running, busy = look(run)
        addresses |= seen
        commands |= running
        if busy and not killed and (tmp_path / "parts.unfinished" / "state.json").exists():
            busy[0].kill()
            killed = True
        time.sleep(0.1)
    assert (run.returncode, killed) == (0, True)
    assert addresses
    assert all(ipaddress.ip_address(each.removeprefix("::ffff:")).is_loopback for each in addresses)
    # This is the process that would ask cloud metadata addresses.
    assert not any("dashboard/dashboard.py" in line for line in commands)
    twite("link", "in.txt", "-o", "local.parquet")
    assert pq.read_table(tmp_path / "parts").equals(pq.read_table(tmp_path / "local.parquet"))


def test_an_address_where_nothing_listens(twite):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        result = twite("link", "--text", "a", "-o", "parts", "--engine", "ray", "--address", address)
    assert (result.returncode, "no Ray cluster answers" in result.stderr) == (1, True)
