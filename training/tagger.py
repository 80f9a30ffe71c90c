"""Train a bundled tagger: first on the teacher's labels and the NER sets, then on linked posts.

python -m training.tagger english|other [shipped|0|1 ...]

Two more taggers each leave out one half of the posts, so that the ranker can be trained on the
probabilities of a tagger that has seen neither its posts nor their collections.
"""

import os
import random
import sys
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import torch
import transformers
from torch.utils.data import DataLoader

from training import datasets
from training.datasets import Example
from training.lessons import taught_posts
from training.network import DEVICE, Network, export
from training.noise import NameLister, NameSwapper, PlaceSwapper, in_case, misspelt
from training.paths import fold_tagger
from training.tagger_batches import Lesson, Preparer, loss_of, shuffled_batches
from training.vocabulary import SPELLINGS
from twite.base import packaged
from twite.evaluation.detection import score_detection
from twite.linking.taggers.bundled import TAGGER, BundledTagger
from twite.records import Post
from twite.text.pieces import PIECE_COUNT, topic_vectors

MODELS = {"english": packaged.DATA, "other": packaged.EUROPEAN_MODELS}
FIRST_EPOCHS, SECOND_EPOCHS = {"english": 6, "other": 12}, {"english": 6, "other": 8}
FIRST_RATE, SECOND_RATE = 3e-3, 1.5e-3


@cache
def pretrained_pieces(languages: str) -> torch.Tensor:
    model = "google-bert/bert-base-uncased" if languages == "english" else "FacebookAI/xlm-roberta-base"
    table = transformers.AutoModel.from_pretrained(model).get_input_embeddings().weight.detach()
    if languages != "english":
        # Our pieces are not the model's, so each is the mean of the model's pieces for it, in both cases.
        split, spellings = (
            transformers.AutoTokenizer.from_pretrained(model),
            SPELLINGS.read_text("utf-8").split("\n"),
        )
        words = [spelling.removeprefix("##") or "#" for spelling in spellings]
        words += ["a"] * (PIECE_COUNT - len(words))
        cases = (
            split(each, add_special_tokens=False).input_ids for each in (words, [w.title() for w in words])
        )
        table = torch.cat([torch.stack([table[ids or [0]].mean(0) for ids in case]) for case in cases], dim=1)
    table = table - table.mean(0)
    reduced = table @ torch.linalg.eigh(table.T @ table).eigenvectors[:, -288:]
    topics = torch.tensor(topic_vectors(MODELS[languages])).float()
    return torch.cat([reduced / reduced.std(), topics / topics.std()], dim=1)


class Learner:
    """A network's way through one stage."""

    def __init__(self, network: Network, rate: float, steps: int) -> None:
        self._network = network.to(DEVICE).train()
        self._optimizer = torch.optim.AdamW(
            network.parameters(), rate, betas=(0.9, 0.98), weight_decay=0.05, fused=True
        )
        self._schedule = torch.optim.lr_scheduler.LambdaLR(
            self._optimizer, lambda step: min((step + 1) / 100, 1 - step / steps)
        )

    def step(self, batch: dict[str, torch.Tensor]) -> torch.Tensor:
        with torch.autocast(DEVICE, torch.bfloat16):
            logits = self._network(batch)
        loss = loss_of(logits.float(), batch)
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(self._network.parameters(), 1.0)
        self._optimizer.step()
        self._optimizer.zero_grad()
        self._schedule.step()
        return loss.detach()


def fit(networks: list[Network], preparer: Preparer, epochs: list[list[Lesson]], rate: float) -> None:
    """Several networks can learn from the same batches, which take as long to prepare as to learn."""
    batches: Any = [batch for lessons in epochs for batch in shuffled_batches(lessons)]
    learners = [Learner(network, rate, len(batches)) for network in networks]
    workers = 0 if DEVICE == "cpu" else (os.cpu_count() or 1) // 3
    for step, prepared in enumerate(DataLoader(batches, None, collate_fn=preparer, num_workers=workers)):
        batch = {name: tensor.to(DEVICE) for name, tensor in prepared.items()}
        losses = [learner.step(batch) for learner in learners]
        if step % 500 == 0:
            print(f"step {step} of {len(batches)}: loss", *(f"{loss:.3f}" for loss in losses), flush=True)


def second_stage(
    preparer: Preparer, linked: list[Example], others: list[Lesson], epochs: int
) -> list[list[Lesson]]:
    """Each epoch has all recent posts, a part of the older ones, and new variations."""
    recent = [each for each in linked if each.source in datasets.collections()]
    older = [each for each in linked if each.source not in datasets.collections()]
    named = [each for each in linked if each.post.mentions and not datasets.is_public_gold(each)]
    swap, lister = NameSwapper(preparer.sample_kb), NameLister(preparer.builtin_kb, named)
    places = PlaceSwapper(preparer.builtin_kb, named)
    return [
        [
            *recent,
            *random.sample(older, len(older) * 2 // 3),
            *map(swap, random.sample(named, len(named) // 4)),
            *map(misspelt, random.sample(named, len(named) // 30)),
            *(lister.sample() for _ in range(len(linked) // 40)),
            *(places.sample() for _ in range(len(linked) // 100)),
            *random.sample(others, len(others) // 4),
        ]
        for _ in range(epochs)
    ]


def stages(
    preparer: Preparer, languages: str, fold: int | None
) -> Iterator[tuple[list[list[Lesson]], float]]:
    """The epochs of each stage, and its learning rate."""
    examples = datasets.labelled(languages)
    raw = [
        each
        for each in taught_posts(languages)
        if each.source not in datasets.collections() or datasets.fold_of_collection(each.source) != fold
    ]
    others: list[Lesson] = [*raw, *(each for each in examples if not each.has_links)]
    yield [others] * FIRST_EPOCHS[languages], FIRST_RATE
    seen = [each for each in examples if each.has_links and datasets.fold_of(each) != fold]
    yield second_stage(preparer, seen, others, SECOND_EPOCHS[languages]), SECOND_RATE


def report(preparer: Preparer, weights: Path, languages: str, fold: int | None) -> None:
    """Span F1 on the posts that were left out, with the built-in KB: as written, and in lower case."""
    tagger, unseen = BundledTagger(weights), defaultdict(list)
    for example in datasets.labelled(languages):
        if example.has_links and not datasets.is_public_gold(example) and datasets.fold_of(example) == fold:
            is_recent = example.source in datasets.collections()
            unseen[example.post.lang or ("recent" if is_recent else "older")].append(example.post)

    def f1(posts: list[Post]) -> str:
        names = tagger.tag(preparer.batch(posts, preparer.builtin_kb))
        return f"{score_detection(posts, names, handles=False).spans.f1:.1f}"

    for name, posts in unseen.items():
        lowered = [
            Post(in_case(post.text, str.lower), lang=post.lang, mentions=post.mentions) for post in posts
        ]
        print(weights.stem, name, f1(posts), f1(lowered), flush=True)


def main(languages: str, *wanted: str) -> None:
    preparer = Preparer()
    feature_count = preparer([Example(Post("a"), "")])["features"].shape[1]
    for which in wanted or ("shipped", "0", "1"):
        random.seed(0)
        torch.manual_seed(0)
        fold = None if which == "shipped" else int(which)
        network = Network(pretrained_pieces(languages), feature_count)
        for epochs, rate in stages(preparer, languages, fold):
            fit([network], preparer, epochs, rate)
        weights = MODELS[languages] / TAGGER if fold is None else fold_tagger(languages, fold)
        export(network, weights)
        report(preparer, weights, languages, fold)


if __name__ == "__main__":
    main(*sys.argv[1:])
