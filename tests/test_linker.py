import itertools
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from twite import Linker, Post, Span, TwiteError
from twite.linking.methods.joint.ranker import Ranker
from twite.records import LONGEST_POST

PIECES = [
    "Paris",
    "new york",
    "Liverpool",
    "#ACC",
    "#GoLakers",
    "@nytimes",
    "$AAPL",
    "beat",
    "in",
    "'s",
    "&amp;",
    "🎉",
    ",",
    "\n",
    "\ud83c",
    "http://a.b/c",
]
texts = st.text() | st.lists(st.sampled_from(PIECES), max_size=12).flatmap(
    lambda parts: st.sampled_from([" ".join(parts), "".join(parts)])
)


@pytest.fixture(
    scope="module", params=itertools.product(["joint", "tweeki"], ["bundled", "dictionary"]), ids="-".join
)
def any_linker(request, builtin_kb):
    return Linker(builtin_kb, method=request.param[0], tagger=request.param[1], candidates=2)


def test_the_record(linker):
    record = linker.link({"id": 7, "text": "go #Astros", "author": "ann", "lang": None}).to_dict()
    assert 0.5 < record["mentions"][0].pop("confidence") <= 1
    assert record == {
        "id": "7",
        "text": "go #Astros",
        "author": "ann",
        "lang": "en",
        "mentions": [
            {
                "start": 3,
                "end": 10,
                "text": "#Astros",
                "type": "ORG",
                "qid": "Q848117",
                "title": "Houston Astros",
                "url": "https://en.wikipedia.org/wiki/Houston_Astros",
                "form": "hashtag",
                "kind": "sports team",
            }
        ],
    }


@given(st.lists(texts, max_size=5))
def test_mentions_are_true_disjoint_and_the_same_alone_or_in_a_batch(any_linker, posts):
    for text, linked in zip(posts, any_linker.link_many(posts), strict=True):
        assert linked.mentions == any_linker.link(text).mentions
        assert all(mention.text == text[mention.start : mention.end] != "" for mention in linked.mentions)
        assert all(a.end <= b.start for a, b in itertools.pairwise(linked.mentions))


def test_threads_can_share_a_linker(linker):
    posts = [" ".join(parts) for parts in itertools.permutations(PIECES[:8], 3)]
    with ThreadPoolExecutor(8) as pool:
        assert [post.mentions for post in pool.map(linker.link, posts)] == [
            post.mentions for post in linker.link_many(posts)
        ]


def test_link_many_is_lazy_and_numbers_its_posts(linker):
    assert [post.id for post in itertools.islice(linker.link_many(itertools.repeat("hi")), 3)] == [
        "1",
        "2",
        "3",
    ]


def test_a_long_post_is_linked_to_its_end(linker):
    text = "it was a long day. " * 6000 + "Then Barack Obama spoke"
    assert [mention.title for mention in linker.link(text).mentions] == ["Barack Obama"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda linker: linker.link("a" * (LONGEST_POST + 1)), "the limit is"),
        (lambda linker: linker.link(Post("short", mentions=[Span(2, 9)])), "outside its text"),
        (lambda linker: linker.link(None), "NoneType"),
        (lambda linker: linker.link({"likes": 3}), "text"),
        (lambda linker: linker.link_many("posts.jsonl"), "read_posts"),
        (lambda linker: Linker(linker.kb, method="best"), "unknown method"),
        (lambda linker: Linker(linker.kb, min_confidence=50), "from 0 to 1"),
    ],
)
def test_bad_calls_say_what_is_wrong(linker, call, message):
    with pytest.raises(TwiteError, match=message):
        call(linker)


@pytest.mark.parametrize("tagger", ["bundled", "given"])
def test_no_name_is_lost_or_doubled_where_a_long_post_is_cut(builtin_kb, tagger):
    sentence = "Then Barack Obama spoke again. "
    spans = [Span(5 + at * len(sentence), 17 + at * len(sentence)) for at in range(1000)]
    linked = Linker(builtin_kb, tagger=tagger).link(Post(sentence * 1000, mentions=spans))
    assert [(m.start, m.end, m.title) for m in linked.mentions] == [
        (span.start, span.end, "Barack Obama") for span in spans
    ]


@pytest.mark.parametrize("unit", ["a.", "Paris Jordan Washington Chelsea Georgia "])
def test_a_dense_post_is_ranked_a_bounded_part_at_a_time(builtin_kb, monkeypatch, unit):
    sizes, rank = [], Ranker.rank
    monkeypatch.setattr(
        Ranker, "rank", lambda self, found: sizes.append(len(found.senses)) or rank(self, found)
    )
    Linker(builtin_kb).link(unit * (60_000 // len(unit)))
    assert 0 < max(sizes) <= 25_000


def test_a_mention_has_all_its_entitys_kinds(linker):
    [mention] = linker.link("Donald Trump spoke today").mentions
    assert mention.kind == "politician"
    assert "businessperson" in mention.other_kinds
