import pytest

from twite import Linker, Post, Span, TwiteError


def found(linker, post):
    return [mention.text for mention in linker.link(post).mentions]


@pytest.fixture(scope="module")
def tweeki(builtin_kb):
    return Linker(builtin_kb, method="tweeki")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("flying to new york to see taylor swift", ["new york", "taylor swift"]),
        ("BREAKING: ANGELA MERKEL ARRIVES IN MOSCOW FOR TALKS", ["ANGELA MERKEL", "MOSCOW"]),
        ("what a game #GoLakers #blessed", ["Lakers"]),
        ("my JFK-LAX flight is late", ["JFK", "LAX"]),
        ("voted Obama/Biden twice", ["Obama", "Biden"]),
        ("drinking a Coca-Cola right now", ["Coca-Cola"]),
        ("write to paris@london.com or see www.obama.org/Chicago", []),
        ("next stops:\nParis\nHilton Head Island", ["Paris", "Hilton Head Island"]),
    ],
)
def test_bundled_tagger(tweeki, linker, text, expected):
    assert found(tweeki, text) == found(linker, text) == expected


def test_given_tagger_takes_the_longest_span_and_ignores_its_entity(builtin_kb):
    post = Post("the New York Times says", mentions=[Span(4, 12), Span(4, 18, title="Wrong"), Span(19, 23)])
    for method in ("joint", "tweeki"):
        mentions = Linker(builtin_kb, method=method, tagger="given").link(post).mentions
        assert [(m.text, m.title) for m in mentions] == [
            ("New York Times", "The New York Times"),
            ("says", None),
        ]


def test_given_spans_may_leave_out_the_at_sign_or_hold_no_word(builtin_kb):
    post = Post("hi @nytimes   !", mentions=[Span(4, 11), Span(12, 13)])
    for method in ("joint", "tweeki"):
        mentions = Linker(builtin_kb, method=method, tagger="given").link(post).mentions
        assert [(m.form, m.title) for m in mentions] == [("handle", "The New York Times"), ("name", None)]


def test_dictionary_tagger_skips_common_words_and_numbers(builtin_kb):
    linker = Linker(builtin_kb, method="prior", tagger="dictionary")
    assert found(linker, "It is up to us in 1989: Barack Obama likes the US and #StarWars") == [
        "Barack Obama",
        "US",
        "#StarWars",
    ]


@pytest.mark.parametrize(
    ("tagger", "needs"),
    [("hf:dslim/distilbert-NER", ["torch", "transformers"]), ("spacy:en_core_web_sm", ["en_core_web_sm"])],
)
def test_other_libraries_taggers_read_long_posts_to_the_end(builtin_kb, tagger, needs):
    for module in needs:
        pytest.importorskip(module, reason=f"the {tagger} tagger needs {module}")
    text = "🎉 @bob see http://x.com/Paris " + "It was a very long day. " * 120 + "Then Obama flew to Berlin."
    mentions = Linker(builtin_kb, tagger=tagger).link(text).mentions
    assert [(m.text, m.title) for m in mentions] == [
        ("@bob", None),
        ("Obama", "Barack Obama"),
        ("Berlin", "Berlin"),
    ]


def test_an_unknown_tagger_lists_the_known_ones(builtin_kb):
    with pytest.raises(TwiteError, match="bundled, dictionary, given"):
        Linker(builtin_kb, tagger="hf:")
