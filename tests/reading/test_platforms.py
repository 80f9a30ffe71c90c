import json

import pytest

from tests.reading.test_reading import zipped
from twite import read_posts

WHOLE = "R&D at @Acme goes on and on"
ESCAPED = WHOLE.replace("&", "&amp;")
CUT = "RT @ada: R&amp;D at…"
HTML = '<p>R&amp;D at @<a href="https://a.example/@Acme"><span>Acme</span></a> goes on and on</p>'
V1 = {
    "id": 1.0e18,
    "id_str": "1000000000000000001",
    "created_at": "Tue Jul 18 23:25:04 +0000 2017",
    "user": {"screen_name": "bo"},
    "lang": "en",
    "text": CUT,
    "retweeted_status": {
        "text": "R&amp;D…",
        "extended_tweet": {
            "full_text": ESCAPED,
            "entities": {"user_mentions": [{"screen_name": "Acme", "name": "Acme Inc."}]},
        },
    },
}
V2_PAGE = {
    "data": [
        {"id": "1", "author_id": "7", "text": CUT, "referenced_tweets": [{"type": "retweeted", "id": "9"}]}
    ],
    "includes": {
        "users": [{"id": "7", "username": "bo"}, {"id": "8", "username": "acme", "name": "Acme Inc."}],
        "tweets": [
            {
                "id": "9",
                "text": "R…",
                "note_tweet": {"text": ESCAPED, "entities": {"mentions": [{"username": "Acme"}]}},
            }
        ],
    },
}
SNSCRAPE = {
    "_type": "snscrape.modules.twitter.Tweet",
    "user": {"username": "bo"},
    "rawContent": CUT,
    "retweetedTweet": {
        "rawContent": ESCAPED,
        "mentionedUsers": [{"username": "Acme", "displayname": "Acme Inc."}],
    },
}
SKY = {"$type": "app.bsky.feed.post", "text": WHOLE, "langs": ["en"], "createdAt": "2025-03-16T16:09:09.779Z"}
STATUS = {
    "id": "5",
    "account": {"acct": "bo"},
    "content": HTML,
    "language": "en",
    "mentions": [{"acct": "Acme"}],
}


def read(tmp_path, *records):
    (tmp_path / "export.jsonl").write_text("\n".join(map(json.dumps, records)))
    return list(read_posts(tmp_path / "export.jsonl"))


@pytest.mark.parametrize("record", [V1, {"statuses": [V1]}, V2_PAGE, SNSCRAPE])
def test_a_retweet_has_its_whole_text_and_display_names(tmp_path, record):
    (post,) = read(tmp_path, {"errors": [{"title": "gone"}]}, record, {"delete": {}}, {"meta": {}})
    assert (post.text, post.author, post.retweet) == (f"RT @ada: {WHOLE}", "bo", True)
    assert post.display_names == {"acme": "Acme Inc."}


def test_version_1_has_exact_ids_and_times(tmp_path):
    (post,) = read(tmp_path, V1)
    assert (post.id, post.created_at, post.lang) == ("1000000000000000001", "2017-07-18T23:25:04+00:00", "en")


@pytest.mark.parametrize(
    ("record", "author", "is_repost"),
    [
        ({"uri": "at://d/p/1", "author": {"handle": "bo.example"}, "record": SKY}, "bo.example", False),
        (
            {
                "feed": [
                    {
                        "post": {"uri": "at://d/p/1", "record": SKY},
                        "reason": {"$type": "x#reasonRepost", "by": {"handle": "cy"}},
                    }
                ]
            },
            "cy",
            True,
        ),
        ({"did": "did:1", "commit": {"collection": "app.bsky.feed.post", "record": SKY}}, "did:1", False),
        (STATUS, "bo", False),
        ([{"account": {"acct": "cy"}, "content": "", "reblog": STATUS}], "cy", True),
        (
            {
                "orderedItems": [
                    {"type": "Announce", "object": "https://a.example/1"},
                    {
                        "actor": "https://a.example/users/bo",
                        "object": {"content": HTML, "contentMap": {"en": HTML}},
                    },
                ]
            },
            "bo@a.example",
            False,
        ),
    ],
)
def test_bluesky_and_mastodon(tmp_path, record, author, is_repost):
    like = {"did": "did:2", "time_us": 1, "commit": {"collection": "app.bsky.feed.like", "record": {}}}
    (post,) = read(tmp_path, like, record)
    assert (post.text, post.author, post.lang, post.retweet) == (WHOLE, author, "en", is_repost)


def test_twint(tmp_path):
    (tmp_path / "twint.tsv").write_text(
        "id\tcreated_at\tdate\ttime\ttimezone\tuser_id\tusername\tname\ttweet\tlanguage\tmentions\n"
        f"1\t2021-01-05 10:11:12 W. Europe Standard Time\t2021-01-05\t"
        f"10:11:12\t+0100\t7\tbo\tBo B\t{WHOLE}\ten\t"
        "[{'screen_name': 'acme', 'name': 'Acme Inc.'}]\n"
    )
    (post,) = read_posts(tmp_path / "twint.tsv")
    assert (post.text, post.author, post.created_at) == (WHOLE, "bo", "2021-01-05T10:11:12+01:00")
    assert post.display_names == {"acme": "Acme Inc."}


@pytest.mark.parametrize("is_zipped", [True, False])
def test_an_x_archive_gives_whole_tweets_and_no_private_messages(tmp_path, is_zipped):
    tweet = {
        "id_str": "1",
        "created_at": V1["created_at"],
        "full_text": "@cy R&amp;D at @Acme goes on… https://t.co/x",
    }
    parts = {
        "tweets": [{"tweet": tweet}],
        "tweets-part1": [{"tweet": {"id_str": "2", "full_text": "later"}}],
        "account": [{"account": {"username": "bo"}}],
        "note-tweet": [
            {"noteTweet": {"createdAt": "2017-07-18T23:25:04.000Z", "core": {"text": text}}}
            for text in (f"{WHOLE[:18]} out", WHOLE)
        ],
        "direct-messages": [{"text": "secret"}],
    }
    files = {
        f"data/{name}.js": f"window.YTD.{name.partition('-part')[0].replace('-', '_')}.part0 = "
        f"{json.dumps(part, indent=2)}"
        for name, part in parts.items()
    }
    files["assets/other.json"] = '{"text": "no post"}'
    (tmp_path / "x.zip").write_bytes(zipped(files))
    for name, content in files.items():
        (tmp_path / "x" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "x" / name).write_text(content)
    posts = read_posts(tmp_path / ("x.zip" if is_zipped else "x"))
    assert [(post.author, post.text) for post in posts] == [("bo", f"@cy {WHOLE}"), ("bo", "later")]


def test_real_exports(shared):
    def fields(name):
        posts = read_posts(shared / "exports" / name)
        return [(post.id, post.text, post.author, post.created_at, post.display_names) for post in posts]

    assert fields("twarc2-pages.jsonl") == fields("twarc2-flat.jsonl")
    rejects = []
    posts = list(read_posts(shared / "exports", on_reject=rejects.append))
    assert (len(posts), len(rejects)) == (483, 1)
    assert all(post.author and (post.created_at or post.created_at_raw) for post in posts)
