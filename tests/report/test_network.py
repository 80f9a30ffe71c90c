import math

import networkx
import pytest

from tests.report.corpus import POSTS, marked
from twite import TwiteError
from twite.report import network

READERS = {"n.graphml": networkx.read_graphml, "n.gexf": networkx.read_gexf}


@pytest.mark.parametrize("name", READERS)
def test_entities_mentioned_together(report, name):
    odd = '<a> & "b"\x07'
    report("-o", name, posts=[*POSTS, marked(9, "x", ("x", odd))])
    graph = READERS[name](name)
    airport = {"title": "Kennedy Airport", "type": "LOC", "kind": "airport", "mentions": 4, "posts": 3}
    assert graph.nodes["Q8685"].items() >= (airport | {"label": "Kennedy Airport"}).items()
    assert graph.nodes['<a> & "b" ']["posts"] == 1
    assert not graph.is_directed()
    assert graph.number_of_edges() == 2
    edge = graph.edges["Q8685", "=Delta"]  # its third post only addresses Delta
    assert (edge["weight"], edge["posts"]) == (2, 2)
    assert edge["npmi"] == pytest.approx(math.log((2 / 7) / (3 / 7 * 2 / 7)) / -math.log(2 / 7), abs=1e-6)


@pytest.mark.parametrize("name", READERS)
def test_authors_and_entities_with_filters(report, name):
    report("-o", name, "--network", "authors", "--kind", "airport", "--count-once")
    graph = READERS[name](name)
    assert sorted(graph["Q8685"]) == ["author:ann", "author:bo"]
    assert len(graph) == 3
    assert graph.nodes["author:ann"].items() >= {"type": "author", "posts": 2, "mentions": 2}.items()


def test_the_edge_list(table):
    columns = ("source", "target", "source_title", "weight", "npmi")
    assert table(*columns, network="entities", types="LOC") == [("Q124739", "Q1439", "Q124739", 2, 1)]
    assert table(*columns, network="entities", min_posts=3) == []
    assert table("type", "npmi", network="entities", where="id=4") == [("Undirected", 1)]


def test_limits(table, monkeypatch):
    with pytest.raises(TwiteError, match="no authors"):
        table(network="authors", where="id=4")
    monkeypatch.setattr(network, "MOST_PAIRS", 3)
    with pytest.raises(TwiteError, match="4 pairs"):
        table(network="entities")
