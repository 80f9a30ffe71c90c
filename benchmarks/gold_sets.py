"""The test sets, linked as a user's files would be."""

import json
from collections import defaultdict
from itertools import islice

from msgspec.structs import replace

from training import datasets
from training.paths import SHARED
from twite import LinkedPost, Linker
from twite.evaluation.calibration import calibration_error, judged_links
from twite.evaluation.gold import GoldPost, read_gold
from twite.evaluation.report import Report, evaluate
from twite.evaluation.scores import as_prediction

TITLES = {
    "recent-en": "Recent English",
    "recent-other": "Recent, five languages",
    "tweekigold": "TweekiGold",
    "neel2016": "NEEL 2016",
    "meij": "Meij",
}
_POSTS_OF_A_SOURCE = 2000


def linked_set(
    name: str, linker: Linker, *, alone: bool = False, lang: str | None = None
) -> tuple[list[GoldPost], list[LinkedPost]]:
    """Each source is one file: its test posts and its first posts in the corpus, all marked as `lang`."""
    path, by_source = SHARED / "gold" / "test" / f"{name}.jsonl", defaultdict(list)
    for line, each in zip(path.read_bytes().splitlines(), read_gold(path, linker.kb), strict=True):
        by_source[json.loads(line).get("source")].append(each)
    gold, linked = [], []
    for source, wanted in by_source.items():
        others = islice(datasets.collections().get(source, {}).values(), _POSTS_OF_A_SOURCE)
        posts = [replace(post, lang=lang) for post in (*(each.post for each in wanted), *others)]
        gold += wanted
        linked += (linker if alone else linker.adapted_to(posts)).link_many(posts[: len(wanted)])
    return gold, linked


def scored(gold: list[GoldPost], linked: list[LinkedPost], linker: Linker) -> Report:
    report = evaluate(gold, list(map(as_prediction, linked)), linker.kb)
    report.calibration_error = calibration_error(judged_links(gold, linked, handles=report.scores_handles))
    return report
