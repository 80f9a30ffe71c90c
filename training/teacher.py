"""Fine-tune roberta-base as a tagger, then cache its label probabilities on raw posts.

python -m training.teacher
"""

import json
import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

from training import datasets
from training.paths import TEACHER_LABELS, WORK
from training.targets import allowed_labels, partial_loss
from twite.base import packaged
from twite.kb.store import KnowledgeBase
from twite.linking.taggers.labels import LABEL_COUNT
from twite.text.tokenizer import Tokenizer
from twite.text.tokens import Role, Tokens

BASE = "FacebookAI/roberta-base"
FROZEN_LAYERS = 4
# Of raw posts, how many a teacher labels: from each recent collection, and from each older corpus.
RAW_POSTS = {"recent": 2600, "geotext-train": 10_000, "stocknet": 500}
OLDER_LABELLED_POSTS = 7000
_STAND_INS: dict[int, str] = {Role.ADDRESS: "URL", Role.HANDLE: "@user"}
_MOST_PIECES = 5


class Teacher:
    def __init__(self, base: str) -> None:
        self.pieces: Any = transformers.AutoTokenizer.from_pretrained(base)
        # One epoch does not overfit, and dropout is slow on a CPU.
        self.model: Any = transformers.AutoModelForTokenClassification.from_pretrained(
            base, num_labels=LABEL_COUNT, hidden_dropout_prob=0.0, attention_probs_dropout_prob=0.0
        )
        self._cache: dict[str, list[int]] = {}

    def batches(self, tokens: Tokens, size: int) -> Iterator[tuple[torch.Tensor, torch.Tensor, list[int]]]:
        """Posts of like length: piece ids, a mask of each token's first piece, and token numbers."""
        encoded = [self._encode(tokens, post) for post in range(len(tokens.texts))]
        encoded = sorted((post for post in encoded if post[2]), key=lambda post: len(post[0]))
        for at in range(0, len(encoded), size):
            batch = encoded[at : at + size]
            ids = torch.full((len(batch), len(batch[-1][0])), self.pieces.pad_token_id)
            firsts = torch.zeros(ids.shape, dtype=torch.bool)
            for row, (pieces, first, _) in enumerate(batch):
                ids[row, : len(pieces)] = torch.tensor(pieces)
                firsts[row, first] = True
            yield ids, firsts, [number for post in batch for number in post[2]]

    def logits(self, ids: torch.Tensor, firsts: torch.Tensor) -> torch.Tensor:
        with torch.autocast("cpu", torch.bfloat16):
            logits: torch.Tensor = self.model(ids, attention_mask=ids != self.pieces.pad_token_id).logits
        return logits[firsts].float()

    def _encode(self, tokens: Tokens, post: int) -> tuple[list[int], list[int], list[int]]:
        ids, firsts = [self.pieces.bos_token_id], []
        numbers = list(range(*tokens.bounds[post : post + 2]))[:100]
        for number in numbers:
            word = tokens.words[number]
            is_glued = word.role == Role.CLITIC or (word.role == Role.SYMBOL and tokens.glued[number])
            text = ("" if is_glued else " ") + _STAND_INS.get(word.role, word.text)
            if text not in self._cache:
                most = 1 if word.role == Role.SYMBOL else _MOST_PIECES
                self._cache[text] = self.pieces.encode(text, add_special_tokens=False)[:most] or [
                    self.pieces.unk_token_id
                ]
            firsts.append(len(ids))
            ids += self._cache[text]
        return [*ids, self.pieces.eos_token_id], firsts, numbers


def fit(teacher: Teacher, tokenize: Tokenizer, examples: Sequence[datasets.Example]) -> None:
    tokens = tokenize([example.post.text for example in examples])
    allowed = torch.from_numpy(allowed_labels(tokens, examples))
    batches = list(teacher.batches(tokens, 24))
    random.shuffle(batches)
    encoder = teacher.model.base_model
    for module in (encoder.embeddings, *encoder.encoder.layer[:FROZEN_LAYERS]):
        module.requires_grad_(False)
    optimizer = torch.optim.AdamW(
        [p for p in teacher.model.parameters() if p.requires_grad], 8e-5, fused=True
    )
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, 8e-5, len(batches), pct_start=0.06, anneal_strategy="linear", cycle_momentum=False
    )
    teacher.model.train()
    for step, (ids, firsts, numbers) in enumerate(batches):
        loss = partial_loss(teacher.logits(ids, firsts), allowed[numbers]).mean()
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(teacher.model.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        if step % 50 == 0:
            print(f"step {step} of {len(batches)}: loss {loss.item():.3f}", flush=True)


def label_raw_posts(teacher: Teacher, tokenize: Tokenizer, raw: dict[str, str], out: Path) -> None:
    """`raw` has each text's source. Tokens are saved by offset, so the cache outlives a tokenizer change."""
    teacher.model.eval().bfloat16()
    tokens = tokenize(list(raw))
    probabilities = np.zeros((len(tokens), LABEL_COUNT), np.float16)
    with torch.inference_mode():
        for step, (ids, firsts, numbers) in enumerate(teacher.batches(tokens, 32)):
            probabilities[numbers] = teacher.logits(ids, firsts).softmax(-1).numpy()
            if step % 200 == 0:
                print(f"labelled {32 * step} of {len(raw)}", flush=True)
    sources = np.frombuffer(json.dumps(raw).encode(), np.uint8)
    np.savez(out, sources=sources, post=tokens.post, start=tokens.start, probabilities=probabilities)


def lessons() -> tuple[list[datasets.Example], dict[str, str]]:
    """The labelled posts that the teacher learns from, and the raw ones that it labels."""
    older = [example for example in datasets.model_labelled() if not example.validation]
    examples = [*datasets.recent(datasets.RECENT_ENGLISH), *random.sample(older, OLDER_LABELLED_POSTS)]
    recent = datasets.collections(datasets.RECENT_ENGLISH)
    sources = {source: (posts, RAW_POSTS["recent"]) for source, posts in recent.items()}
    sources |= {source: (datasets.corpus(source), RAW_POSTS[source]) for source in datasets.CORPORA}
    raw, labelled = {}, [*examples, *datasets.model_labelled()]
    for source, (posts, most) in sources.items():
        texts = datasets.unlabelled(posts.values(), labelled)
        raw |= dict.fromkeys(random.sample(texts, min(len(texts), most)), source)
    return examples, raw


def main() -> None:
    from safetensors.torch import load_model, save_model

    random.seed(0)
    torch.manual_seed(0)
    WORK.mkdir(exist_ok=True)
    tokenize = Tokenizer(KnowledgeBase(packaged.BUILTIN_KB).frequencies)
    teacher, (examples, raw) = Teacher(BASE), lessons()
    checkpoint = WORK / "teacher-english.safetensors"
    if checkpoint.exists():
        load_model(teacher.model, checkpoint)
    else:
        fit(teacher, tokenize, examples)
        save_model(teacher.model, str(checkpoint))
    label_raw_posts(teacher, tokenize, raw, TEACHER_LABELS)


if __name__ == "__main__":
    main()
