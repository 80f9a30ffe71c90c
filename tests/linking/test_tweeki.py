import pytest

from twite import Linker, Post, Span


def link(kb, method, type_, **options):
    linker = Linker(kb, method=method, tagger="given", candidates=5, **options)
    return linker.link(Post("Syracuse won", mentions=[Span(0, 8, type_)])).mentions[0]


def test_prior_ignores_the_type(small_kb):
    mention = link(small_kb, "prior", "ORG")
    assert mention.title == "Syracuse, New York"
    assert mention.confidence == pytest.approx(small_kb.lookup("Syracuse")["prior"][0], abs=1e-3)


def test_other_types_get_zero_and_unknown_types_stay(small_kb):
    _, team, untyped = small_kb.lookup("Syracuse")["prior"]
    mention = link(small_kb, "tweeki", "ORG")
    assert mention.title == "Syracuse Orange"
    assert mention.confidence == pytest.approx(team / (team + untyped), abs=1e-3)
    assert [(c.title, c.confidence > 0) for c in mention.candidates] == [
        ("Quindle", True),
        ("Syracuse, New York", False),
    ]


def test_the_filter_is_skipped_when_no_candidate_has_the_type(small_kb):
    assert link(small_kb, "tweeki", "PER").confidence == link(small_kb, "prior", "PER").confidence


def test_a_doubtful_link_is_left_out_on_request(small_kb):
    mention = link(small_kb, "prior", None, min_confidence=0.9)
    assert not mention.linked
    assert mention.candidates[0].title == "Syracuse, New York"


def test_only_the_kbs_own_handles_stand_for_names(small_kb):
    mentions = Linker(small_kb, method="tweeki").link("@potus_44 have you met @obama").mentions
    assert [(m.form, m.title) for m in mentions] == [("reply", "Barack Obama"), ("handle", None)]
