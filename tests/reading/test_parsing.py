import json

import pytest

from twite.errors import TwiteError, UsageError
from twite.kb.own_entities import read_own_rows
from twite.reading.options import ReadOptions
from twite.reading.parsing import parse_record
from twite.reading.reader import PostReader
from twite.records import is_linked

PUBLIC = "https://www.w3.org/ns/activitystreams#Public"
MENTION = {"start": 0, "end": 4, "text": "Rome", "confidence": 0.9}


def activity(text, **audience):
    return {"type": "Create", "actor": "https://a.example/users/bo", "object": {"content": text, **audience}}


@pytest.mark.parametrize(
    "private",
    [
        {"account": {"acct": "bo"}, "visibility": "direct", "content": "secret"},
        {"account": {"acct": "bo"}, "content": "", "reblog": {"visibility": "private", "content": "secret"}},
        activity("secret", to=["https://a.example/users/bo/followers"], cc=[]),
        activity("secret", to=[]),
        {"id_str": "1", "text": "secret", "user": {"screen_name": "bo", "protected": True}},
        {"text": "secret", "visibility": "specified"},
    ],
)
def test_private_posts_are_left_out_and_counted(read, tmp_path, private):
    records = [activity("public", to=PUBLIC), private, activity("unlisted", to=["x"], cc=["as:Public"])]
    assert [post.text for post in read("a.jsonl", records, include_private=True)][1] == "secret"
    reader = PostReader([str(tmp_path / "a.jsonl")], ReadOptions())
    assert [post.text for post in reader.posts()] == ["public", "unlisted"]
    assert reader.counts["private"] == 1


def test_a_mastodon_mention_has_its_server(read):
    html = '<a href="https://cats.example/@delta">@<span>delta</span></a> <a href="https://m.b.example/@cy">@cy</a>'
    mentions = [{"url": "https://m.b.example/@cy", "acct": "cy@b.example"}]
    (post,) = read("a.jsonl", [{"account": {"acct": "bo"}, "content": html, "mentions": mentions}])
    assert (post.text, post.platform) == ("@delta@cats.example @cy@b.example", "mastodon")


def test_a_bluesky_repost_has_its_own_time(read):
    view = {"uri": "at://d/p/1", "record": {"text": "hi", "createdAt": "2020-01-01T00:00:00Z"}}
    reason = {"$type": "app.bsky.feed.defs#reasonRepost", "indexedAt": "2025-02-03T00:00:00Z"}
    assert read("a.jsonl", [{"post": view, "reason": reason}])[0].created_at == "2025-02-03T00:00:00Z"


@pytest.mark.parametrize(
    "record",
    [
        {"id": 7, "text": "RT @bo: hi", "created_at": "Tue Jul 18 23:25:04 +0000 2017"},
        {"id": "7", "text": "hi", "retweet": True, "created_at": 1593561422, "author": 12},
        {"id_str": "7", "full_text": "R&amp;D", "user": {"screen_name": "bo"}},
    ],
)
def test_a_dictionary_is_read_as_a_line_of_a_file_is(read, record):
    (post,) = read("a.jsonl", [record])
    post.row = None
    assert parse_record(record, 1) == post


@pytest.mark.parametrize("record", [{}, {"text": 3}, {"delete": {}}, {"text": "a", "id": [1]}])
def test_a_dictionary_that_is_no_post_is_named(record):
    with pytest.raises(UsageError, match="post 4: "):
        parse_record(record, 4)


def test_a_linked_record_keeps_everything(read):
    own = {
        "retweet": True,
        "row": 9,
        "file": "a.csv",
        "created_at_raw": "soon",
        "source_platform": "mastodon",
    }
    kept = {"full_text": "other", "platform": "web", "id_str": "5", "visibility": "direct"}
    record = {"id": "1", "text": "Rome", "mentions": [MENTION], **own, **kept}
    for post in (parse_record(record, 1), *read("a.jsonl", [record])):
        assert json.loads(json.dumps(post.with_mentions([]).to_dict())) == record | {"mentions": []}


def test_other_records_with_mentions_are_not_linked():
    assert not is_linked({"text": "a", "mentions": ["bo"]})
    assert not is_linked({"text": "a", "likes": 2, "mentions": []})
    assert not is_linked({"id": "1", "text": "a", "mentions": [{"start": 0, "end": 1}]})


@pytest.mark.parametrize(
    ("cell", "title", "aliases"),
    [
        ("Beantown, The Hub", "Boston", ["Beantown, The Hub", "Beantown", "The Hub"]),
        ("Boston; Beantown", "Boston", ["Boston; Beantown", "Boston", "Beantown"]),
        ("Beantown|Boston, Mass", "Boston", ["Beantown", "Boston, Mass"]),
        ("Boston, MA", "Boston", ["Boston, MA"]),
        ("Portland, Ore.", "Portland, Oregon", ["Portland, Ore."]),
        ("Obama, Barack", "Barack Obama", ["Obama, Barack"]),
        ("Acme, Inc.", "Acme", ["Acme, Inc."]),
    ],
)
def test_commas_among_an_entity_s_aliases(tmp_path, cell, title, aliases):
    (tmp_path / "own.csv").write_text(f'aliases,title\n"{cell}","{title}"\n')
    assert [row.aliases for _, row in read_own_rows(tmp_path / "own.csv")] == [aliases]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('aliases,title\n"Boston, Beantown",Boston', r"line 2.*Boston\|Beantown"),
        ("title,aliase\x1b\n", r"\\x1b"),
    ],
)
def test_an_entities_file_s_errors_are_safe_and_say_what_to_write(tmp_path, content, message):
    (tmp_path / "own.csv").write_text(content)
    with pytest.raises(TwiteError, match=message):
        list(read_own_rows(tmp_path / "own.csv"))
