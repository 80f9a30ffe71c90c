"""Gold sets, in the record format and in their publishers' formats."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import msgspec

from twite.base.files import ending_of
from twite.errors import TwiteError
from twite.evaluation.addresses import AddressedSpan, with_address_followed, with_entity
from twite.evaluation.scores import bare_span
from twite.kb.layout import QID_PATTERN
from twite.kb.store import KnowledgeBase
from twite.reading.conll import read_conll, split_entity
from twite.reading.lines import at_line, read_lines
from twite.reading.parsing import parse_record
from twite.records import LONGEST_POST, Post, Span, type_named

Parsed = TypeVar("Parsed")
_POST_FIELDS = ("text", "id", "mentions", "author", "created_at", "lang", "display_names", "source_platform")
_NEEL_TWEET = re.compile(r"\|(\d+)\|,\|(.*)\|\s*")
_NEEL_LINK = re.compile(r"\d+\t\d+\t\d+\t\S+\t.*")
_MEIJ_TWEET = re.compile(r"\d+\t[^\t]*\t\d{3}\t[^\t]*\t.*")
_MEIJ_LINK = re.compile(r"\d{6,}\t-?\d+\t[^\t]+")


class GoldPost(NamedTuple):
    """`entities` is set where the gold names a post's entities without their spans.

    Predictions count only inside `scored_part`, and not on the spans that are `optional`.
    """

    post: Post
    entities: list[Span] | None = None
    scored_part: tuple[int, int] = (0, LONGEST_POST)
    optional: frozenset[tuple[int, int]] = frozenset()

    def scored(self, spans: list[Span]) -> list[Span]:
        start, end = self.scored_part
        inside = (span for span in spans if start <= span.start and span.end <= end)
        return [
            each for each in inside if bare_span(self.post.text, each.start, each.end) not in self.optional
        ]


class _Entity(AddressedSpan):
    start: int = 0
    end: int = 0


class _ElevantLabel(msgspec.Struct):
    span: tuple[int, int]
    entity_id: str | None = None
    parent: int | None = None
    optional: bool | None = None


class _JsonGold(msgspec.Struct):
    """The fields that tell the JSON formats apart."""

    id: str | int | None = None
    mentions: list[AddressedSpan] | None = None
    entities: list[_Entity] | None = None
    labels: list[_ElevantLabel] | None = None
    evaluation_span: tuple[int, int] | None = None
    sentence: str | None = None
    index: list[tuple[int, int]] = []
    link: list[str] = []


def read_gold(path: Path, kb: KnowledgeBase) -> list[GoldPost]:
    """The format is told by the first line. NEEL and Meij have two files: name either, or their folder."""
    if path.is_dir():
        path = _only_file(path, "NEEL or Meij annotations", _NEEL_LINK, _MEIJ_LINK)
    first = _first_line(path)
    if first.lstrip().startswith(("{", "[")) or ending_of(path) == ".jsonl":
        posts = list(parsed_lines(path, partial(_parse_json, kb=kb)))
    elif _NEEL_TWEET.fullmatch(first) or _NEEL_LINK.fullmatch(first):
        posts = _read_neel(*_pair(path, _NEEL_TWEET, _NEEL_LINK), kb)
    elif _MEIJ_TWEET.fullmatch(first) or _MEIJ_LINK.fullmatch(first):
        posts = _read_meij(*_pair(path, _MEIJ_TWEET, _MEIJ_LINK), kb)
    else:
        posts = [GoldPost(_followed(post, kb)) for post in read_conll(path)]
    if not any(gold.post.mentions or gold.entities for gold in posts):
        raise TwiteError(f"{path} is not a gold set: none of its posts has a mention")
    return posts


def parsed_lines(path: Path, parse: Callable[[str, int], Parsed]) -> Iterator[Parsed]:
    """What `parse` makes of each line that is not blank, and of its number."""
    for number, line in read_lines(path):
        if line.strip():
            with at_line(path, number):
                parsed = parse(line, number)
            yield parsed


def _parse_json(line: str, number: int, kb: KnowledgeBase) -> GoldPost:
    if line.lstrip().startswith("[") or line.strip() == "{":
        raise TwiteError("gold must be JSON Lines, with one whole post on each line")
    record = msgspec.json.decode(line, type=dict[str, Any])
    fields = msgspec.convert(record, _JsonGold, strict=False)
    if fields.sentence is not None:
        spans = [
            Span(*offsets, None, *split_entity(link))
            for offsets, link in zip(fields.index, fields.link, strict=True)
        ]
        post_id = str(number if fields.id is None else fields.id)
        return GoldPost(_followed(Post(fields.sentence, post_id, mentions=spans), kb))
    if "text" not in record:
        raise TwiteError('the post has no "text"')
    post = parse_record({name: record[name] for name in _POST_FIELDS if name in record}, number)
    if fields.labels is not None:
        return _elevant_post(post, fields.labels, fields.evaluation_span or (0, len(post.text)), kb)
    post.mentions = [with_address_followed(each, kb) for each in fields.mentions or ()]
    if fields.entities is None:
        return GoldPost(post)
    return GoldPost(post, [with_address_followed(entity, kb) for entity in fields.entities])


def _elevant_post(
    post: Post, labels: list[_ElevantLabel], part: tuple[int, int], kb: KnowledgeBase
) -> GoldPost:
    spans, optional = [], set()
    for label in labels:
        span, name = Span(*label.span), label.entity_id or ""
        if label.optional or name in ("QUANTITY", "DATETIME"):
            optional.add(bare_span(post.text, *label.span))
        elif label.parent is None:
            spans.append(with_entity(span, name, kb) if re.fullmatch(QID_PATTERN, name) else span)
    optional -= {bare_span(post.text, span.start, span.end) for span in spans}
    gold = GoldPost(post, None, part, frozenset(optional))
    return gold._replace(post=Post(post.text, post.id, mentions=gold.scored(spans)))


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
    lines = _matching_lines(tweets, _MEIJ_TWEET, "id, author, status, time and text")
    rows = (match[0].split("\t", 4) for _, match in lines)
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
        return path, _only_file(path.parent, f"annotations for {path.name}", links, like=path)
    return _only_file(path.parent, f"tweets for {path.name}", tweets, like=path), path


def _only_file(folder: Path, what: str, *patterns: re.Pattern[str], like: Path | None = None) -> Path:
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
