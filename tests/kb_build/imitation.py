"""A local server laid out as Wikimedia's is."""

import hashlib
import json
from http.server import BaseHTTPRequestHandler

from click.testing import CliRunner

from twite.cli.kb import kb

JOBS = {
    "page_props": "pagepropstable",
    "redirect": "redirecttable",
    "geo_tags": "geotagstable",
    "pages-articles-multistream": "articlesmultistreamdump",
}


class Handler(BaseHTTPRequestHandler):
    """Serves `server.files` or `server.statuses`, and spends one of `server.faults` on each request."""

    def do_GET(self):
        server, path = self.server, self.path[1:].partition("?")[0]
        server.requests.append((self.command, self.path[1:], self.headers))
        fault = server.faults.pop(0) if server.faults else ""
        if fault[:3].isdigit():
            return self.reply(int(fault[:3]), b"", {"Retry-After": fault[4:]} if fault[4:] else {})
        if statuses := [status for start, status in server.statuses.items() if path.startswith(start)]:
            return self.reply(statuses[0], b"")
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


def publish(server, files, date="20260101", wiki="en", unfinished=(), dumps="", other="other/"):
    """`files` are named as they are after the wiki and the date, or by month for Clickstream."""
    jobs = {}
    for name, content in files.items():
        if name.endswith(".tsv.gz"):
            server.files[f"{other}clickstream/{name[:7]}/clickstream-{wiki}wiki-{name}"] = content
            continue
        job = next(job for start, job in JOBS.items() if name.startswith(start))
        server.files[f"{dumps}{wiki}wiki/{date}/{wiki}wiki-{date}-{name}"] = content
        listed = jobs.setdefault(job, {"status": "in-progress" if job in unfinished else "done", "files": {}})
        check = {"size": len(content), "sha1": hashlib.sha1(content).hexdigest()}
        listed["files"][f"{wiki}wiki-{date}-{name}"] = check
    server.files[f"{dumps}{wiki}wiki/{date}/dumpstatus.json"] = json.dumps({"jobs": jobs}).encode()


def downloaded(server):
    """The names of the dumps that were asked for, in order."""
    paths = [path for method, path, _ in server.requests if method == "GET"]
    return [path.rpartition("/")[2] for path in paths if path.endswith((".gz", ".bz2"))]


def run_kb(*arguments):
    """`twite kb …` in this process, which raises what the command would print as its error."""
    return CliRunner().invoke(kb, list(map(str, arguments)), catch_exceptions=False).output


def build_from(server, out, *options):
    """Both the mirror and the SPARQL endpoint are the local server."""
    addresses = ("--mirror", server.address, "--sparql", f"{server.address}/sparql")
    return run_kb("build", *addresses, "--out", out, "--workers", 1, "--no-core", *options)
