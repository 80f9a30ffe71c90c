import hashlib
import json
import random
import shutil
from types import SimpleNamespace

import pytest

from tests.kb_build import wiki
from tests.kb_build.imitation import build_from, downloaded, publish
from tests.kb_build.small_files import INDEX, small_files, with_articles
from twite import TwiteError
from twite.kb_build.dumps.catalogue import Catalogue
from twite.kb_build.fetching import Fetcher, RemoteFile

CONTENT = random.Random(0).randbytes(10_000)
PAGES = "pages-articles-multistream.xml.bz2"
WHOLE = {PAGES: wiki.multistream(wiki.xml_parts()), INDEX: b"unused", "page_props.sql.gz": wiki.page_props()}
EXPORT = "other/mediawiki_content_current/enwiki/2026-0{0}-01/xml/bzip2/{1}".format


def download(server, folder, *faults, address=None):
    server.files["big.bz2"], server.faults, progress = CONTENT, list(faults), []
    checksum = hashlib.sha1(CONTENT).hexdigest()
    file = RemoteFile(f"{address or server.address}/big.bz2", "big.bz2", len(CONTENT), "sha1", checksum)
    Fetcher("me@example.org").download(file, folder, progress.append)
    assert [(path.name, path.read_bytes()) for path in folder.iterdir()] == [("big.bz2", CONTENT)]
    return sum(progress)


def catalogue(server, below="", begun=()):
    return Catalogue(Fetcher(), server.address + below, begun)


def names(files):
    return [file.name for file in files]


def publish_export(server, month, name="enwiki-2026-0{}-01-p1p9.xml.bz2"):
    server.files[EXPORT(month, name.format(month))] = b"pages"
    server.files[EXPORT(month, "SHA256SUMS")] = f"{'a' * 64}  {name.format(month)}\n".encode()


def test_dropped_connections_resume_for_as_long_as_they_make_progress(server, tmp_path):
    assert download(server, tmp_path, *["drop"] * 8) == len(CONTENT)
    assert [headers["Range"] for *_, headers in server.requests][:3] == [None, "bytes=1000-", "bytes=2000-"]
    assert "(me@example.org; " in server.requests[0][2]["User-Agent"]


def test_a_server_that_ignores_the_range(server, tmp_path):
    assert download(server, tmp_path, "drop", "no ranges") == len(CONTENT)
    assert len(server.requests) == 2


def test_retry_after_is_honoured(server, tmp_path):
    download(server, tmp_path, "429 120", "429 Wed, 21 Oct 2015 07:28:00 GMT", "429 soon")
    assert server.waits == [120, 2, 4]


@pytest.mark.parametrize(("status", "least", "most"), [("429", 900, 1800), ("503", 20, 60)])
def test_throttling_is_waited_out_for_longer_than_a_fault(server, tmp_path, status, least, most):
    with pytest.raises(TwiteError, match=status):
        download(server, tmp_path, "drop", *[status] * 12)
    assert least < sum(server.waits) < most
    assert download(server, tmp_path) == len(CONTENT) - 1000


def test_a_wrong_checksum_is_fetched_again_and_then_refused(server, tmp_path):
    download(server, tmp_path, "wrong bytes")
    (tmp_path / "big.bz2").unlink()
    with pytest.raises(TwiteError, match=r"big\.bz2 does not match"):
        download(server, tmp_path, "wrong bytes", "wrong bytes")
    assert not any(tmp_path.iterdir())


def test_the_systems_proxy_is_used(server, tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "")
    monkeypatch.setenv("http_proxy", server.address.replace("//", "//me:secret@"))
    # A proxy is sent the whole address.
    server.files[f"{server.address}/far/big.bz2"[1:]] = CONTENT
    download(server, tmp_path, address=f"{server.address}/far")
    assert server.requests[0][2]["Proxy-Authorization"] == "Basic bWU6c2VjcmV0"


def test_a_refusal_mentions_the_contact(server, tmp_path):
    server.statuses[""] = 403
    with pytest.raises(TwiteError, match=r"403.*--contact"):
        build_from(server, tmp_path / "kb")


def test_a_finished_classic_dump_comes_before_a_newer_export(server):
    publish(server, WHOLE)
    publish(server, WHOLE, "20260120", unfinished=["articlesmultistreamdump"])
    publish_export(server, 2)
    classic = [f"enwiki-20260101-{PAGES}", "enwiki-20260101-page_props.sql.gz"]
    assert names(catalogue(server).whole_dump("en")) == classic
    server.statuses["other"] = 403
    assert names(catalogue(server).whole_dump("en")) == classic
    assert catalogue(server).clickstream("en", None) is None


def test_an_export_takes_the_newest_tables(server):
    publish_export(server, 2)
    server.files[EXPORT(3, "p1p9.xml.bz2")] = b"unfinished"
    with pytest.raises(TwiteError, match="has the QIDs"):
        catalogue(server).whole_dump("en")
    publish(server, WHOLE, "20260120", unfinished=["articlesmultistreamdump"])
    pages, props = catalogue(server).whole_dump("en")
    assert pages[1:] == ("enwiki-2026-02-01-p1p9.xml.bz2", 5, "sha256", "a" * 64)
    assert props.name == "enwiki-20260120-page_props.sql.gz"
    publish_export(server, 3, "../../up.xml.bz2")
    with pytest.raises(TwiteError, match="unsafe name"):
        catalogue(server).whole_dump("en")


def test_a_begun_download_comes_before_any_newer_dump(server):
    for month in (1, 2):
        publish(server, WHOLE, f"20260{month}01")
        publish_export(server, month)
    assert names(catalogue(server).whole_dump("en"))[0] == f"enwiki-20260201-{PAGES}"
    for begun in (f"enwiki-20260101-{PAGES}", "enwiki-2026-01-01-p1p9.xml.bz2"):
        assert names(catalogue(server, begun=[begun]).whole_dump("en"))[0] == begun


def test_only_a_recent_month_that_was_begun_stands_for_the_latest(server):
    publish(server, {f"2025-0{month}.tsv.gz": b"x" for month in range(1, 7)})
    for begun, chosen in ((5, 5), (1, 6)):
        found = catalogue(server, begun=[f"clickstream-enwiki-2025-0{begun}.tsv.gz"]).clickstream("en", None)
        assert found.name == f"clickstream-enwiki-2025-0{chosen}.tsv.gz"


def test_a_large_wiki_gives_its_first_part_and_the_indexes_of_all(server):
    files = with_articles(small_files(clicks=None))
    parts = ["-index1.txt-p1p2.bz2", "-index2.txt-p3p9.bz2", "-index10.txt-p10p99.bz2", "10.xml-p10p99.bz2"]
    del files[INDEX]
    publish(server, {f"pages-articles-multistream{part}": b"x" for part in reversed(parts)} | files)
    found = names(catalogue(server).small_files("en", with_articles=True))
    assert [name.partition("multistream")[2] for name in found if "multistream" in name] == [
        *parts[:3],
        "1.xml-p1p2.bz2",
    ]


@pytest.mark.parametrize("below", ["/mirror", "/mirror/dumps/"])
def test_a_mirror_with_dumps_and_other_side_by_side(server, below):
    publish(server, WHOLE | small_files(), dumps="mirror/dumps/", other="mirror/other/")
    path = "mirror/other/wikibase/wikidatawiki/{0}/wikidata-{0}-{1}".format
    server.files |= {path(date, "all.json.gz"): b"items" for date in (20260105, 20260112)}
    server.files[path(20260105, "sha1sums.txt")] = b"b" * 40 + b"  wikidata-20260105-all.json.gz\n"
    found = catalogue(server, below)
    assert "enwiki-20260101-page_props.sql.gz" in names(found.whole_dump("en"))
    assert found.clickstream("en", None).name == "clickstream-enwiki-2025-12.tsv.gz"
    assert found.wikidata()[1:] == ("wikidata-20260105-all.json.gz", 5, "sha1", "b" * 40)


def test_every_need_is_checked_before_any_download(server, tmp_path, small_kb, monkeypatch):
    publish(server, small_files())
    with pytest.raises(TwiteError, match="--overwrite"):
        build_from(server, shutil.copytree(small_kb.folder, tmp_path / "old"))
    assert not server.requests
    for options, message in ((["--languages", "xx"], "dump of xxwiki"), (["--wikidata"], "dump of Wikidata")):
        with pytest.raises(TwiteError, match=f"no finished {message}"):
            build_from(server, tmp_path / "kb", *options)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=0))
    with pytest.raises(TwiteError, match="needs about"):
        build_from(server, tmp_path / "kb")
    assert downloaded(server) == []


def test_the_full_build_from_nothing_to_links(server, twite):
    publish(server, WHOLE)
    built = twite("kb", "build", "--wiki", "en", "--mirror", server.address, "--sparql", "off", "--no-core")
    assert "The full build uses" in built.stderr
    linked = twite("link", "--text", "just landed in Zedport")
    assert [mention["qid"] for mention in json.loads(linked.stdout)["mentions"]] == ["Q11"]
    assert linked.stderr == ""
