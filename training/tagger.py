"""Train a bundled tagger: first on the teacher's labels and the NER sets, then on linked posts.

python -m training.tagger english|other [shipped|0|1 ...]

Two more taggers each leave out one half of the posts, so that the ranker can be trained on the
probabilities of a tagger that has seen neither its posts nor their collections.
"""

import json
import random
import sys
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import torch
import transformers
from safetensors.torch import save_model
from torch.nn import functional

from training import datasets
from training.datasets import Example
from training.network import Network, Shape, export
from training.noise import FirstNameSwapper, NameLister, NameSwapper, PlaceSwapper, in_case, misspelt, recased
from training.paths import TEACHER_LABELS, TRAINING_BUILTIN_KB, TRAINING_SAMPLE_KB, WORK, fold_tagger
from training.targets import allowed_labels, partial_loss
from training.vocabulary import SPELLINGS
from twite.base import packaged
from twite.evaluation.detection import score_detection
from twite.kb.store import KnowledgeBase
from twite.linking.batch import Batch
from twite.linking.taggers.bundled import TAGGER, BundledTagger
from twite.linking.taggers.inputs import tagger_inputs
from twite.linking.taggers.labels import KIND_COLUMNS, LABEL_COUNT, TOPIC_COLUMNS
from twite.records import Post
from twite.text.languages import TRAINED
from twite.text.pieces import PIECE_COUNT, topic_vectors
from twite.text.tokenizer import Tokenizer
from twite.text.tokens import Role

MODELS = {"english": packaged.DATA, "other": packaged.EUROPEAN_MODELS}
SHAPES = {"english": Shape(128, (1, 2, 4, 2, 1)), "other": Shape(160, (1, 2, 4, 2, 1))}
BATCH_POSTS = 64
BUILTIN_KB_SHARE = 0.55
FIRST_EPOCHS, SECOND_EPOCHS = {"english": 4, "other": 2}, {"english": 6, "other": 7}
# Entities that the topic head must tell from the right one: the name's other senses, and others' senses.
_RIVAL_SENSES = 4


@dataclass
class Taught:
    """A raw post with the teacher's probabilities for the tokens at these offsets."""

    post: Post
    source: str
    starts: np.ndarray
    probabilities: np.ndarray


Lesson = Example | Taught


def taught_posts() -> list[Taught]:
    with np.load(TEACHER_LABELS) as stored:
        sources = json.loads(stored["sources"].tobytes())
        posts = list(map(Post, sources))
        cuts = np.searchsorted(stored["post"], np.arange(1, len(posts)))
        by_post = np.split(stored["start"], cuts), np.split(stored["probabilities"].astype(np.float32), cuts)
        return list(map(Taught, posts, sources.values(), *by_post))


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


class Trainer:
    def __init__(self) -> None:
        self.sample_kb, self.builtin_kb = (
            KnowledgeBase(TRAINING_SAMPLE_KB),
            KnowledgeBase(TRAINING_BUILTIN_KB),
        )
        self._tokenizers = {
            code: Tokenizer(self.builtin_kb.in_language(code).frequencies, language)
            for code, language in TRAINED.items()
        }
        self._by_title = cache(lambda kb, title: kb.by_title(title))

    def batch(self, posts: Sequence[Post], kb: KnowledgeBase) -> Batch:
        code = posts[0].lang or "en"
        return Batch(posts, kb.in_language(code), self._tokenizers[code])

    def new_network(self, languages: str) -> Network:
        inputs = tagger_inputs(self.batch([Post("a")], self.builtin_kb))
        return Network(pretrained_pieces(languages), inputs["features"].shape[1], SHAPES[languages])

    def fit(self, network: Network, epochs: list[list[Lesson]], rate: float) -> None:
        batched = [list(_shuffled_batches(lessons)) for lessons in epochs]
        steps = sum(map(len, batched))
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
        for number, batches in enumerate(batched, 1):
            began, losses = time.process_time(), []
            for chosen in random.sample(batches, len(batches)):
                loss = self._loss(network, chosen)
                torch.autograd.backward(loss)
                torch.nn.utils.clip_grad_norm_(dense, 1.0)
                for optimizer, schedule in zip(optimizers, schedules, strict=True):
                    optimizer.step()
                    optimizer.zero_grad()
                    schedule.step()
                losses.append(loss.item())
            print(
                f"epoch {number}: loss {np.mean(losses):.4f}, {time.process_time() - began:.0f} s", flush=True
            )
        network.eval()

    def _loss(self, network: Network, lessons: list[Lesson]) -> torch.Tensor:
        examples = [each if isinstance(each, Example) else Example(each.post, "raw") for each in lessons]
        kb = self.builtin_kb if random.random() < BUILTIN_KB_SHARE else self.sample_kb
        batch = self.batch([Post(recased(each.post.text), lang=each.post.lang) for each in examples], kb)
        tokens, allowed = batch.tokens, allowed_labels(batch.tokens, examples)
        soft = np.zeros(allowed.shape, np.float32)
        for number, lesson in enumerate(lessons):
            if isinstance(lesson, Taught):
                rows = np.arange(*tokens.bounds[number : number + 2])
                allowed[rows] = True
                _, ours, theirs = np.intersect1d(tokens.start[rows], lesson.starts, True, return_indices=True)
                soft[rows[ours]] = lesson.probabilities[theirs]
        with torch.autocast("cpu", torch.bfloat16):
            logits = network({name: torch.from_numpy(array) for name, array in tagger_inputs(batch).items()})
        labels = logits[:, :LABEL_COUNT].float()
        label_loss = partial_loss(labels, torch.from_numpy(allowed)).sum()
        soft_loss = -(torch.from_numpy(soft) * labels.log_softmax(-1)).sum()
        return (label_loss + soft_loss + self._entity_loss(batch, examples, logits)) / len(tokens)

    def _entity_loss(self, batch: Batch, examples: list[Example], logits: torch.Tensor) -> torch.Tensor:
        """For each linked name: how badly its two ends foretell the entity's kind and topic."""
        tokens, kb, rows = batch.tokens, batch.kb, []
        for number, example in enumerate(examples):
            for span in example.post.mentions:
                first, last = tokens.covering(number, span.start, span.end)
                first += first < last and tokens.role[first] == Role.HASH
                entity = self._by_title(kb, span.title) if span.title else None
                if entity is not None and first <= last and tokens.role[first] < Role.HASH:
                    rows.append((first, last, entity, kb.alias_of(tokens.text_of(first, last))))
        if not rows:
            return torch.zeros(())
        firsts, lasts, entities, aliases = np.array(rows).T
        outputs = (logits[firsts].float() + logits[lasts].float()) / 2
        kinds = torch.from_numpy(kb.records(entities)["kind"].astype(np.int64))
        kind_loss = functional.cross_entropy(outputs[:, KIND_COLUMNS], kinds, ignore_index=0, reduction="sum")
        rivals, right = np.unique(
            np.append(entities, kb.senses_of(aliases, _RIVAL_SENSES)[0]["entity"]), return_inverse=True
        )
        topics = functional.normalize(torch.from_numpy(kb.topics(rivals)).float())
        scores = 12 * functional.normalize(outputs[:, TOPIC_COLUMNS]) @ topics.T
        return 0.3 * kind_loss + 0.15 * functional.cross_entropy(
            scores, torch.from_numpy(right[: len(rows)]), reduction="sum"
        )

    def report(self, weights: Path, groups: dict[str, list[Post]]) -> None:
        """Span F1 on each group with the built-in KB: as it is written, and in lower case."""
        tagger = BundledTagger(weights)

        def f1(posts: list[Post]) -> str:
            names = tagger.tag(self.batch(posts, self.builtin_kb))
            return f"{score_detection(posts, names, handles=False).spans.f1:.1f}"

        for name, posts in groups.items():
            lowered = [
                Post(in_case(post.text, str.lower), lang=post.lang, mentions=post.mentions) for post in posts
            ]
            print(weights.stem, name, f1(posts), f1(lowered), flush=True)


def _shuffled_batches(lessons: list[Lesson]) -> Iterator[list[Lesson]]:
    """A batch is in one language."""
    by_language = defaultdict(list)
    for lesson in random.sample(lessons, len(lessons)):
        by_language[lesson.post.lang].append(lesson)
    for each in by_language.values():
        yield from (each[at : at + BATCH_POSTS] for at in range(0, len(each), BATCH_POSTS))


def second_stage(
    trainer: Trainer, linked: list[Example], others: list[Lesson], epochs: int
) -> list[list[Lesson]]:
    """Each epoch has all recent posts, a part of the older ones, and new variations."""
    recent = [each for each in linked if each.source in datasets.collections()]
    older = [each for each in linked if each.source not in datasets.collections()]
    named = [each for each in linked if each.post.mentions and not datasets.is_public_gold(each)]
    swap, lister = NameSwapper(trainer.sample_kb), NameLister(trainer.builtin_kb, named)
    places, friends = PlaceSwapper(trainer.builtin_kb, named), FirstNameSwapper(trainer.builtin_kb, named)
    return [
        [
            *recent,
            *random.sample(older, len(older) * 2 // 3),
            *map(swap, random.sample(named, len(named) // 4)),
            *map(misspelt, random.sample(named, len(named) // 30)),
            *(lister.sample() for _ in range(len(linked) // 40)),
            *(places.sample() for _ in range(len(linked) // 100)),
            *(friends.sample() for _ in range(len(linked) // 40)),
            *random.sample(others, len(others) // 4),
        ]
        for _ in range(epochs)
    ]


def last_stage(
    trainer: Trainer, linked: list[Example], others: list[Lesson], fold: int | None
) -> list[list[Lesson]]:
    """One more epoch, in which the hard posts come several times."""
    hard = [example for example in datasets.hard() if datasets.fold_of(example) != fold]
    return [[*epoch, *hard * 3] for epoch in second_stage(trainer, linked, others, 1)]


def main() -> None:
    languages, *wanted = sys.argv[1:]
    trainer, taught, examples = (
        Trainer(),
        taught_posts() if languages == "english" else [],
        datasets.labelled(languages),
    )
    for which in wanted or ("shipped", "0", "1"):
        random.seed(0)
        torch.manual_seed(0)
        fold = None if which == "shipped" else int(which)
        raw = [
            each
            for each in taught
            if each.source not in datasets.collections() or datasets.fold_of_collection(each.source) != fold
        ]
        others: list[Lesson] = [*raw, *(each for each in examples if not each.has_links)]
        seen = [e for e in examples if e.has_links and (fold is None or (datasets.fold_of(e) != fold))]
        network = trainer.new_network(languages)
        trainer.fit(network, [others] * FIRST_EPOCHS[languages], 2.5e-3)
        trainer.fit(network, second_stage(trainer, seen, others, SECOND_EPOCHS[languages]), 1.9e-3)
        if languages == "english":
            trainer.fit(network, last_stage(trainer, seen, others, fold), 6e-4)
        save_model(network, str(WORK / f"tagger-{languages}-{which}.safetensors"))
        weights = MODELS[languages] / TAGGER if fold is None else fold_tagger(languages, fold)
        export(network, weights)
        unseen = defaultdict(list)
        for example in examples:
            if example.source in datasets.collections() and datasets.fold_of(example) == fold:
                unseen[example.post.lang or "en"].append(example.post)
        trainer.report(weights, unseen)


if __name__ == "__main__":
    main()
