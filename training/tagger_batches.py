"""Lessons as the arrays that the tagger's network reads, with what it should answer."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch.nn import functional

from training.datasets import Example
from training.lessons import Taught
from training.noise import recased
from training.paths import TRAINING_BUILTIN_KB, TRAINING_SAMPLE_KB
from training.targets import allowed_labels, named_entities, partial_loss
from twite.base.arrays import unit_rows
from twite.kb.store import KnowledgeBase
from twite.linking.batch import Batch
from twite.linking.taggers.inputs import tagger_inputs
from twite.linking.taggers.labels import KIND_COLUMNS, LABEL_COUNT, TOPIC_COLUMNS
from twite.records import Post
from twite.text.languages import TRAINED
from twite.text.tokenizer import Tokenizer

BATCH_POSTS = 192
BUILTIN_KB_SHARE = 0.55
# Entities that the topic head must tell from the right one: the name's other senses, and others' senses.
_RIVAL_SENSES = 4
Lesson = Example | Taught


class Preparer:
    def __init__(self) -> None:
        self.sample_kb = KnowledgeBase(TRAINING_SAMPLE_KB)
        self.builtin_kb = KnowledgeBase(TRAINING_BUILTIN_KB)
        self._tokenizers = {
            code: Tokenizer(self.builtin_kb.in_language(code).frequencies, language)
            for code, language in TRAINED.items()
        }

    def batch(self, posts: Sequence[Post], kb: KnowledgeBase) -> Batch:
        code = posts[0].lang or "en"
        return Batch(posts, kb.in_language(code), self._tokenizers[code])

    def __call__(self, lessons: Sequence[Lesson]) -> dict[str, torch.Tensor]:
        """Each time in another casing, and with one KB or the other."""
        examples = [each if isinstance(each, Example) else Example(each.post, "raw") for each in lessons]
        kb = self.builtin_kb if random.random() < BUILTIN_KB_SHARE else self.sample_kb
        batch = self.batch([Post(recased(each.post.text), lang=each.post.lang) for each in examples], kb)
        tokens, allowed = batch.tokens, allowed_labels(batch.tokens, examples)
        soft = np.zeros((len(tokens), KIND_COLUMNS.stop), np.float32)
        for number, lesson in enumerate(lessons):
            if isinstance(lesson, Taught):
                rows = np.arange(*tokens.bounds[number : number + 2])
                allowed[rows] = True
                _, ours, theirs = np.intersect1d(tokens.start[rows], lesson.starts, True, return_indices=True)
                soft[rows[ours]] = lesson.probabilities(theirs)
        arrays = tagger_inputs(batch) | {"allowed": allowed, "soft": soft} | _entity_targets(batch, examples)
        return {name: torch.from_numpy(array) for name, array in arrays.items()}


def _entity_targets(batch: Batch, examples: Sequence[Example]) -> dict[str, np.ndarray]:
    """For each linked name: its two ends, its entity's kind, and its entity's place among the rivals."""
    kb, named = batch.kb, list(named_entities(batch.tokens, examples, batch.kb))
    aliases = np.array([kb.alias_of(batch.tokens.text_of(first, last)) for first, last, _ in named], np.int64)
    firsts, lasts, entities = np.array(named, np.int64).reshape(-1, 3).T.copy()
    senses = kb.senses_of(aliases, _RIVAL_SENSES)[0]["entity"]
    rivals, right = np.unique(np.append(entities, senses), return_inverse=True)
    return {
        "firsts": firsts,
        "lasts": lasts,
        "kinds": kb.records(entities)["kind"].astype(np.int64),
        "rivals": unit_rows(kb.topics(rivals).astype(np.float32)),
        "right": right[: len(named)],
    }


def loss_of(logits: torch.Tensor, batch: dict[str, torch.Tensor]) -> torch.Tensor:
    labels, kinds, soft = logits[:, :LABEL_COUNT], logits[:, KIND_COLUMNS], batch["soft"]
    loss = partial_loss(labels, batch["allowed"]).sum()
    loss = loss - (soft[:, :LABEL_COUNT] * labels.log_softmax(-1)).sum()
    loss = loss - 0.15 * (soft[:, KIND_COLUMNS] * kinds.log_softmax(-1)).sum()
    if len(batch["firsts"]):
        ends = (logits[batch["firsts"]] + logits[batch["lasts"]]) / 2
        scores = 12 * functional.normalize(ends[:, TOPIC_COLUMNS]) @ batch["rivals"].T
        loss = loss + 0.15 * functional.cross_entropy(scores, batch["right"], reduction="sum")
        loss = loss + 0.3 * functional.cross_entropy(
            ends[:, KIND_COLUMNS], batch["kinds"], ignore_index=0, reduction="sum"
        )
    return loss / len(logits)


def shuffled_batches(lessons: Sequence[Lesson]) -> Iterator[list[Lesson]]:
    """A batch is in one language."""
    by_language = defaultdict(list)
    for lesson in random.sample(lessons, len(lessons)):
        by_language[lesson.post.lang].append(lesson)
    batches = [
        each[at : at + BATCH_POSTS]
        for each in by_language.values()
        for at in range(0, len(each), BATCH_POSTS)
    ]
    return iter(random.sample(batches, len(batches)))
