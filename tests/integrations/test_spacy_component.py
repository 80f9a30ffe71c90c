import copy

import pytest

spacy = pytest.importorskip("spacy", reason="needs the spacy extra")
TEXT = "🎉 Barack Obama lands in Berlin"
FOUND = [("Barack Obama", "PER", "Q76"), ("Berlin", "LOC", "Q64")]


def ents(doc):
    return [(ent.text, ent.label_, ent.kb_id_) for ent in doc.ents]


@pytest.fixture
def nlp():
    nlp = spacy.blank("en")
    nlp.add_pipe("twite", config={"min_confidence": 0.3})
    return nlp


def test_it_sets_entities(nlp):
    assert ents(nlp(TEXT)) == FOUND
    assert nlp(TEXT).ents[1]._.twite["kind"] == "city"
    assert [each["text"] for each in nlp("$AAPL/$MSFT")._.twite] == ["$AAPL", "$MSFT"]
    assert ents(nlp("")) == []
    assert ents(nlp("thanks @qzx_77")) == [("@qzx_77", "MISC", "NIL")]


def test_two_processes(nlp):
    docs = list(nlp.pipe([TEXT, "nothing"] * 20, n_process=2, batch_size=5))
    assert list(map(ents, docs)) == [FOUND, []] * 20
    assert docs[0].ents[0]._.twite["title"] == "Barack Obama"
    # As where processes are spawned, not forked.
    assert ents(copy.deepcopy(nlp.get_pipe("twite"))(nlp.make_doc(TEXT))) == FOUND


def test_it_links_the_pipelines_own_entities_after_a_trip_to_disk(tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns(
        [{"label": "GPE", "pattern": "Berlin"}, {"label": "DATE", "pattern": "May"}]
    )
    nlp.add_pipe("twite", config={"link_ents": True})
    nlp.to_disk(tmp_path / "pipeline")
    assert ents(spacy.load(tmp_path / "pipeline")(f"{TEXT} in May")) == [
        ("Berlin", "GPE", "Q64"),
        ("May", "DATE", "NIL"),
    ]
