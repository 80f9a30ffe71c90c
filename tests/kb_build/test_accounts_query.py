"""The query for handles and websites, run by a real SPARQL engine on statements in Wikidata's shape."""

from types import SimpleNamespace
from urllib.parse import parse_qs, urlsplit

import pytest

from twite.kb_build.dumps.accounts import fetch_accounts, read_accounts
from twite.kb_build.dumps.shards import whole

rdflib = pytest.importorskip("rdflib")
STATEMENTS = """
@prefix wd: <http://www.wikidata.org/entity/> . @prefix wdt: <http://www.wikidata.org/prop/direct/> .
@prefix p: <http://www.wikidata.org/prop/> . @prefix ps: <http://www.wikidata.org/prop/statement/> .
@prefix schema: <http://schema.org/> . @prefix wikibase: <http://wikiba.se/ontology#> .

[] schema:about wd:Q1 ; schema:isPartOf <https://en.wikipedia.org/> .
wd:Q1 wdt:P856 <https://zed.example/> ;
    p:P2002 [ ps:P2002 "zed" ; wikibase:rank wikibase:PreferredRank ],
            [ ps:P2002 "oldzed" ; wikibase:rank wikibase:NormalRank ],
            [ ps:P2002 "impostor" ; wikibase:rank wikibase:DeprecatedRank ] ;
    p:P12361 [ ps:P12361 "zed.bsky.social" ; wikibase:rank wikibase:NormalRank ] .
[] schema:about wd:Q2 ; schema:isPartOf <https://de.wikipedia.org/> .
wd:Q2 p:P4033 [ ps:P4033 "udo@troet.example" ; wikibase:rank wikibase:NormalRank ] .
[] schema:about wd:Q3 ; schema:isPartOf <https://fr.wikipedia.org/> .
wd:Q3 p:P2002 [ ps:P2002 "ailleurs" ; wikibase:rank wikibase:NormalRank ] .
"""


def test_it_gives_the_wikis_accounts_but_for_deprecated_ones(tmp_path):
    def save_answer(url, _type, path, _most):
        [query] = parse_qs(urlsplit(url).query)["query"]
        path.write_bytes(rdflib.Graph().parse(data=STATEMENTS).query(query).serialize(format="csv"))

    fetch_accounts(SimpleNamespace(save_answer=save_answer), "", ["en", "de"], target := tmp_path / "a.csv")
    assert {tuple(row.values()) for table in read_accounts(whole(target)) for row in table.to_pylist()} == {
        ("Q1", "zed", None),
        ("Q1", "oldzed", None),
        ("Q1", "zed.bsky.social", None),
        ("Q1", None, "https://zed.example/"),
        ("Q2", "udo@troet.example", None),
    }
