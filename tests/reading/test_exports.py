"""The other shapes in which each tool writes its posts."""

import csv
import io
import json

import pytest

from tests.reading.test_folders import written
from tests.reading.test_reading import texts, workbook, zipped
from twite import read_posts

TEXT = "R&D moves to Oslo"
ESCAPED = "R&amp;D moves to Oslo"
UNIX, TIME = 1700000000, "2023-11-14T22:13:20+00:00"
TWITTER_TIME, ZULU = "Tue Nov 14 22:13:20 +0000 2023", "2023-11-14T22:13:20Z"
ID = "1724551110123456789"
ADDRESS = f"https://twitter.com/bo/statuses/{ID}"


def table(*records):
    writer = csv.DictWriter(file := io.StringIO(), records[0])
    writer.writeheader()
    writer.writerows(records)
    return file.getvalue()


def row(header, *cells):
    return dict(zip(header.split(","), cells, strict=True))


def graphql(text, handle="bo", **more):
    user = {"user_results": {"result": {"legacy": {"screen_name": handle}}}}
    legacy = {"full_text": text, "created_at": TWITTER_TIME, "lang": "en", **more.pop("legacy", {})}
    return {"__typename": "Tweet", "rest_id": ID, "core": user, "legacy": legacy, **more}


LONG = graphql("R&amp;D…", "ada", note_tweet={"note_tweet_results": {"result": {"text": TEXT}}})
RETWEET = graphql("RT @ada: R…", legacy={"retweeted_status_result": {"result": {"tweet": LONG}}})
YOUTUBE = {
    "textDisplay": f"<b>{ESCAPED}</b>",
    "authorDisplayName": "bo",
    "publishedAt": TIME,
    "updatedAt": ZULU,
}
FLAT = {
    "reddit submission": (
        row("id,author,title,selftext,created_utc", ID, "bo", ESCAPED, "[removed]", UNIX),
        "reddit",
    ),
    "reddit link": (
        row("id,author,title,subreddit,created_utc", ID, "bo", TEXT, "a", "2023-11-14 22:13:20"),
        "reddit",
    ),
    "reddit comment": (
        row(
            "comment_id,post_id,subreddit,title,author,body,created_utc",
            ID,
            "p",
            "a",
            "A thread",
            "bo",
            TEXT,
            f"{UNIX}.0",
        ),
        "reddit",
    ),
    "web exporter": (
        row(
            "id,created_at,full_text,screen_name,name,retweeted_status,bookmark_count",
            ID,
            "2023-11-14 22:13:20 +00:00",
            ESCAPED,
            "bo",
            "Bo B",
            "null",
            0,
        ),
        "x",
    ),
    "4cat": (
        row(
            "id,thread_id,timestamp,unix_timestamp,link,body,author",
            ID,
            "1",
            "2023-11-14 23:13:20",
            UNIX,
            ADDRESS,
            ESCAPED,
            "bo",
        ),
        "x",
    ),
    "twarc as json": (
        row(
            "id,conversation_id,created_at,text,author.username,author.created_at",
            *map(json.dumps, (ID, ID, ZULU, ESCAPED, "bo", "2010-01-01")),
        ),
        "x",
    ),
    "minet bluesky": (
        row(
            "uri,timestamp_utc,local_time,user_handle,user_did,text,user_created_at",
            ID,
            UNIX,
            "2023-11-14T23:13:20",
            "bo",
            "did:1",
            TEXT,
            "2020-01-01",
        ),
        "bluesky",
    ),
    "tiktok comments": (
        row("cid,createTime,createTimeISO,text,uniqueId,uid", ID, UNIX, ZULU, TEXT, "bo", "7"),
        "tiktok",
    ),
    "tiktok research": (row("id,create_time,username,video_description", ID, UNIX, "bo", TEXT), "tiktok"),
    "youtube downloader": (
        row("cid,text,time,author,channel,votes,time_parsed", ID, TEXT, "2 days ago", "bo", "UC1", "3", UNIX),
        "youtube",
    ),
    "youtube data tools": (
        row(
            "id,replyCount,publishedAt,authorName,text,authorChannelId,isReply",
            ID,
            0,
            TIME,
            "bo",
            f"{ESCAPED}<br>",
            "UC1",
            0,
        ),
        "youtube",
    ),
    "youtube flattened": (
        {"id": ID, **{f"snippet.{name}": value for name, value in YOUTUBE.items()}},
        "youtube",
    ),
    "crowdtangle instagram": (
        row(
            "Account,User Name,Post Created,Type,URL,Title,Description",
            "Bo B",
            "bo",
            "2023-11-14 22:13:20 GMT",
            "Photo",
            ID,
            "",
            TEXT,
        ),
        None,
    ),
    "content library": (
        row(
            "id,creation_time,modified_time,post_owner.id,post_owner.username,text",
            ID,
            TIME,
            "2024-01-01",
            "7",
            "bo",
            TEXT,
        ),
        "facebook",
    ),
    "meltwater": (
        row(
            "Date,Time,Document ID,URL,Author Name,Author Handle,Opening Text,Hit Sentence",
            "2023-11-14",
            "22:13:20 UTC",
            "d",
            ADDRESS,
            "Bo B",
            "bo",
            TEXT,
            "moves to",
        ),
        "x",
    ),
    "brandwatch": (
        row(
            "Query Id,Date,Title,Snippet,Url,Added,Author,Full Name,Full Text,Resource Id",
            "9",
            TIME,
            "R…",
            "R&D…",
            ADDRESS,
            "2024-01-01",
            "bo",
            "Bo B",
            TEXT,
            "r",
        ),
        "x",
    ),
    "bright data comments": (
        row(
            "url,comment_user,comment_date,comment,post_id,comment_id",
            "https://www.instagram.com/p/1",
            "bo",
            f'"{ZULU}"',
            TEXT,
            "p",
            ID,
        ),
        "instagram",
    ),
    "exportcomments tiktok": (
        row(
            "Unique ID,Name,Date,Comment,Profile ID,Comment ID",
            "bo",
            "Bo B",
            TIME,
            TEXT,
            "ID: 7",
            f"ID: {ID}",
        ),
        None,
    ),
    "nodexl rounded": (
        row(
            "Vertex 1,Vertex 2,Tweet,Tweet Date (UTC),Twitter Page for Tweet,Imported ID",
            "bo",
            "cy",
            ESCAPED,
            "14/11/2023 22:13:20",
            ADDRESS,
            "1.72455E+18",
        ),
        "x",
    ),
    "mastodon table": (
        row("id,created_at,content,spoiler_text,account.acct", ID, TIME, f"<p>{ESCAPED}</p>", "", "bo"),
        "mastodon",
    ),
}
NESTED = {
    "zeeschuimer": ({"item_id": ID, "source_platform": "twitter.com", "data": graphql(ESCAPED)}, "x"),
    "zeeschuimer tiktok": (
        {"data": {"id": ID, "desc": TEXT, "createTime": UNIX, "author": {"id": "7", "uniqueId": "bo"}}},
        "tiktok",
    ),
    "4cat ndjson": (LONG | {"core": graphql("")["core"], "__import_meta": {}}, "x"),
    "apify": (
        {"id": ID, "text": TEXT, "createTime": UNIX, "authorMeta": {"id": "7", "name": "bo"}},
        "tiktok",
    ),
    "reddit listing": (
        [{"kind": "Listing", "data": {"children": [{"kind": "t3", "data": FLAT["reddit submission"][0]}]}}],
        "reddit",
    ),
    "arctic shift": ({"data": [FLAT["reddit submission"][0]]}, "reddit"),
    "youtube api": (
        {
            "items": [
                {
                    "id": "t",
                    "snippet": {"topLevelComment": {"id": ID, "snippet": YOUTUBE | {"textOriginal": TEXT}}},
                }
            ]
        },
        "youtube",
    ),
    "yt-dlp": (
        {
            "id": "v",
            "title": "A video",
            "comments": [
                row(
                    "id,text,author,author_id,timestamp,author_is_uploader",
                    ID,
                    TEXT,
                    "bo",
                    "UC1",
                    UNIX,
                    False,
                )
            ],
        },
        "youtube",
    ),
    "crowdtangle api": (
        {
            "result": {
                "posts": [
                    row(
                        "id,platformId,platform,date,message,title,account",
                        ID,
                        "1_2",
                        "Facebook",
                        "2023-11-14 22:13:20",
                        TEXT,
                        "A link",
                        {"handle": "bo"},
                    )
                ]
            }
        },
        "facebook",
    ),
    "apify x": (
        {
            "id": ID,
            "fullText": ESCAPED,
            "createdAt": TWITTER_TIME,
            "isRetweet": False,
            "author": {"id": "7", "userName": "bo"},
        },
        "x",
    ),
    "a post with its comments": (
        {"id": ID, "description": TEXT, "by": "bo", "when": UNIX, "comments": [{"text": "no"}]},
        None,
    ),
    "graph api": (
        {
            "data": [
                {
                    "id": ID,
                    "message": TEXT,
                    "created_time": "2023-11-14T22:13:20+0000",
                    "from": {"name": "bo"},
                }
            ]
        },
        None,
    ),
}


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
