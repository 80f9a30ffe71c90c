"""Precision, recall and F1, and the rules that all comparisons of spans share."""

import re
from collections.abc import Iterable, Set
from typing import Self

import msgspec
import numpy as np

from twite.base.arrays import Ints
from twite.records import LinkedPost, Post, Span

_RESAMPLES = 1000


class Score(msgspec.Struct):
    """Percentages, and the counts behind them."""

    precision: float
    recall: float
    f1: float
    right: int
    offered: int
    wanted: int

    @classmethod
    def of(cls, right: int, offered: int, wanted: int) -> Self:
        f1 = 200 * right / max(offered + wanted, 1)
        return cls(100 * right / max(offered, 1), 100 * right / max(wanted, 1), f1, right, offered, wanted)

    @classmethod
    def of_sets(cls, offered: Set[object], wanted: Set[object]) -> Self:
        return cls.of(len(offered & wanted), len(offered), len(wanted))

    def __str__(self) -> str:
        return f"P {self.precision:.1f} R {self.recall:.1f} F1 {self.f1:.1f}"


def f1_interval(counts: Ints) -> tuple[float, float]:
    """The 95% interval of F1, by resampling posts. `counts` has each post's right, offered and wanted."""
    generator = np.random.default_rng(0)
    totals = (
        counts[generator.integers(len(counts), size=len(counts))].sum(axis=0) for _ in range(_RESAMPLES)
    )
    low, high = np.percentile([Score.of(*total).f1 for total in totals], [2.5, 97.5])
    return float(low), float(high)


def bare_span(text: str, start: int, end: int) -> tuple[int, int]:
    """Without a leading #, @ or $, on which gold sets disagree."""
    return end - len(text[start:end].lstrip("#@$ ")), end


def is_handle(text: str, start: int, end: int) -> bool:
    start = bare_span(text, start, end)[0]
    return re.search(r"(?<!\w)@\Z", text[max(start - 2, 0) : start]) is not None


def links_handles(posts: Iterable[Post]) -> bool:
    """A gold set that links no handle has left them unlabelled."""
    return any(is_handle(post.text, span.start, span.end) for post in posts for span in links_of(post))


def as_prediction(post: LinkedPost) -> Post:
    spans = [Span(each.start, each.end, each.type, each.qid, each.title) for each in post.mentions]
    return Post(post.text, post.id, mentions=spans)


def links_of(post: Post) -> list[Span]:
    return [span for span in post.mentions if span.linked]
