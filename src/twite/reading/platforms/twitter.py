"""Tweets of API v1.1 and v2, of twarc2, of an X archive and of snscrape."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from twite.reading.platforms.markup import unescaped
from twite.reading.platforms.raw import NO_POST, RawPost, at, first, handle_of, items

_NOTICES = {"errors", "meta", "__twarc", "delete", "limit", "scrub_geo", "status_withheld", "warning"}
_NOTICES |= {"disconnect", "dmConversation", "dmConversationHeader", "account"}
_V1_FIELDS = ("id_str", "retweeted_status", "extended_tweet")
_V2_FIELDS = ("author_id", "referenced_tweets", "note_tweet", "edit_history_tweet_ids")
# A record with none of these is no tweet.
_SNSCRAPE_FIELDS = ("rawContent", "renderedContent")
TELLING_FIELDS = {
    *_NOTICES,
    *_V1_FIELDS,
    *_V2_FIELDS,
    *_SNSCRAPE_FIELDS,
    "tweet",
    "user",
    "_type",
    "legacy",
    "__typename",
}


class _Layout(NamedTuple):
    name: str
    texts: tuple[str, ...]
    mentions: tuple[str, ...]


_VERSION_1 = _Layout(
    "Twitter v1.1",
    ("extended_tweet.full_text", "full_text", "text"),
    ("entities.user_mentions", "extended_tweet.entities.user_mentions"),
)
_VERSION_2 = _Layout(
    "Twitter v2", ("note_tweet.text", "text"), ("entities.mentions", "note_tweet.entities.mentions")
)
_SNSCRAPE = _Layout("snscrape", ("rawContent", "content", "renderedContent"), ("mentionedUsers",))


def read(record: dict[str, Any]) -> RawPost | None:
    if isinstance(record.get("tweet"), dict):
        record = record["tweet"]
    if record.get("__typename") in ("TweetTombstone", "TweetUnavailable"):
        return NO_POST
    if at(record, "legacy.full_text") is not None:
        tweet = _as_version_1(record)
        return _raw(tweet, tweet["retweeted_status"], _VERSION_1._replace(name="X's web site"))
    if (record and _NOTICES.issuperset(record)) or (record.get("deleted_at") and "id_str" in record):
        return NO_POST
    if any(name in record for name in _SNSCRAPE_FIELDS) or str(record.get("_type")).startswith("snscrape"):
        return _raw(record, record.get("retweetedTweet"), _SNSCRAPE)
    # With an id in place of the retweeted tweet, this is a tool's table.
    if ("text" not in record and "full_text" not in record) or isinstance(
        record.get("retweeted_status"), str
    ):
        return None
    if any(map(record.get, _V1_FIELDS)) or at(record, "user.screen_name"):
        return _raw(record, record.get("retweeted_status"), _VERSION_1)
    # Other platforms have an `author_id` too.
    if not any(map(record.get, _V2_FIELDS[1:])) and not str(record.get("author_id")).isdecimal():
        return None
    originals = (each for each in items(record, "referenced_tweets") if at(each, "type") == "retweeted")
    return _raw(record, next(originals, None), _VERSION_2)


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


def _raw(tweet: dict[str, Any], original: Any, layout: _Layout) -> RawPost:
    account = first(tweet, "user", "author", "username", "screen_name", "author_id")
    original_author = handle_of(first(original, "user", "author"))
    return RawPost(
        layout.name,
        "x",
        tweet,
        _whole_text(first(tweet, *layout.texts), first(original, *layout.texts), original_author),
        first(tweet, "id_str", "id"),
        handle_of(account),
        first(tweet, "created_at", "date"),
        tweet.get("lang"),
        bool(original),
        [*items(tweet, *layout.mentions), *items(original, *layout.mentions)],
        at(account, "protected") is True,
    )


def _whole_text(own: Any, original: Any, original_author: Any) -> Any:
    """A retweet's own text is cut short, so the original's takes its place after "RT @name: "."""
    if isinstance(original, str) and original and isinstance(own, str):
        opening = own.partition(": ")[0] if own.startswith("RT @") else f"RT @{original_author}"
        own = f"{opening}: {original}" if own.startswith("RT @") or original_author else original
    return unescaped(own) if isinstance(own, str) else own


def _as_version_1(result: Any) -> Any:
    """A tweet of the web site's GraphQL, which Zeeschuimer and twitter-web-exporter save."""
    result = at(result, "tweet") or result
    if not isinstance(legacy := at(result, "legacy"), dict):
        return None
    user = first(result, "core.user_results.result", "core.user_result.result", "user")
    tweet = result | legacy | {"id_str": result.get("rest_id") or legacy.get("id_str")}
    tweet["user"] = {
        "screen_name": first(user, "core.screen_name", "legacy.screen_name", "screen_name")
        or legacy.get("user_id_str"),
        "protected": first(user, "privacy.protected", "legacy.protected", "protected"),
    }
    if note := at(result, "note_tweet.note_tweet_results.result"):
        tweet["extended_tweet"] = {"full_text": at(note, "text"), "entities": at(note, "entity_set")}
    tweet["retweeted_status"] = _as_version_1(at(tweet, "retweeted_status_result.result"))
    return tweet
