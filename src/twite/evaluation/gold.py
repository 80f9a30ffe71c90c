"""Gold sets, in the record format and in their publishers' formats."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import msgspec

from twite.errors import TwiteError
from twite.evaluation.addresses import AddressedSpan, with_address_followed, with_entity
from twite.kb.store import KnowledgeBase
from twite.reading.conll import read_conll, split_entity
from twite.reading.lines import at_line, read_lines
from twite.records import Post, Record, Span, type_named

_NEEL_TWEET = re.compile(r"\|(\d+)\|,\|(.*)\|\s*")
_NEEL_LINK = re.compile(r"\d+\t\d+\t\d+\t\S+\t.*")
_MEIJ_TWEET = re.compile(r"\d+\t[^\t]*\t\d{3}\t[^\t]*\t.*")
_MEIJ_LINK = re.compile(r"\d{6,}\t-?\d+\t[^\t]+")


class GoldPost(NamedTuple):
    """`entities` is set where the gold names a post's entities without their spans."""

    post: Post
    entities: list[Span] | None = None


class _Entity(msgspec.Struct):
    title: str | None = None
    qid: str | None = None


class _ElevantLabel(msgspec.Struct):
    span: tuple[int, int]
    entity_id: str
    parent: int | None = None


class _JsonGold(msgspec.Struct):
    """The fields that tell the JSON formats apart."""

    id: str | int | None = None
    mentions: list[AddressedSpan] | None = None
    entities: list[_Entity] | None = None
    labels: list[_ElevantLabel] | None = None
    sentence: str | None = None
    index: list[tuple[int, int]] = []
    link: list[str] = []


def read_gold(path: Path, kb: KnowledgeBase) -> list[GoldPost]:
    """The format is told by the first line. NEEL and Meij have two files: name either, or their folder."""
    if path.is_dir():
        path = _only_file(path, (_NEEL_LINK, _MEIJ_LINK), "NEEL or Meij annotations")
    first = _first_line(path)
    if first.lstrip().startswith(("{", "[")):
        posts = list(_read_json(path, kb))
    elif _NEEL_TWEET.fullmatch(first) or _NEEL_LINK.fullmatch(first):
        posts = _read_neel(*_pair(path, _NEEL_TWEET, _NEEL_LINK), kb)
    elif _MEIJ_TWEET.fullmatch(first) or _MEIJ_LINK.fullmatch(first):
        posts = _read_meij(*_pair(path, _MEIJ_TWEET, _MEIJ_LINK), kb)
    else:
        posts = [GoldPost(_followed(post, kb)) for post in read_conll(path)]
    if not any(gold.post.mentions or gold.entities for gold in posts):
        raise TwiteError(f"{path} is not a gold set: none of its posts has a mention")
    return posts


def _read_json(path: Path, kb: KnowledgeBase) -> Iterator[GoldPost]:
    for number, line in read_lines(path):
        if line.strip():
            with at_line(path, number):
                gold = _parse_json(line, number, kb)
            yield gold


def _parse_json(line: str, number: int, kb: KnowledgeBase) -> GoldPost:
    fields = msgspec.json.decode(line, type=_JsonGold)
    if fields.sentence is not None:
        spans = [
            Span(*offsets, None, *split_entity(link))
            for offsets, link in zip(fields.index, fields.link, strict=True)
        ]
        return GoldPost(
            _followed(
                Post(fields.sentence, str(number if fields.id is None else fields.id), mentions=spans), kb
            )
        )
    post = msgspec.json.decode(line, type=Record).as_post(number)
    if fields.labels is not None:
        spans = [
            with_entity(Span(*label.span), label.entity_id, kb)
            if label.entity_id[:1] == "Q"
            else Span(*label.span)
            for label in fields.labels
            if label.parent is None
        ]
        return GoldPost(Post(post.text, post.id, mentions=spans))
    post.mentions = [with_address_followed(mention, kb) for mention in fields.mentions or ()]
    if fields.entities is None:
        return GoldPost(post)
    return GoldPost(post, [Span(0, 0, None, entity.qid, entity.title) for entity in fields.entities])


def _followed(post: Post, kb: KnowledgeBase) -> Post:
    """With its titles followed through the KB's redirects."""
    post.mentions = [with_entity(span, span.title, kb) if span.title else span for span in post.mentions]
    return post


def _read_neel(tweets: Path, links: Path, kb: KnowledgeBase) -> list[GoldPost]:
    texts = {match[1]: match[2] for _, match in _matching_lines(tweets, _NEEL_TWEET, "|id|,|text|")}
    spans: dict[str, list[Span]] = defaultdict(list)
    for number, match in _matching_lines(links, _NEEL_LINK, "id, start, end, address, score and type"):
        post_id, start, end, address, *_, label = match[0].split("\t")
        span = Span(int(start), int(end), type_named(label.strip()))
        # The challenge's links cover tweets that have since been deleted.
        if post_id in texts:
            with at_line(links, number):
                Post(texts[post_id], mentions=[span])
            spans[post_id].append(span if address.startswith("NIL") else with_entity(span, address, kb))
    return [GoldPost(Post(text, post_id, mentions=spans[post_id])) for post_id, text in texts.items()]


def _read_meij(tweets: Path, links: Path, kb: KnowledgeBase) -> list[GoldPost]:
    entities: dict[str, list[Span]] = defaultdict(list)
    for _, match in _matching_lines(links, _MEIJ_LINK, "id, page id and title"):
        post_id, page_id, title = match[0].split("\t")
        if int(page_id) > 0:
            entities[post_id].append(with_entity(Span(0, 0), title, kb))
    rows = (
        match[0].split("\t", 4)
        for _, match in _matching_lines(tweets, _MEIJ_TWEET, "id, author, status, time and text")
    )
    return [GoldPost(Post(text, post_id, author), entities[post_id]) for post_id, author, _, _, text in rows]


def _matching_lines(path: Path, pattern: re.Pattern[str], fields: str) -> Iterator[tuple[int, re.Match[str]]]:
    for number, line in read_lines(path):
        if match := pattern.fullmatch(line):
            yield number, match
        elif line.strip():
            raise TwiteError(f"{path}, line {number}: expected {fields}")


def _first_line(path: Path) -> str:
    with closing(read_lines(path)) as lines:
        return next((line for _, line in lines if line.strip()), "")


def _pair(path: Path, tweets: re.Pattern[str], links: re.Pattern[str]) -> tuple[Path, Path]:
    """The files of tweets and of annotations, of which `path` is one."""
    if tweets.fullmatch(_first_line(path)):
        return path, _only_file(path.parent, (links,), f"annotations for {path.name}", like=path)
    return _only_file(path.parent, (tweets,), f"tweets for {path.name}", like=path), path


def _only_file(
    folder: Path, patterns: tuple[re.Pattern[str], ...], what: str, like: Path | None = None
) -> Path:
    found = [path for path in sorted(folder.iterdir()) if _opens_with(path, patterns)]
    if len(found) > 1 and like:
        # One folder may hold dev.tsv and dev_neel.gs beside test.tsv and test_neel.gs.
        found = [path for path in found if path.stem.startswith(like.stem) or like.stem.startswith(path.stem)]
    if len(found) != 1:
        raise TwiteError(f"{folder} should hold one file of {what}, and it holds {len(found)}")
    return found[0]


def _opens_with(path: Path, patterns: tuple[re.Pattern[str], ...]) -> bool:
    try:
        return path.is_file() and any(pattern.fullmatch(_first_line(path)) for pattern in patterns)
    except TwiteError:
        return False
