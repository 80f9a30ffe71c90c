"""The paper's model: a BiLSTM over a post's tokens. This is the only part of `geo` that needs PyTorch."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Self

import numpy as np
import torch
from torch import nn

from twite.base.arrays import Floats
from twite.geo.scorers import Tokens, TrainingPosts, vocabulary

_WIDTH = 64
_BATCH_POSTS = 128
_EPOCHS, _FEWEST_STEPS = 6, 200
_AUTHORS_FOR_USUAL = 2000
_UNKNOWN = 0


class _Network(nn.Module):
    usual: torch.Tensor

    def __init__(self, words: int, states: int, width: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(words + 1, _WIDTH, sparse=True)
        nn.init.normal_(self.embedding.weight, std=0.1)
        self.dropout = nn.Dropout(0.3)
        self.lstm = nn.LSTM(_WIDTH, _WIDTH, batch_first=True, bidirectional=True)
        self.output = nn.Linear(2 * _WIDTH, width)
        self.register_buffer("usual", torch.zeros(width))
        self.sizes = [states, width - states]

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        """The log probability of each state, then of each city."""
        pooled = self.lstm(self.dropout(self.embedding(tokens)))[0].amax(dim=1)
        heads = self.output(self.dropout(pooled)).split(self.sizes, dim=1)
        return torch.cat([head.log_softmax(dim=1) for head in heads], dim=1)


class BilstmScorer:
    def __init__(self, words: list[str], arrays: dict[str, Floats], states: int, width: int) -> None:
        self.words, self.arrays = words, arrays
        self._index = {word: number for number, word in enumerate(words, 1)}
        self._network = _Network(len(words), states, width)
        if arrays:
            try:
                self._network.load_state_dict({name: torch.from_numpy(each) for name, each in arrays.items()})
            except RuntimeError as error:
                raise ValueError("the weights do not fit the words and labels") from error

    @classmethod
    def fit(
        cls,
        data: TrainingPosts,
        held_out: TrainingPosts,
        states: int,
        width: int,
        seed: int,
        tell: Callable[[str], None],
    ) -> Self:
        torch.manual_seed(seed)
        scorer, generator = cls(vocabulary(data), {}, states, width), np.random.default_rng(seed)
        network, posts = scorer._network, [post for each in data.authors for post in each]
        columns = torch.from_numpy(data.columns)
        with torch.no_grad():
            network.output.bias[:] = (torch.bincount(columns[posts].ravel(), minlength=width) + 1).log()
        dense = [*network.lstm.parameters(), *network.output.parameters()]
        optimisers: tuple[torch.optim.Optimizer, ...] = (
            torch.optim.SparseAdam(network.embedding.parameters(), 5e-3),
            torch.optim.Adam(dense, 2e-3),
        )
        # Each author weighs the same, however much they post.
        weights = torch.zeros(len(columns))
        for each in data.authors:
            weights[list(each)] = len(posts) / len(data.authors) / len(each) / _BATCH_POSTS
        for epoch in range(_EPOCHS):
            network.train()
            batches = scorer._batches(data.tokens, generator.permutation(posts).tolist())
            batches *= -(-_FEWEST_STEPS // (_EPOCHS * len(batches)))
            for place in generator.permutation(len(batches)):
                batch, tokens = batches[place]
                network.zero_grad()
                (-network(tokens).gather(1, columns[batch]).sum(dim=1) @ weights[batch]).backward()
                for optimiser in optimisers:
                    optimiser.step()
            tell(f"Epoch {epoch + 1} of {_EPOCHS}")
        typical = (held_out.authors or data.authors)[:_AUTHORS_FOR_USUAL]
        network.usual += torch.from_numpy(scorer.scores(data.tokens, typical).mean(axis=0))
        scorer.arrays = {name: each.numpy() for name, each in network.state_dict().items()}
        return scorer

    def scores(self, tokens: Tokens, groups: Sequence[Sequence[int]]) -> Floats:
        """As in the paper, an author's probabilities are the mean of their posts'.

        The score is how far those are from the usual ones, since the commonest state nearly always tops them.
        """
        group_of = {post: group for group, posts in enumerate(groups) for post in posts}
        totals = torch.zeros(len(groups), self._network.output.out_features)
        self._network.eval()
        with torch.no_grad():
            for batch, numbers in self._batches(tokens, group_of):
                owners = torch.tensor([group_of[post] for post in batch])
                totals.index_add_(0, owners, self._network(numbers).exp())
        sizes = np.array([[len(posts)] for posts in groups], np.float32)
        scores: Floats = np.log(totals.numpy() / sizes + 1e-12)
        scores -= self._network.usual.numpy()
        return scores

    def _batches(self, tokens: Tokens, posts: Iterable[int]) -> list[tuple[list[int], torch.Tensor]]:
        """A batch's posts have one length, so there is no padding."""
        by_length = defaultdict(list)
        for post in posts:
            by_length[len(tokens[post])].append(post)
        batches = (
            each[at : at + _BATCH_POSTS]
            for each in by_length.values()
            for at in range(0, len(each), _BATCH_POSTS)
        )
        return [(batch, torch.tensor([self._numbers(tokens[post]) for post in batch])) for batch in batches]

    def _numbers(self, words: Sequence[str]) -> list[int]:
        return [self._index.get(word, _UNKNOWN) for word in words] or [_UNKNOWN]
