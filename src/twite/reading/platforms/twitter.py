"""Tweets of API v1.1 and v2, of twarc2, of an X archive and of snscrape."""

from collections.abc import Iterator
from typing import Any

from twite.reading.platforms.found import NO_POST, Found, at, first, handle_of, items

_NOTICES = {
    "errors",
    "meta",
    "__twarc",
    "delete",
    "limit",
    "scrub_geo",
    "status_withheld",
    "warning",
    "disconnect",
}
_V1_FIELDS = ("id_str", "retweeted_status", "extended_tweet")
_V2_FIELDS = ("author_id", "referenced_tweets", "note_tweet", "edit_history_tweet_ids")
# A record with none of these is no tweet.
TELLING_FIELDS = _NOTICES | {
    *_V1_FIELDS,
    *_V2_FIELDS,
    "tweet",
    "user",
    "_type",
    "rawContent",
    "renderedContent",
}


def read(record: dict[str, Any]) -> Found | None:
    if isinstance(record.get("tweet"), dict):
        record = record["tweet"]
    if record and _NOTICES.issuperset(record):
        return NO_POST
    if (
        "renderedContent" in record
        or "rawContent" in record
        or str(record.get("_type")).startswith("snscrape")
    ):
        return _snscrape(record)
    if "text" not in record and "full_text" not in record:
        return None
    if any(map(record.get, _V1_FIELDS)) or at(record, "user.screen_name"):
        return _version_1(record)
    return _version_2(record) if any(map(record.get, _V2_FIELDS)) else None


def flattened(page: dict[str, Any]) -> Iterator[Any]:
    """A v2 page's tweets with what it includes merged in, as twarc2 would write them."""
    users, tweets = (
        [each for each in items(page, f"includes.{name}") if isinstance(each, dict)]
        for name in ("users", "tweets")
    )
    user_by_id = {str(user.get("id")): user for user in users}
    user_by_handle = {str(user.get("username")).lower(): user for user in users}
    tweet_by_id = {str(tweet.get("id")): tweet for tweet in tweets}

    def with_users(tweet: dict[str, Any]) -> dict[str, Any]:
        for mention in items(tweet, "entities.mentions", "note_tweet.entities.mentions"):
            if isinstance(mention, dict):
                mention.setdefault(
                    "name", at(user_by_handle.get(str(mention.get("username")).lower()), "name")
                )
        author = user_by_id.get(str(tweet.get("author_id")))
        return {"author": author, **tweet} if author else tweet

    for tweet in page["data"] if isinstance(page["data"], list) else [page["data"]]:
        for reference in items(tweet, "referenced_tweets"):
            if isinstance(reference, dict) and (included := tweet_by_id.get(str(reference.get("id")))):
                reference.update(with_users(included))
        yield with_users(tweet) if isinstance(tweet, dict) else tweet


def _version_1(tweet: dict[str, Any]) -> Found:
    original = tweet.get("retweeted_status")
    texts = ("extended_tweet.full_text", "full_text", "text")
    mentions = ("entities.user_mentions", "extended_tweet.entities.user_mentions")
    return Found(
        "Twitter v1.1",
        tweet,
        _whole_text(first(tweet, *texts), first(original, *texts), at(original, "user.screen_name")),
        first(tweet, "id_str", "id"),
        handle_of(first(tweet, "user", "author")),
        tweet.get("created_at"),
        tweet.get("lang"),
        bool(original),
        [*items(tweet, *mentions), *items(original, *mentions)],
    )


def _version_2(tweet: dict[str, Any]) -> Found:
    original = next(
        (each for each in items(tweet, "referenced_tweets") if at(each, "type") == "retweeted"), None
    )
    texts = ("note_tweet.text", "text")
    mentions = ("entities.mentions", "note_tweet.entities.mentions")
    return Found(
        "Twitter v2",
        tweet,
        _whole_text(first(tweet, *texts), first(original, *texts), at(original, "author.username")),
        tweet.get("id"),
        handle_of(first(tweet, "author", "username", "screen_name", "author_id")),
        tweet.get("created_at"),
        tweet.get("lang"),
        bool(original),
        [*items(tweet, *mentions), *items(original, *mentions)],
    )


def _snscrape(tweet: dict[str, Any]) -> Found:
    original, texts = tweet.get("retweetedTweet"), ("rawContent", "content", "renderedContent")
    return Found(
        "snscrape",
        tweet,
        _whole_text(first(tweet, *texts), first(original, *texts), at(original, "user.username")),
        tweet.get("id"),
        handle_of(first(tweet, "user", "username")),
        tweet.get("date"),
        tweet.get("lang"),
        bool(original),
        [*items(tweet, "mentionedUsers"), *items(original, "mentionedUsers")],
    )


def _whole_text(own: Any, original: Any, original_author: Any) -> Any:
    """A retweet's own text is cut short, so the original's takes its place after "RT @name: "."""
    if isinstance(original, str) and original and isinstance(own, str):
        opening = own.partition(": ")[0] if own.startswith("RT @") else f"RT @{original_author}"
        own = f"{opening}: {original}" if own.startswith("RT @") or original_author else original
    return unescaped(own) if isinstance(own, str) else own


def unescaped(text: str) -> str:
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
