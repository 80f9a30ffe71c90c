"""A local Ray, and S3-compatible storage on loopback."""

import ipaddress
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack, nullcontext, suppress
from io import BytesIO
from pathlib import Path

import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.run.clusters import commands_of, lines_of_posts, once, outcome, running
from twite.run import buckets, part_results, ray_engine
from twite.run.engine import Engine

pytest.importorskip("ray", reason="needs the ray extra")
QUICK = ["--method", "prior", "--tagger", "dictionary"]


def free_ports(count):
    with ExitStack() as stack:
        return [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)
        ]


@pytest.fixture(scope="module")
def storage():
    if not shutil.which("weed"):
        pytest.skip("needs SeaweedFS's weed on the PATH")
    names = [
        f"-{server}.port{kind}" for server in ("s3", "master", "volume", "filer") for kind in ("", ".grpc")
    ]
    ports = free_ports(len(names))
    keys = {"AWS_ACCESS_KEY_ID": "tester", "AWS_SECRET_ACCESS_KEY": "only for this test"}
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            patch.delenv(name)
        place = {"AWS_ENDPOINT_URL": f"http://127.0.0.1:{ports[0]}", "AWS_EC2_METADATA_DISABLED": "true"}
        for name, value in (keys | place).items():
            patch.setenv(name, value)
        options = [f"{name}={port}" for name, port in zip(names, ports, strict=True)]
        options += ["-ip=127.0.0.1", "-master.telemetry=false", "-s3.port.iceberg=0", f"-dir={folder}"]
        options += ["-volume.max=40", "-master.volumeSizeLimitMB=64", "-master.raftHashicorp"]
        with running("weed", "server", "-s3", *options, cwd=folder, stderr=subprocess.DEVNULL) as server:

            def has_a_bucket():
                from pyarrow.fs import S3FileSystem

                with suppress(OSError), socket.create_connection(("127.0.0.1", ports[0])):
                    endpoint = place["AWS_ENDPOINT_URL"]
                    S3FileSystem(endpoint_override=endpoint, allow_bucket_creation=True).create_dir("study")
                    return True

            once(has_a_bucket, server)
            yield buckets.storage()
    for port in ports:
        for left in Path("/tmp").glob(f"seaweedfs-*-{port}.sock"):
            left.unlink()


def put(address, content):
    buckets.upload(BytesIO(content), address)


def addresses_of(process):
    with suppress(psutil.Error):
        return {end.ip for each in process.net_connections() for end in (each.laddr, each.raddr) if end}
    return set()


def run_on_loopback(*arguments):
    addresses, commands = set(), set()
    with running(sys.executable, "-m", "twite", "link", *arguments, "--engine", "ray", "--workers", 2) as run:

        def has_ended():
            for process, command in commands_of(run).items():
                addresses.update(addresses_of(process))
                commands.add(command)
            with suppress(psutil.TimeoutExpired):
                return [run.wait(0.3)]

        assert once(has_ended) == [3]
    assert addresses
    assert all(ipaddress.ip_address(each.removeprefix("::ffff:")).is_loopback for each in addresses)
    # This is the process that would ask cloud metadata addresses.
    assert not any("dashboard/dashboard.py" in command for command in commands)


def test_a_local_ray_stays_on_loopback(link):
    Path("in.jsonl").write_text(lines_of_posts(600))
    run_on_loopback("in.jsonl", "-o", "parts", *QUICK)
    link("in.jsonl", "-o", "local.parquet", *QUICK, "--workers", 1, status=3)
    assert outcome("parts") == outcome("local.parquet")


def test_workers_read_from_a_bucket_and_write_to_it(storage, link):
    put("s3://study/posts/a.jsonl", lines_of_posts(600).encode())
    with storage.open_output_stream("study/posts/b.jsonl.gz") as packed:
        packed.write(lines_of_posts(100).encode())
    pq.write_table(pa.table({"text": ["off to Rome"] * 50}), "study/posts/c.parquet", 10, filesystem=storage)
    put("s3://study/posts/notes.txt", b"no post")
    run_on_loopback("s3://study/posts", "-o", "s3://study/linked")
    assert not os.listdir()
    assert not buckets.listing("s3://study/linked.unfinished")
    for address in buckets.listing("s3://study"):
        if (copy := Path(address.removeprefix("s3://study/"))).parts[0] != "posts":
            copy.parent.mkdir(exist_ok=True)
            copy.write_bytes(storage.open_input_file(buckets.key_of(address)).read())
    link("s3://study/posts", "-o", "local.parquet", "--workers", 1, status=3)
    assert (outcome("linked"), len(outcome("linked")[0])) == (outcome("local.parquet"), 750)


def test_a_run_into_a_bucket_goes_on_and_replaces_nothing_unasked(storage, link, monkeypatch):
    monkeypatch.setattr(ray_engine, "ray_engine", lambda *_: nullcontext(Engine()))
    Path("in.jsonl").write_text(lines_of_posts(1200))
    command = ["in.jsonl", *QUICK, "--workers", 1, "--engine", "ray", "-o"]
    with monkeypatch.context() as patch:
        patch.setattr(part_results, "_copy", lambda *_: os.rmdir("missing"))
        assert "posts are saved" in link(*command, "s3://study/out", status=1).stderr
    Path("out.unfinished").rename("elsewhere")
    assert "checkpoint is not in this folder" in link(*command, "s3://study/out", status=1).stderr
    Path("elsewhere").rename("out.unfinished")
    assert "Going on after" in link(*command, "s3://study/out", status=3).stderr
    assert len(pq.read_table("study/out", filesystem=storage)) == 1200
    assert "--overwrite" in link(*command, "s3://study/out", status=1).stderr
    link("--text", "in Rome", *command[1:], "s3://study/out", "--overwrite")
    assert list(buckets.listing("s3://study/out")) == ["s3://study/out/part-00000.parquet"]
    assert not buckets.listing("s3://study/out.rejects.jsonl")
    put("s3://study/mine.settings.json", json.dumps({"theme": "dark"}).encode())
    assert "is in the way" in link(*command, "s3://study/mine", "--overwrite", status=1).stderr
    assert "no file of posts" in link("s3://study/nothing", status=1).stderr


def test_the_aws_library_is_told_to_ask_no_metadata_address(monkeypatch):
    monkeypatch.setattr(os, "environ", {})
    monkeypatch.setattr("pyarrow.fs.S3FileSystem", lambda **_: dict(os.environ))
    assert buckets._storage.__wrapped__(None, None) == {"AWS_EC2_METADATA_DISABLED": "true"}


def test_an_address_where_nothing_listens(twite):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        result = twite("link", "--text", "a", "-o", "parts", "--engine", "ray", "--address", address)
    assert (result.returncode, "no Ray cluster answers" in result.stderr) == (1, True)
