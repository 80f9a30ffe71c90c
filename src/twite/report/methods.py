"""A draft of a paper's methods paragraph, from the settings file and from what the report did."""

from collections.abc import Sequence
from typing import Any

import msgspec

from twite.base.files import SETTINGS_ENDING
from twite.base.versions import check_version
from twite.errors import TwiteError
from twite.reading.linked import LinkedCorpus, settings_beside
from twite.report.correction import Correction
from twite.report.selection import Selection
from twite.run.results import SETTINGS_VERSION


class _Kb(msgspec.Struct, frozen=True):
    build_id: str
    built_at: str
    wiki: str
    entities: int
    folder: str | None = None


class _Linker(msgspec.Struct, frozen=True):
    twite: str
    kb: _Kb
    method: str
    tagger: str
    entities: Any = None
    model: Any = None
    min_confidence: float | None = None


class _Settings(msgspec.Struct):
    linker: _Linker
    counts: dict[str, Any] = {}
    reading: dict[str, Any] = {}
    context: str | None = None


def _settings_of(corpus: LinkedCorpus, paths: Sequence[str]) -> list[_Settings]:
    """Each file's settings, once it is clear that they describe it."""
    found = []
    for path in paths:
        settings = settings_beside(path)
        check_version(f"{path}{SETTINGS_ENDING}", settings.get("version", 1), range(1, SETTINGS_VERSION + 1))
        try:
            found.append(msgspec.convert(settings, _Settings))
        except msgspec.ValidationError as error:
            raise TwiteError(
                f"the methods are drafted from the .settings.json that `twite link -o` writes beside {path}, "
                "and it is missing or damaged"
            ) from error
    stated, posts = (
        sum(each.counts.get("posts", 0) for each in found),
        corpus.value("select count(*) from all_posts"),
    )
    if stated != posts:
        raise TwiteError(f"the settings are those of {stated:,} posts, and the linked files hold {posts:,}")
    return found


def draft_methods(
    corpus: LinkedCorpus, paths: Sequence[str], selection: Selection, correction: Correction | None
) -> str:
    runs: dict[str, int] = {}
    for each in _settings_of(corpus, paths):
        runs[_linking(each)] = runs.get(_linking(each), 0) + each.counts.get("posts", 0)
    sentences = [f"We linked the names in {posts:,} posts to Wikipedia {how}" for how, posts in runs.items()]
    sentences += _counting(selection)
    if correction:
        sentences += _correcting(correction)
    else:
        sentences.append("The counts are not corrected for the linker's errors.")
    if selection.question.compare:
        sentences.append(
            "We compared groups by the weighted log-odds of the uncorrected counts of posts "
            "(Monroe, Colaresi and Quinn 2008)."
        )
    return " ".join(sentences)


def _linking(settings: _Settings) -> str:
    linker, kb = settings.linker, settings.linker.kb
    source = (
        f"a knowledge base built from {kb.wiki}.wikipedia.org" if kb.folder else "its built-in knowledge base"
    )
    said = [
        f"with Twite {linker.twite} (method {linker.method}, tagger {linker.tagger}), using {source} "
        f"({kb.entities:,} entities, build {kb.build_id} of {kb.built_at[:10]})."
    ]
    if linker.method == "collective" or settings.context == "collection":
        said.append("The other posts of the collection served as context for each post.")
    elif settings.context == "post":
        said.append("Each post was linked on its own.")
    if languages := settings.reading.get("lang"):
        said.append(f"Only posts in these languages were read: {', '.join(map(str, languages))}.")
    if linker.entities:
        said.append("We added our own list of entities and aliases.")
    if linker.model:
        said.append("We used a model of our own in place of the shipped one.")
    if linker.min_confidence is not None:
        said.append(f"Names below a confidence of {linker.min_confidence:g} were left unlinked.")
    return " ".join(said)


def _counting(selection: Selection) -> list[str]:
    question = selection.question
    sentences = {
        f"We kept the posts with {', '.join(question.where)}.": question.where,
        "Retweets and repeated posts were counted once.": question.count_once,
        f"Links below a confidence of {question.min_confidence:g} were not counted.": question.min_confidence,
        "We merged related entities by a list of our own.": question.merge,
        "Unlinked names were counted too, with the variants of each name joined.": question.unlinked,
        f"We counted only these classes of entity: {', '.join((*question.types, *question.kinds))}.": (
            question.types or question.kinds
        ),
    }
    groups = f", by {' and '.join(selection.groups)}" if selection.groups else ""
    measure = f"We report the share of posts that mention each entity, of {selection.posts:,} posts{groups}."
    return [*(sentence for sentence, holds in sentences.items() if holds), measure]


def _correcting(correction: Correction) -> list[str]:
    said = [f"A random sample of {correction.labels:,} of these posts was labelled."]
    if correction.passed_over:
        said.append(f"Another {correction.passed_over:,} were drawn, but dropped or skipped.")
    if correction.precision is not None and correction.recall is not None:
        said.append(
            f"On the entities of each such post, the linker had a precision of {correction.precision:.0%} "
            f"and a recall of {correction.recall:.0%}."
        )
    said.append(
        "We corrected each share by prediction-powered inference (Angelopoulos et al. 2023), "
        "stratified by the linker's decision, with 95% intervals that combine each stratum's Jeffreys limits."
    )
    return said
