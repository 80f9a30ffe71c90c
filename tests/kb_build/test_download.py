import hashlib
import json
import random
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.kb_build import wiki
from twite import TwiteError
from twite.kb_build.dumps.catalogue import newest_wikidata, newest_wikipedia
from twite.kb_build.dumps.mirror import Mirror, RemoteFile
from twite.kb_build.dumps.pipeline import DumpBuild, build_from_dumps

CONTENT = random.Random(0).randbytes(10_000)
FILE = RemoteFile("big.bz2", len(CONTENT), "sha1", hashlib.sha1(CONTENT).hexdigest())


class Handler(BaseHTTPRequestHandler):
    """Serves `server.files`, and spends one of `server.faults` on each request."""

    def do_GET(self):
        server, path = self.server, self.path[1:]
        server.requests.append((path, self.headers))
        fault = server.faults.pop(0) if server.faults else ""
        if fault.startswith("429"):
            return self.reply(429, b"", {"Retry-After": fault[4:]})
        if path.endswith("/"):
            names = {name[len(path) :].partition("/")[0] for name in server.files if name.startswith(path)}
            return self.reply(
                200 if names else 404, "".join(f'<a href="{name}/">x</a>' for name in names).encode()
            )
        if path not in server.files:
            return self.reply(404, b"")
        content = bytes(len(server.files[path])) if fault == "wrong bytes" else server.files[path]
        start = 0 if fault == "no ranges" else int(self.headers.get("Range", "bytes=0-")[6:-1])
        ranged = {"Content-Range": f"bytes {start}-{len(content) - 1}/{len(content)}"} if start else {}
        return self.reply(206 if start else 200, content[start:], ranged, 1000 if fault == "drop" else None)

    do_HEAD = do_GET  # noqa: N815

    def reply(self, status, body, headers=None, sent=None):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body[:sent] if self.command == "GET" else b"")

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.faults, server.requests, server.waits = {FILE.path: CONTENT}, [], [], []
        server.mirror = Mirror(f"http://127.0.0.1:{server.server_port}", "me@example.org")
        monkeypatch.setattr("twite.kb_build.dumps.mirror.time.sleep", server.waits.append)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def download(server, folder, *faults):
    server.faults, progress = list(faults), []
    server.mirror.download(FILE, folder, progress.append)
    assert [(path.name, path.read_bytes()) for path in folder.iterdir()] == [(FILE.name, CONTENT)]
    return sum(progress)


def publish(server, date, status="done", pages=None):
    files = {
        "articlesmultistreamdump": {
            f"enwiki-{date}-pages-articles-multistream.xml.bz2": pages or wiki.multistream(wiki.xml_parts()),
            f"enwiki-{date}-pages-articles-multistream-index.txt.bz2": b"unused",
        },
        "pagepropstable": {f"enwiki-{date}-page_props.sql.gz": wiki.page_props()},
    }
    jobs = {}
    for job, contents in files.items():
        server.files |= {f"enwiki/{date}/{name}": content for name, content in contents.items()}
        listed = {name: {"size": len(c), "sha1": hashlib.sha1(c).hexdigest()} for name, c in contents.items()}
        jobs[job] = {"status": status if job.startswith("articles") else "done", "files": listed}
    server.files[f"enwiki/{date}/dumpstatus.json"] = json.dumps({"jobs": jobs}).encode()


def test_dropped_connections_resume_for_as_long_as_they_make_progress(server, tmp_path):
    assert download(server, tmp_path, *["drop"] * 8) == len(CONTENT)
    assert [headers["Range"] for _, headers in server.requests][:3] == [None, "bytes=1000-", "bytes=2000-"]
    assert "me@example.org" in server.requests[0][1]["User-Agent"]


def test_a_server_that_ignores_the_range(server, tmp_path):
    assert download(server, tmp_path, "drop", "no ranges") == len(CONTENT)
    assert len(server.requests) == 2


def test_retry_after_is_honoured(server, tmp_path):
    download(server, tmp_path, "429 120", "429 Wed, 21 Oct 2015 07:28:00 GMT")
    assert server.waits == [120, 2]


def test_a_wrong_checksum_is_fetched_again_and_then_refused(server, tmp_path):
    download(server, tmp_path, "wrong bytes")
    (tmp_path / FILE.name).unlink()
    with pytest.raises(TwiteError, match=r"big\.bz2 does not match"):
        download(server, tmp_path, "wrong bytes", "wrong bytes")
    assert not any(tmp_path.iterdir())


def test_a_later_run_goes_on_where_one_gave_up(server, tmp_path):
    with pytest.raises(TwiteError, match="429"):
        download(server, tmp_path, "drop", *["429 1"] * 9)
    assert download(server, tmp_path) == len(CONTENT) - 1000


def test_the_newest_finished_dump_in_either_layout(server):
    publish(server, "20260101")
    publish(server, "20260120", "in-progress")
    assert [file.name for file in newest_wikipedia(server.mirror, "en").files] == [
        "enwiki-20260101-pages-articles-multistream.xml.bz2",
        "enwiki-20260101-page_props.sql.gz",
    ]
    export = "other/mediawiki_content_current/enwiki/2026-0{}-01/xml/bzip2/{}"
    server.files |= {export.format(month, "p1p9.xml.bz2"): b"pages" for month in (2, 3)}
    server.files[export.format(2, "SHA256SUMS")] = b"a" * 64 + b"  p1p9.xml.bz2\n"
    dump = newest_wikipedia(server.mirror, "en")
    assert dump.files[0] == (export.format(2, "p1p9.xml.bz2"), 5, "sha256", "a" * 64)
    assert [file.name for file in dump.files[1:]] == ["enwiki-20260120-page_props.sql.gz"]
    server.files[export.format(3, "SHA256SUMS")] = b"a" * 64 + b"  ../../up.xml.bz2\n"
    with pytest.raises(TwiteError, match="unsafe name"):
        newest_wikipedia(server.mirror, "en")


def test_a_resumed_build_stays_with_its_dump(server):
    publish(server, "20260101")
    publish(server, "20260201")
    assert newest_wikipedia(server.mirror, "en").date == "20260201"
    begun = ["enwiki-20260101-pages-articles-multistream.xml.bz2.part"]
    assert newest_wikipedia(server.mirror, "en", begun).date == "20260101"


def test_the_newest_finished_wikidata(server):
    path = "wikidatawiki/entities/{0}/wikidata-{0}-{1}".format
    server.files |= {path(date, "all.json.gz"): b"items" for date in (20260105, 20260112)}
    server.files[path(20260105, "sha1sums.txt")] = b"b" * 40 + b"  wikidata-20260105-all.json.gz\n"
    assert newest_wikidata(server.mirror).files == [(path(20260105, "all.json.gz"), 5, "sha1", "b" * 40)]


def test_too_little_disk_is_found_before_any_download(server, tmp_path, monkeypatch):
    publish(server, "20260101")
    monkeypatch.setattr(shutil, "disk_usage", lambda _: shutil._ntuple_diskusage(9, 9, 0))
    with pytest.raises(TwiteError, match="needs about"):
        build_from_dumps(DumpBuild(tmp_path / "kb", "en", mirror=server.mirror))
    assert not any(path.endswith(".bz2") for path, _ in server.requests)


def test_from_nothing_to_links_with_one_command(server, twite):
    publish(server, "20260101")
    assert (
        "no finished dump of xxwiki"
        in twite("kb", "build", "--wiki", "xx", "--mirror", server.mirror.address).stderr
    )
    assert twite("kb", "build", "--wiki", "en", "--mirror", server.mirror.address).returncode == 0
    linked = twite("link", "--text", "just landed in Zedport")
    assert ([mention["qid"] for mention in json.loads(linked.stdout)["mentions"]], linked.stderr) == (
        ["Q11"],
        "",
    )
