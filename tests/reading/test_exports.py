"""The other shapes in which each tool writes its posts."""

import json

import pytest

from tests.reading.export_samples import (
    ADDRESS,
    FLAT,
    ID,
    NESTED,
    RETWEET,
    TEXT,
    TIME,
    UNIX,
    ZULU,
    row,
    table,
)
from tests.reading.test_folders import written
from tests.reading.test_reading import texts, workbook, zipped
from twite import read_posts


def fields(post):
    return post.text, post.id, post.author, post.created_at, post.platform, post.retweet


@pytest.mark.parametrize("name", FLAT)
@pytest.mark.parametrize("ending", ["csv", "jsonl"])
def test_a_flat_export(read, name, ending):
    record, platform = FLAT[name]
    (post,) = read(f"a.{ending}", table(record) if ending == "csv" else [record])
    assert fields(post) == (TEXT, ID, "bo", TIME, platform, False)


@pytest.mark.parametrize("name", NESTED)
def test_a_nested_export(read, name):
    record, platform = NESTED[name]
    (post,) = read("a.json", json.dumps(record, indent=1))
    assert fields(post) == (TEXT, ID, "bo", TIME, platform, False)


def test_a_retweet_of_a_long_post_from_x_s_web_site(read):
    exported = FLAT["web exporter"][0] | {"retweeted_status": "9", "metadata": RETWEET}
    as_csv = table(exported | {"metadata": json.dumps(RETWEET)})
    tombstone = {"data": {"__typename": "TweetTombstone"}}
    for posts in (
        read("a.ndjson", [tombstone, {"data": RETWEET}]),
        read("a.json", [exported]),
        read("a.csv", as_csv),
    ):
        assert [(post.text, post.author, post.lang, post.retweet) for post in posts] == [
            (f"RT @ada: {TEXT}", "bo", "en", True)
        ]


@pytest.mark.parametrize(
    ("name", "column", "yes", "no"),
    [
        ("twarc as json", "referenced_tweets.retweeted.id", "9", ""),
        ("4cat", "is_retweet", "yes", "no"),
        ("web exporter", "retweeted_status", "9", "null"),
        ("brandwatch", "Twitter Retweet of", ADDRESS, ""),
        ("minet bluesky", "repost_by_user_did", "did:2", ""),
    ],
)
def test_retweets_are_marked(read, name, column, yes, no):
    posts = read("a.csv", table(*(FLAT[name][0] | {column: mark} for mark in (no, yes))))
    assert [post.retweet for post in posts] == [False, True]


def test_a_quotation_in_twarc_csv_keeps_its_marks(read):
    records = [row("conversation_id,author.username,text", "1", "bo", text) for text in ('"To be"', r"a\nb")]
    assert texts(read("a.csv", table(*records))) == ['"To be"', "a\nb"]


def test_reddit_s_submissions_and_comments_in_one_file(read):
    comment = row("id,author,body,link_id,subreddit", "c", "[deleted]", "[deleted]", "t3_s", "a")
    submission = row("id,author,title,selftext,subreddit", "s", "bo", "Oslo", "Any tips?", "a")
    for many in (1, 1001):
        *_, first, second = read("a.ndjson", [comment] * many + [submission])
        assert (first.text, first.author, second.text) == ("", None, "Oslo\n\nAny tips?")


def test_replies_are_posts_too(read):
    reply = {"kind": "t1", "data": {"body": "b", "subreddit": "a", "replies": ""}}
    replies = {
        "kind": "Listing",
        "data": {"children": [reply, {"kind": "more", "data": {"children": ["x"]}}]},
    }
    assert texts(
        read("a.json", [{"kind": "t1", "data": {"body": "a", "subreddit": "a", "replies": replies}}])
    ) == ["a", "b"]
    a, b = ({"snippet": {"textOriginal": text}} for text in "ab")
    assert texts(read("a.json", [{"snippet": {"topLevelComment": a}, "replies": {"comments": [b]}}])) == [
        "a",
        "b",
    ]


def test_a_nodexl_workbook_has_each_tweet_once(read):
    header = ["Vertex 1", "Vertex 2", "Tweet", "Imported ID"]
    edges = [
        ["bo", "cy", "hi @cy @di", "1"],
        ["cy", "cy", "yes", "2"],
        ["bo", "di", "hi @cy @di", "1"],
        ["bo", "ed"],
    ]
    book = workbook(
        Edges=[["", "Labels"], header, *edges], Vertices=[["Vertex", "Name", "Tweets"], ["bo", "Bo", 3]]
    )
    assert [(post.id, post.row) for post in read("a.xlsx", book)] == [("1", 1), ("2", 2)]


def test_bluesky_s_streams(read):
    record = {"text": "hi", "createdAt": ZULU, "langs": ["pt"]}
    event = {"did": "did:1", "collection": "app.bsky.feed.post", "rkey": "k", "record": record}
    events = [
        {"type": "identity", "identity": {"did": "did:1", "handle": "bo"}},
        {"type": "record", "record": event | {"action": "create"}},
        {"type": "record", "record": event | {"action": "update"}},
        {"$type": "message", "payload": {"$type": "x#account", "did": "did:1"}},
        {"$type": "message", "payload": {"$type": "x#info", "name": "OutdatedCursor"}},
        {"$type": "message", "payload": event},
    ]
    assert [(post.author, post.created_at, post.lang) for post in read("a.jsonl", events)] == [
        ("did:1", ZULU, "pt")
    ] * 2
    assert read("a.csv", table(FLAT["minet bluesky"][0] | {"user_langs": "pt|en"}))[0].lang == "pt"


def test_a_content_warning_opens_a_status(read):
    status = {"account": {"acct": "bo"}, "spoiler_text": "Oslo news", "content": "<p>It rains</p>"}
    assert texts(read("a.json", [status])) == ["Oslo news\n\nIt rains"]


def chat(number, kind, text):
    message = {
        "id": 1,
        "type": "message",
        "date": "2023-11-15T00:13:20",
        "date_unixtime": str(UNIX),
        "from": "Bo",
    }
    pinned = message | {"type": "service", "text": ""}
    return {"name": None, "type": kind, "id": number, "messages": [pinned, message | {"text": text}]}


ACCOUNT = {
    "about": "Here is the data you requested.",
    "contacts": {"list": [{"phone_number": "555"}] * 5000},
    "chats": {
        "list": [chat(1, "personal_chat", "secret"), chat(2, "public_channel", ["to ", {"text": "Oslo"}])]
    },
    "left_chats": {"list": [chat(3, "private_group", "secret"), chat(4, "public_supergroup", "bye")]},
}


def test_a_whole_telegram_account_gives_only_its_public_chats(read):
    posts = read("result.json", json.dumps(ACCOUNT, indent=1))
    assert [(post.id, post.text) for post in posts] == [("2/1", "to Oslo"), ("4/1", "bye")]
    assert posts[0].created_at == "2023-11-15T00:13:20+02:00"
    assert len(read("result.json", json.dumps(ACCOUNT), include_private=True)) == 4
    assert not read("result.json", json.dumps(chat(1, "personal_chat", "secret")))
    assert not read("result.json", json.dumps(chat(1, "personal_chat", ["secret"]), sort_keys=True))
    assert texts(read("a.jsonl", [{"text": "hi"}, chat(1, "personal_chat", "secret")])) == ["hi"]


def test_a_damaged_telegram_export_leaks_nothing(read):
    rejects = []
    assert texts(read("result.json", json.dumps(ACCOUNT)[:-250], on_reject=rejects.append)) == ["to Oslo"]
    assert [reject.record for reject in rejects] == [""]


BROKEN = "Olá Bogotá".encode().decode("latin-1")


@pytest.mark.parametrize(
    "export",
    [
        {
            "comments_v2": [
                {"timestamp": UNIX, "data": [{"comment": {"comment": BROKEN, "author": "Bo"}}], "title": "Bo"}
            ]
        },
        [{"timestamp": UNIX, "attachments": [{"data": [{"media": {"description": BROKEN}}]}], "data": []}],
        [{"media": [{"uri": "a.jpg", "creation_timestamp": UNIX, "title": BROKEN}]}],
        [{"media": [{"uri": "a.jpg", "title": ""}] * 2, "title": BROKEN, "creation_timestamp": UNIX}],
        {"ig_reels_media": [{"media": [{"creation_timestamp": UNIX, "title": BROKEN}]}]},
        [{"string_map_data": {"Comment": {"value": BROKEN}, "Time": {"timestamp": UNIX}}}],
    ],
)
def test_meta_s_own_exports(read, export):
    assert [(post.text, post.created_at) for post in read("a.json", json.dumps(export))] == [
        ("Olá Bogotá", TIME)
    ]


def test_a_meta_archive_gives_no_messages_and_no_profile(read, tmp_path):
    messages = json.dumps(
        {"participants": [], "messages": [{"sender_name": "Bo", "timestamp_ms": 1, "content": "secret"}]}
    )
    files = {
        "your_facebook_activity/posts/your_posts_1.json": json.dumps(
            [{"timestamp": UNIX, "data": [{"post": "hi"}]}]
        ),
        "your_facebook_activity/messages/inbox/bo_1/message_1.json": messages,
        "personal_information/profile_information/profile_information.json": '{"profile_v2": {"emails": []}}',
    }
    assert (
        texts(read("facebook.zip", zipped(files)))
        == texts(read_posts(written(tmp_path / "in", files)))
        == ["hi"]
    )
    assert not read("message_1.json", messages)


@pytest.mark.parametrize(
    "private",
    [
        FLAT["mastodon table"][0] | {"visibility": "direct"},
        FLAT["twarc as json"][0] | {"author.protected": "True"},
        FLAT["reddit submission"][0] | {"subreddit_type": "private"},
        row("id,text,sender_id,dm_conversation_id", "1", "secret", "2", "2-3"),
    ],
)
def test_a_table_s_private_posts_are_left_out(read, private):
    assert not read("a.csv", table(private))
    assert not read("a.jsonl", [private])
    assert read("a.csv", table(private), include_private=True)
