"""Train the topic vectors, so that a text lies near the entities that it links to or names.

python -m training.topic_vectors
"""

import csv
import random
import re
from collections import defaultdict
from typing import Any

import duckdb
import numpy as np
import torch
import transformers
from torch.nn import functional

from training import datasets
from training.paths import SHARED
from training.wikipedia import link_contexts
from twite.base import packaged
from twite.base.arrays import bounds_of, expand
from twite.text.pieces import PADDING, PIECE_COUNT, TOPIC_VECTORS, TOPIC_WIDTH, pieces_of_texts

STARTING_POINT = "sentence-transformers/all-MiniLM-L6-v2"
STEPS, BATCH = 2500, 768
Pairs = list[tuple[str, str]]


def entity_texts() -> dict[str, str]:
    rows = duckdb.execute(
        "select title, concat_ws(' ', title, description, abstract) from read_parquet(?)",
        [str(SHARED / "kb" / "entities.parquet")],
    )
    return dict(rows.fetchall())


def linked_pairs(texts: dict[str, str]) -> Pairs:
    """Pages and their link targets, a few for each target so that hubs do not dominate."""
    rows = duckdb.execute(
        """
        with entities as (from read_parquet($entities))
        select s.title, t.title from read_parquet($links)
        join entities s on s.id = source join entities t on t.id = target
        where t.popularity >= 25
        qualify row_number() over (partition by target order by hash(source, target)) <= ln(t.popularity) - 2
        """,
        {name: str(SHARED / "kb" / f"{name}.parquet") for name in ("entities", "links")},
    )
    return [(texts[source], texts[target]) for source, target in sorted(rows.fetchall())]


def context_pairs(texts: dict[str, str]) -> Pairs:
    return [
        (post.text[: span.start] + post.text[span.end :], texts[span.title])
        for post in link_contexts()
        for span in post.mentions
        if span.title in texts
    ]


def tweet_pairs(texts: dict[str, str]) -> Pairs:
    """Raw tweets without a name that they hold, and the core entity which that name means."""
    with packaged.CORE_LIST.open(encoding="utf-8") as lines:
        meanings = {
            alias: f"{texts.get(row['title'], row['title'])} {row['description']}"
            for row in csv.DictReader(lines)
            for alias in (row["title"], *row["main_aliases"].split("|"))
            if len(alias) > 2
        }
    found = defaultdict(list)
    for text in datasets.unlabelled(
        (post for name in datasets.CORPORA for post in datasets.corpus(name).values()),
        datasets.model_labelled(),
    ):
        text = re.sub(r"@\w+|http\S+", "", text)
        for name in re.findall(r"(?<=[\w,] )[A-Z]\w+(?: [A-Z]\w+)*", text):
            if name in meanings:
                found[name].append((text.replace(name, ""), meanings[name]))
    return [pair for pairs in found.values() for pair in pairs[:30]]


def starting_vectors(counts: Any) -> torch.Tensor:
    table = transformers.AutoModel.from_pretrained(STARTING_POINT).get_input_embeddings().weight.detach()
    table = table - table.mean(0)
    reduced = table @ torch.linalg.svd(table, full_matrices=False).Vh[:TOPIC_WIDTH].T
    rarity = torch.tensor(3e-4 / (3e-4 + counts / counts.sum()), dtype=torch.float32)
    return functional.normalize(reduced) * rarity[:, None]


def main() -> None:
    random.seed(0)
    torch.manual_seed(0)
    generator = np.random.default_rng(0)
    texts = entity_texts()
    sources = [linked_pairs(texts), context_pairs(texts), tweet_pairs(texts) * 4]
    print("pairs of links, contexts and tweets:", [len(pairs) for pairs in sources], flush=True)
    numbers: dict[str, int] = {}
    pairs = np.array([[numbers.setdefault(t, len(numbers)) for t in pair] for s in sources for pair in s])
    ids, bounds = pieces_of_texts(list(numbers))
    table = torch.nn.Parameter(starting_vectors(np.bincount(ids, minlength=PIECE_COUNT)))

    def embed(chosen: Any, kept_share: float) -> torch.Tensor:
        rows, text = expand(bounds[chosen], np.diff(bounds)[chosen])
        kept = generator.random(len(rows)) < kept_share
        offsets = bounds_of(np.bincount(text[kept], minlength=len(chosen)))[:-1]
        bags = functional.embedding_bag(
            torch.tensor(ids[rows[kept]]), table, torch.tensor(offsets), mode="sum"
        )
        return functional.normalize(bags)

    optimizer = torch.optim.AdamW([table], 4e-3, weight_decay=0.0, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.05, STEPS)
    for step in range(STEPS):
        batch = pairs[generator.integers(len(pairs), size=BATCH)]
        # Posts are short, so the context keeps only part of its pieces.
        similarity = embed(batch[:, 0], 0.6) @ embed(batch[:, 1], 0.85).T
        loss = functional.cross_entropy(10 * similarity, torch.arange(BATCH))
        optimizer.zero_grad()
        torch.autograd.backward(loss)
        optimizer.step()
        schedule.step()
        if step % 250 == 0:
            print(f"step {step}: loss {loss.item():.3f}", flush=True)
    vectors = table.detach().numpy()
    vectors[PADDING] = 0
    scaled = np.round(vectors * 127 / np.quantile(np.abs(vectors), 0.9999)).clip(-127, 127)
    np.save(packaged.DATA / TOPIC_VECTORS, scaled.astype(np.int8))


if __name__ == "__main__":
    main()
