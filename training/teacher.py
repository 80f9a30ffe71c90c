"""Fine-tune a pretrained transformer as a tagger, then store what it says of raw posts.

python -m training.teacher english|other
"""

import random
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
import transformers
from torch.nn import functional

from training import datasets
from training.datasets import Example
from training.lessons import raw_posts, save_taught
from training.network import DEVICE
from training.noise import recased
from training.paths import TRAINING_BUILTIN_KB
from training.targets import allowed_labels, named_entities, partial_loss
from twite.kb.store import KnowledgeBase
from twite.linking.taggers.labels import KIND_COLUMNS, LABEL_COUNT, OUTSIDE
from twite.records import Post
from twite.text.languages import TRAINED
from twite.text.tokenizer import Tokenizer
from twite.text.tokens import Role, Tokens

BASES = {"english": "FacebookAI/roberta-base", "other": "FacebookAI/xlm-roberta-base"}
EPOCHS, RATE = {"english": 3, "other": 4}, 6e-5
_STAND_INS: dict[int, str] = {Role.ADDRESS: "URL", Role.HANDLE: "@user"}
_MOST_PIECES, _MOST_TOKENS = 5, 100


class Padded(NamedTuple):
    """Posts of like length: their piece ids, where each token's first piece is, and the tokens' numbers."""

    ids: torch.Tensor
    firsts: torch.Tensor
    numbers: list[int]


class Teacher:
    def __init__(self, base: str) -> None:
        self.kb = KnowledgeBase(TRAINING_BUILTIN_KB)
        self.pieces: Any = transformers.AutoTokenizer.from_pretrained(base)
        self.model: Any = transformers.AutoModelForTokenClassification.from_pretrained(
            base, num_labels=KIND_COLUMNS.stop
        ).to(DEVICE)
        self._cache: dict[str, list[int]] = {}

    def tokens(self, texts: Sequence[str], code: str | None) -> Tokens:
        language = TRAINED[code or "en"]
        return Tokenizer(self.kb.in_language(language.code).frequencies, language)(texts)

    def batches(self, tokens: Tokens, size: int) -> Iterator[Padded]:
        encoded = [self._encode(tokens, post) for post in range(len(tokens.texts))]
        encoded = sorted((post for post in encoded if post[2]), key=lambda post: len(post[0]))
        for at in range(0, len(encoded), size):
            batch = encoded[at : at + size]
            ids, firsts = np.full((len(batch), len(batch[-1][0])), self.pieces.pad_token_id), []
            for row, (pieces, first, _) in enumerate(batch):
                ids[row, : len(pieces)] = pieces
                firsts += [row * ids.shape[1] + each for each in first]
            yield Padded(torch.tensor(ids), torch.tensor(firsts), [n for post in batch for n in post[2]])

    def logits(self, batch: Padded) -> torch.Tensor:
        ids = batch.ids.to(DEVICE)
        with torch.autocast(DEVICE, torch.bfloat16):
            logits: torch.Tensor = self.model(ids, attention_mask=ids != self.pieces.pad_token_id).logits
        return logits.flatten(0, 1)[batch.firsts.to(DEVICE)].float()

    def _encode(self, tokens: Tokens, post: int) -> tuple[list[int], list[int], list[int]]:
        ids, firsts = [self.pieces.bos_token_id], []
        numbers = list(range(*tokens.bounds[post : post + 2]))[:_MOST_TOKENS]
        for number in numbers:
            word = tokens.words[number]
            is_glued = word.role == Role.CLITIC or (word.role == Role.SYMBOL and tokens.glued[number])
            text = ("" if is_glued else " ") + _STAND_INS.get(word.role, word.text)
            if text not in self._cache:
                most = 1 if word.role == Role.SYMBOL else _MOST_PIECES
                found = self.pieces.encode(text.encode(errors="replace").decode(), add_special_tokens=False)
                self._cache[text] = found[:most] or [self.pieces.unk_token_id]
            firsts.append(len(ids))
            ids += self._cache[text]
        return [*ids, self.pieces.eos_token_id], firsts, numbers


def epoch_of(teacher: Teacher, examples: Sequence[Example]) -> list[tuple[Padded, np.ndarray, np.ndarray]]:
    """Batches in a random order, each with its tokens' allowed labels and their entities' kinds."""
    by_language, batches = defaultdict(list), []
    for example in random.sample(examples, len(examples)):
        by_language[example.post.lang].append(example)
    for code, each in by_language.items():
        tokens = teacher.tokens([recased(example.post.text) for example in each], code)
        allowed, kinds = allowed_labels(tokens, each), np.zeros(len(tokens), np.int64)
        for first, last, entity in named_entities(tokens, each, teacher.kb):
            kinds[first : last + 1] = teacher.kb.entities["kind"][entity]
        batches += [(one, allowed[one.numbers], kinds[one.numbers]) for one in teacher.batches(tokens, 64)]
    return random.sample(batches, len(batches))


def fit(teacher: Teacher, examples: Sequence[Example], epochs: int) -> None:
    batches = [batch for _ in range(epochs) for batch in epoch_of(teacher, examples)]
    # Most pieces occur in no labelled post, and must stay comparable with those that do.
    teacher.model.get_input_embeddings().requires_grad_(False)
    trained = [parameter for parameter in teacher.model.parameters() if parameter.requires_grad]
    optimizer = torch.optim.AdamW(trained, RATE, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, RATE, len(batches), pct_start=0.06, anneal_strategy="linear", cycle_momentum=False
    )
    teacher.model.train()
    for step, (batch, allowed, kinds) in enumerate(batches):
        logits = teacher.logits(batch)
        labels = partial_loss(logits[:, :LABEL_COUNT], torch.tensor(allowed, device=DEVICE))
        of_kinds = functional.cross_entropy(
            logits[:, KIND_COLUMNS], torch.tensor(kinds, device=DEVICE), ignore_index=0, reduction="none"
        )
        torch.autograd.backward((labels + 0.3 * of_kinds).mean())
        torch.nn.utils.clip_grad_norm_(trained, 1.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        if step % 200 == 0:
            print(f"step {step} of {len(batches)}: loss {labels.mean().item():.3f}", flush=True)
    teacher.model.eval()


def opinions(teacher: Teacher, posts: Sequence[Post]) -> tuple[Tokens, np.ndarray]:
    """By token, the probabilities of its labels, and of its kinds if it is likely to be in a name."""
    tokens = teacher.tokens([post.text for post in posts], posts[0].lang)
    shares = np.zeros((len(tokens), KIND_COLUMNS.stop), np.float32)
    with torch.inference_mode():
        for batch in teacher.batches(tokens, 256):
            logits = teacher.logits(batch)
            labels, kinds = logits[:, :LABEL_COUNT].softmax(-1), logits[:, KIND_COLUMNS].softmax(-1)
            kinds = kinds * (kinds > 0.04) * (labels[:, OUTSIDE, None] < 0.5)
            shares[batch.numbers] = torch.cat([labels, kinds], dim=1).cpu().numpy()
    return tokens, shares


def main(languages: str) -> None:
    random.seed(0)
    torch.manual_seed(0)
    teacher = Teacher(BASES[languages])
    # The older validation posts stay unseen. The recent ones are kept from students by their collections.
    examples = [
        e for e in datasets.labelled(languages) if not e.validation or e.source in datasets.collections()
    ]
    fit(teacher, examples, EPOCHS[languages])
    save_taught(
        languages, ((source, posts, *opinions(teacher, posts)) for source, posts in raw_posts(languages))
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
