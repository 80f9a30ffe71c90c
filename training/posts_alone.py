"""Labels as the guide would give them for a post by itself. They were made with its collection in view."""

import re
from collections import Counter
from dataclasses import replace
from functools import cache

import msgspec
import numpy as np

from training.datasets import Example, is_public_gold
from twite.kb.kinds import IS_OF_SPORT, TYPE_NUMBERS
from twite.kb.store import KnowledgeBase
from twite.kb_build.short_names import NATIONAL_TEAM
from twite.records import Span

_COLLEGE_TEAM = re.compile(r"(\D+?) (?:(?:wo)?men's )?(?:football|basketball|baseball|softball|ice hockey)")
_SPORT_WORD = re.compile(
    r"ball|hoops|hockey|bowl|ncaa|madness|touchdown|\b(?:td|qb|cfb|cbb)\b", re.IGNORECASE
)
_BEARERS_OF_A_COMMON_NAME, _COUNTED_RANKS = 3, 60_000


def as_read_alone(example: Example, kb: KnowledgeBase) -> Example:
    post = example.post
    linked = {span.title: kb.by_title(span.title) for span in post.mentions if span.title}
    known = {title: number for title, number in linked.items() if number is not None}
    others = [number for title, number in known.items() if not NATIONAL_TEAM.fullmatch(title)]
    shows_sport = any(IS_OF_SPORT[kb.entities["kind"][number]] for number in others)
    shows_which = _SPORT_WORD.search(post.text) or any(
        kb.entity(number).kind in ("athlete", "sports event") for number in others
    )

    def alone(span: Span) -> Span:
        title, text = span.title or "", post.text[span.start : span.end].title()
        if not shows_sport and (country := NATIONAL_TEAM.fullmatch(title)):
            return Span(span.start, span.end, "LOC", None, country[1])
        if is_public_gold(example):
            return span
        if (
            not shows_which
            and (school := _COLLEGE_TEAM.fullmatch(title))
            and kb.by_title(school[1]) is not None
        ):
            return Span(span.start, span.end, span.type, None, school[1])
        is_first_name = span.type == "PER" and title.startswith(f"{text} ") and text in common_first_names(kb)
        if is_first_name and len(post.mentions) == 1:
            return Span(span.start, span.end, span.type)
        return span

    return replace(example, post=msgspec.structs.replace(post, mentions=list(map(alone, post.mentions))))


@cache
def common_first_names(kb: KnowledgeBase) -> set[str]:
    people = np.flatnonzero(kb.entities["type"][:_COUNTED_RANKS] == TYPE_NUMBERS["PER"]).tolist()
    counts = Counter(kb.text("title", number).partition(" ")[0] for number in people)
    return {name for name, count in counts.items() if count >= _BEARERS_OF_A_COMMON_NAME and name.istitle()}
