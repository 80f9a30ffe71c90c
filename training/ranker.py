"""Train the ranker of `joint`, on the probabilities of taggers that have not seen its posts.

python -m training.ranker            writes the shipped weights
python -m training.ranker --ablate   also prints what the main kinds of evidence add on validation
"""

import argparse
import random
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from training import datasets
from training.chunks import Chunk, Observer, WithoutAnchors, groups_of, read_alone
from training.datasets import Example
from training.noise import FirstNameSwapper, NameLister, PlaceSwapper, misspelt, without_hashtags
from training.paths import TRAINING_BUILTIN_KB, TRAINING_SAMPLE_KB
from training.validation import Validation
from twite.base import packaged
from twite.base.arrays import group_reduce
from twite.kb.kinds import KIND_NUMBERS
from twite.kb.store import KnowledgeBase
from twite.kb_build.short_names import NATIONAL_TEAM
from twite.linking.candidates import Candidates
from twite.linking.features import local_evidence
from twite.linking.methods.joint.fitting import (
    LabelledRows,
    Schedule,
    fit,
    joined,
    labelled_rows,
    random_network,
)
from twite.linking.methods.joint.network import Network
from twite.linking.methods.joint.ranker import Ranker, add_context
from twite.linking.methods.joint.stored import ranker_json
from twite.text.folding import fold

LOCAL_WIDTHS, FULL_WIDTHS = (48,), (64, 32)
LOCAL_SCHEDULE = Schedule(steps=5000, rate=4e-3, pull=0.3)
FULL_SCHEDULE = Schedule(steps=12_000, rate=3e-3, pull=0.6)
RECENT_WEIGHT, OLDER_WEIGHT, PUBLIC_GOLD_WEIGHT, WRITTEN_WEIGHT = 1.0, 0.6, 1.0, 0.4
# No public set links a part of a hashtag, and they have few posts to say so against our labels.
PUBLIC_HASHTAG_PART_WEIGHT = 3
ABLATED = ("collection", "shortening", "date", "region", "expectation", "topic coherence")
_QUALIFIER = re.compile(r" \(.*| A?\.?F\.?C\.?$")


def weight_of(example: Example) -> float:
    if datasets.is_public_gold(example):
        return PUBLIC_GOLD_WEIGHT
    if example.source in datasets.collections():
        return RECENT_WEIGHT
    return WRITTEN_WEIGHT if example.source == "written" else OLDER_WEIGHT


def varied_examples(examples: Sequence[Example], kb: KnowledgeBase) -> list[Example]:
    """Kinds of post that the labelled ones have too few of."""
    named = [
        e for e in examples if e.post.mentions and e.source in datasets.collections() and not e.validation
    ]
    lister, places = NameLister(kb, named), PlaceSwapper(kb, named)
    friends = FirstNameSwapper(kb, [example for example in examples if not example.validation])
    tagged = [example for example in named if "#" in example.post.text]
    matches = [e for e in named if any(NATIONAL_TEAM.fullmatch(span.title or "") for span in e.post.mentions)]
    return [
        *datasets.hard(),
        *map(without_hashtags, matches),
        *map(misspelt, random.sample(named, 1200)),
        *(lister.sample() for _ in range(400)),
        *(places.sample() for _ in range(3000)),
        *(friends.sample() for _ in range(3000)),
        *map(without_hashtags, random.sample(tagged, min(len(tagged), 2500))),
    ]


class Rows:
    """The labelled rows of many chunks, with which of their spans are held out for validation."""

    def __init__(self, chunks: Iterable[Chunk], local: Network | None = None) -> None:
        parts, held_out = [], []
        for chunk in chunks:
            found = chunk.candidates()
            evidence = local_evidence(found)
            handles = [example.labels_handles for example in chunk.examples]
            rows = labelled_rows(found, evidence, labels_handles=handles)
            if local:
                means_team = group_reduce(np.logical_or, rows.is_right & found.is_countrys_team, found.bounds)
                found, evidence = add_context(found, evidence, local)
                rows = _with_countries(
                    found, labelled_rows(found, evidence, labels_handles=handles), means_team
                )
            weights = rows.weights * weight_of(chunk.examples[0]) * ~_may_be_retitled(found, rows)
            if datasets.is_public_gold(chunk.examples[0]):
                weights[found.spans.cuts_a_hashtag] *= PUBLIC_HASHTAG_PART_WEIGHT
            parts.append(
                rows._replace(
                    features=rows.features.astype(np.float16, order="C"), weights=weights.astype(np.float32)
                )
            )
            held_out.append(np.array([example.validation for example in chunk.examples])[found.post])
        self.names, self.rows, self.is_held_out = evidence.names, joined(parts), np.concatenate(held_out)

    def fitted(
        self,
        widths: Sequence[int],
        schedule: Schedule,
        *,
        seed: int = 0,
        holds_out: bool = True,
        without: str = "",
    ) -> Network:
        rows = self.rows._replace(weights=self.rows.weights * ~(self.is_held_out & holds_out))
        start = random_network(self.names, rows.features[::7].astype(np.float32), widths, seed)
        used = np.array([name.partition(".")[0] not in without.split() for name in self.names])
        return fit(replace(start, scale=start.scale * used), rows, schedule, is_fresh=True, seed=seed)


def _with_countries(found: Candidates, rows: LabelledRows, means_team: np.ndarray) -> LabelledRows:
    """Where nothing shows the sport, a country's team is no candidate, and the country is right instead."""
    is_lost = means_team & ~group_reduce(np.logical_or, found.is_countrys_team, found.bounds)
    is_country = found.entities["kind"] == KIND_NUMBERS["country"]
    is_usual = found.senses["prior"] == found.best_of_span(found.senses["prior"] * is_country)[found.owner]
    return rows._replace(is_right=rows.is_right | (is_lost[found.owner] & is_country & is_usual))


def _may_be_retitled(found: Candidates, rows: LabelledRows) -> np.ndarray:
    """Titles are from memory: one that the KB lacks may be a candidate's, with another qualifier."""
    kb, tokens, doubtful = found.batch.kb, found.batch.tokens, np.zeros(len(found.spans), bool)
    for number, post in enumerate(found.batch.posts):
        for gold in post.mentions:
            if gold.title and gold.type != "LOC" and kb.by_title(gold.title) is None:
                first, last = tokens.covering(number, gold.start, gold.end)
                for span in np.flatnonzero(
                    (found.spans.first == first) & (found.spans.last == last)
                ).tolist():
                    entities = found.senses["entity"][slice(*found.bounds[span : span + 2])].tolist()
                    names = {fold(_QUALIFIER.sub("", kb.text("title", entity))) for entity in entities}
                    doubtful[span] = fold(_QUALIFIER.sub("", gold.title)) in names
    return doubtful


def first_ranker(groups: dict[KnowledgeBase, list[list[Example]]]) -> Ranker:
    """A quick one for posts alone, whose links make the collections that the real one learns from."""
    chunks = [Chunk(group[:150], kb) for kb, each in groups.items() for group in each]
    local = Rows(chunks).fitted(LOCAL_WIDTHS, replace(LOCAL_SCHEDULE, steps=2000))
    return Ranker(local, Rows(chunks, local).fitted(FULL_WIDTHS, replace(FULL_SCHEDULE, steps=4000)), 0.4)


def prepared(languages: Sequence[str]) -> tuple[Network, Rows, dict[str, Validation]]:
    """The first network, the rows for the second, and a validation on each KB."""
    random.seed(0)
    kbs = {"Built-in KB": KnowledgeBase(TRAINING_BUILTIN_KB), "Sample KB": KnowledgeBase(TRAINING_SAMPLE_KB)}
    examples = [example for each in languages for example in datasets.labelled(each) if example.has_links]
    varied = varied_examples(examples, kbs["Built-in KB"])
    recent = [example for example in examples if example.source in datasets.collections()]
    older = [example for example in examples if example.source not in datasets.collections()]
    groups = {kb: groups_of([*recent, *random.sample(older, len(older) * 2 // 3)], kb) for kb in kbs.values()}
    first = first_ranker(groups)
    observers = {kb: Observer(first, kb) for kb in groups}
    chunks = [
        chunk for kb in groups for chunk in observers[kb].varied(groups[kb], random.Random(len(kb.entities)))
    ]
    chunks += [read_alone(group, kb) for kb in groups for group in groups_of(varied, kb)]
    quick = WithoutAnchors(TRAINING_SAMPLE_KB)
    for number in range(0, len(chunks), 3):
        if chunks[number].kb is kbs["Sample KB"] and not chunks[number].examples[0].post.lang:
            chunks[number] = chunks[number]._replace(kb=quick)
    local = Rows(chunks[::2]).fitted(LOCAL_WIDTHS, LOCAL_SCHEDULE)
    validations = {name: Validation(examples, kb, observers[kb]) for name, kb in kbs.items()}
    return local, Rows(chunks, local), validations


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ablate", action="store_true")
    options = parser.parse_args()
    local, rows, validations = prepared(("english", "other"))
    default = validations["Built-in KB"]
    ranker = default.calibrated(Ranker(local, rows.fitted(FULL_WIDTHS, FULL_SCHEDULE), 0.4))
    print(f"threshold {ranker.threshold}, discount {ranker.discount}\n{default.table_header()}")
    for name, validation in validations.items():
        print(validation.table_row(name, ranker), flush=True)
    full = rows.fitted(FULL_WIDTHS, FULL_SCHEDULE, holds_out=False)
    packaged.RANKER.write_bytes(ranker_json(replace(ranker, full=full)))
    for without in ABLATED if options.ablate else ():
        lessened = replace(ranker, full=rows.fitted(FULL_WIDTHS, FULL_SCHEDULE, without=without))
        print(default.table_row(f"Without {without.replace(' ', ' and ')}", lessened), flush=True)


if __name__ == "__main__":
    main()
