import asyncio
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from fastapi import HTTPException
from pynif import NIFCollection

from tests.running_service import started
from twite import Post
from twite.run.recipe import Recipe
from twite.server import batching
from twite.server.options import Options

TEXT = "🎉 Barack Obama lands in Berlin"


def linked(client, text, **options):
    return client.post("/link", json={"posts": [{"text": text}], **options}).json()["posts"][0]


def test_concurrent_requests_each_get_their_own_records(client, linker):
    texts = [f"{town} beat Arsenal {number} times" for number in range(40) for town in ("Liverpool", "Leeds")]
    with ThreadPoolExecutor(32) as pool:
        assert list(pool.map(lambda text: linked(client, text), texts)) == [
            linker.link(text).to_dict() for text in texts
        ]


def test_options(client, linker):
    text = "I moved to Liverpool"
    by_prior = linker.with_options(method="prior").link(text).to_dict()
    assert linked(client, text, method="prior") == by_prior != linked(client, text)
    assert linked(client, "Liverpool beat Arsenal", min_confidence=1)["mentions"][0]["title"] is None
    asked = client.post("/link?method=collective&explain=true", json={"posts": [{"text": TEXT, "id": 7}]})
    assert (asked.json()["posts"][0]["id"], "explanation" in asked.text) == ("7", True)


def test_search_and_look_up(client):
    def titles(query):
        return [each["title"] for each in client.get("/search", params={"q": query}).json()["entities"]]

    assert titles("#barackobama")[0] == titles("barack ob")[0] == titles("Q76")[0] == "Barack Obama"
    assert titles("https://en.wikipedia.org/wiki/Some_Small_Town") == ["Some Small Town"]
    assert titles("https://en.m.wikipedia.org/wiki/Barack_Obama?wprov=sfla1") == ["Barack Obama"]
    assert titles("https://fr.wikipedia.org/wiki/Un_petit_village") == []
    for typed in (
        "q76",
        "wikidata.org/wiki/Q76#sitelinks",
        "en.wikipedia.org/wiki/Barack_Obama",
        "EN.WIKIPEDIA.ORG/w/index.php?title=Barack+Obama&oldid=1",
        "dbpedia.org/page/Barack_Obama",
        "https://de.wikipedia.org/wiki/Barack_Obama",
        "es.m.wikipedia.org/wiki/Barack_Obama_(pol%C3%ADtico)",
    ):
        assert titles(typed)[0] == "Barack Obama"
    assert client.get("/entity?title=Berlin").json()["qid"] == "Q64"
    assert client.get("/entity?qid=Q999999999").status_code == 404


@pytest.mark.parametrize("spans", [[], [(24, 30)]])
def test_nif_with_pynif_as_the_client(client, spans):
    asked = NIFCollection(uri="http://example.org/posts")
    context = asked.add_context(uri="http://example.org/posts/1#char=0,30", mention=TEXT)
    for start, end in spans:
        context.add_phrase(beginIndex=start, endIndex=end)
    answer = client.post(
        "/nif", content=asked.dumps(format="turtle"), headers={"Content-Type": "application/x-turtle"}
    )
    (context,) = NIFCollection.loads(answer.text, format="turtle").contexts
    assert (context.mention, str(context.original_uri)) == (TEXT, "http://example.org/posts/1#char=0,30")
    found = sorted((phrase.beginIndex, phrase.endIndex, phrase.mention) for phrase in context.phrases)
    assert found == [(2, 14, "Barack Obama"), (24, 30, "Berlin")][len(spans) :]
    assert all(phrase.taIdentRef for phrase in context.phrases)
    assert "<http://www.wikidata.org/entity/Q64>, <http://dbpedia.org/resource/Berlin>" in answer.text


NIF = "@prefix nif: <http://persistence.uni-leipzig.org/nlp2rdf/ontologies/nif-core#> . <a> nif:isString "


@pytest.mark.parametrize(
    ("path", "body", "status"),
    [
        ("/link", b" " * 4_000_001, 413),
        ("/link", iter([b" " * 1_000_000] * 5), 413),
        ("/link", '{"posts": [' + '{"text": ""},' * 1000 + '{"text": ""}]}', 422),
        ("/link", '{"posts": [{"text": "' + "a" * 200_001 + '"}]}', 422),
        ("/link", '{"posts": [{"text": "a", "x": ' + "[" * 100_000, 422),
        ("/link", r'{"posts": [{"text": "\ud83d"}]}', 422),
        ("/link", b'{"posts": [{"text": "\xff"}]}', 422),
        ("/link", '{"posts": [{"text": "a", "mentions": [{"start": 0, "end": 9}]}]}', 422),
        ("/link", '{"posts": [], "threshold": 0.5}', 422),
        ("/link?tagger=hf:anything", '{"posts": []}', 422),
        ("/nif", "not turtle", 422),
        ("/nif", "<a> <b> " + "(" * 100_000, 422),
        ("/nif", NIF + r'"\uD83D" .', 422),
        (
            "/nif",
            NIF + '"secret"^^<http://www.w3.org/2001/XMLSchema#int> . <b> nif:referenceContext <a> .',
            422,
        ),
    ],
    ids=lambda value: str(value)[:12] if isinstance(value, str | int) else "bytes",
)
def test_refusals(client, path, body, status):
    answer = client.post(path, content=body)
    assert (answer.status_code, list(answer.json())) == (status, ["detail"])


def test_a_full_queue_refuses_at_once(linker):
    async def overfill():
        batcher = batching.Batcher(Recipe.of(linker), 1)
        waiting = asyncio.create_task(batcher.link([Post("a")] * batching.MOST_QUEUED_POSTS, Options()))
        await asyncio.sleep(0)
        with pytest.raises(HTTPException, match="503"):
            await batcher.link([Post("a")], Options())
        waiting.cancel()

    asyncio.run(overfill())


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "evil.example"},
        {"Origin": "http://evil.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_other_sites_are_refused(client, headers):
    assert client.post("/link", json={"posts": []}, headers=headers).status_code == 403
    assert client.get("/search?q=a", headers=headers).status_code == 403


def test_beyond_loopback_needs_a_token(twite, monkeypatch):
    monkeypatch.delenv("TWITE_TOKEN", raising=False)
    result = twite("serve", "--host", "0.0.0.0")
    assert (result.returncode, "set a token" in result.stderr) == (2, True)


def test_a_token_and_a_worker_that_dies():
    with started("serve", "--workers", "1", "--token", "open sesame") as client:
        assert client.get("/healthz").status_code == 200
        assert client.get("/search?q=a", headers={"Authorization": "Bearer wrong"}).status_code == 401
        assert client.get("/search?q=a&token=open+sesame").status_code == 200
        client.headers.update({"Authorization": "Bearer open sesame", "Host": "a.example"})
        for child in psutil.Process(client.process.pid).children():
            if "resource_tracker" not in " ".join(child.cmdline()):
                child.kill()
        assert client.post("/link", json={"posts": [{"text": TEXT}]}).status_code == 503
        assert len(linked(client, TEXT)["mentions"]) == 2
    assert "Obama" not in client.log


def test_schemathesis_finds_no_fault(client, tmp_path):
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    options = ["--checks", checks, "--max-examples", "25", "--seed", "1", "--generation-database", "none"]
    command = [sys.executable, "-c", "from schemathesis.cli import schemathesis; schemathesis()", "run"]
    result = subprocess.run(
        [*command, f"{client.base_url}openapi.json", *options], cwd=tmp_path, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout
