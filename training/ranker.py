"""Train the ranker of `joint`, on the probabilities of taggers that have not seen its posts.

python -m training.ranker            writes the shipped weights
python -m training.ranker --ablate   prints what each kind of evidence and data adds on validation
"""

import argparse
import random
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag

from training import datasets
from training.datasets import Example
from training.paths import FLOAT_TAGGER, SAMPLE_KB, fold_tagger
from training.validation import Validation, with_kb_titles
from training.wikipedia import link_contexts
from twite.base import packaged
from twite.kb.store import KnowledgeBase
from twite.linking.batch import Batch
from twite.linking.candidates import Candidates, open_candidates
from twite.linking.features.evidence import Evidence
from twite.linking.features.local import local_evidence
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
from twite.linking.methods.joint.stored import load_ranker, ranker_json
from twite.linking.taggers.bundled import BundledTagger
from twite.text.tokens import Tokenizer

LOCAL_WIDTHS, FULL_WIDTHS = (48,), (64, 32)
LOCAL_SCHEDULE = Schedule(steps=3000, rate=4e-3, pull=0.4)
FULL_SCHEDULE = Schedule(steps=7000, rate=3e-3, pull=0.7)
# The second network is the mean of several, which differ in their random start.
MEMBERS = 3
BUILTIN_KB_WEIGHT = 0.35
PUBLIC_GOLD_WEIGHT, WRITTEN_WEIGHT = 1.5, 0.5
# No public set links a part of a hashtag, and they have few posts to say so against our labels.
PUBLIC_HASHTAG_PART_WEIGHT = 4
WIKIPEDIA_POSTS = 6000


class Chunk(NamedTuple):
    examples: Sequence[Example]
    found: Candidates
    evidence: Evidence


def chunks_of(examples: Sequence[Example], kb: KnowledgeBase, weights: Path) -> list[Chunk]:
    tagger, tokenize, chunks = BundledTagger(weights), Tokenizer(kb.frequencies), []
    for at in range(0, len(examples), 500):
        chosen = examples[at : at + 500]
        batch = Batch([example.post for example in chosen], kb, tokenize)
        found = open_candidates(batch, tagger.read(batch))
        chunks.append(Chunk(chosen, found, local_evidence(found)))
    return chunks


def lessons_of(chunk: Chunk, weigh: Callable[[Example], float]) -> LabelledRows:
    lessons = labelled_rows(
        chunk.found, chunk.evidence, labels_handles=[e.labels_handles for e in chunk.examples]
    )
    weights = lessons.weights * np.array([weigh(example) for example in chunk.examples])[chunk.found.post]
    # Wikipedia links a name only once a page, so its silence means nothing.
    from_wikipedia = np.array([example.source == "wikipedia" for example in chunk.examples])[chunk.found.post]
    weights[from_wikipedia & (chunk.found.best_of_span(lessons.is_right.astype(float)) == 0)] = 0
    is_public = np.array([datasets.is_public_gold(example) for example in chunk.examples])[chunk.found.post]
    weights[is_public & chunk.found.spans.cuts_a_hashtag] *= PUBLIC_HASHTAG_PART_WEIGHT
    if chunk.found.batch.kb.is_builtin:
        weights *= BUILTIN_KB_WEIGHT
    return lessons._replace(weights=weights.astype(np.float32))


def usual_weight(example: Example) -> float:
    if datasets.is_public_gold(example):
        return PUBLIC_GOLD_WEIGHT
    return {"wikipedia": 0.0, "written": WRITTEN_WEIGHT}.get(example.source, 1.0)


def mean_network(members: Sequence[Network]) -> Network:
    """One network whose score is the mean of theirs: side by side, and joined only at the end."""
    first, *middle, last = zip(*(member.layers for member in members), strict=True)
    layers = [(np.hstack([w for w, _ in first]), np.hstack([b for _, b in first]))]
    layers += [(block_diag(*(w for w, _ in layer)), np.hstack([b for _, b in layer])) for layer in middle]
    layers.append((np.vstack([w for w, _ in last]) / len(members), np.mean([b for _, b in last], axis=0)))
    return replace(members[0], layers=layers)


def train(
    chunks: Sequence[Chunk],
    weigh: Callable[[Example], float] = usual_weight,
    without: str = "",
    members: int = 1,
) -> Ranker:
    def fitted(
        these: Sequence[Chunk], widths: Sequence[int], schedule: Schedule, seeds: range
    ) -> list[Network]:
        lessons = joined(lessons_of(chunk, weigh) for chunk in these)
        names = these[0].evidence.names
        used = np.array([name.partition(".")[0] not in without.split() for name in names])
        starts = {seed: random_network(names, lessons.features, widths, seed) for seed in seeds}
        return [
            fit(replace(start, scale=start.scale * used), lessons, schedule, is_fresh=True, seed=seed)
            for seed, start in starts.items()
        ]

    [local] = fitted(chunks, LOCAL_WIDTHS, LOCAL_SCHEDULE, range(1))
    in_context = [Chunk(chunk.examples, *add_context(chunk.found, chunk.evidence, local)) for chunk in chunks]
    return Ranker(local, mean_network(fitted(in_context, FULL_WIDTHS, FULL_SCHEDULE, range(members))), 0.0)


def training_chunks(kbs: Sequence[KnowledgeBase]) -> list[Chunk]:
    examples = [with_kb_titles(e, kbs[0]) for e in datasets.labelled() if e.has_links and not e.validation]
    return [
        chunk
        for kb in kbs
        for fold in (0, 1)
        for chunk in chunks_of([e for e in examples if datasets.fold_of(e) == fold], kb, fold_tagger(fold))
    ]


def ablate(chunks: list[Chunk], validation: Validation, kb: KnowledgeBase) -> None:
    shipped = load_ranker()
    print(validation.table_header())

    def show(name: str, ranker: Ranker, muted: str = "") -> None:
        print(
            validation.table_row(
                name, replace(ranker, threshold=shipped.threshold, discount=shipped.discount), muted
            ),
            flush=True,
        )

    everything = train(chunks)
    show("Shipped: the mean of three", shipped)
    show("One network, as in all rows below", everything)
    for evidence in (
        "tagger",
        "wording",
        "spelling",
        "prior",
        "popularity",
        "type",
        "cues",
        "topic",
        "coherence",
        "topic coherence",
    ):
        show(f"Without {' and '.join(evidence.split())}", train(chunks, without=evidence))
    for muted in Validation.MUTABLE:
        show(f"Without {muted}", everything, muted)
    show("Trained on public gold only", train(chunks, lambda e: float(datasets.is_public_gold(e))))
    show("Trained on model labels only", train(chunks, lambda e: float(not datasets.is_public_gold(e))))
    contexts = random.Random(0).sample(link_contexts(), WIKIPEDIA_POSTS)
    wikipedia = chunks_of(
        [with_kb_titles(Example(post, "wikipedia"), kb) for post in contexts], kb, packaged.TAGGER
    )
    show("With Wikipedia link contexts", train(chunks + wikipedia, lambda e: usual_weight(e) or 0.3))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ablate", action="store_true")
    options = parser.parse_args()
    sample, builtin = KnowledgeBase(SAMPLE_KB), KnowledgeBase(packaged.BUILTIN_KB)
    chunks, validation = training_chunks([sample, builtin]), Validation(sample)
    if options.ablate:
        ablate(chunks, validation, sample)
        return
    ranker = validation.calibrated(train(chunks, members=MEMBERS))
    packaged.RANKER.write_bytes(ranker_json(ranker))
    print(
        f"threshold {ranker.threshold}, discount {ranker.discount}",
        validation.table_header(),
        validation.table_row("Sample KB", ranker),
        sep="\n",
    )
    print(Validation(builtin).table_row("Built-in KB", ranker))
    print(Validation(sample, FLOAT_TAGGER).table_row("Sample KB, tagger not quantised", ranker))


if __name__ == "__main__":
    main()
