"""Train the bundled tagger: first on the teacher's labels and the NER sets, then on linked posts.

python -m training.tagger [--trial [--without PART]]

The second stage also runs on each half of the linked posts, so that the ranker can be trained
on the probabilities of a tagger that has not seen them.
"""

import argparse
import copy
import json
import random
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
import transformers
from safetensors.torch import load_model, save_model
from torch.nn import functional

from training import datasets
from training.datasets import Example
from training.network import Network, export
from training.noise import NamePairer, NameSwapper, in_case, recased
from training.paths import FLOAT_TAGGER, SAMPLE_KB, WORK, fold_tagger
from training.targets import allowed_labels, partial_loss
from training.teacher import TEACHER_LABELS
from training.validation import DECIDING
from twite.base import packaged
from twite.evaluation.detection import score_detection
from twite.kb.store import KnowledgeBase
from twite.linking.batch import Batch
from twite.linking.taggers.bundled import BundledTagger
from twite.linking.taggers.inputs import tagger_inputs
from twite.linking.taggers.labels import LABEL_COUNT, OUTSIDE
from twite.records import Post
from twite.text.pieces import topic_vectors
from twite.text.tokens import Role, Tokenizer

PRETRAINED = "google-bert/bert-base-uncased"
BATCH_POSTS = 64
BUILTIN_KB_SHARE = 0.25
PARTS = ("teacher", "casing", "swaps", "gold-spans", "model-labels")
FIRST_EPOCHS, SECOND_EPOCHS = 2, 5
# The teacher labels in int8, for speed, which makes it shy of names. This restores its recall.
TEACHER_BOLDNESS = 2.0


@dataclass
class Taught:
    """A raw post with the teacher's probabilities for the tokens at these offsets."""

    text: str
    starts: np.ndarray
    probabilities: np.ndarray


Lesson = Example | Taught


def taught_posts() -> list[Taught]:
    with np.load(TEACHER_LABELS) as stored:
        texts = json.loads(stored["texts"].tobytes())
        probabilities = stored["probabilities"].astype(np.float32)
        probabilities[:, OUTSIDE] /= TEACHER_BOLDNESS
        probabilities /= np.maximum(probabilities.sum(axis=1, keepdims=True), 1e-6)
        cuts = np.searchsorted(stored["post"], np.arange(1, len(texts)))
        return list(map(Taught, texts, np.split(stored["start"], cuts), np.split(probabilities, cuts)))


def pretrained_pieces() -> torch.Tensor:
    table = transformers.AutoModel.from_pretrained(PRETRAINED).get_input_embeddings().weight.detach()
    table = table - table.mean(0)
    reduced = table @ torch.linalg.eigh(table.T @ table).eigenvectors[:, -288:]
    topics = torch.tensor(topic_vectors()).float()
    return torch.cat([reduced / reduced.std(), topics / topics.std()], dim=1)


class Trainer:
    def __init__(self, *, recases: bool) -> None:
        self.recases = recases
        self.sample_kb, self.builtin_kb = (KnowledgeBase(SAMPLE_KB), KnowledgeBase(packaged.BUILTIN_KB))
        self.tokenize = Tokenizer(self.sample_kb.frequencies)
        self.swap = NameSwapper(self.sample_kb)

    def new_network(self) -> Network:
        inputs = tagger_inputs(Batch([Post("a")], self.sample_kb, self.tokenize))
        return Network(pretrained_pieces(), inputs["features"].shape[1])

    def fit(self, network: Network, epochs: list[list[Lesson]], rate: float) -> None:
        steps = sum(-(-len(lessons) // BATCH_POSTS) for lessons in epochs)
        dense = [parameter for parameter in network.parameters() if parameter is not network.learned.weight]
        optimizers = [
            torch.optim.AdamW(dense, rate, betas=(0.9, 0.98), weight_decay=0.05, fused=True),
            torch.optim.SparseAdam([network.learned.weight], 4 * rate),
        ]
        schedules = [
            torch.optim.lr_scheduler.LambdaLR(each, lambda step: min((step + 1) / 100, 1 - step / steps))
            for each in optimizers
        ]
        network.train()
        for number, lessons in enumerate(epochs, 1):
            began, losses = time.monotonic(), []
            for chosen in _shuffled_batches(lessons):
                loss = self._loss(network, chosen)
                torch.autograd.backward(loss)
                torch.nn.utils.clip_grad_norm_(dense, 1.0)
                for optimizer, schedule in zip(optimizers, schedules, strict=True):
                    optimizer.step()
                    optimizer.zero_grad()
                    schedule.step()
                losses.append(loss.item())
            print(f"epoch {number}: loss {np.mean(losses):.4f}, {time.monotonic() - began:.0f} s", flush=True)
        network.eval()

    def _loss(self, network: Network, lessons: list[Lesson]) -> torch.Tensor:
        examples = [
            each if isinstance(each, Example) else Example(Post(each.text), "raw") for each in lessons
        ]
        texts = [example.post.text for example in examples]
        texts = list(map(recased, texts)) if self.recases else texts
        kb = self.builtin_kb if random.random() < BUILTIN_KB_SHARE else self.sample_kb
        batch = Batch([Post(text) for text in texts], kb, self.tokenize)
        tokens, inputs = batch.tokens, tagger_inputs(batch)
        allowed = allowed_labels(tokens, examples)
        soft = np.zeros(allowed.shape, np.float32)
        kinds = np.zeros(len(tokens), np.int64)
        for number, lesson in enumerate(lessons):
            rows = np.arange(*tokens.bounds[number : number + 2])
            if isinstance(lesson, Taught):
                allowed[rows] = True
                _, ours, theirs = np.intersect1d(tokens.start[rows], lesson.starts, True, return_indices=True)
                soft[rows[ours]] = lesson.probabilities[theirs]
                continue
            for span in lesson.post.mentions:
                if span.title and (entity := self.sample_kb.by_title(span.title)) is not None:
                    first, last = tokens.covering(number, span.start, span.end)
                    kinds[first : last + 1] = self.sample_kb.entities["kind"][entity]
        kinds[tokens.role >= Role.HASH] = 0
        logits = network({name: torch.tensor(array) for name, array in inputs.items()})
        labels = logits[:, :LABEL_COUNT]
        label_loss = partial_loss(labels, torch.from_numpy(allowed)).sum()
        soft_loss = -(torch.from_numpy(soft) * labels.log_softmax(-1)).sum()
        kind_loss = functional.cross_entropy(
            logits[:, LABEL_COUNT:], torch.from_numpy(kinds), ignore_index=0, reduction="sum"
        )
        return (label_loss + soft_loss + 0.3 * kind_loss) / len(tokens)

    def report(self, weights: Path, validation: Sequence[Example]) -> None:
        """Span F1 on each validation set, then on all of them in lower case and with the built-in KB."""
        tagger, everything = BundledTagger(weights), [example.post for example in validation]

        def f1(posts: list[Post], kb: KnowledgeBase = self.sample_kb) -> str:
            names = tagger.tag(Batch(posts, kb, self.tokenize))
            return f"{score_detection(posts, names, handles=False).spans.f1:.1f}"

        lowered = [Post(in_case(post.text, str.lower), mentions=post.mentions) for post in everything]
        figures = {source: f1([e.post for e in validation if e.source == source]) for source in DECIDING}
        figures |= {
            "all": f1(everything),
            "lower case": f1(lowered),
            "built-in KB": f1(everything, self.builtin_kb),
        }
        print(weights.stem, figures, flush=True)


def _shuffled_batches(lessons: list[Lesson]) -> Iterator[list[Lesson]]:
    random.shuffle(lessons)
    for at in range(0, len(lessons), BATCH_POSTS):
        yield lessons[at : at + BATCH_POSTS]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--trial", action="store_true", help="one epoch of the second stage, and ship nothing"
    )
    parser.add_argument("--without", choices=PARTS, help="what a trial leaves out")
    parser.add_argument(
        "--only", choices=("shipped", "folds"), help="half the work, to run the halves side by side"
    )
    options = parser.parse_args()
    random.seed(0)
    torch.manual_seed(0)
    without = options.without if options.trial else None
    trainer, examples = Trainer(recases=without != "casing"), datasets.labelled()
    validation = [example for example in examples if example.validation]
    ner = [example for example in examples if not example.has_links]
    linked = [
        example
        for example in examples
        if example.has_links
        and not example.validation
        and without != ("gold-spans" if datasets.is_public_gold(example) else "model-labels")
    ]
    taught = [] if without == "teacher" else taught_posts()

    network = trainer.new_network()
    checkpoint = WORK / f"tagger-first-stage{'' if taught else '-untaught'}.safetensors"
    if checkpoint.exists():
        load_model(network, checkpoint)
    else:
        trainer.fit(network, [[*taught, *ner] for _ in range(FIRST_EPOCHS)], 2e-3)
        save_model(network, str(checkpoint))

    def finish(posts: list[Example], weights: Path, epoch_count: int) -> Network:
        swappable = [
            e for e in posts if e.post.mentions and not datasets.is_public_gold(e) and without != "swaps"
        ]
        pairer = NamePairer(trainer.sample_kb, posts)
        epochs: list[list[Lesson]] = [
            [
                *posts,
                *map(trainer.swap, random.sample(swappable, len(swappable) // 2)),
                *(pairer.sample() for _ in range(len(posts) // 40)),
                *random.sample(taught, min(len(taught), len(posts) // 3)),
                *random.sample(ner, len(ner) // 5),
            ]
            for _ in range(epoch_count)
        ]
        tuned = copy.deepcopy(network)
        trainer.fit(tuned, epochs, 1e-3)
        export(tuned, weights)
        trainer.report(weights, validation)
        return tuned

    if options.trial:
        finish(linked, WORK / f"trial-without-{without or 'nothing'}.onnx", 1)
        return
    if options.only != "folds":
        export(finish(linked, packaged.TAGGER, SECOND_EPOCHS), FLOAT_TAGGER, quantised=False)
    for fold in (0, 1) if options.only != "shipped" else ():
        finish([e for e in linked if datasets.fold_of(e) != fold], fold_tagger(fold), SECOND_EPOCHS)


if __name__ == "__main__":
    main()
