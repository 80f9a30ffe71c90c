"""Posts and mentions: the one record format of input, output and gold."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, Literal, Protocol, get_args

import msgspec

from twite.base.highlighting import highlighted
from twite.errors import TwiteError

EntityType = Literal["PER", "LOC", "ORG", "MISC"]
TYPES: tuple[EntityType, ...] = get_args(EntityType)
Form = Literal["name", "hashtag", "cashtag", "handle", "reply"]

RECORD_VERSION = 1
LONGEST_POST = 200_000
# A spreadsheet keeps 15 digits of a number, and shows fewer.
ROUNDED_ID = re.compile(r"\d(?:[.,]\d+)?[eE]\+\d\d|\d{15}0{3,}")


class Identified(Protocol):
    @property
    def qid(self) -> str | None: ...
    @property
    def title(self) -> str | None: ...


class Span(msgspec.Struct, omit_defaults=True):
    """A name that the input marks, in gold data or for the `given` tagger."""

    start: int
    end: int
    type: str | None = None
    qid: str | None = None
    title: str | None = None
    also: list[str] = []  # in gold: other titles that count as right

    @property
    def linked(self) -> bool:
        return bool(self.qid or self.title)

    def names_same_entity(self, other: Identified) -> bool:
        """By QID or by title, since a KB or a gold set may know only one of them."""
        is_titled = other.title and (other.title == self.title or other.title in self.also)
        return bool(is_titled or (self.qid and self.qid == other.qid))


class Post(msgspec.Struct, omit_defaults=True):
    """A post to link. One without an id gets its position in the input, counted from 1.

    `display_names` has the names of mentioned accounts, by lower-case handle without its @.
    """

    text: str
    id: str | None = None
    author: str | None = None
    created_at: str | None = None
    lang: str | None = None
    mentions: list[Span] = []
    display_names: dict[str, str] = {}
    created_at_raw: str | None = None
    retweet: bool = False
    row: int | None = None
    file: str | None = None
    kept: dict[str, Any] = {}
    platform: str | None = None  # "x", "mastodon" and so on, where the export shows it

    def with_mentions(self, mentions: list["Mention"]) -> "LinkedPost":
        passed_on = (self.author, self.created_at, self.lang, self.created_at_raw, self.retweet, self.row)
        return LinkedPost(self.id or "", self.text, mentions, *passed_on, self.file, self.kept, self.platform)

    def __post_init__(self) -> None:
        if len(self.text) > LONGEST_POST:
            raise TwiteError(f"a post has {len(self.text):,} characters; the limit is {LONGEST_POST:,}")
        for span in self.mentions:
            if not 0 <= span.start < span.end <= len(self.text):
                raise TwiteError(
                    f"the span {span.start}-{span.end} is empty or outside its text, "
                    f"which has {len(self.text)} characters"
                )


class Candidate(msgspec.Struct):
    """An entity that a mention was not linked to."""

    qid: str | None
    title: str | None
    url: str | None
    confidence: float


class Explanation(msgspec.Struct, omit_defaults=True):
    """Why a mention came out as it did: in words, in figures, and by the posts that swayed it."""

    summary: str
    evidence: dict[str, float]
    posts: list[str] = []


class Mention(msgspec.Struct, omit_defaults=True):
    """A name in a post. Offsets count code points, and `end` is exclusive."""

    start: int
    end: int
    text: str
    type: EntityType | None
    qid: str | None
    title: str | None
    url: str | None
    confidence: float
    form: Form
    kind: str | None = None
    lat: float | None = None
    lon: float | None = None
    entity_id: str | None = None
    candidates: list[Candidate] | None = None
    explanation: Explanation | None = None
    other_kinds: list[str] | None = None

    @property
    def linked(self) -> bool:
        return self.qid is not None or self.title is not None


class LinkedPost(msgspec.Struct, omit_defaults=True):
    id: str
    text: str
    mentions: list[Mention]
    author: str | None = None
    created_at: str | None = None
    lang: str | None = None
    created_at_raw: str | None = None
    retweet: bool = False
    row: int | None = None
    file: str | None = None
    kept: dict[str, Any] = {}
    source_platform: str | None = None  # not "platform", which is often a kept column's name

    def _repr_html_(self) -> str:
        return highlighted(self.text, self.mentions)

    def to_dict(self) -> dict[str, Any]:
        """The record, as `twite link` writes it."""
        record: dict[str, Any] = msgspec.to_builtins(self)
        if not (kept := record.pop("kept", None)):
            return record
        return record | dict(zip(free_names(tuple(kept), self.__struct_fields__), kept.values(), strict=True))


def is_linked(record: Mapping[str, Any]) -> bool:
    """Whether Twite wrote this record. Gold has `mentions` too, and so have many exports."""
    mentions = record.get("mentions")
    if not isinstance(mentions, list) or "text" not in record:
        return False
    if mentions:
        return isinstance(mentions[0], dict) and "confidence" in mentions[0]
    return "row" in record or list(record)[:3] == ["id", "text", "mentions"]


def kept_columns(record: Mapping[str, Any]) -> tuple[str, ...]:
    """Those that `--keep` carried into a linked record."""
    names = record if is_linked(record) else ()
    return tuple(name for name in names if name not in LinkedPost.__struct_fields__)


@lru_cache(64)
def free_names(names: tuple[str, ...], taken: tuple[str, ...]) -> list[str]:
    """A kept column whose name the output has, in any case, gets "input_" before it."""
    used, free = set(taken), []
    for name in names:
        while name.casefold() in used:
            name = f"input_{name}"
        used.add(name.casefold())
        free.append(name)
    return free


def type_named(label: str | None) -> EntityType | None:
    """One of the four types, from the label that a tagger or a gold set uses."""
    return None if not label else _TYPE_BY_LABEL.get(label.upper(), "MISC")


_LABELS_BY_TYPE: dict[EntityType, str] = {
    "PER": "PER PERSON CHARACTER",
    "LOC": "LOC LOCATION GPE FAC FACILITY",
    "ORG": "ORG ORGANIZATION ORGANISATION CORPORATION GROUP",
}
_TYPE_BY_LABEL = {label: name for name, labels in _LABELS_BY_TYPE.items() for label in labels.split()}
