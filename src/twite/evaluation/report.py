"""All the figures of one run on one gold set."""

from collections.abc import Sequence

import msgspec
import numpy as np

from twite.evaluation.calibration import calibration_error, judged_links
from twite.evaluation.causes import Error, errors_of
from twite.evaluation.detection import Detection, names_of, score_detection
from twite.evaluation.gold import GoldPost
from twite.evaluation.links import compare, is_candidate
from twite.evaluation.scores import Score, as_prediction, f1_interval, is_handle, links_handles, links_of
from twite.kb.store import KnowledgeBase
from twite.linker import Linker
from twite.records import Post


class Report(msgspec.Struct, omit_defaults=True):
    """A figure is `None` where the gold set lacks what it needs."""

    posts: int
    scores_handles: bool
    links: Score | None = None
    f1_interval: tuple[float, float] | None = None
    detection: Detection | None = None
    has_types: bool = False
    candidate_recall: float | None = None
    calibration_error: float | None = None
    errors: list[Error] | None = None


def evaluate_linker(gold: Sequence[GoldPost], linker: Linker, *, with_errors: bool = False) -> Report:
    linked = list(linker.link_many(each.post for each in gold))
    report = evaluate(gold, list(map(as_prediction, linked)), linker.kb, with_errors=with_errors)
    judged = judged_links(gold, linked, handles=report.scores_handles) if report.links else []
    report.calibration_error = calibration_error(judged)
    return report


def evaluate(
    gold: Sequence[GoldPost], predicted: Sequence[Post], kb: KnowledgeBase, *, with_errors: bool = False
) -> Report:
    posts = [each.post for each in gold]
    report = Report(len(gold), links_handles(posts))
    compared = [compare(*pair, handles=report.scores_handles) for pair in zip(gold, predicted, strict=True)]
    counts = np.array([each.counts for each in compared])
    if counts[:, 2].any():
        report.links, report.f1_interval = (Score.of(*counts.sum(axis=0).tolist()), f1_interval(counts))
        if with_errors:
            posts_compared = zip(gold, predicted, compared, strict=True)
            report.errors = [error for each in posts_compared for error in errors_of(kb, *each)]
    links = [
        (each.post, span)
        for each, (met, missed, *_) in zip(gold, compared, strict=True)
        for span in (met + missed if each.entities is None else ())
    ]
    if offered := [is_candidate(kb, *link) for link in links]:
        report.candidate_recall = 100 * sum(offered) / len(offered)
    if spans := [(post.text, span) for post in posts for span in post.mentions]:
        predicted = [
            Post(post.text, mentions=each.scored(post.mentions))
            for each, post in zip(gold, predicted, strict=True)
        ]
        if all(span.linked for _, span in spans):
            # Such a set leaves unlinked names unmarked, so finding one is no error.
            predicted = [Post(post.text, mentions=links_of(post)) for post in predicted]
        marks_handles = any(is_handle(text, span.start, span.end) for text, span in spans)
        handles = report.scores_handles if report.links else marks_handles
        report.detection = score_detection(posts, names_of(predicted), handles=handles)
        report.has_types = any(span.type for _, span in spans)
        report.scores_handles = handles
    return report
