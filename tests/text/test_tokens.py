import pytest
from hypothesis import given
from hypothesis import strategies as st

from twite.text.languages import language_named
from twite.text.tokenizer import Tokenizer
from twite.text.tokens import Role


@pytest.fixture(scope="module")
def tokenize(builtin_kb):
    return Tokenizer(builtin_kb.frequencies)


def texts_of(tokens, role=None):
    return [tokens.text_of(at, at) for at in range(len(tokens)) if role in (None, tokens.role[at])]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Rihanna's O'Neal don't", ["Rihanna", "'s", "O'Neal", "don't"]),
        ("🎉🎉Beyonce\u0301!", ["🎉🎉", "Beyonce\u0301", "!"]),
        ("AT&amp;T", ["AT", "&amp;", "T"]),
        ("the U.S. won", ["the", "U.S.", "won"]),
        ("EE.UU. y los JJ.OO., no", ["EE.UU.", "y", "los", "JJ.OO.", ",", "no"]),
        (
            "#GoLakers #londonriots #NBAFinals2015",
            ["#", "Go", "Lakers", "#", "london", "riots", "#", "NBA", "Finals", "2015"],
        ),
        ("C#, F# or .NET", ["C#", ",", "F#", "or", ".NET"]),
        (
            "#Raptorspic.twitter.com/x Lulahttps://t.co/x",
            ["#", "Raptors", "pic.twitter.com/x", "Lula", "https://t.co/x"],
        ),
        ("# GoLakers", ["#", "Go", "Lakers"]),
    ],
)
def test_splitting(tokenize, text, expected):
    assert texts_of(tokenize([text])) == expected


def test_handles_cashtags_and_addresses(tokenize):
    tokens = tokenize([".@a_b: me@x.org @jo.bsky.social @5pm $AAPL $5 A$AP bit.ly/Paris (https://x.com/@c)"])
    assert texts_of(tokens, Role.HANDLE) == ["@a_b", "@jo.bsky.social"]
    assert texts_of(tokens, Role.CASHTAG) == ["$AAPL"]
    assert texts_of(tokens, Role.ADDRESS) == ["me@x.org", "bit.ly/Paris", "https://x.com/@c)"]


@given(st.lists(st.text() | st.text("aZ9 #@$&;.'_-\n\u0301🎉"), max_size=4))
def test_tokens_are_in_order_and_inside_their_post(tokenize, texts):
    tokens = tokenize(texts)
    for post, text in enumerate(texts):
        edges = [
            edge
            for at in range(*tokens.bounds[post : post + 2])
            for edge in (tokens.start[at], tokens.end[at])
        ]
        assert edges == sorted(edges)
        assert all(0 <= edge <= len(text) for edge in edges)
    assert (tokens.end > tokens.start).all()


def test_handles_and_cashtags_that_touch(tokenize):
    tokens = tokenize(["$TSLA$AAPL @nasa@cnn @Beyoncé cnn.com?x=Obama bbc.co.uk"])
    assert texts_of(tokens) == ["$TSLA", "$AAPL", "@nasa", "@cnn", "@Beyoncé", "cnn.com?x=Obama", "bbc.co.uk"]
    assert tokenize(["a\rb\u2028c\r\nd"]).barrier.sum() == 3


@pytest.mark.parametrize(
    "address", ["nyti.ms/4bZdMPa", "wapo.st/3x", "reut.rs/4a", "youtu.be/Paris", "abc7.news/Ohio"]
)
def test_an_address_needs_no_scheme(tokenize, address):
    assert texts_of(tokenize([f"more at {address} now"]), Role.ADDRESS) == [address]


def test_an_elided_article_is_a_token_of_its_own(builtin_kb):
    french = Tokenizer(builtin_kb.frequencies, language_named("fr"))
    assert texts_of(french(["«L’Iran et aujourd'hui"])) == ["«", "L’", "Iran", "et", "aujourd'hui"]
