"""One post in the shape of each tool's export, with the fields that should be read from it."""

import csv
import io
import json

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
