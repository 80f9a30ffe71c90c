"""Fine-tune roberta-base as a tagger, then cache its label probabilities on raw tweets.

python -m training.teacher
"""

import json
import random
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
import transformers
import wordfreq

from training import datasets
from training.paths import WORK
from training.targets import allowed_labels, partial_loss
from twite.linking.taggers.labels import LABEL_COUNT
from twite.text.frequencies import WordFrequencies
from twite.text.tokens import Role, Tokenizer, Tokens

BASE = "FacebookAI/roberta-base"
FROZEN_LAYERS = 3
CHECKPOINT = WORK / "teacher.safetensors"
TEACHER_LABELS = WORK / "teacher-labels.npz"
STOCK_POSTS = 12_000
_STAND_INS: dict[int, str] = {Role.ADDRESS: "URL", Role.HANDLE: "@user"}
_MOST_PIECES = 5


class Teacher:
    def __init__(self) -> None:
        self.pieces: Any = transformers.AutoTokenizer.from_pretrained(BASE)
        self.model: Any = transformers.AutoModelForTokenClassification.from_pretrained(
            BASE, num_labels=LABEL_COUNT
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
        logits: torch.Tensor = self.model(ids, attention_mask=ids != self.pieces.pad_token_id).logits
        return logits[firsts]

    def _encode(self, tokens: Tokens, post: int) -> tuple[list[int], list[int], list[int]]:
        ids, firsts = [self.pieces.bos_token_id], []
        numbers = list(range(*tokens.bounds[post : post + 2]))[:100]
        for number in numbers:
            word = tokens.words[number]
            is_glued = word.role == Role.CLITIC or (word.role == Role.SYMBOL and tokens.glued[number])
            text = ("" if is_glued else " ") + _STAND_INS.get(word.role, word.text)
            if text not in self._cache:
                most = 1 if word.role == Role.SYMBOL else _MOST_PIECES
                self._cache[text] = self.pieces.encode(text, add_special_tokens=False)[:most]
            firsts.append(len(ids))
            ids += self._cache[text]
        return [*ids, self.pieces.eos_token_id], firsts, numbers


def fit(teacher: Teacher, tokenize: Tokenizer, examples: Sequence[datasets.Example]) -> None:
    tokens = tokenize([example.post.text for example in examples])
    allowed = torch.from_numpy(allowed_labels(tokens, examples))
    batches = list(teacher.batches(tokens, 16))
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


def label_raw_posts(teacher: Teacher, tokenize: Tokenizer, texts: list[str]) -> None:
    """Save the spans of tokens with their probabilities, so the cache outlives a tokenizer change."""
    teacher.model.eval()
    quantization: Any = torch.ao.quantization
    teacher.model = quantization.quantize_dynamic(
        teacher.model, {torch.nn.Linear: quantization.per_channel_dynamic_qconfig}
    )
    tokens = tokenize(texts)
    probabilities = np.zeros((len(tokens), LABEL_COUNT), np.float16)
    with torch.inference_mode():
        for step, (ids, firsts, numbers) in enumerate(teacher.batches(tokens, 32)):
            probabilities[numbers] = teacher.logits(ids, firsts).softmax(-1).numpy()
            if step % 200 == 0:
                print(f"labelled {32 * step} of {len(texts)}", flush=True)
    text_bytes = np.frombuffer(json.dumps(texts).encode(), np.uint8)
    np.savez(
        TEACHER_LABELS, texts=text_bytes, post=tokens.post, start=tokens.start, probabilities=probabilities
    )


def main() -> None:
    from safetensors.torch import load_model, save_model

    random.seed(0)
    torch.manual_seed(0)
    WORK.mkdir(exist_ok=True)
    tokenize = Tokenizer(WordFrequencies.from_shares(wordfreq.get_frequency_dict("en")))
    teacher = Teacher()
    if CHECKPOINT.exists():
        load_model(teacher.model, CHECKPOINT)
    else:
        training = [example for example in datasets.labelled() if not example.validation]
        ours = [e for e in training if e.source in (*datasets.CORPORA, "ner-linked", "written")]
        fit(teacher, tokenize, ours + random.sample([e for e in training if not e.has_links], 1500))
        save_model(teacher.model, str(CHECKPOINT))
    raw = datasets.unlabelled()
    about_stocks = [text for text in raw if "$" in text]
    chatter = [text for text in raw if "$" not in text]
    label_raw_posts(teacher, tokenize, chatter + random.sample(about_stocks, STOCK_POSTS))


if __name__ == "__main__":
    main()
